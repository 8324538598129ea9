"""The folder of results that `analyze` and `fit` write."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stepthree.evidence.bundle import write_evidence
from stepthree.evidence.outputs import Content, Outputs
from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.records.findings import Findings


def write_result(
    out: Outputs,
    findings: Findings,
    members: Mapping[str, bytes | Path],
    *,
    title: str,
    filing: Filing,
    others: Sequence[OtherAnalysis] | None = None,
) -> None:
    """`members` are the bundle's files besides the findings and the report."""
    # Imported here, since typesetting is slow to load and many callers want the findings alone.
    from stepthree.evidence.report_files import report_files
    from stepthree.report.card_workbook import card_workbook
    from stepthree.report.charts.paper import Drawings
    from stepthree.report.word import render_draft

    files: dict[str, Content] = {"findings.json": findings.model_dump_json(indent=1).encode()}
    if isinstance(model := members.get("alternative.json"), bytes):
        files["alternative.json"] = model
    drawings = Drawings(findings)
    try:
        report = report_files(findings, title=title, filing=filing, others=others, drawings=drawings)
        draft = render_draft(findings, title=title, filing=filing, others=others, drawings=drawings)
    except Exception:
        out.write(files)  # `stepthree report` can start from these, with no more training.
        raise
    files |= {"report.pdf": report["report.pdf"], "report.docx": draft}
    if card := card_workbook(findings, filing):
        files["card.xlsx"] = card
    files["evidence.zip"] = lambda path: write_evidence(path, findings, {**report, **members})
    out.write(files)
