import numpy as np
import polars as pl
import pytest

from stepthree.features.encoding import MAX_WIDTH, encode, fit_encoder
from stepthree.features.new_rows import describe_readings, encodable_features
from stepthree.features.reduction import as_text
from stepthree.records.encoder import Encoder
from tests.support.samples import table_of

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("rows", [60, 1000, 40_000])
def test_normal_columns_stay_one_standard_input_each(rows):
    values = np.random.default_rng(rows).normal(size=(rows, 20))
    frame = pl.DataFrame(values * 7 + 100)
    matrix = encode(fit_encoder(frame), frame)
    assert (matrix.shape, matrix.dtype, matrix.flags.c_contiguous) == ((rows, 20), np.float32, True)
    capped = values.clip(*np.sort(values, axis=0)[[4, -5]])
    assert np.quantile(abs(matrix - (capped - capped.mean(0)) / capped.std(0)), 0.9) < 0.05


def test_a_heavy_tail_is_tamed_and_its_bulk_stays_visible():
    values = np.append(RNG.lognormal(0, 3, 5000), 1e300)
    matrix = encode(fit_encoder(pl.DataFrame({"v": values})), pl.DataFrame({"v": values}))
    assert abs(matrix).max() <= 10
    assert matrix[values < np.median(values)].std(axis=0).max() > 0.4


def test_spikes_in_a_mostly_zero_amount_get_inputs_of_their_own():
    values = np.concatenate([np.zeros(4500), np.full(100, 7298.0), RNG.uniform(100, 20_000, 400)])
    encoder = fit_encoder(pl.DataFrame({"gain": values}))
    spike, neighbour = encode(encoder, pl.DataFrame({"gain": [7298.0, 7299.0]}))
    assert abs(spike - neighbour).max() == 1


def test_blanks_words_and_unseen_values_are_told_apart():
    def mixed(numbers, words):
        cells = pl.DataFrame({"number": numbers, "word": words}, {"number": pl.Float64, "word": pl.String})
        return cells.to_struct("v").to_frame()

    words = ["Exempt"] * 20 + [f"rare {number}" for number in range(20)] + [None] * 20
    encoder = fit_encoder(mixed([*range(40), *[None] * 60], [*[None] * 40, *words]))
    rows = encode(encoder, mixed([19.5, None, None, None, None], [None, None, "Exempt", "rare 1", "new"]))
    assert encoder.width == 4
    assert len({tuple(row) for row in rows[:4]}) == 4
    assert rows[3].tolist() == rows[4].tolist()


def test_two_values_take_one_input():
    frame = pl.DataFrame({"word": ["a", "b", "b"] * 10, "number": [0.0, 1.0, 1.0] * 10})
    assert fit_encoder(frame).width == 2


def test_the_width_is_bounded_and_every_feature_is_heard():
    frame = pl.DataFrame({f"c{place}": RNG.integers(80, size=3000).astype(str) for place in range(10)})
    encoder = fit_encoder(frame.with_columns(flag=pl.Series(np.where(np.arange(3000) < 6, "y", "n"))))
    assert encoder.width == MAX_WIDTH
    assert {entry.feature for entry in encoder.inputs} == {*frame.columns, "flag"}


def test_a_stored_encoder_gives_the_same_matrix_by_column_name():
    frame = pl.DataFrame({"a": RNG.exponential(size=500), "b": RNG.choice(list("xyz"), 500)})
    encoder = fit_encoder(frame)
    stored = Encoder.model_validate_json(encoder.model_dump_json())
    np.testing.assert_array_equal(encode(stored, frame.select("b", "a")), encode(encoder, frame))


def test_nothing_of_fewer_than_five_people_is_kept_however_many_rows_they_have(tmp_path):
    people = np.repeat(np.arange(100), 8)
    few = people < 4
    columns = {
        "job": np.where(few, "astronaut", np.where(people < 9, "cook", "clerk")),
        "pay": np.where(people < 60, 0, 1000 + people**3) + few * 7e6,
    }
    frame = pl.DataFrame(columns).with_columns(essay=as_text("works as a " + pl.Series(columns["job"])))
    encoder = fit_encoder(frame, people=people)
    readings = describe_readings(table_of(tmp_path, columns), frame, people)
    stored = encoder.model_copy(update={"readings": readings}).model_dump_json()
    assert "astronaut" not in stored
    assert readings["job"].words == ("clerk", "cook")
    assert "a cook" in encoder.reductions[0].vocabulary.terms
    knots = {knot for entry in encoder.inputs for knot in entry.x}
    assert knots & set(columns["pay"]) == {0}
    assert max(knots) < 1e6


def test_the_order_of_the_rows_is_of_no_account(monkeypatch):
    monkeypatch.setattr("stepthree.features.reduction.FIT_ROWS", 200)
    rng = np.random.default_rng(1)
    essays = [" ".join(rng.choice(list("abcdefghij"), 6)) for _ in range(500)]
    frame = pl.DataFrame(
        {
            "amount": rng.lognormal(size=500),
            "job": rng.choice(list("xyz"), 500),
            "essay": as_text(pl.Series(essays)),
            "photo": pl.Series(rng.normal(size=(500, 12)).astype(np.float32)),
        }
    )
    assert fit_encoder(frame[rng.permutation(500)]) == fit_encoder(frame)


def test_a_number_that_is_pooled_away_still_lets_new_rows_be_scored(tmp_path):
    columns = {"flag": [1.0] * 3 + [0.0] * 47, "job": ["cook", "clerk"] * 25}
    table, frame = table_of(tmp_path, columns), pl.DataFrame(columns)
    encoder = fit_encoder(frame).model_copy(update={"readings": describe_readings(table, frame)})
    cells, notes = encodable_features(table, encoder)
    assert (encode(encoder, cells)[:, 0].any(), notes) == (False, [])
