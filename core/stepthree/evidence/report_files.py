"""The report as a bundle holds it, and the check that it is the report of that bundle's findings."""

import io
import re
from collections.abc import Sequence
from importlib.metadata import version

from pydantic import ValidationError

from stepthree.evidence.differences import Difference
from stepthree.evidence.source import source_digest
from stepthree.records.evidence import ReportDetails
from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.records.findings import METHOD, Findings
from stepthree.records.wording import listed
from stepthree.report.charts.paper import Drawings
from stepthree.report.pdf import render_report
from stepthree.report.typesetting import needs_installed_fonts

REPORT, DETAILS = "report.pdf", "report.json"
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def report_files(
    findings: Findings,
    *,
    title: str,
    filing: Filing,
    others: Sequence[OtherAnalysis] | None,
    drawings: Drawings | None = None,
) -> dict[str, bytes]:
    """A bundle of an earlier method keeps the list of files that its own release knows."""
    size = findings.contested_model
    unprinted = {"parameters_source": size.parameters, "training_rows_source": size.training_rows}
    details = ReportDetails(
        title=title,
        filing=filing.model_copy(update={name: "" for name, figure in unprinted.items() if figure is None}),
        others=None if others is None else tuple(others),
        typesetter=_typesetter(),
    )
    files = {REPORT: _render(findings, details, drawings)}
    return files | (
        {DETAILS: details.model_dump_json(indent=1).encode()} if findings.method == METHOD else {}
    )


def check_report(findings: Findings, report: bytes, stored_details: bytes) -> list[Difference]:
    """The same typesetter must give the same bytes. Another may word the report otherwise."""
    try:
        details = ReportDetails.model_validate_json(stored_details)
    except ValidationError:
        return [Difference(f"{DETAILS} cannot be read.")]
    if report == (expected := _render(findings, details)):
        return []
    words = findings.model_dump_json() + details.model_dump_json()
    if details.typesetter == _typesetter() and not needs_installed_fonts(words):
        return [Difference(f"{REPORT} is not the report of these findings.")]
    printed, due = _figures(report, details.filing), _figures(expected, details.filing)
    if strange := sorted(printed - due):
        return [Difference(f"{REPORT} prints figures that these findings do not give: {listed(strange)}.")]
    if 2 * len(printed) < len(due):
        return [Difference(f"{REPORT} lacks most of the figures of these findings.")]
    unchecked = (
        f"{REPORT} was typeset by another release, or with other libraries or fonts. Each figure in it is "
        "one of these findings, but its wording, layout and charts were not checked. Compare it with the one "
        "that `stepthree report` makes."
    )
    return [Difference(unchecked, fails=False)]


def _render(findings: Findings, details: ReportDetails, drawings: Drawings | None = None) -> bytes:
    return render_report(
        findings, title=details.title, filing=details.filing, others=details.others, drawings=drawings
    )


def _typesetter() -> dict[str, str]:
    return {"source": source_digest(), **{name: version(name) for name in ("typst", "matplotlib")}}


def _figures(pdf: bytes, filing: Filing) -> set[str]:
    """Less the numbers that pages have, which move with the layout. None in a file that cannot be read."""
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages]
    except PyPdfError:
        return set()
    first = 1 if filing.bates_start is None else filing.bates_start
    stamps = " ".join(f"{place + 1} {filing.bates_prefix}{first + place:06}" for place in range(len(pages)))
    return set(_FIGURE.findall(" ".join(pages))) - set(_FIGURE.findall(stamps))
