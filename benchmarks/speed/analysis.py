"""Whole analyses: against Fairlearn, with one worker and two, and against their own estimate."""

import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.common import DATA, table
from benchmarks.real_tables import ADULT_SCORED, BANK, COMPAS, TAIWAN
from benchmarks.speed.processes import cost_of, cost_of_analysis
from stepthree import ContestedModel, Settings, read_table
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.analysis.timing import estimate_seconds
from stepthree.api import run_prepared
from stepthree.evidence.outputs import result_folder

_ADULT = (
    "--outcome income --favorable >50K --group sex --protected Female --reference Male --exclude race "
    "--score contested_score --cutoff 0.5 --contested-parameters 9600 --contested-training-rows 32561 "
    "--features-known-at-decision"
)
_SIZE = ContestedModel(parameters=9600, training_rows=32561)
_REPEATS = 3


def against_fairlearn() -> str:
    adult = DATA / ADULT_SCORED.file
    processes = {
        "Fairlearn GridSearch": lambda: cost_of("-m", "benchmarks.speed.fairlearn_process", adult),
        "`analyze --effort quick`": lambda: cost_of_analysis(adult, f"{_ADULT} --effort quick"),
        "`analyze --effort standard`": lambda: cost_of_analysis(adult, f"{_ADULT} --effort standard"),
    }
    rounds = [[process().seconds for process in processes.values()] for _ in range(_REPEATS)]
    seconds = [median(own) for own in zip(*rounds, strict=True)]
    rows = [[name, f"{s:.1f}", f"{s / seconds[0]:.2f}×"] for name, s in zip(processes, seconds, strict=True)]
    return (
        f"## A whole analysis against Fairlearn\n\nOn `{adult.name}`, from process start to exit, "
        f"with all cores: the median of {_REPEATS} turns.\n\n"
        + table(["Process", "Seconds", "Against Fairlearn"], rows)
    )


def _prepared(real, effort: str) -> Prepared:
    settings = Settings(roles=real.roles, contested=_SIZE, effort=effort)
    return prepare(Inputs(read_table(DATA / real.file)), settings)


def two_workers() -> str:
    def seconds(prepared: Prepared, workers: int) -> float:
        start = time.perf_counter()
        train_locally(prepared, workers)
        return time.perf_counter() - start

    quick, rows = _prepared(COMPAS, "quick"), []
    for workers in (1, 2):
        seconds(quick, workers)  # So that neither side is charged for importing torch.
    for effort in ("standard", "thorough"):
        one, two = (seconds(_prepared(ADULT_SCORED, effort), workers) for workers in (1, 2))
        rows.append([effort, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×"])
    header = ["Effort", "One worker, s", "Two workers, s", "Speed-up"]
    return f"## Two workers\n\nAll rounds of training on `{ADULT_SCORED.file}`.\n\n{table(header, rows)}"


def estimates() -> str:
    rows = []
    for real in (ADULT_SCORED, COMPAS, BANK, TAIWAN):
        for effort in ("quick", "standard"):
            prepared = _prepared(real, effort)
            with tempfile.TemporaryDirectory() as out:
                estimate, start = estimate_seconds(prepared.review.work, 2), time.perf_counter()
                run_prepared(prepared, result_folder(Path(out), overwrite=False), 2)
                seconds = time.perf_counter() - start
            rows.append(
                [f"`{real.file}`", effort, f"{estimate:.1f}", f"{seconds:.1f}", f"{seconds / estimate:.2f}"]
            )
    return (
        "## The time estimate\n\nFrom the start of training to the report, with two workers. "
        "The estimate was fitted on simulated tables.\n\n"
        + table(["Table", "Effort", "Estimate, s", "Taken, s", "Ratio"], rows)
    )
