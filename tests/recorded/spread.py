"""A spread of analyses on simulated tables, through the commands. Its results are recorded from 0.1.0.

python -m tests.recorded.spread FOLDER
"""

import io
import json
import lzma
import sys
from contextlib import redirect_stdout, suppress
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from stepthree_cli.main import app
from tests.support.tables import small_table

RECORDED = Path(__file__).with_name("0.1.0.json.xz")
_GROUPS = "--group group --protected b --reference a"
_BASE = f"{_GROUPS} --outcome repaid --favorable yes --time-budget 0.01 --workers 1"
_SIZE = "--contested-parameters 5000 --contested-training-rows 20000"
_SCORE = f"{_BASE} {_SIZE} --exclude hired --score score --cutoff 0.5"
_DECISION = "--decision hired --selected true"
_STATED = "--contested-loss 0.6 --contested-gap 0.25 --contested-rows 50000"
ANALYSES = {
    "loss": f"analyze rows.csv {_SCORE} --id id",
    "auc": f"analyze rows.csv {_SCORE} --performance auc --also age:>=40:<40",
    "accuracy": f"analyze rows.csv {_SCORE} --performance accuracy --margin 0.05",
    "projected": f"analyze rows.csv {_BASE} {_SIZE} --exclude hired --score score --cutoff 0.998",
    "score-and-decision": f"analyze rows.csv {_BASE} --score score {_DECISION}",
    "decision": f"analyze rows.csv {_BASE} {_SIZE} --exclude score {_DECISION} --margin 0.05",
    "decision-and-stated": f"analyze rows.csv {_BASE} {_SIZE} --exclude score {_DECISION} {_STATED}",
    "stated": f"analyze rows.csv {_BASE} {_SIZE} --exclude score,hired {_STATED}",
    "unknown": f"analyze rows.csv {_BASE} {_SIZE} --exclude score,hired",
    "people": f"analyze twice.csv {_SCORE} --id id",
    "text": f"analyze text.csv {_SCORE} --text note",
    "test-table": f"analyze rows.csv {_SCORE} --id id --test test.csv",
    "step-one": f"analyze rows.csv {_GROUPS} --score score --cutoff 0.5 --also age:>=40:<40",
    "points": f"fit points.csv {_SIZE} --contested-loss 0.55 --contested-gap 0.2 --base-rate 0.4",
}


def _rows(count, seed=0, first_id=1):
    frame = pl.read_csv(io.BytesIO(small_table(count, seed, first_id)))
    logit = 2 * pl.col("x1") + 0.8 * pl.col("x2") - 0.5 * pl.col("x3")
    random = np.random.default_rng(seed + 1)
    return frame.with_columns(score=(1 / (1 + (-logit).exp())).round(4)).with_columns(
        group=pl.when(pl.Series(random.random(count) < 0.05)).then(pl.lit("c")).otherwise("group"),
        hired=pl.col("score") >= 0.5,
        age=random.integers(20, 65, count),
        city=random.choice(["north", "south", "east"], count),
    )


def write_tables(folder):
    _rows(6000).write_csv(folder / "rows.csv")
    _rows(2000, 1, 10_000).write_csv(folder / "test.csv")
    pl.concat([_rows(2000)] * 2).write_csv(folder / "twice.csv")
    text = _rows(2000)
    words = np.random.default_rng(2).choice([f"word{n}" for n in range(30)], (2000, 6))
    verbs = np.where(text["x2"] > 0, "led", "watched")
    notes = [" ".join([verb, *rest]) for verb, rest in zip(verbs, words, strict=True)]
    text.with_columns(note=pl.Series(notes)).write_csv(folder / "text.csv")
    grid = product((500, 2000, 8000), (1000, 4000, 16_000), (0.0, 0.1, 0.2))
    points = [(n, d, gap, 0.5 + 3 / n**0.5 + 3 / d**0.5 - gap / 5 + gap**2 / 4) for n, d, gap in grid]
    pl.DataFrame(points, ["parameters", "rows", "gap", "loss"], orient="row").write_csv(folder / "points.csv")


def run(name, folder):
    words = [str(folder / word) if word.endswith(".csv") else word for word in ANALYSES[name].split()]
    with suppress(SystemExit), redirect_stdout(io.StringIO()):
        app([*words, "--out", str(folder / name)])
    return json.loads((folder / name / "findings.json").read_text())


if __name__ == "__main__":
    write_tables(folder := Path(sys.argv[1]))
    RECORDED.write_bytes(lzma.compress(json.dumps({name: run(name, folder) for name in ANALYSES}).encode()))
