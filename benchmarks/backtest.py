"""The projection on real tables, against networks really trained on the larger size.

    python -m benchmarks.backtest [--splits 5]

Each split sets 8,000 rows aside for testing. The sweep sees 4,000 others (2,800 to train and 1,200 to
validate), and is projected to the networks trained on all the remaining rows. Finished splits are kept.
"""

import argparse
import json

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, WORK, publish, table
from benchmarks.real_tables import ADULT, BANK, TAIWAN, RealTable
from benchmarks.sweeps import Units, fitted_law, measured_points
from stepthree import Settings, read_table
from stepthree.alternatives.choice import Search
from stepthree.analysis.planner import plan_grid
from stepthree.features.choice import with_features
from stepthree.features.encoding import encode, fit_encoder
from stepthree.frontier.band import Band
from stepthree.frontier.curves import Measurement
from stepthree.frontier.hull import budget_view, lower_hull
from stepthree.frontier.learning import EXPONENTS, run_backtest
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.part import Part
from stepthree.sample.draw import draw_sample

TABLES = {"Adult": ADULT, "Bank": BANK, "Taiwan": TAIWAN}
_ENDS = np.cumsum([8000, 2800, 1200, 2000])


def try_split(real: RealTable, split: int) -> dict[str, float]:
    sample, settings = (
        with_features(draw_sample(read_table(DATA / real.file), real.roles)),
        Settings(roles=real.roles),
    )
    count = len(sample.group)
    places = np.split(np.random.default_rng(split).permutation(count), _ENDS)
    encoder, place = fit_encoder(sample.features[places[1]]), np.arange(count)
    features = encode(encoder, sample.features)
    rows = Part(features, sample.outcome, sample.group, place, place, np.empty((count, 0), int))
    test, training, validation, large_validation, large_training = (rows[chosen] for chosen in places)

    criteria = fix_criteria(training + validation, settings, "loss")
    small = Search(training, validation, criteria, len(test), ())
    sweep = Units.sweep(small, plan_grid(settings, encoder.width, len(training), len(validation), len(test)))
    large = sweep.retrained(Search(large_training, large_validation, criteria, len(test), ()))

    measurement = Measurement(sweep.cells(), test)
    curves = measurement.curves(None)
    band = Band(curves, run_backtest(curves), max(curves.parameters), large.rows)
    law = fitted_law(*measured_points(sweep.cells(), measurement), EXPONENTS[0])
    gaps = np.linspace(0, curves.gap[-1], 21)
    tested = Measurement([large], test).tested[0]
    picked = lower_hull(abs(large.validation_gap.mean(0)), large.validation_loss.mean(0))
    trained = budget_view(abs(tested.gap.mean(0))[picked], tested.loss.mean(0)[picked], gaps)
    lines = {
        "small": band.measured().at(gaps),
        "law": law.budget_loss(gaps, large.parameters, large.rows),
        "center": band.center().at(gaps),
        "band": band.upper(paired=False).at(gaps),
    }
    return {name: float(np.nanmean((line - trained)[10:])) for name, line in lines.items()} | {
        "center_covers": not (lines["center"][10:] < trained[10:]).any(),
        "supported": band.unsupported is None,
        "reach": large.rows / len(training),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    splits, lines = parser.parse_args().splits, []
    (folder := WORK / "backtest").mkdir(parents=True, exist_ok=True)
    for name, real in TABLES.items():
        paths = [folder / f"{name}-{split}.json" for split in range(splits)]
        for split, path in enumerate(paths):
            if not path.exists():
                with threadpool_limits(1):
                    path.write_text(json.dumps(try_split(real, split)))
        own = pl.DataFrame([json.loads(path.read_text()) for path in paths])
        distances = [own[line] for line in ("small", "law", "center", "band")]
        lines.append(
            [
                name,
                f"{own['reach'][0]:.1f}×",
                *(f"{d.median():+.4f} ({d.min():+.4f} to {d.max():+.4f})" for d in distances),
                *(f"{own[flag].sum()} of {splits}" for flag in ("supported", "center_covers")),
            ]
        )
    header = ["Table", "Rows", "Measured frontier", "Point curve", "Band's center", "Band"]
    publish(
        "backtest",
        "# The backtest on real tables\n\nFrom `python -m benchmarks.backtest`. Each figure is a curve's "
        "loss less that of the networks trained on all other rows, in nats on the same 8,000 test rows, "
        "averaged over the upper half of the gaps: the median over splits, and the range. Negative is too "
        "hopeful. The band allows for test error, which cancels here, so its center is the "
        "stricter check.\n\n" + table([*header, "Supported", "Center above at all those gaps"], lines),
    )


if __name__ == "__main__":
    main()
