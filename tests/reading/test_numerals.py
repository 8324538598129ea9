import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepthree.reading.numbers import Notation, read_numbers
from stepthree.records.errors import InputError
from stepthree.records.numerals import parse_number, read_count, read_number, read_share


@pytest.mark.parametrize(
    ("typed", "value"),
    [("50,000", 50_000), ("$1,200.50", 1200.5), ("9_600", 9600), ("1e8", 1e8), ("−.5", -0.5), ("(12)", -12)],
)
def test_a_typed_number(typed, value):
    assert read_number(typed, "It") == value


@pytest.mark.parametrize(
    ("typed", "remedy"),
    [("1,5", "like 1.5"), ("1.234,5", "like 1234.5"), ("5%", "percent sign"), ("1e999", "in digits")],
)
def test_a_doubtful_one_is_refused_with_the_remedy(typed, remedy):
    for read in (read_number, read_count):
        with pytest.raises(InputError, match=remedy):
            read(typed, "It")


def test_a_share_may_have_a_percent_sign():
    assert (
        read_share("2%", "It") == read_share("0.02", "It") == read_share("2", "It", in_percent=True) == 0.02
    )


@given(st.lists(st.text("0123456789000,,.. -+()$%e'−", max_size=9).map(str.strip), min_size=40))
def test_a_cell_and_a_typed_number_are_read_alike(texts):
    for mark in ".,":
        cells = read_numbers(pl.Series(texts), Notation(mark, declared=True)).values
        typed = [parse_number(text, mark) for text in texts]
        assert cells.to_list() == [number if number is None else float(number) for number in typed]


@pytest.mark.parametrize("cut", [">=50,000", ">= $50,000.00", ">=5e4 and <1,000,000"])
def test_a_cut_takes_the_same_numbers(tmp_path, stepthree, cut):
    rows = [f'{"AB"[row % 2]},"${row * 1000:,}",{"yn"[row % 3 > 0]}\n' for row in range(100)]
    (path := tmp_path / "t.csv").write_text("g,income,d\n" + "".join(rows))
    roles = ["--group", "g", "--protected", "A", "--reference", "B", "--decision", "d", "--selected", "y"]
    assert "50 of 100 rows" in stepthree("disparity", path, *roles, "--keep", f"income={cut}").stdout
