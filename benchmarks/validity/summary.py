"""From trials to rates. Every trial has a table of its own, so the intervals are the exact binomial ones."""

from collections.abc import Iterator

import polars as pl
from scipy import stats

from benchmarks.common import table
from benchmarks.validity.designs import DESIGNS
from benchmarks.validity.shapes.decisions import LENDERS_BOOK
from stepthree.records.findings import METHOD
from stepthree.records.validity import ErrorRates, Rate

_FOUND = pl.col("finding") != "not_shown"
_PROJECTED = pl.col("finding") == "projected"
_EDGES = {"Performance": "just_outside", "Disparity": "outside_disparity", "No reversal": "outside_reversal"}
_DERIVED = {
    "found": _FOUND,
    "projected": _PROJECTED,
    "power": pl.when("halvable").then(_FOUND & ~_PROJECTED),
}


def rate(trials: pl.DataFrame, column: str) -> Rate | None:
    events = trials.get_column(column, default=pl.Series(dtype=bool)).drop_nulls()
    if events.is_empty():
        return None
    interval = stats.binomtest(events.sum(), len(events)).proportion_ci()
    return Rate(
        value=round(events.mean(), 5), interval=[round(end, 5) for end in interval], trials=len(events)
    )


def outside_rate(trials: pl.DataFrame) -> Rate | None:
    """Of all candidates that were placed just outside a condition. A trial has up to three."""
    placed = [trials.get_column(column, default=pl.Series(dtype=bool)) for column in _EDGES.values()]
    return rate(pl.concat([each.cast(bool) for each in placed]).to_frame("passed"), "passed")


def error_rates(trials: pl.DataFrame) -> list[ErrorRates]:
    return [
        ErrorRates(
            method_version=METHOD,
            design=name,
            tables=DESIGNS[name].tables,
            worlds=own["world"].n_unique(),
            false_findings=rate(own, "false"),
            just_outside=outside_rate(own),
            power=rate(own, "power"),
            needless_questions=rate(own, "withheld"),
            bound_holds=rate(own, "bound_holds"),
            plain_false_findings=rate(own, "plain_false"),
        )
        for name, own in _by_design(trials).items()
    ]


def shown(found: Rate | None) -> str:
    if found is None:
        return "–"
    low, high = found.interval
    return f"{round(found.value * found.trials)}/{found.trials}, {found.value:.1%} ({low:.1%}–{high:.1%})"


def _analyzed(trials: pl.DataFrame) -> pl.DataFrame:
    return trials.drop_nulls("finding").with_columns(**_DERIVED)


def _by_design(trials: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = _analyzed(trials).partition_by("design", as_dict=True)
    return {name: parts[name,] for name in DESIGNS if (name,) in parts}


def _rates(title: str, parts: dict[str, pl.DataFrame], columns: dict[str, str]) -> str:
    def cell(own: pl.DataFrame, column: str) -> str:
        return shown(outside_rate(own) if column == "outside" else rate(own, column))

    rows = [[name, *(cell(own, column) for column in columns.values())] for name, own in parts.items()]
    return table([title, *columns], rows)


def _split(parts: dict[str, pl.DataFrame], key: str) -> dict[str, pl.DataFrame]:
    return {
        f"{name}: {value}": rows
        for name, own in parts.items()
        for (value,), rows in own.sort(key).group_by(key, maintain_order=True)
    }


def _listed(trials: pl.DataFrame) -> str:
    """Each trial that failed to run, or ended in a false finding."""
    rows = []
    for trial in trials.sort("design", "index").iter_rows(named=True):
        if trial.get("failed"):
            rows.append([trial["design"], trial["index"], "", trial["failed"]])
        elif trial["false"]:
            what = "Projected beyond the true δ"
            if trial["finding"] != "projected":
                kept = "no gap to reduce" if trial["kept"] is None else f"{trial['kept']:.2f} of the gap kept"
                what = "Hollow" if trial["hollow"] else "False"
                what += f": true cost {trial['cost']:.3f} against a margin of {trial['margin']:.3f}, {kept}"
            case = f"{trial['variant']}; {trial['strength']}; {trial['scenario']}; {trial['rows']:,} rows"
            rows.append([trial["design"], trial["index"], case, what])
    return table(["Design", "Trial", "Table", "What happened"], rows)


def _conditional(trials: pl.DataFrame | None) -> Iterator[str]:
    if trials is None or "excused" not in trials.columns:
        return
    conditional = pl.col("finding") == "conditional"
    trials = trials.with_columns(
        useful=pl.when(pl.col("variant") == LENDERS_BOOK).then(conditional & (pl.col("reduction") >= 0.2)),
        untrue=pl.when(conditional).then("excused"),
    )
    rows = {
        "Of tables like a lender's book, conditional with the gap down by a fifth": "useful",
        "Of conditional findings, those whose declared odds are untrue": "untrue",
    }
    yield table(["Unseen odds declared", "Rate"], [[k, shown(rate(trials, v))] for k, v in rows.items()])


def tables(trials: pl.DataFrame) -> str:
    designs, everything = _by_design(trials), {"All designs": _analyzed(trials)}
    main = {"False findings": "false", "Just outside": "outside", "Power": "power"}
    questions = {"Needless question, finding withheld": "withheld"}
    more = {
        "The named model is false": "named_false",
        "Any needless question": "asked",
        "Any finding": "found",
        "Projected": "projected",
        "Bound on δ holds": "bound_holds",
        "Published procedure false": "plain_false",
    }
    return "\n".join(
        [
            f"# Validity of method version {METHOD}\n",
            "From `python -m benchmarks.validity`. [Validation](../../docs/validation.md) defines the "
            "designs and the columns. A cell gives events/trials, their share and its exact 95% interval. "
            f"The trials took {trials['seconds'].sum() / 60:.0f} minutes of one core.\n",
            _rates("Design", designs | everything, main | questions),
            _rates("Just outside, by condition", designs | everything, _EDGES),
            _rates("Design", designs | everything, more),
            *_conditional(designs.get("unseen-named")),
            "## False findings and trials that failed to run\n",
            "`python -m benchmarks.validity --show DESIGN TRIAL FOLDER` runs one again.\n",
            _listed(trials),
            "## By kind of table\n",
            _rates("Design: kind", _split(designs, "variant"), main),
            "## By strength of the shape and by contested model\n",
            _rates("Trials", _split(everything, "strength") | _split(everything, "scenario"), main),
        ]
    )
