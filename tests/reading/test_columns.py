"""How one column's cells are read."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepthree.reading.dates import read_dates
from stepthree.reading.numbers import Notation, read_numbers
from stepthree.reading.spelling import spell
from stepthree.records.errors import InputError
from tests.support.samples import as_text, cells, read, table_of


def column(folder, values, separator=",", name="v", **options):
    text = as_text([[name, "other"], *([value, "x"] for value in values)], delimiter=separator)
    table = read(folder, text, header_row=1, **options)
    return table.column(name).profile, cells(table, name)


@pytest.mark.parametrize(
    ("written", "kind", "read_as"),
    [
        (["5", " 5 ", "5.0", "5.00", "+5"], "number", ["5"] * 5),
        (["5", "5.0", "five", "Five", "Five"], "category", ["5", "5", "Five", "Five", "Five"]),
        (["02134", "2134", "00501"], "category", ["02134", "2134", "00501"]),
        (["12345678901234567", "12345678901234568"], "category", ["12345678901234567", "12345678901234568"]),
        (["42", "Exempt", "36.0", "20%-<30%", "7"], "number", ["42", "Exempt", "36", "20%-<30%", "7"]),
        (["(1,200.50)", "$-3", "-$4", "5-", "−6"], "number", ["-1200.5", "-3", "-4", "-5", "-6"]),
        (["$52,000", "$900"], "number", ["52000", "900"]),
        (["1,234", "1,234,567"], "number", ["1234", "1234567"]),
        (["1,234", "0,5"], "number", ["1.234", "0.5"]),
        (["92.808", "89"], "number", ["92.808", "89"]),
        (["1", "NA", ".", "#DIV/0!", "NaN", "None"], "number", ["1", *[None] * 5]),
        (["W", "NA", "None", "?", "n/a"], "category", ["W", "NA", "None", None, None]),
        (["1.5", "inf", "2.5"], "number", ["1.5", "inf", "2.5"]),
        (["1/2/2024", "1/13/2024 3:05 PM"], "date", ["2024-01-02", "2024-01-13 15:05:00"]),
        (["1/2/2024", "13/1/2024"], "date", ["2024-02-01", "2024-01-13"]),
        (["3-Feb-52", "Sept 4, 2024"], "date", ["1952-02-03", "2024-09-04"]),
    ],
)
def test_cells_keep_their_meaning(tmp_path, written, kind, read_as):
    profile, found = column(tmp_path, written)
    assert (profile.kind, found, profile.doubt) == (kind, read_as, None)


@pytest.mark.parametrize(
    ("written", "separator", "option", "settled"),
    [
        (["1,234", "5,678"], ",", {"decimal": ","}, ["1.234", "5.678"]),
        (["1.234", "5.678"], ";", {"decimal": ","}, ["1234", "5678"]),
        (["1.234", "5.678"], ";", {"decimal": "."}, ["1.234", "5.678"]),
        (["1.5", "2,5", "3.5"], ",", {"decimal": "."}, ["1.5", "2,5", "3.5"]),
        (["01/02/2024", "03/04/2024"], ",", {"date_order": "day-first"}, ["2024-02-01", "2024-04-03"]),
        (["01/02/2024", "03/04/2024"], ",", {"date_order": "month-first"}, ["2024-01-02", "2024-03-04"]),
    ],
)
def test_what_is_ambiguous_is_not_guessed(tmp_path, written, separator, option, settled):
    profile, found = column(tmp_path, written, separator)
    assert (profile.kind, found) == ("category", written)
    assert written[0] in profile.doubt
    profile, found = column(tmp_path, written, separator, **option)
    assert (found, profile.doubt) == (settled, None)


def test_fractions_among_percentages_are_doubted(tmp_path):
    assert "mixes percentages" in column(tmp_path, ["45%", "0.45", "50%"])[0].doubt


def test_other_columns_settle_the_decimal_mark(tmp_path):
    assert cells(read(tmp_path, "a;b\n1.234;0,5\n2.345;1,25\n"), "a") == ["1234", "2345"]
    assert cells(read(tmp_path, 'a,b\n"1,234",0.5\n"2,345",1.25\n'), "a") == ["1234", "2345"]


def test_identifiers_and_text_are_told_from_categories(tmp_path):
    rng = np.random.default_rng(0)
    columns = {
        "row": range(200),
        "loanId": rng.permutation(9000)[:200],
        "reference": [f"a{row}" for row in range(200)],
        "remark": [f"called back on day {row} of the year" for row in range(200)],
        "amount": rng.permutation(9000)[:200],
        "branch": [f"b{row % 30}" for row in range(200)],
    }
    kinds = [profile.kind for profile in table_of(tmp_path, columns).preview.columns]
    assert kinds == ["identifier", "identifier", "identifier", "text", "number", "category"]


@pytest.mark.parametrize(
    ("written", "kind", "read_as"),
    [
        (["007", "010"], "number", ["7", "10"]),
        (["1.10", "1.1", "2.0"], "category", ["1.10", "1.1", "2"]),
        (["ab", "AB"], "identifier", ["ab", "AB"]),
        (["2024-01-02", "20240103", "soon"], "date", ["2024-01-02", "2024-01-03", None]),
        (["1.0", "2"], "text", ["1.0", "2"]),
    ],
)
def test_the_user_overrules_a_kind(tmp_path, written, kind, read_as):
    profile, found = column(tmp_path, written, kinds={"V": kind})
    assert (profile.kind, found) == (kind, read_as)


@pytest.mark.parametrize("kind", ["number", "date"])
def test_a_kind_that_no_cell_fits_is_refused(tmp_path, kind):
    with pytest.raises(InputError, match=f'"v" cannot be read as {kind}s: it holds "red"'):
        column(tmp_path, ["red", "red", "blue"], kinds={"v": kind})


def test_the_profile_counts_and_says_what_was_done(tmp_path):
    profile, _ = column(tmp_path, ["Male", "male", "Male", "Female", "", "?"])
    assert (profile.blank, profile.distinct) == (2, 2)
    assert [(entry.value, entry.rows) for entry in profile.common] == [("Male", 3), ("Female", 1)]
    assert profile.note == 'Spellings merged: "male" as "Male". Read as blank: "?".'


def test_a_column_of_very_many_values_has_an_estimated_count_and_exact_extremes(tmp_path):
    values = np.random.default_rng(0).normal(size=150_000)
    values[:30_000] = 0
    profile = read(tmp_path, pl.DataFrame({"v": values, "w": 1}).write_csv()).column("v").profile
    assert profile.distinct_is_estimate
    assert profile.distinct == pytest.approx(120_001, rel=0.03)
    assert (profile.minimum, profile.maximum) == (values.min(), values.max())
    assert (profile.common[0].value, profile.common[0].rows) == ("0", 30_000)


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    st.sampled_from([(".", ","), (".", ""), (".", "'"), (",", "."), (",", "\xa0"), (",", "")]),
    st.sampled_from(["{}", "${}", "{} €", "{}%"]),
)
def test_amounts_in_any_notation_are_read_back(cents, marks, form):
    amounts = [cent / 100 for cent in cents]
    written = [
        form.format(f"{amount:_.2f}".replace(".", marks[0]).replace("_", marks[1])) for amount in amounts
    ]
    numbers = read_numbers(pl.Series(written), Notation())
    assert (numbers.values.to_list(), numbers.doubt) == (amounts, None)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_a_spelled_number_is_the_same_number(numbers):
    assert [float(text) for text in spell(pl.Series(numbers))] == numbers


@given(
    st.lists(st.datetimes(datetime(1930, 1, 1), datetime(2029, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %B %Y", "%b %d, %Y", "%d%b%y"]),
    st.sampled_from([" %H:%M:%S", " %I:%M:%S %p"]),
)
def test_dates_are_read_right_or_doubted(moments, day, time):
    moments = [moment.replace(microsecond=0) for moment in moments]
    written = pl.Series([moment.strftime(day + time) for moment in moments])
    guessed = read_dates(written, None)
    assert guessed.doubt or guessed.values.to_list() == moments
    order = "month-first" if day.startswith("%m") else "day-first"
    assert read_dates(written, order).values.to_list() == moments
