"""A quick analysis beside another user's long one, and alone. Run as `python -m benchmarks.waiting`."""

import argparse
from statistics import median

from joblib import cpu_count

from benchmarks.common import publish, table
from benchmarks.service import DATABASES, SETTINGS, served, simulated, upload_to_pdf
from stepthree.machine import room_for_workers
from tests.support.server import wait_for

TARGET = 2
QUICK_ROWS, LONG_ROWS = 30_000, 300_000


def measure(database: str, rounds: int) -> tuple[list[float], list[float]]:
    with served(database) as server:
        user, other, small = server.admin(), server.admin().invite(), simulated(QUICK_ROWS)
        # The first run loads libraries and fonts.
        _, *alone = (upload_to_pdf(user, small, "quick")[0] for _ in range(rounds + 1))
        case = other.new_case()
        long = other.start(
            case, other.add_table(case, simulated(LONG_ROWS)), SETTINGS | {"time_budget": 10**6}
        )
        wait_for(lambda: other.progress(long)["units_planned"] > 10, "the sweep to begin", every=0.1)
        beside = [upload_to_pdf(user, small, "quick")[0] for _ in range(rounds)]
        if other.progress(long)["stage"] != "train":
            raise SystemExit("The long analysis ended first. Use fewer --rounds.")
    return alone, beside


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--database", choices=DATABASES, default=DATABASES[0])
    options = parser.parse_args()
    alone, beside = measure(options.database, options.rounds)
    rows = [
        (name, ", ".join(f"{seconds:.1f}" for seconds in runs), f"{median(runs) / median(alone):.2f}")
        for name, runs in (("Alone", alone), ("Beside the long one", beside))
    ]
    publish(
        "waiting",
        "# A quick analysis beside a long one\n\n"
        f"`python -m benchmarks.waiting`: a `quick` analysis of {QUICK_ROWS:,} simulated rows, from upload "
        f"to PDF, on {options.database} with {room_for_workers()} workers and {cpu_count()} cores. Another "
        f"user's analysis of {LONG_ROWS:,} rows, on the largest grid, holds every worker. The first run "
        "beside it starts as its sweep does, when the spare workers may still be starting.\n\n"
        + table(("", "Seconds of each run", "Ratio of the medians"), rows)
        + f"\nThe target is a ratio of at most {TARGET}.\n",
    )


if __name__ == "__main__":
    main()
