"""The examples in the manual run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from stepthree import ContestedModel, FitSettings, Roles, Settings

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_commands_and_the_script_run(stepthree, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("stepthree.analysis.local.default_workers", lambda: 1)
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S))
    for line in blocks["sh"].replace("\\\n", "").splitlines():
        result = stepthree(*shlex.split(line)[1:])
        assert result.returncode == 0, result.stderr
    exec(blocks["python"], names := {})
    assert names["findings"].projection.rows == 50_000
    assert len((tmp_path / "decisions.csv").read_text().splitlines()) == 4001


def test_every_setting_is_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text()
    fields = [name for shape in (Roles, Settings, ContestedModel, FitSettings) for name in shape.model_fields]
    assert [name for name in fields if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.+)", path.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
