"""Each file that can be handed out, and how it is made from an analysis's findings and context.

What typesets or draws is imported only when it is used, so that the server starts without it.
"""

import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from stepthree.records.findings import Findings
from stepthree_backend.errors import ConflictError
from stepthree_backend.models.reports import ReportContext

HandoutName = Literal[
    "report.pdf", "report.docx", "evidence.zip", "tables.xlsx", "charts.zip", "alternative.json", "card.xlsx"
]


@dataclass(frozen=True)
class Material:
    findings: Findings
    context: ReportContext
    bundle: Path
    rows: Mapping[str, bytes | Path] = field(default_factory=dict)
    """The bundle's members that hold rows, where those were asked for."""
    is_issued: bool = False
    """Whether `bundle` holds the issued report already."""


@dataclass(frozen=True)
class Handout:
    media_type: str
    write: Callable[[Material, Path], None]
    is_issued: bool = False
    """Whether issuing a report freezes this file with it."""


def _write_report(material: Material, path: Path) -> None:
    from stepthree.report.pdf import render_report

    path.write_bytes(render_report(material.findings, **dict(material.context)))


def _write_draft(material: Material, path: Path) -> None:
    from stepthree.report.word import render_draft

    path.write_bytes(render_draft(material.findings, **dict(material.context)))


def _write_evidence(material: Material, path: Path) -> None:
    """Leaves the report that it holds beside it."""
    from stepthree.evidence.bundle import repack_evidence
    from stepthree.evidence.report_files import report_files

    report = {} if material.is_issued else report_files(material.findings, **dict(material.context))
    repack_evidence(material.bundle, path, {**report, **material.rows})
    with zipfile.ZipFile(path) as bundle:
        bundle.extract("report.pdf", path.parent)


def _write_tables(material: Material, path: Path) -> None:
    from stepthree.report.exports import tables_workbook

    path.write_bytes(tables_workbook(material.findings, **dict(material.context)))


def _write_charts(material: Material, path: Path) -> None:
    from stepthree.report.exports import chart_images

    images = chart_images(material.findings, title=material.context.title, filing=material.context.filing)
    with zipfile.ZipFile(path, "w") as bundle:
        for name, image in images.items():
            bundle.writestr(zipfile.ZipInfo(name), image)


def _write_exhibit(material: Material, path: Path) -> None:
    with zipfile.ZipFile(material.bundle) as bundle:
        if path.name not in bundle.namelist():
            raise ConflictError(
                "This analysis tested no model of its own making, so it has none to hand out."
            )
        bundle.extract(path.name, path.parent)


def _write_card(material: Material, path: Path) -> None:
    from stepthree.report.card_workbook import card_workbook

    if (workbook := card_workbook(material.findings, material.context.filing)) is None:
        raise ConflictError("This analysis made no points card, so it has none to hand out.")
    path.write_bytes(workbook)


_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
HANDOUTS: dict[HandoutName, Handout] = {
    "evidence.zip": Handout("application/zip", _write_evidence, is_issued=True),
    "report.pdf": Handout("application/pdf", _write_report, is_issued=True),
    "tables.xlsx": Handout(_WORKBOOK, _write_tables, is_issued=True),
    "report.docx": Handout(_WORD, _write_draft),
    "charts.zip": Handout("application/zip", _write_charts),
    "alternative.json": Handout("application/json", _write_exhibit),
    "card.xlsx": Handout(_WORKBOOK, _write_card),
}
"""The evidence comes first, so that an issue typesets its report once."""
