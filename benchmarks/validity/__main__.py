"""Run the trials that are still missing, and summarize them after each round.

    python -m benchmarks.validity [--tuning] [--rounds N] [--workers N] [--only DESIGN ...]
    python -m benchmarks.validity [--tuning] --show DESIGN TRIAL FOLDER

The reported worlds write benchmarks/results/validity.md, and core/stepthree/records/validity.json, which
every report quotes. The tuning worlds write their summary to benchmarks/.work.
"""

import argparse
import json
from pathlib import Path

from benchmarks.common import RESULTS, ROOT, WORK
from benchmarks.validity.designs import DESIGNS, draw_case
from benchmarks.validity.runs import run_rounds
from benchmarks.validity.summary import error_rates, tables
from benchmarks.validity.trial import run_trial
from stepthree.records.findings import METHOD
from stepthree.records.validity import MEASURED


def measure(names: list[str], rounds: int, tuning: bool, workers: int) -> None:
    log = WORK / f"validity-{METHOD}-{'tuning' if tuning else 'reported'}.jsonl"
    for trials in run_rounds(log, names, rounds, tuning, workers):
        summary = log.with_suffix(".md") if tuning else RESULTS / "validity.md"
        summary.write_text(tables(trials), encoding="utf-8")
        if not tuning:
            printed = MEASURED.dump_json(error_rates(trials), indent=1, exclude_none=True)
            (ROOT / "core/stepthree/records/validity.json").write_bytes(printed + b"\n")
        print(f"{trials.height:,} trials are in {summary}", flush=True)


def show(name: str, index: int, tuning: bool, folder: Path) -> None:
    """Run one trial, and leave its table and findings in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    record, findings = run_trial(draw_case(DESIGNS[name], index, tuning), DESIGNS[name].named, folder)
    (folder / "findings.json").write_text(findings.model_dump_json(indent=1), encoding="utf-8")
    settings = findings.settings.model_dump_json(exclude_defaults=True)
    print(json.dumps(record), settings, findings.reason, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tuning", action="store_true", help="use the worlds that are never reported")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=DESIGNS, default=list(DESIGNS), metavar="DESIGN")
    parser.add_argument("--show", nargs=3, metavar=("DESIGN", "TRIAL", "FOLDER"), help="run one trial")
    arguments = parser.parse_args()
    if arguments.show:
        name, index, folder = arguments.show
        show(name, int(index), arguments.tuning, Path(folder))
    else:
        measure(arguments.only, arguments.rounds, arguments.tuning, arguments.workers)


if __name__ == "__main__":
    main()
