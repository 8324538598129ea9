"""A table that is sorted, or saved in another format, is the same table; and reading it leaves nothing."""

import gzip
import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import rdata

from stepthree import Exhibit, Roles, Settings, analyze, read_table
from stepthree.features.new_rows import encodable_features
from stepthree.records.reading import ColumnProfile
from tests.reading.test_formats import TEXT, workbook, zipped
from tests.support.samples import loans, read

ROWS = 1200
RNG = np.random.default_rng(0)
FRAME = pl.DataFrame(
    {
        "n": range(1, ROWS + 1),
        "race": RNG.choice(["Black", "White"], ROWS),
        "ratio": RNG.lognormal(0, 3, ROWS),
        "income": RNG.integers(10**4, 10**6, ROWS),
        "hired": RNG.random(ROWS) < 0.5,
        "applied": pl.Series(RNG.integers(19_000, 20_000, ROWS)).cast(pl.Date),
    }
)
AS_WORDS = FRAME.with_columns(pl.col("hired").cast(pl.String).str.to_uppercase())
SAVES = {
    "csv": lambda path: FRAME.write_csv(path, separator=";", decimal_comma=True),
    "sorted": lambda path: FRAME.sort("ratio").write_csv(path),
    "xlsx": lambda path: path.write_bytes(workbook({"Data": [FRAME.columns, *FRAME.rows()]})),
    "32 bits": lambda path: FRAME.cast({"ratio": pl.Float32}).write_parquet(path),
    "stata with labels": lambda path: pyreadstat.write_dta(
        AS_WORDS.with_columns(race=(pl.col("race") == "White").cast(pl.Int32)),
        path,
        variable_value_labels={"race": {0: "Black", 1: "White"}},
    ),
    "spss": lambda path: pyreadstat.write_sav(AS_WORDS, path),
    "sas": lambda path: pyreadstat.write_xport(AS_WORDS, path),
    "r": lambda path: rdata.write_rds(
        path, pd.DataFrame(FRAME.cast({"applied": pl.String}).to_dict(as_series=False))
    ),
}


def kinds_and_rows(path):
    table = read_table(path)
    rows = zip(*(table.column(name).canonical() for name in table.names), strict=True)
    return [column.kind for column in table.preview.columns], sorted(rows)


@pytest.mark.parametrize("name", SAVES)
def test_a_resaved_table_has_the_same_kinds_and_cells(tmp_path, name):
    FRAME.write_parquet(tmp_path / "original")
    SAVES[name](tmp_path / "copy")
    assert kinds_and_rows(tmp_path / "copy") == kinds_and_rows(tmp_path / "original")


def test_reading_opens_no_file_for_writing(tmp_path):
    """So an interrupted read has nothing to leave behind."""
    ragged = f"{TEXT}\n(40 rows)\n".encode("utf-16")
    files = {"a": gzip.compress(ragged), "b": zipped({"b.xlsx": workbook({"Data": FRAME.head().rows()})})}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (scratch := tmp_path / "scratch").mkdir()
    script = (
        "import os, sys, stepthree\n"
        "def watch(event, about):\n"
        "    assert event != 'open' or not about[2] & (os.O_WRONLY | os.O_RDWR), about\n"
        "sys.addaudithook(watch)\n"
        "print([stepthree.read_table(path).rows for path in sys.argv[1:]])"
    )
    command = [sys.executable, "-B", "-c", script, *(tmp_path / name for name in files)]
    run = subprocess.run(
        command, env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True, text=True, check=False
    )
    assert run.stdout == "[40, 5]\n", run.stderr
    assert not [path for path in scratch.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("note", "is_percent"), [("Percent signs are dropped: 45% is read as 45.", True), (None, False)]
)
def test_a_column_stored_by_the_first_release_knows_its_percentages(note, is_percent):
    stored = {"name": "rate", "kind": "number", "blank": 0, "distinct": 1, "common": [], "note": note}
    assert ColumnProfile.model_validate_json(json.dumps(stored)).is_percent is is_percent


def test_columns_with_names_like_patterns_and_missing_codes_reach_the_exported_model(tmp_path):
    columns = loans(900)
    renamed = {"race": "^r.*$", "x": "*", "z": "^z$", "score": "^s$", "repaid": "^$"}
    columns["z"][::9] = 8888
    more = {"^job$": RNG.choice(["cook", "clerk"], 900), "^essay$": RNG.choice(["a b", "b c", "c d"], 900)}
    frame = pl.DataFrame({renamed[name]: cells for name, cells in columns.items()} | more)
    frame.write_parquet(buffer := io.BytesIO())
    table = read(tmp_path, buffer.getvalue())
    roles = Roles(
        **{"group": "^r.*$", "protected": ["Black"], "reference": ["White"], "score": "^s$", "cutoff": 0.5},
        **{"outcome": "^$", "favorable": ["1"], "text": ["^essay$"], "missing": {"^z$": ["8888"]}},
    )
    analyze(table, Settings(roles=roles, time_budget=0.01), out=tmp_path / "out")
    model = Exhibit.load(tmp_path / "out/alternative.json")
    assert set(model.encoder.feature_of) == {"*", "^z$", "^job$", "^essay$"}
    assert model.encoder.missing == {"^z$": ("8888",)}
    blanked = read(tmp_path, frame.write_csv().replace("8888.0", ""))
    assert model.score(table).equals(model.score(blanked))
    assert encodable_features(table, model.encoder)[0].to_series(1).null_count() == 100
