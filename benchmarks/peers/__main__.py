"""Run the splits that are still missing, and summarize them.

    python -m benchmarks.peers [--splits 20] [--workers 2]

Needs the `peers` extra. Every method gets the same encoded rows, with accuracy at matched volume as the
measure and a margin of 0.04. Finished splits are kept, so it resumes.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import polars as pl

from benchmarks.common import WORK, publish, table
from benchmarks.peers.splits import TABLES, run_split

_LEAD = """# The search beside its peers

From `python -m benchmarks.peers`. [Validation](../../docs/validation.md#beside-other-tools) gives each peer's
settings. The gain is the move of the impact ratio toward 1, counted as 0 where it was not confirmed. Seconds
are those of one core, for a split; Step Three's include its sweep at quick effort.
"""


def _table(rows: pl.DataFrame) -> str:
    ours, lines = rows.filter(method="Step Three"), []
    for (method,), theirs in rows.group_by("method", maintain_order=True):
        # A family that built no ladder in a split confirmed nothing there.
        theirs = ours.select("split").join(theirs, "split", "left", maintain_order="left")
        gain, seconds = theirs["gain"].fill_null(0), theirs["seconds"].mean()
        lead = ours["gain"] - gain
        lines.append(
            [
                method,
                f"{theirs['confirmed'].fill_null(False).mean():.0%}",
                f"{gain.mean():.3f}",
                "" if method == "Step Three" else f"{lead.mean():+.3f} ± {lead.std() / len(lead) ** 0.5:.3f}",
                "" if seconds is None else f"{seconds:.1f}",
            ]
        )
    return table(["Method", "Confirmed", "Confirmed gain", "Step Three's lead ± s.e.", "Seconds"], lines)


def _searching_on(rows: pl.DataFrame) -> str:
    """The peers are more search, so they check what the report says of it."""
    confirmed = pl.col("reduction").fill_null(0) * pl.col("confirmed")
    peers = rows.filter(~pl.col("method").str.starts_with("Step Three")).group_by("table", "split")
    splits = rows.filter(method="Step Three").join(peers.agg(theirs=confirmed.max()), ["table", "split"])
    bounded = splits.filter(pl.col("ceiling") < 1)
    lines = [
        [
            "The upper bound is under 100%",
            bounded.height,
            f"{(bounded['theirs'] > bounded['ceiling']).sum()} went over it",
        ]
    ]
    for said, words in (("unlikely_to_add", "is unlikely to add much"), ("may_add", "may add to it")):
        own = splits.filter(more_search=said)
        ahead = own.filter(pl.col("theirs") > confirmed + 0.05).height
        lines.append([f"More search {words}", own.height, f"{ahead} led ours by five points of the gap"])
    return table(["The report says", "Splits", "The best reduction confirmed for any peer"], lines)


def summarize(rows: pl.DataFrame) -> str:
    gain = ((1 - pl.col("before")).abs() - (1 - pl.col("after")).abs()) * pl.col("confirmed")
    text = _LEAD
    for (name,), own in rows.with_columns(gain=gain).group_by("table", maintain_order=True):
        ratio, splits = own["before"].mean(), own["split"].n_unique()
        text += f"\n## {name}: contested impact ratio {ratio:.3f}, {splits} splits\n\n{_table(own)}"
    return f"{text}\n## The record of the search\n\n{_searching_on(rows)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    (WORK / "peers").mkdir(parents=True, exist_ok=True)
    jobs = [(name, split) for split in range(arguments.splits) for name in TABLES]
    with ProcessPoolExecutor(arguments.workers, get_context("spawn")) as pool:
        paths = list(pool.map(run_split, *zip(*jobs, strict=True)))
    rows = [row for path in paths for row in json.loads(path.read_text())]
    publish("peers", summarize(pl.DataFrame(rows, infer_schema_length=None)))


if __name__ == "__main__":
    main()
