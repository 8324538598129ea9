"""Every measurement of speed and memory on the processor.

    python -m benchmarks.speed [PART ...]

Needs the `peers` extra and an otherwise idle machine. With no part named it runs those that have not finished
yet, and a part that is named runs afresh. Either way it publishes all that have finished.
"""

import argparse
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.common import WORK, publish
from benchmarks.speed.processes import measure_part

PARTS = ("peers", "rows", "columns", "workers", "estimates", "peak", "frontier")
"""Each is a module here, whose `measure` returns a section of the results."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    named = parser.parse_args().parts
    if unknown := set(named) - set(PARTS):
        parser.error(f"No such part: {', '.join(sorted(unknown))}")
    (folder := WORK / "speed").mkdir(parents=True, exist_ok=True)
    paths = {part: folder / f"{part}.md" for part in PARTS}
    for part in named or [part for part in PARTS if not paths[part].exists()]:
        # In a fresh process, since the peak memory of a child starts from its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            paths[part].write_text(fresh.submit(measure_part, part).result(), encoding="utf-8")
    machine = f"{os.cpu_count()} {platform.machine()} cores"
    sections = [path.read_text(encoding="utf-8") for path in paths.values() if path.exists()]
    publish(
        "speed",
        "\n".join([f"# Speed and memory\n\nFrom `python -m benchmarks.speed`, on {machine}.\n", *sections]),
    )


if __name__ == "__main__":
    main()
