import json

import numpy as np
import polars as pl
import pytest

from stepthree.analysis.prepared import prepare
from stepthree.analysis.review import Inputs
from stepthree.features.choice import with_features
from stepthree.features.encoding import encode
from stepthree.features.new_rows import encodable_features
from stepthree.reading.files import read_beside, read_like, read_table
from stepthree.reading.table import Table
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from stepthree.records.settings import Settings
from stepthree.sample.draw import draw_sample
from tests.support.samples import loans, roles
from tests.support.texts import held_out_auc, photographs

COLUMNS, VECTORS = photographs(200, 12)


def numbered(vectors, name="photo_{}"):
    return {name.format(place): values for place, values in enumerate(vectors.T)}


def written(folder, cells, parquet=False, **kinds):
    frame, path = pl.DataFrame(COLUMNS | cells), folder / f"table-{len(list(folder.iterdir()))}"
    frame.write_parquet(path) if parquet else frame.write_csv(path)
    return read_table(path, ReadOptions(kinds=kinds))


FORMS = {
    "a Parquet array": ({"photo": VECTORS}, True, {}),
    "a Parquet list": ({"photo": VECTORS.tolist()}, True, {}),
    "JSON": ({"photo": [json.dumps(vector) for vector in VECTORS.tolist()]}, False, {}),
    "numpy's print": ({"photo": [str(vector) for vector in VECTORS]}, False, {}),
    "columns, by their stem": (numbered(VECTORS), False, {"Photo": "embedding"}),
    "columns, by one of them": (numbered(VECTORS, "photo[{}]"), True, {"photo[3]": "embedding"}),
    "columns sorted as text": (dict(sorted(numbered(VECTORS).items())), False, {"photo": "embedding"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_matrix_gives_the_same_column(tmp_path, form):
    cells, parquet, kinds = FORMS[form]
    written(tmp_path, cells, parquet, **kinds).save(tmp_path / "stored")
    table = Table.load(tmp_path / "stored")
    assert (table.names, table.preview.columns[-1].kind) == ([*COLUMNS, "photo"], "embedding")
    assert table.preview.source.options.kinds == ({"photo": "embedding"} if kinds else {})
    np.testing.assert_allclose(table.column("photo").cells.to_numpy(), VECTORS, atol=1e-7)


def test_a_missing_or_incomplete_vector_is_a_blank_and_drops_no_row(tmp_path):
    lists = [None, [], [None, *VECTORS[2, 1:].tolist()], [float("inf")] * 12, *VECTORS[4:].tolist()]
    table = written(tmp_path, {"photo": lists}, parquet=True)
    assert (table.rows, table.preview.columns[-1].blank) == (200, 4)
    assert "lacking some of them: 2 rows" in table.preview.columns[-1].note
    assert with_features(draw_sample(table, roles())).summary.modelling.used.total == 200


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"photo": [str(list(range(9 + row % 2))) for row in range(200)]}, "from 9 to 10 entries"),
        ({"photo": ["[0.1 0.2 0.3 ... 0.7 0.8 0.9]"] * 200}, "cut short"),
        ({"photo": ["face.jpg"] * 200}, "holds no lists of numbers"),
        (numbered(VECTORS) | {"photo_12": ["1.5", "error"] * 100}, '"photo_12" cannot be part'),
    ],
)
def test_what_is_no_embedding_gets_its_cause(tmp_path, cells, cause):
    with pytest.raises(InputError, match=cause):
        written(tmp_path, cells, photo="embedding")


def test_numbered_columns_stay_apart_until_the_user_gathers_them(tmp_path):
    table = written(tmp_path, numbered(photographs(200, 100)[1]))
    assert len(table.names) == 103
    assert "set the kind of the first to embedding" in table.preview.source.notes[-1]


@pytest.mark.parametrize("role", ["group", "score", "id", "text", "categorical"])
def test_an_embedding_can_only_be_a_feature(tmp_path, role):
    named = ["photo"] if role in ("text", "categorical") else "photo"
    with pytest.raises(InputError, match="is an embedding"):
        with_features(
            draw_sample(written(tmp_path, {"photo": VECTORS}, parquet=True), roles(**{role: named}))
        )


def test_a_test_table_and_new_rows_must_hold_vectors_of_the_same_length(tmp_path):
    table = written(tmp_path, numbered(VECTORS), photo="embedding")
    prepared = prepare(Inputs(table), Settings(roles=roles()))
    same, shorter = tmp_path / "same", tmp_path / "shorter"
    pl.DataFrame(COLUMNS | numbered(VECTORS)).write_parquet(same)
    pl.DataFrame(loans(len(VECTORS), seed=5) | numbered(VECTORS[:, 1:])).write_parquet(shorter)

    def new_rows(path):
        return encodable_features(read_like(path, ReadOptions(), {"photo": "embedding"}), prepared.encoder)[0]

    test = prepared.parts["test"]
    np.testing.assert_array_equal(encode(prepared.encoder, new_rows(same))[test.row - 1], test.features)
    with pytest.raises(InputError, match="an embedding of 12 numbers"):
        new_rows(shorter)
    with pytest.raises(InputError, match="not an embedding of the same length"):
        with_features(draw_sample(table, roles(), test=read_beside(shorter, table, same_layout=True)))


def test_a_wide_embedding_predicts_the_outcome_through_few_inputs(tmp_path):
    columns, vectors = photographs(size=1536)
    pl.DataFrame(columns | {"photo": vectors}).write_parquet(tmp_path / "table")
    prepared = prepare(Inputs(read_table(tmp_path / "table")), Settings(roles=roles()))
    assert prepared.encoder.width < 100
    assert held_out_auc(prepared) > 0.78
