from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stepthree.records.arrays import TEST, TRAINING, VALIDATION
from stepthree.sample.split import divide
from tests.support.samples import loans, sample_of


def fnv1a(key):
    state = 0xCBF29CE484222325
    for byte in key.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return state


def splitmix64(state):
    z = (state + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def part_of(key):
    bucket = splitmix64(fnv1a(key)) % 100
    return TRAINING if bucket < 35 else VALIDATION if bucket < 50 else TEST


def test_the_plain_versions_give_the_algorithms_known_values():
    assert fnv1a("foobar") == 0x85944171F73967E8
    assert splitmix64(0) == 0xE220A8397B1DCDAF


@given(st.lists(st.none() | st.text(min_size=1, max_size=20), min_size=1, max_size=30))
def test_the_split_is_the_documented_one(ids):
    expected = [part_of(f"#{place}" if key is None else key) for place, key in enumerate(ids, start=1)]
    assert divide(pl.Series(ids, dtype=pl.String), len(ids)).part.tolist() == expected


def test_the_shares_hold_and_neighbours_and_draws_are_unrelated():
    division = divide(None, 100_000)
    assert np.bincount(division.part) / 100_000 == pytest.approx([0.35, 0.15, 0.5], abs=0.005)
    for other in (np.roll(division.part, 1), np.roll(division.part, 10), division.draw >> np.uint64(61)):
        assert stats.chi2_contingency(stats.contingency.crosstab(division.part, other).count).pvalue > 0.001


def test_beside_a_test_table_the_rest_goes_seventy_thirty():
    part = divide(None, 60_000, np.arange(60_000) >= 50_000).part
    assert np.bincount(part) == pytest.approx([35_000, 15_000, 10_000], rel=0.02)
    assert (part[50_000:] == TEST).all()


def test_a_persons_rows_stay_together_whatever_their_order_or_spelling(tmp_path):
    ids = np.random.default_rng(0).integers(700, size=2000)
    sample = sample_of(tmp_path, loans() | {"id": [f"{key}.0" for key in ids]}, id="id")
    assert sample.part.tolist() == [part_of(str(key)) for key in ids]
    people = len(set(ids))
    assert len(set(zip(ids, sample.person, sample.draw, strict=True))) == len(set(sample.person)) == people


def test_neither_a_filter_nor_an_edited_cell_redraws_the_split(tmp_path):
    columns = loans()
    whole = sample_of(tmp_path, columns).part
    columns["x"][0] = 9
    filtered = sample_of(tmp_path, columns, keep={"z": [">0"]}).part
    assert filtered.tolist() == whole[columns["z"] > 0].tolist()


def test_the_code_in_the_manual_gives_the_split():
    manual = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0], names := {})
    buckets = [names["bucket"](f"#{place}") for place in range(1, 501)]
    assert divide(None, 500).part.tolist() == np.digitize(buckets, [35, 50]).tolist()
