"""With the real sentence-transformers/all-MiniLM-L6-v2, which the first run downloads."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
import torch
from typer.testing import CliRunner

from stepthree.evidence.exhibit import Exhibit
from stepthree.features.reduction import as_text
from stepthree.features.sentences import SentenceEncoder
from stepthree.records.arrays import TEST
from stepthree.records.errors import CancelledError, InputError
from stepthree_cli.main import app
from tests.support.texts import held_out_auc, parts_of_ids, prepared_of

library = pytest.importorskip("sentence_transformers")

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
JOBS = {
    "seen": (
        ("nurse", "doctor", "surgeon", "paramedic", "dentist"),
        ("welder", "plumber", "roofer", "mason"),
    ),
    "unseen": (("physician", "midwife", "pediatrician"), ("carpenter", "bricklayer", "electrician")),
}


def careers(rows=1200):
    """Medical work goes with repayment, and the test rows name it only in words that no other row uses."""
    rng = np.random.default_rng(0)
    medical = rng.random(rows) < 0.5
    parts = np.where(parts_of_ids(rows) == TEST, "unseen", "seen")
    return {
        "id": range(rows),
        "race": rng.choice(["Black", "White"], rows),
        "resume": [
            f"I worked as a {rng.choice(JOBS[part][not kind])} for {rng.integers(2, 5)} years"
            for part, kind in zip(parts, medical, strict=True)
        ],
        "score": (0.2 * medical + 0.8 * rng.random(rows)).round(4),
        "repaid": (rng.random(rows) < np.where(medical, 0.8, 0.2)).astype(int),
    }


@pytest.fixture(scope="module")
def model():
    torch.set_num_threads(1)
    return library.SentenceTransformer(MODEL, device="cpu")


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("encoders") / "minilm"
    model.save(str(path), create_model_card=False)
    return path


def embedded(encoder, texts):
    return encoder.embed(as_text(pl.Series("t", texts)).to_frame())["t"]


def test_meaning_carries_over_to_words_that_no_training_row_had(tmp_path, folder):
    assert held_out_auc(prepared_of(tmp_path, careers(), SentenceEncoder(str(folder)))) > 0.72
    assert held_out_auc(prepared_of(tmp_path, careers())) < 0.58


def test_a_vector_is_the_librarys_and_does_not_depend_on_other_texts(model, folder):
    encoder, texts = (
        SentenceEncoder(str(folder)),
        ["A nurse", None, "A welder, and a long way from home " * 9],
    )
    together, alone = embedded(encoder, texts), embedded(encoder, texts[:1])
    np.testing.assert_allclose(together.drop_nulls().to_numpy(), model.encode(texts[::2]), atol=1e-5)
    assert (together[0].to_list(), together[1]) == (alone[0].to_list(), None)
    assert embedded(encoder, pl.Series([None], dtype=pl.String)).to_list() == [None]


def test_no_text_is_encoded_twice(tmp_path, folder):
    first = SentenceEncoder(str(folder), tmp_path / "first")
    vectors = embedded(first, ["one", "two"])
    again = SentenceEncoder(str(folder), tmp_path / "again", earlier=[first.written])
    assert embedded(again, ["two", "one", "two"]).to_list() == vectors[[1, 0, 1]].to_list()
    assert again.written is None
    embedded(again, ["one", "two", "three"])
    assert again.written.stat().st_size == pytest.approx(first.written.stat().st_size - 384 * 4, abs=40)


def test_another_encoder_neither_stands_in_nor_lends_its_vectors(tmp_path, folder):
    altered = library.SentenceTransformer(str(folder), device="cpu")
    next(altered.parameters()).data[-1, 0] += 1
    altered.save(str(tmp_path / "altered"), create_model_card=False)
    original, other = (SentenceEncoder(str(path), tmp_path) for path in (folder, tmp_path / "altered"))
    embedded(original, ["one"])
    with pytest.raises(InputError, match=original.identity.sha256):
        other.require(original.identity)
    other = SentenceEncoder(str(tmp_path / "altered"), tmp_path)
    embedded(other, ["one"])
    assert other.written not in (None, original.written)


def test_a_folder_with_code_of_its_own_is_refused_unrun(tmp_path):
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: ...")
    (tmp_path / "modules.json").write_text(json.dumps([{"name": "0", "path": "", "type": "custom.Module"}]))
    with pytest.raises(InputError, match="cannot be loaded"):
        embedded(SentenceEncoder(str(tmp_path)), ["one"])
    assert not (tmp_path / "ran").exists()


def test_encoding_can_be_cancelled(folder):
    with pytest.raises(CancelledError):
        embedded(SentenceEncoder(str(folder), should_stop=lambda: True), ["one"])


def test_the_review_imports_no_torch(tmp_path):
    code = (
        "import pathlib, sys; from stepthree.analysis.review import Inputs, review; "
        "from tests.support.texts import parts_of_ids, applications, table_of, text_settings; "
        "table = table_of(pathlib.Path(sys.argv[1]), applications(300)); "
        "print(review(Inputs(table), text_settings(text_encoding='sentences')).notes, 'torch' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True).stdout
    assert "by the sentence encoder" in printed
    assert printed.endswith("False\n")


def test_an_analysis_records_its_encoder_and_is_repeated_with_a_copy_of_it(tmp_path, monkeypatch, folder):
    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    pl.DataFrame(careers()).write_csv("table.csv")
    run(
        "analyze table.csv --group race --protected Black --reference White --outcome repaid --favorable 1 "
        f"--score score --text resume --text-encoder {MODEL} --time-budget 1 --workers 1 --out out"
    )
    training = json.loads((tmp_path / "out/findings.json").read_text())["training"]
    recorded = Exhibit.load("out/alternative.json").encoder.text_encoder
    assert (recorded.name, recorded.dimensions, recorded.parameters) == (MODEL, 384, 22_713_216)
    assert training["text_encoder"]["sha256"] == recorded.sha256
    assert "22,713,216 parameters are not counted in N" in " ".join(training["notes"])
    assert len(list(tmp_path.glob("out/vectors/*"))) == 1
    with pytest.raises(InputError, match="--text-encoder"):
        run("score out/alternative.json table.csv")
    run(f"score out/alternative.json table.csv --text-encoder {folder} --out scored.csv")
    scored = pl.read_csv("scored.csv")
    with zipfile.ZipFile("out/evidence.zip") as bundle:
        decided = pl.read_csv(bundle.read("decisions.csv"))
    assert scored["selected"].gather(decided["row"] - 1).equals(decided["selected"])
    replay = f"verify out/evidence.zip --replay --data table.csv --text-encoder {folder}"
    assert "The stored models and the data give the same findings" in run(replay).splitlines()[-1]
