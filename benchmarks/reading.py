"""From file to preview, against polars' bare read of the same file.

    python -m benchmarks.reading [--rows 1000000] [--repeats 5]

Each repeat times both readers, one after the other, each in a fresh process. Ours includes the SHA-256 of
the file and saving the cleaned table. The ratio is the median over the repeats.
"""

import argparse
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import ROOT, publish, table
from stepthree.reading.files import read_table

SHAPES = ("mixed", "decimals", "untidy")
TARGET = 3
_BATCH_ROWS = 250_000


def write_table(path: Path, rows: int, shape: str) -> None:
    """50 columns. Mixed: an id, 24 of decimals, 15 of whole numbers and 10 of categories.

    Untidy is the same with NA in the numbers, blanks in the last column, a date, and a column of dollars.
    """
    rng = np.random.default_rng(0)
    levels = pl.Series([f"level name {level}" for level in range(12)])
    with path.open("wb") as file:
        for start in range(0, rows, _BATCH_ROWS):
            size = min(_BATCH_ROWS, rows - start)
            columns = {f"x{place}": pl.Series(rng.normal(size=size).round(6)) for place in range(50)}
            if shape != "decimals":
                columns["x0"] = pl.Series(np.arange(start, start + size))
                for place in range(25, 40):
                    columns[f"x{place}"] = pl.Series(rng.integers(0, 10 ** (1 + place % 5), size))
                for place in range(40, 50):
                    columns[f"x{place}"] = levels.gather(rng.integers(0, len(levels), size))
            if shape == "untidy":
                for name, filler in (*((f"x{place}", "NA") for place in range(1, 9)), ("x49", None)):
                    columns[name] = (
                        columns[name].cast(pl.String).set(pl.Series(rng.random(size) < 0.05), filler)
                    )
                columns["x25"] = pl.Series(rng.integers(15_000, 20_000, size)).cast(pl.Date)
                columns["x26"] = pl.Series([f"${amount:,}" for amount in rng.integers(500, 90_000, size)])
            pl.DataFrame(columns).write_csv(file, include_header=start == 0)


def time_one(reader: str, path: Path) -> None:
    start, cpu = time.perf_counter(), time.process_time()
    if reader == "bare":
        pl.read_csv(path)
    else:
        read_table(path).save(path.with_suffix(".parquet"))
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"seconds": seconds, "cpu": cpu, "peak": peak}))


def measure(reader: str, path: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.reading", "--one", reader, str(path)]
    return dict(json.loads(subprocess.run(command, check=True, cwd=ROOT, stdout=subprocess.PIPE).stdout))


def compare(shape: str, rows: int, repeats: int) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write_table(path, rows, shape)
        pairs = [(measure("bare", path), measure("ours", path)) for _ in range(repeats)]
        megabytes = path.stat().st_size / 1e6
    ratios, cpu = ([ours[key] / bare[key] for bare, ours in pairs] for key in ("seconds", "cpu"))
    return (
        shape.capitalize(),
        f"{megabytes:,.0f}",
        *(f"{statistics.median(pair[side]['seconds'] for pair in pairs):.2f}" for side in (0, 1)),
        f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
        f"{statistics.median(cpu):.2f}",
        *(f"{max(pair[side]['peak'] for pair in pairs) / 1e9:.2f}" for side in (0, 1)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        time_one(arguments.one[0], Path(arguments.one[1]))
        return
    rows = [compare(shape, arguments.rows, arguments.repeats) for shape in arguments.shapes]
    header = ("Table", "MB", "Bare, s", "Ours, s", "Ratio (range)", "CPU ratio", "Bare, GB", "Ours, GB")
    publish(
        "reading",
        f"# From file to preview\n\n`python -m benchmarks.reading`: a CSV of {arguments.rows:,} rows and 50 "
        f"columns, on {os.cpu_count()} {platform.machine()} cores. Bare is `read_csv` of polars "
        f"{pl.__version__}. Ours also hashes the file, cleans and profiles each column, and saves the table; "
        f"the upload is not timed. Times are medians of {arguments.repeats} alternating runs in fresh "
        f"processes, and memory is the peak.\n\n{table(header, rows)}\n"
        "Mixed has an id, decimals, whole numbers and categories. Untidy adds NA among numbers, blanks, "
        f"dates and dollars. The target is a ratio of at most {TARGET}.\n",
    )


if __name__ == "__main__":
    main()
