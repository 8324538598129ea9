"""Workbooks, Parquet, statistical files and archives; and the limits."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from datetime import date, datetime

import polars as pl
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from stepthree.reading import limits
from stepthree.reading.files import read_table
from stepthree.records.errors import InputError
from stepthree.sample.matching import match
from tests.support.samples import HEADER, applicants, as_text, cells, contents, read

CLEAN = applicants()
TEXT = as_text(CLEAN)
TYPES = {"applicant_id": int, "age": int, "applied": date.fromisoformat, "income": float, "score": float}
TYPED = [
    HEADER,
    *(
        [TYPES.get(name, str)(cell) if cell else None for name, cell in zip(HEADER, row, strict=True)]
        for row in CLEAN[1:]
    ),
]
FRAME = pl.DataFrame(TYPED[1:], schema=HEADER, orient="row")


def workbook(sheets, top=0, left=0):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(top + number, left, row)
    return buffer.getvalue()


def old_workbook(rows):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(
                number, place, cell, xlwt.easyxf("", "d/m/yy" if isinstance(cell, date) else "General")
            )
    book.save(buffer)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(frame):
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


FORMATS = {
    "xlsx": lambda: workbook({"Data": TYPED}),
    "xls": lambda: old_workbook(TYPED),
    "xlsx of text": lambda: workbook({"Data": CLEAN}),
    "xlsx with a title and a total": lambda: workbook(
        {"Data": [["Report"], [], *TYPED, [], ["Total", None, 9]]}
    ),
    "xlsx away from the corner": lambda: workbook({"Data": TYPED}, top=3, left=2),
    "xlsx after a sheet of notes": lambda: workbook(
        {"Notes": [["By", "HR"], ["On", "Monday"]], "Data": TYPED}
    ),
    "parquet": lambda: parquet(FRAME),
    "parquet of 32 bits": lambda: parquet(FRAME.cast({"score": pl.Float32, "race": pl.Categorical})),
    "gzip": lambda: gzip.compress(TEXT.encode()),
    "bzip2": lambda: bz2.compress(TEXT.encode()),
    "xz": lambda: lzma.compress(TEXT.encode()),
    "zip": lambda: zipped({"d/a.csv": TEXT, "__MACOSX/._a.csv": "x", ".DS_Store": "x", "README.txt": "x"}),
    "zip of a workbook": lambda: zipped({"a.xlsx": workbook({"Data": TYPED})}),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_gives_the_clean_cells(tmp_path, name):
    assert contents(read(tmp_path, FORMATS[name]())) == CLEAN


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav, pyreadstat.write_xport])
def test_a_statistical_file_gives_the_clean_cells(tmp_path, write):
    write(FRAME, tmp_path / "stored")
    assert contents(read_table(tmp_path / "stored")) == CLEAN


def test_value_labels_and_missing_codes(tmp_path):
    frame = pl.DataFrame({"sex": [1.0, 2.0, 9.0, 2.0], "pay": [10.0, -1.0, 30.0, 99.0]})
    labels = {"sex": {1: "Male", 2: "Female", 9: "Refused"}, "pay": {99: "Top-coded"}}
    missing = {"sex": [9], "pay": [{"lo": -5, "hi": -1}]}
    pyreadstat.write_sav(frame, tmp_path / "s", variable_value_labels=labels, missing_ranges=missing)
    table = read_table(tmp_path / "s")
    assert table.preview.first_rows == (
        ("Male", "10"),
        ("Female", None),
        (None, "30"),
        ("Female", "Top-coded"),
    )
    assert [column.kind for column in table.preview.columns] == ["category", "number"]
    assert "-5 to -1 as missing" in table.column("pay").profile.note
    for value in ("female", "2"):
        assert match(table.column("sex"), (value,), "value").rows.tolist() == [False, True, False, True]


def test_a_sheet_is_chosen_and_the_others_are_named(tmp_path):
    book = workbook({"2023": TYPED, "2024": TYPED[:6]})
    first = read(tmp_path, book)
    assert (first.rows, first.preview.sheets) == (40, ("2023", "2024"))
    assert 'not from "2024"' in first.preview.source.notes[0]
    assert read(tmp_path, book, sheet="2024").rows == 5
    assert read(tmp_path, zipped({"b.xlsx": book, "c.csv": TEXT}), sheet="b.xlsx/2024").rows == 5


def test_a_header_row_is_counted_as_the_sheet_counts_it(tmp_path):
    assert contents(read(tmp_path, workbook({"Data": TYPED}, top=3), header_row=4)) == CLEAN


def test_workbook_cells_keep_their_digits_and_types(tmp_path):
    rows = [
        ["p", "ok", "at"],
        [0.49999999999, True, datetime(2024, 1, 2, 3, 4)],
        [0.1 + 0.2, False, None],
        [1 / 3],
    ]
    expected = [["0.49999999999", "true", "2024-01-02 03:04:00"], ["0.3", "false", ""]]
    expected.append(["0.333333333333333", "", ""])
    assert contents(read(tmp_path, workbook({"Data": rows})))[1:] == expected


def test_parquet_types_beyond_numbers_and_text(tmp_path):
    frame = pl.DataFrame(
        {"id": [2**60, 2**60 + 1], "ok": [True, None], "tags": [["a"], ["b"]], "x": [1.0, float("nan")]}
    )
    table = read(tmp_path, parquet(frame))
    assert [cells(table, name) for name in table.names] == [
        [str(2**60), str(2**60 + 1)],
        ["true", None],
        ["1", None],
    ]
    assert '"tags"' in table.preview.source.notes[1]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (lambda: workbook({"A": TYPED}), {"sheet": "B"}, 'no sheet "B". Choose "A"'),
        (lambda: workbook({"A": []}), {}, "empty"),
        (lambda: workbook({"A": TYPED})[:900], {}, "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(900), {}, "password"),
        (lambda: parquet(FRAME)[:-20], {}, "damaged"),
        (lambda: parquet(FRAME.clear()), {}, "no rows"),
        (lambda: b"<stata_dta>oops", {}, "Stata file cannot be read"),
        (lambda: gzip.compress(TEXT.encode())[:-30], {}, "damaged"),
        (lambda: zipped({"a.csv": TEXT, "b.csv": TEXT}), {}, 'Choose one .*"a.csv" or "b.csv"'),
        (lambda: zipped({}), {}, "no table"),
        (lambda: zipped({"a.zip": zipped({"a.csv": TEXT})}), {}, "another archive"),
    ],
)
def test_what_cannot_be_read_gets_its_cause(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content(), **options)


def test_the_limits_are_above_what_users_bring():
    assert min(limits.MAX_BYTES, limits.MAX_UNPACKED_BYTES) >= 2 * 2**30
    limits.check_shape(5_000_000, 100)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 4 GB"):
        read_table(tmp_path / "huge")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
@pytest.mark.parametrize("name", ["gzip", "parquet"])
def test_a_table_past_the_real_limit_is_refused_within_a_cap_on_memory_and_time(tmp_path, monkeypatch, name):
    path, rows = tmp_path / "table", 3 * limits.MAX_ROWS
    if name == "gzip":
        path.write_bytes(gzip.compress(b"12,x\n" * 10**6) * (rows // 10**6))
    else:
        pl.select(a=pl.repeat(1, rows, dtype=pl.Int8), b=pl.lit(2, pl.Int8)).write_parquet(path)
    for threads in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):  # Each thread's stack counts too.
        monkeypatch.setenv(threads, "1")
    capped = 'ulimit -d 1000000 && exec "$0" -m stepthree_cli preview "$1"'
    run = subprocess.run(
        ["sh", "-c", capped, sys.executable, path], capture_output=True, text=True, timeout=120, check=False
    )
    assert (run.returncode, "limit of 10,000,000 rows" in run.stderr) == (2, True)


def test_too_many_columns_are_refused(tmp_path):
    with pytest.raises(InputError, match="2,001 columns, and the limit is 2,000"):
        read(tmp_path, [range(2001)] * 3)


def test_a_sheet_with_one_cell_far_from_the_rest_is_refused(tmp_path):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("ZZ1048576", "b")
    with pytest.raises(InputError, match="cells"):
        read(tmp_path, buffer.getvalue())


@pytest.mark.parametrize("name", ["gzip", "zip", "xlsx"])
def test_unpacking_stops_at_its_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(tmp_path, FORMATS[name]())


@pytest.mark.parametrize(("limit", "value", "word"), [("MAX_ROWS", 39, "rows"), ("MAX_CELLS", 359, "cells")])
@pytest.mark.parametrize("name", ["gzip", "xlsx", "parquet"])
def test_too_many_rows_or_cells_are_refused(tmp_path, monkeypatch, name, limit, value, word):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"limit of {value} {word}"):
        read(tmp_path, FORMATS[name]())
