"""The report as a bundle holds it."""

from collections.abc import Sequence

from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.report.pdf import render_report


def report_files(
    findings: Findings, *, title: str, filing: Filing, others: Sequence[OtherAnalysis] | None
) -> dict[str, bytes]:
    return {"report.pdf": render_report(findings, title=title, filing=filing, others=others)}
