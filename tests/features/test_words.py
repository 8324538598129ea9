import io
import math
import re
import unicodedata
import zipfile
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from stepthree.analysis.review import Inputs, review
from stepthree.features.encoding import encode, fit_encoder, planned_width
from stepthree.features.reduction import as_text
from stepthree.features.words import fit_vocabulary, weigh_terms
from stepthree.records.arrays import TRAINING
from stepthree.records.encoder import Encoder
from stepthree.records.errors import InputError
from stepthree.records.findings import Findings
from stepthree_cli.main import app
from tests.support.samples import loans, sample_of, table_of
from tests.support.texts import applications, held_out_auc, parts_of_ids, prepared_of, text_settings


def frame_of(texts):
    return as_text(pl.Series("t", texts, dtype=pl.String)).to_frame()


@given(st.lists(st.text("aAbé́ .\n", max_size=12), min_size=1, max_size=25))
def test_the_weights_are_those_of_the_documented_formula(texts):
    def terms(text):
        words = re.findall(r"[^ .\n]+", unicodedata.normalize("NFKC", text).lower())
        return Counter([*words, *map(" ".join, zip(words, words[1:], strict=False))])  # noqa: RUF007

    shared = Counter(term for text in texts for term in terms(text))
    vocabulary = fit_vocabulary(pl.Series(texts))
    assert set(vocabulary.terms) == {term for term, count in shared.items() if count >= 5}
    for text, row in zip(texts, weigh_terms(vocabulary, pl.Series(texts)).toarray(), strict=True):
        own = terms(text)
        expected = np.array(
            [
                own[term]
                and (1 + math.log(own[term])) * (1 + math.log((1 + len(texts)) / (1 + shared[term])))
                for term in vocabulary.terms
            ]
        )
        np.testing.assert_allclose(row, expected / (np.linalg.norm(expected) or 1), atol=1e-6)


def test_the_first_input_is_the_first_principal_component_of_an_exact_decomposition():
    texts = applications(400)["resume"]
    encoder = fit_encoder(frame_of(texts))
    weighted = weigh_terms(encoder.reductions[0].vocabulary, pl.Series(texts)).toarray()
    exact = np.linalg.svd(weighted - weighted.mean(0), full_matrices=False).U[:, 0]
    first = encode(encoder, frame_of(texts))[:, 0]
    assert abs(np.corrcoef(first, exact)[0, 1]) > 0.999
    assert (first.mean(), first.std()) == pytest.approx((0, 1), abs=1e-3)


def test_what_a_text_says_predicts_the_outcome_and_another_persons_text_does_not(tmp_path):
    columns = applications()
    assert held_out_auc(prepared_of(tmp_path, columns)) > 0.75
    assert held_out_auc(prepared_of(tmp_path, columns | {"resume": columns["resume"][::-1]})) < 0.56


def test_only_training_texts_shape_the_encoding(tmp_path):
    columns = applications(600) | {"id": range(600)}
    training = parts_of_ids(600) == TRAINING
    rewritten = [f"Zebra herder number {row} of many" if row % 3 else None for row in range(600)]
    others = columns | {"resume": np.where(training, columns["resume"], rewritten)}
    original, changed = prepared_of(tmp_path, columns), prepared_of(tmp_path, others)
    assert changed.encoder == original.encoder
    np.testing.assert_array_equal(changed.parts["training"].features, original.parts["training"].features)
    assert not np.array_equal(changed.parts["test"].features, original.parts["test"].features)


def test_a_stored_encoder_gives_a_text_the_same_inputs_alone_and_in_any_spelling():
    texts = applications(200)["resume"]
    encoder = fit_encoder(frame_of(texts))
    stored = Encoder.model_validate_json(encoder.model_dump_json())
    retyped = texts[7].upper().replace(" ", " \n").replace(".", ";")
    np.testing.assert_array_equal(encode(stored, frame_of([retyped])), encode(encoder, frame_of(texts))[[7]])


@pytest.mark.parametrize(
    "texts",
    [
        ["yes", "no"] * 20,
        [f"word{row}" for row in range(40)],
        ["!", "?", None] * 9,
        ["会计经验", "销售经验"] * 9,
    ],
)
def test_scant_texts_give_finite_inputs_of_the_planned_width(texts):
    encoder = fit_encoder(frame_of(texts))
    matrix = encode(encoder, frame_of([*texts, "unheard of", None]))
    assert matrix.shape[1] == planned_width(frame_of(texts))
    assert np.isfinite(matrix).all()
    assert matrix[-1].tolist() == [0] * (encoder.width - 1) + [1]


def test_the_review_plans_for_the_inputs_that_are_made(tmp_path):
    columns = applications(600) | {"x": loans(600)["x"]}
    checked = review(Inputs(table_of(tmp_path, columns)), text_settings())
    width, cell = prepared_of(tmp_path, columns).encoder.width, checked.grid.cells[0]
    assert cell.parameters == width * cell.width + cell.width**2 + cell.width
    assert any('"resume" is read by its words' in note for note in checked.notes)


def test_text_is_read_only_on_request(tmp_path):
    columns = loans(300) | {"resume": applications(300)["resume"]}
    feature = sample_of(tmp_path, columns).summary.features[-1]
    assert (feature.status, feature.guarded, "--text" in feature.reason) == ("left_out", False, True)
    assert sample_of(tmp_path, columns, text=["Resume"], features=["x"]).features.columns == ["x", "resume"]
    with pytest.raises(InputError, match="both text and categorical"):
        sample_of(tmp_path, columns, text=["resume"], categorical=["resume"])
    with pytest.raises(InputError, match="is the protected attribute"):
        sample_of(tmp_path, columns, text=["race"])


def test_an_analysis_of_text_is_scored_and_replayed_from_its_files(tmp_path, monkeypatch):
    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    columns = applications()
    pl.DataFrame(columns).write_csv("table.csv")
    run(
        "analyze table.csv --group race --protected Black --reference White --outcome repaid --favorable 1 "
        "--score score --cutoff 0.5 --text resume --time-budget 1 --workers 1 --out out"
    )
    findings = Findings.model_validate_json((tmp_path / "out/findings.json").read_text())
    assert min(point.loss for point in findings.cells[-1].points) < findings.chance_loss - 0.05
    assert '"resume" was read' in " ".join(findings.training.notes)
    scored = pl.read_csv(io.StringIO(run("score out/alternative.json table.csv").stdout))
    with zipfile.ZipFile(tmp_path / "out/evidence.zip") as bundle:
        decided = pl.read_csv(bundle.read("decisions.csv"))
    assert scored["selected"].gather(decided["row"] - 1).equals(decided["selected"])
    assert "give the same findings" in run("verify out/evidence.zip --replay --data table.csv").stdout
