"""Cells that could be read in silence as something else are read right, or get a message."""

import io
import re
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from stepthree.records.errors import InputError
from tests.reading.test_formats import workbook, zipped
from tests.support.samples import applicants, cells, changed, contents, loans, read, sample_of

LOANS = loans(300)
AGES = ["65+" if age >= 65 else str(age) for age in np.arange(300) % 60 + 20]
BY_AGE = {"group": "age", "protected": [">=40"], "reference": ["<40"]}
AS_TEXT = {"amount": ["1.234", "29.993", "658"], "rate": ["1,5", "2,25", "3"]}
STORED = [1.234, -2.125, 3.0]


def in_workbook(columns):
    return workbook({"Data": [list(columns), *zip(*columns.values(), strict=True)]})


def in_parquet(columns):
    buffer = io.BytesIO()
    pl.DataFrame(columns).cast({pl.Float64: pl.Float32}).write_parquet(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("write", [in_workbook, in_parquet])
def test_text_with_decimal_commas_beside_stored_numbers(tmp_path, write):
    content = write(AS_TEXT | {"ratio": STORED})
    unset, told = read(tmp_path, content), read(tmp_path, content, decimal=",")
    assert "Set the decimal mark" in unset.column("amount").profile.doubt
    assert told.column("amount").cells.to_list() == [1234, 29993, 658]
    for table in (unset, told):
        assert table.column("ratio").cells.to_list() == STORED
        assert table.column("rate").cells.to_list() == [1.5, 2.25, 3]


def test_stored_numbers_and_decimal_commas_in_one_column_of_a_workbook(tmp_path):
    content = in_workbook({"race": ["B", "W", "W"], "score": [1.234, "12,5", "1.500"]})
    assert "Set the decimal mark" in read(tmp_path, content).column("score").profile.doubt
    assert cells(read(tmp_path, content, decimal=","), "score") == ["1.234", "12.5", "1500"]


@pytest.mark.parametrize("corner", ["B2", "ZZ1048576"])
def test_a_sheet_that_does_not_state_its_size_is_measured(tmp_path, corner):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["a", "b"])
        sheet.write("A2", 1)
        sheet.write(corner, 2)
    with zipfile.ZipFile(buffer) as saved:
        parts = {name: re.sub(rb"<dimension [^>]*>", b"", saved.read(name)) for name in saved.namelist()}
    if corner == "B2":
        assert contents(read(tmp_path, zipped(parts))) == [["a", "b"], ["1", "2"]]
    else:
        with pytest.raises(InputError, match="limit of 500,000,000 cells"):
            read(tmp_path, zipped(parts))


def test_dates_saved_as_serial_numbers_are_not_taken_for_dates(tmp_path):
    rows = changed(applicants(), "applied", lambda cell: f"450{cell[-2:]}")
    assert read(tmp_path, rows).column("applied").profile.kind == "number"
    with pytest.raises(InputError, match="cannot be read as dates"):
        read(tmp_path, rows, kinds={"applied": "date"})


def test_a_cut_drops_no_top_coded_age(tmp_path):
    with pytest.raises(InputError, match=r'cannot place "65\+"'):
        sample_of(tmp_path, LOANS | {"age": AGES}, **BY_AGE)
    pooled = sample_of(tmp_path, LOANS | {"age": AGES}, **BY_AGE | {"protected": [">=40", "65+"]})
    assert "protected group is the 200 rows" in pooled.summary.statement[0]


def test_a_cut_of_bands_does_not_pick_out_a_missing_code(tmp_path):
    bands = ["<25", "25-34", "45-54", ">74", "8888"] * 60
    with pytest.raises(InputError, match=r'cannot place .*"45-54"'):
        sample_of(tmp_path, LOANS | {"age": bands}, **BY_AGE | {"reference": ["<25"]})


def test_words_that_a_cut_leaves_out_are_read_back(tmp_path):
    refused = [age.replace("65+", "Refused") for age in AGES]
    groups = sample_of(tmp_path, LOANS | {"age": refused}, **BY_AGE).summary.statement[0]
    assert 'not known in 75 rows, including those with "Refused" (75).' in groups
    kept = sample_of(tmp_path, LOANS | {"age": AGES}, keep={"age": [">=30"]}).summary.statement[0]
    assert kept.endswith('175 of 300 rows. Not numbers, and so left out: "65+" (75).')


def test_percentages_are_refused_as_a_group_and_named_as_a_score(tmp_path):
    percents = [f"{score:.1%}" for score in LOANS["score"]]
    with pytest.raises(InputError, match="holds probabilities"):
        sample_of(tmp_path, LOANS | {"race": percents}, protected=[">=80"], reference=["<20"])
    scored = sample_of(tmp_path, LOANS | {"score": percents}, cutoff=50)
    assert " percent;" in scored.summary.statement[1]


@pytest.mark.parametrize(
    ("yes", "also_yes", "no", "message"),
    [
        ("X", "X", "", "No row .* says not selected"),
        ("+", "+", "-", "No row .* says not selected"),
        ("True", "T", "F", '"T" does not, though they usually mean the same'),
    ],
)
def test_a_decision_is_not_counted_on_the_wrong_side(tmp_path, yes, also_yes, no, message):
    columns = LOANS | {"hired": [yes, also_yes, no] * 100}
    with pytest.raises(InputError, match=message):
        sample_of(tmp_path, columns, decision="hired", selected=[yes], score=None, cutoff=None)
