"""Running trials round by round. Each is logged as it finishes, so an interrupted benchmark resumes."""

import json
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.validity.designs import DESIGNS, draw_case
from benchmarks.validity.trial import Record, run_trial


def try_one(name: str, index: int, tuning: bool) -> Record:
    """A trial that fails is listed in the results, and counts toward no rate."""
    design, record = DESIGNS[name], {"design": name, "index": index}
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        try:
            return record | run_trial(draw_case(design, index, tuning), design.named, Path(folder))[0]
        except Exception as error:
            traceback.print_exc()
            return record | {"failed": f"{type(error).__name__}: {error}"}


def run_rounds(
    log: Path, names: Iterable[str], rounds: int, tuning: bool, workers: int
) -> Iterator[pl.DataFrame]:
    """All the trials so far, after each round that added some, and after the last."""
    log.parent.mkdir(exist_ok=True)
    log.touch()
    done = {(record["design"], record["index"]) for record in _read(log)}
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for count in range(1, rounds + 1):
            wanted = [(name, index) for name in names for index in range(count * DESIGNS[name].per_round)]
            missing = [pool.submit(try_one, *key, tuning) for key in wanted if key not in done]
            done.update(wanted)
            for future in missing:
                line = json.dumps(future.result())
                with log.open("a") as lines:
                    print(line, file=lines)
            if missing or count == rounds:
                yield pl.DataFrame(_read(log), infer_schema_length=None)


def _read(log: Path) -> list[Record]:
    return [json.loads(line) for line in log.read_text().splitlines()]
