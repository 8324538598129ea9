"""Whether "about N more rows could settle it" gives the power that it promises.

    python -m benchmarks.validity.more_rows [--tables 30]

Small tables of independent rows are analyzed until enough of them get that advice. Each is then followed up
in two ways, at the size that it was told. Finished tables are kept.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.common import WORK, publish, table
from benchmarks.validity.designs import SMALLEST_SWEEP, Case
from benchmarks.validity.shapes.rows import Independent
from benchmarks.validity.summary import rate, shown
from benchmarks.validity.trial import Analysis, Record, Trial
from benchmarks.validity.worlds import random_world
from stepthree import ContestedModel
from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import declared_measure
from stepthree.records.findings import METHOD

_RESAMPLES = 20
_MOST_FOLLOWED = 100_000


def passes_at_measured_effect(analysis: Analysis, growth: float, random: np.random.Generator) -> list[bool]:
    """The test rows stand as the population, so that the true effect is the measured one."""
    test, criteria = analysis.prepared.parts["test"], analysis.prepared.search.criteria
    logits, passes = analysis.exhibit.candidate.logits(test.features, test.score), []
    for _ in range(_RESAMPLES):
        drawn = random.integers(len(test), size=round(len(test) * growth))
        rows = replace(test[drawn], person=np.arange(len(drawn)))
        confirming = ConfirmingTest(declared_measure(contested_on(rows, criteria, testing=True)))
        passes.append(confirming.passes(confirming.conditions(logits[drawn])))
    return passes


def try_table(index: int, folder: Path) -> Record:
    random = np.random.default_rng([6, index])
    shape = Independent(random_world(random), "plain", 0, random)
    scenario = shape.pick([*shape.improvable[:2], *shape.optimal[2:]])
    case = Case(shape, scenario, shape.pick([1500, 3000, 6000]), SMALLEST_SWEEP)
    trial = Trial(case, named=True, folder=folder)
    # With no size there is no projected finding, which would take the advice's place.
    trial.settings = trial.settings.model_copy(update={"contested": ContestedModel()})
    analysis = trial.analyze(case.rows)
    findings = analysis.findings
    if findings.rows_needed is None:
        return {"finding": findings.finding}
    growth = 1 + findings.rows_needed / findings.data.modelling.used.total
    if case.rows * growth > _MOST_FOLLOWED:
        return {"finding": findings.finding}
    return {
        "finding": findings.finding,
        "growth": growth,
        "passes": passes_at_measured_effect(analysis, growth, random),
        "found": trial.analyze(round(case.rows * growth)).findings.finding != "not_shown",
    }


def summarize(tables: pl.DataFrame) -> str:
    advised = tables.drop_nulls("growth")
    power = advised["passes"].list.mean()
    reach = 1.96 * power.std() / len(power) ** 0.5
    rows = [
        [
            f"The same candidate passes on the test rows, resampled to that size ({_RESAMPLES} times each)",
            f"{power.mean():.1%} ({power.mean() - reach:.1%}–{power.mean() + reach:.1%})",
        ],
        ["A new table of that size from the same world ends in a finding", shown(rate(advised, "found"))],
    ]
    return (
        "# More rows\n\nFrom `python -m benchmarks.validity.more_rows`. "
        f"Of {tables.height} tables, {(tables['finding'] == 'not_shown').sum()} had no finding, and "
        f"{advised.height} were told that up to {_MOST_FOLLOWED:,} rows could settle it: at the median, "
        f"{advised['growth'].median():.1f} times their size. Intervals are 95%.\n\n"
        + table(["With the rows that were advised", "Rate"], rows)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=30, help="how many must get the advice")
    wanted, records = parser.parse_args().tables, []
    (kept := WORK / f"more-rows-{METHOD}").mkdir(parents=True, exist_ok=True)
    for index in count():
        if not (path := kept / f"{index}.json").exists():
            with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
                path.write_text(json.dumps(try_table(index, Path(folder))))
        records.append(json.loads(path.read_text()))
        if sum("growth" in record for record in records) == wanted:
            break
    publish("more-rows", summarize(pl.DataFrame(records, infer_schema_length=None)))


if __name__ == "__main__":
    main()
