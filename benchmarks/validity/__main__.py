"""Run the trials that are still missing, then summarize them.

    python -m benchmarks.validity [--development] [--workers N]

Each training run is saved as it finishes, so an interrupted benchmark resumes. The reported worlds write
benchmarks/results/validity.md and core/stepthree/records/validity.json, which every report quotes.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import polars as pl

from benchmarks.common import RESULTS, ROOT, WORK
from benchmarks.validity.runs import run_world
from benchmarks.validity.summary import error_rates, tables
from benchmarks.validity.worlds import DEVELOPMENT, REPORTED
from stepthree.records.validity import METHOD_VERSION


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="the worlds to tune on, with fewer trials")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    worlds, name, share = (
        (DEVELOPMENT, "development", 0.3) if arguments.development else (REPORTED, "reported", 1)
    )
    folder = WORK / f"validity-{METHOD_VERSION}-{name}"
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(arguments.workers, get_context("spawn")) as pool:
        list(pool.map(run_world, worlds, [folder] * len(worlds), [share] * len(worlds)))
    trials = pl.concat(map(pl.read_parquet, sorted(folder.glob("*.parquet"))), how="diagonal_relaxed")
    print(text := tables(trials))
    if not arguments.development:
        (RESULTS / "validity.md").write_text(text, encoding="utf-8")
        (ROOT / "core/stepthree/records/validity.json").write_text(
            error_rates(trials).model_dump_json(indent=1) + "\n"
        )


if __name__ == "__main__":
    main()
