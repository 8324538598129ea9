"""Freezes what the commands write from a simulated table: `python -m tests.evidence.freeze VERSION`.

Run it once for each release, and never touch an earlier release's archive.
"""

import shutil
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl

from tests.support.server import run
from tests.support.tables import small_table

FROZEN = Path(__file__).with_name("frozen")
COMMON = (
    "--group group --protected b --reference a --favorable yes --id id --features x1,x2,x3,city "
    "--features-known-at-decision --time-budget 0.01 --contested-parameters 5000 --workers 1"
)
ANALYSES = {
    "score": "--outcome repaid --score score --cutoff 0.5 --include-rows",
    "unseen": "--outcome seen --decision hired --selected true --pool office"
    " --unseen-odds 2 --margin-points 5",
}


def rows():
    table, random = pl.read_csv(small_table(3000)), np.random.default_rng(1)
    places = {name: random.choice(["north", "south", "west"], len(table)) for name in ("city", "office")}
    hired = pl.col("score") - 0.15 * (pl.col("group") == "b") > 0.45
    return table.with_columns(**places, hired=hired, seen=pl.when(hired).then("repaid"))


def command(*arguments):
    result = run(*arguments)
    assert result.returncode == 0, result.stderr


def main(name):
    assert name == version("stepthree"), "Set the version and install the project first."
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "frozen")
        for part in ("findings", "models", "bundles"):
            (folder / part).mkdir(parents=True)
        rows().write_csv(table := folder / "rows.csv")
        for own, options in ANALYSES.items():
            command("analyze", table, *f"{COMMON} {options}".split(), "--out", out := Path(scratch, own))
            shutil.copy(out / "findings.json", folder / "findings" / f"{own}.json")
            for model in out.glob("alternative.json"):
                shutil.copy(model, folder / "models" / f"{own}.json")
                command("score", model, table, "--out", folder / "models" / f"{own}.csv")
        shutil.copy(Path(scratch, "score", "evidence.zip"), folder / "bundles" / "score.zip")
        print(shutil.make_archive(str(FROZEN / name), "xztar", folder, owner="root", group="root"))


if __name__ == "__main__":
    main(sys.argv[1])
