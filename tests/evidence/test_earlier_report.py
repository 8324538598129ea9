"""The report of an analysis that an earlier release stored."""

import json

import pytest

from stepthree import Findings
from stepthree.report.blocks import Table
from stepthree.report.document import build_sections
from stepthree.report.summary import summarize
from tests.support.stored import sentences


@pytest.mark.parametrize("name", ["auc", "projected", "decision", "stated", "step-one", "points"])
def test_it_opens_with_what_was_not_checked_and_holds_every_sentence_and_none_of_the_method(frozen, name):
    text = (frozen / "findings" / f"{name}.json").read_text()
    findings = Findings.model_validate_json(text)
    summary, sections = summarize(findings), build_sections(findings)
    assert summary.headline.startswith("By an earlier method")
    assert "did not check for pools" in summary.headline
    tables = [block for section in sections for block in section.blocks if isinstance(block, Table)]
    cells = " ".join(str(cell) for table in tables for row in table.rows for cell in row)
    assert [sentence for sentence in sentences(json.loads(text)) if sentence not in cells] == []
    if tested := findings.alternative:
        assert f"alternative.frozen.cutoff {tested.frozen.cutoff:.6g}" in cells
    for today in ("2.5% of", "conditional", "Guards leave out", "Cross-examination", "--replay"):
        assert today not in repr([summary, sections])
