"""No command replaces an earlier result, or one of its own inputs, unless it is told to."""

import os

import pytest

from stepthree import InputError, Roles, Settings, analyze, read_table
from stepthree.evidence.outputs import Outputs
from tests.support.tables import small_table

STEP_ONE = "--group group --protected b --reference a --score score --cutoff 0.5"


def held(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def here(tmp_path, monkeypatch, frozen):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loans.csv").write_bytes(small_table())
    (tmp_path / "points.csv").write_text(
        "parameters,rows,gap,loss\n"
        + "".join(
            f"{n},{d},{g / 10},{0.5 + 1 / n + 1 / d - g / 50}\n"
            for n in (90, 900)
            for d in (90, 900)
            for g in range(4)
        )
    )
    for name, source in {
        "old.json": "findings/step-one.json",
        "model.json": "models/stated.json",
        "rows.csv": "rows.csv",
    }.items():
        (tmp_path / name).write_bytes((frozen / source).read_bytes())
    return tmp_path


@pytest.mark.parametrize(
    ("command", "earlier"),
    [
        (f"analyze loans.csv {STEP_ONE} --out .", "evidence.zip"),
        ("fit points.csv --out .", "findings.json"),
        ("report old.json --out .", "tables.xlsx"),
        ("simulate --rows 10 --out new.csv", "new.frontier.json"),
        ("score model.json rows.csv --out decisions.csv", "decisions.csv"),
        ("score model.json rows.csv --out rows.csv", "rows.csv"),
    ],
)
def test_an_earlier_file_is_replaced_only_on_request(stepthree, here, command, earlier):
    is_input = (here / earlier).exists()
    if not is_input:
        (here / earlier).write_text("earlier")
    before = held(here)
    refused = stepthree(*command.split())
    assert (refused.returncode, refused.stdout, held(here)) == (2, "", before)
    assert f"{earlier} {'is an input' if is_input else 'exists already'}" in refused.stderr
    assert stepthree(*command.split(), "--overwrite").returncode == 0
    assert {name for name, content in before.items() if held(here)[name] != content} == {earlier}
    assert not list(here.glob(".*"))


def test_python_refuses_likewise_and_keeps_no_file_of_the_earlier_result(here):
    roles = Roles(group="group", protected=["b"], reference=["a"], score="score", cutoff=0.5)
    table, settings = read_table("loans.csv"), Settings(roles=roles)
    (here / "alternative.json").write_text("earlier")
    with pytest.raises(InputError, match="overwrite=True"):
        analyze(table, settings, out=here)
    analyze(table, settings, out=here, overwrite=True)
    assert [(here / name).exists() for name in ("findings.json", "alternative.json")] == [True, False]


def test_a_failure_while_writing_leaves_the_earlier_result_whole(tmp_path):
    def disk_full(path):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    Outputs(tmp_path, "ab", overwrite=False).write({"a": b"1", "b": b"1"})
    with pytest.raises(InputError, match="No space left"):
        Outputs(tmp_path, "ab", overwrite=True).write({"a": b"2", "b": disk_full})
    assert held(tmp_path) == {"a": b"1", "b": b"1"}


def test_two_runs_into_one_folder_keep_both_results(tmp_path):
    first, second = (Outputs(tmp_path, "a", overwrite=False) for _ in range(2))
    first.write({"a": b"1"})
    with pytest.raises(InputError, match="appeared during the run") as refusal:
        second.write({"a": b"2"})
    [aside] = tmp_path.glob("result-*")
    assert str(aside) in str(refusal.value)
    assert held(tmp_path) == {"a": b"1", f"{aside.name}/a": b"2"}


def test_a_link_counts_as_its_file_and_a_pipe_is_written_to(tmp_path):
    (table := tmp_path / "table").write_text("rows")
    (tmp_path / "link").symlink_to(table)
    with pytest.raises(InputError, match="link is an input"):
        Outputs(tmp_path, ["link"], overwrite=False, inputs=[table])
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        Outputs(tmp_path, ["pipe"], overwrite=False).write({"pipe": b"scores"})
        assert pipe.read() == b"scores"
