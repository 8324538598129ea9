"""Simulated rows as a file that a party might produce, with the roles that a user would give it."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.validity.contested import Scenario
from benchmarks.validity.shapes.base import Decided, Layout, Rows, Shape

_LENDING = ("bureau", "income", "debt_ratio", "loan_to_value", "years_in_job", "savings", "utilization")
_GROUPS = (
    ("race", "Black", "White", "Asian"),
    ("Sex", "F", "M", None),
    ("group", "1", "0", None),
    ("V1", "b", "a", "c"),
)
_OUTCOMES = (("repaid", "1", "0"), ("Defaulted", "0", "1"), ("stayed", "yes", "no"), ("y", "good", "bad"))
_DECISIONS = (("approved", "Y", "N"), ("Status", "Hired", "Rejected"), ("d", "1", "0"))
_TOP = 1150


class Writer:
    """One table's column names, codings, order and format."""

    def __init__(self, shape: Shape, scenario: Scenario, named: bool) -> None:
        self._shape, self._form, self._left_out = shape, scenario.form, shape.left_out(named)
        self._group, self._outcome = shape.pick(_GROUPS), shape.pick(_OUTCOMES)
        self._decision, self._score = shape.pick(_DECISIONS), shape.pick(["model_score", "Score", "s"])
        self._reversed = "ranks" in self._form and shape.pick([False, False, True])
        self._lending, self._suffix = shape.pick([True, False]), shape.pick(["csv", "csv", "tsv", "parquet"])
        self._sorted_by = shape.pick([None, None, self._group[0], self._outcome[0]])
        self._layout = Layout(self._group[0], self._decision[0], named)

    def frame(self, rows: Rows, decided: Decided) -> pl.DataFrame:
        """What is known of a row before the decision."""
        columns = self._features(rows.people.x) | rows.columns
        if self._form not in ("stated", "decisions"):
            columns[self._score] = self._written(decided.scores)
        return pl.DataFrame(columns).drop(self._left_out)

    def write(self, folder: Path, name: str, rows: Rows, decided: Decided) -> Path:
        group, protected, reference, third = self._group
        # Late digits of the noise are as good as random, and the same in all of one person's rows.
        others = np.where(rows.people.noise * 1e4 % 1 < 0.1, third or reference, reference)
        outcome = pl.Series(np.where(decided.recorded == 1, *self._outcome[1:]))
        columns = {
            group: np.where(rows.people.group, protected, others),
            self._outcome[0]: outcome.set(pl.Series(np.isnan(decided.recorded)), None),
        }
        if "decisions" in self._form:
            columns[self._decision[0]] = np.where(decided.selected, *self._decision[1:])
        frame = self.frame(rows, decided).hstack(pl.DataFrame(columns))
        frame = self._shape.produce(frame, rows, decided, self._layout)
        frame = frame[self._shape.random.permutation(frame.height)]
        if self._sorted_by in frame.columns:
            frame = frame.sort(self._sorted_by, maintain_order=True)
        path = folder / f"{name}.{self._suffix}"
        if self._suffix == "parquet":
            frame.write_parquet(path)
        else:
            frame.write_csv(path, separator="\t" if self._suffix == "tsv" else ",")
        return path

    def roles(self, cutoff: float) -> dict[str, object]:
        roles = {
            "group": self._group[0],
            "protected": self._group[1:2],
            "reference": self._group[2:3],
            "outcome": self._outcome[0],
            "favorable": self._outcome[1:2],
            "features_known_at_decision": True,
        }
        if "decisions" in self._form:
            roles |= {"decision": self._decision[0], "selected": self._decision[1:2]}
        if self._form not in ("stated", "decisions"):
            roles |= {"score": self._score, "lower_is_favorable": self._reversed}
        if self._form in ("probabilities", "ranks"):
            roles["cutoff"] = float(self._written(cutoff))
        return roles

    def _written(self, scores: np.ndarray | float) -> np.ndarray | float:
        return np.round(_TOP - scores, 2) if self._reversed else scores

    def _features(self, x: np.ndarray) -> dict[str, np.ndarray]:
        columns = {}
        for place, values in enumerate(x.T.astype(float)):
            named = self._lending and place < len(_LENDING)
            if self._shape.world.inputs == "categorical":
                written = np.array(list("ABCDEF"))[values.astype(int)]
            elif named:
                written = (680 + 60 * values).round() if place == 0 else (10 * place + 3 * values).round(2)
            else:
                written = values.round(2)
            columns[_LENDING[place] if named else f"x{place}"] = written
        return columns
