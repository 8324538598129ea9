from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stepthree import InputError, read_table
from stepthree.features.choice import with_features
from stepthree.records.arrays import TEST, TRAINING, UNUSED, VALIDATION
from stepthree.sample import keys, split
from stepthree.sample.draw import draw_sample
from stepthree.sample.periods import read_times
from tests.support.samples import loans, roles, sample_of, table_of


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


def part_of(key, training=35, validation=15):
    bucket = splitmix64(fnv1a(key)) % 100
    return TRAINING if bucket < training else VALIDATION if bucket < training + validation else TEST


def test_the_plain_versions_give_the_algorithms_known_values():
    assert fnv1a("foobar") == 0x85944171F73967E8
    assert splitmix64(0) == 0xE220A8397B1DCDAF


@given(st.lists(st.text(min_size=1, max_size=20), min_size=1, max_size=30))
def test_the_split_by_id_is_the_documented_one(ids):
    assert split.by_key(keys.fnv1a(pl.Series(ids))).tolist() == list(map(part_of, ids))


def test_the_code_in_the_manual_gives_the_split():
    manual = (Path(__file__).parents[2] / "docs" / "method.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0], names := {})
    ids = [f"p{place}" for place in range(500)]
    assert np.digitize([names["bucket"](each) for each in ids], [35, 50]).tolist() == list(map(part_of, ids))


def test_the_shares_hold_even_among_equal_rows_and_the_order_is_unrelated():
    hashes = keys.numbered(np.arange(100_000, dtype=np.uint64) % np.uint64(3), None)
    part = split.by_key(hashes)
    assert np.bincount(part) / 100_000 == pytest.approx([0.35, 0.15, 0.5], abs=0.005)
    tenth = np.argsort(split.draw_order(hashes, hashes)) // 10_000
    for other in (np.roll(part, 3), np.arange(100_000) % 3, tenth):
        assert stats.chi2_contingency(stats.contingency.crosstab(part, other).count).pvalue > 0.001
    beside = split.by_key(hashes, np.arange(100_000) >= 50_000)
    assert np.bincount(beside) == pytest.approx([35_000, 15_000, 50_000], rel=0.02)


def test_a_persons_rows_stay_together_whatever_their_order_or_spelling(tmp_path):
    ids = np.random.default_rng(0).integers(700, size=2000)
    sample = sample_of(tmp_path, loans() | {"id": [f"{key}.0" for key in ids]}, id="id")
    assert sample.part.tolist() == [part_of(str(key), 20, 10) for key in ids]
    assert len(set(zip(ids, sample.person, strict=True))) == len(set(sample.person)) == len(set(ids))


def test_neither_a_filter_nor_a_code_for_missing_redraws_the_split(tmp_path):
    columns = loans()
    whole = sample_of(tmp_path, columns).part
    assert sample_of(tmp_path, columns, keep={"z": [">0"]}).part.tolist() == whole[columns["z"] > 0].tolist()
    assert sample_of(tmp_path, columns, missing={"x": [str(columns["x"][0])]}).part.tolist() == whole.tolist()


def drawn(path, **changes):
    """Each part's rows in the order that training takes them."""
    sample = with_features(draw_sample(read_table(path), roles(**changes)))
    return [
        list(zip(sample.score[rows], sample.outcome[rows], sample.group[rows], strict=True))
        for rows in map(sample.rows_in, (TRAINING, VALIDATION, TEST))
    ]


@pytest.mark.parametrize("coarse", [False, True])
def test_sorting_saving_in_another_format_or_excluding_a_column_redraws_nothing(tmp_path, coarse):
    frame = pl.DataFrame(loans(600)).with_columns(
        job=pl.Series(["Cook", None, "Clerk"] * 200), day=pl.date(2024, 1, 1 + pl.int_range(600) % 2)
    )
    frame = frame.with_columns(pl.col("x", "z").round(), pl.col("score").round(1)) if coarse else frame
    frame.with_row_index().write_csv(tmp_path / "a.csv")
    other = frame.sort("z", "repaid").with_row_index()
    other.select(reversed(other.columns)).write_csv(tmp_path / "b.csv", separator=";", decimal_comma=True)
    other.with_columns(pl.col("x").cast(pl.Float32)).write_parquet(tmp_path / "c.parquet")
    other.drop("index").write_excel(tmp_path / "d.xlsx")
    first = drawn(tmp_path / "a.csv")
    for name in ("b.csv", "c.parquet", "d.xlsx"):
        assert drawn(tmp_path / name) == first
    assert drawn(tmp_path / "a.csv", exclude=["x"]) == first


def test_test_rows_are_later_and_nobody_is_on_both_sides(tmp_path):
    year, person = 2016 + np.arange(4000) % 8, np.arange(4000) // 8
    sample = sample_of(tmp_path, loans(4000) | {"year": year, "who": person}, date="year", id="who")
    tested, seen = sample.part == TEST, np.isin(sample.part, [TRAINING, VALIDATION])
    assert (year[seen].max(), year[tested].min()) == (2019, 2020)
    assert not set(person[tested]) & set(person[seen])
    assert 200 < len(set(person[tested])) < 300
    assert sample.summary.modelling.excluded[0].rows.total == (sample.part == UNUSED).sum() == 2000
    assert sample.summary.design.test_periods == 4


@pytest.mark.parametrize(
    ("role", "levels", "whole"), [("cluster", 20, True), ("pool", 200, True), ("pool", 10, False)]
)
def test_clusters_and_small_pools_go_whole_to_one_part(tmp_path, role, levels, whole):
    site = np.random.default_rng(1).integers(levels, size=2000)
    sample = sample_of(tmp_path, loans() | {"site": site}, **{role: ["site"] if role == "pool" else "site"})
    assert len(set(zip(site, sample.part, strict=True))) == levels * (1 if whole else 3)
    assert np.bincount(sample.part) / 2000 == pytest.approx(
        [0.35, 0.15, 0.5] if whole else [0.2, 0.1, 0.7], abs=0.05
    )
    assert "site" not in sample.features.columns


@pytest.mark.parametrize(
    ("role", "levels", "code"), [("cluster", 6, "too_few_clusters"), ("date", 1, "too_few_periods")]
)
def test_too_few_clusters_or_periods_rule_a_finding_out(tmp_path, role, levels, code):
    sample = sample_of(tmp_path, loans() | {"v": 2020 + np.arange(2000) % levels}, **{role: "v"})
    assert [reason.code for reason in sample.division.withholding] == [code]


def test_a_test_table_must_be_later_or_of_other_clusters(tmp_path):
    table, test = (table_of(tmp_path, loans(600, seed) | {"v": np.arange(600) % 20}) for seed in (0, 1))
    for role, message in (("date", "must be the later ones"), ("cluster", "share values")):
        with pytest.raises(InputError, match=message):
            draw_sample(table, roles(**{role: "v"}), test=test)


@pytest.mark.parametrize(
    "spellings",
    [
        ["2019Q4", "2020Q1", "2020Q2"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["Dec 2019", "February 2020", "Apr 2020"],
        ["2019-12", "2020-02", "2020-11"],
        ["FY99", "FY09", "FY21"],
        ["wave 2", "wave 10", "wave 11"],
        ["201912", "202001", "202010"],
    ],
)
def test_periods_are_put_in_order_however_they_are_spelled(tmp_path, spellings):
    times = read_times(table_of(tmp_path, {"when": spellings, "x": [1, 2, 3]}).column("when"))
    assert times[0] < times[1] < times[2]


def test_months_without_a_year_are_not_guessed_into_an_order(tmp_path):
    with pytest.raises(InputError, match="cannot be put in order"):
        read_times(table_of(tmp_path, {"when": ["may", "jun"], "x": [1, 2]}).column("when"))
