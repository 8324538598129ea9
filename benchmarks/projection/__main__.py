"""Run the samples that are still missing, and summarize them after each round.

    python -m benchmarks.projection [--tuning] [--rounds N] [--only TABLE ...]

A round draws one sample of each size from each table. The reported tables write
benchmarks/results/projection.md, and the tuning tables write their summary to benchmarks/.work.
"""

import argparse
import json
from functools import cache
from itertools import product

import polars as pl
import torch
from threadpoolctl import threadpool_limits

from benchmarks.common import RESULTS, WORK
from benchmarks.projection.large import Large, large_models
from benchmarks.projection.summary import tables
from benchmarks.projection.tables import REPORTED, TUNING
from benchmarks.projection.trial import run_sample


def measure(names: list[str] | None, rounds: int, tuning: bool) -> None:
    sources, label = (TUNING, "tuning") if tuning else (REPORTED, "reported")
    (folder := WORK / "projection").mkdir(parents=True, exist_ok=True)
    (log := folder / f"{label}.jsonl").touch()
    samples = [json.loads(line) for line in log.read_text().splitlines()]
    done = {(sample["table"], sample["rows"], sample["index"]) for sample in samples}

    @cache
    def large(name: str) -> Large:
        return large_models(sources[name], folder / f"{label}-{name.removesuffix(', put back')}.npz")

    for index in range(rounds):
        for name in names or sources:
            for key in sorted(set(product([name], sources[name].sizes, [index])) - done):
                points = list(run_sample(name, sources[name], large(name), key[1], index, 1 if tuning else 3))
                misleads = sources[name].stated_of is not None
                samples.append({"table": name, "rows": key[1], "index": index, "misleads": misleads})
                samples[-1]["points"] = points
                with log.open("a") as lines:
                    print(json.dumps(samples[-1]), file=lines)
        trials = [sample | point | {"points": None} for sample in samples for point in sample["points"]]
        summary = log.with_suffix(".md") if tuning else RESULTS / "projection.md"
        summary.write_text(tables(pl.DataFrame(trials, infer_schema_length=None)), encoding="utf-8")
        print(f"{len(samples):,} samples are in {summary}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tuning", action="store_true", help="use the tables that are never reported")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--only", nargs="+", metavar="TABLE")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        measure(arguments.only, arguments.rounds, arguments.tuning)


if __name__ == "__main__":
    main()
