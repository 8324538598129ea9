import numpy as np
import polars as pl
import pytest

from stepthree.features.encoding import MAX_WIDTH, encode, fit_encoder
from stepthree.records.encoder import Encoder

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("rows", [60, 1000, 40_000])
def test_normal_columns_stay_one_standard_input_each(rows):
    values = np.random.default_rng(rows).normal(size=(rows, 20))
    frame = pl.DataFrame(values * 7 + 100)
    matrix = encode(fit_encoder(frame), frame)
    assert (matrix.shape, matrix.dtype, matrix.flags.c_contiguous) == ((rows, 20), np.float32, True)
    assert np.quantile(abs(matrix - (values - values.mean(0)) / values.std(0)), 0.99) < 0.02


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
