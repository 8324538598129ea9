"""Files that are made from the findings when they are asked for. The log records each one's hash."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import UUID

from stepthree.records.findings import Findings
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.results import get_findings, result_path
from stepthree_backend.audit.chain import log_run
from stepthree_backend.cases.access import find_part, lock_part
from stepthree_backend.errors import ConflictError
from stepthree_backend.files.store import Download, Sealed, seal
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.records import InputTables
from stepthree_backend.reports.filings import ReportContext, get_report_context
from stepthree_backend.schemas import Role

HandoutName = Literal["report.pdf", "evidence.zip", "tables.xlsx", "charts.zip", "alternative.json"]
MEDIA_TYPES: dict[HandoutName, str] = {
    "report.pdf": "application/pdf",
    "evidence.zip": "application/zip",
    "tables.xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "charts.zip": "application/zip",
    "alternative.json": "application/json",
}
BUNDLE_WITH_ROWS = "evidence-with-rows.zip"
"""Named apart, so that nobody passes it on for the bundle that holds none."""


@dataclass(frozen=True)
class _Material:
    findings: Findings
    context: ReportContext
    bundle: Path
    tables: dict[str, Path]


def hand_out(actor: Actor, analysis_id: UUID, name: HandoutName, *, include_rows: bool = False) -> Download:
    """With `include_rows` the evidence holds the original tables, which only editors and owners may take."""
    need: Role = "editor" if include_rows else "viewer"
    files = actor.deployment.files
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id, need)
        case_id, bundle = analysis.case_id, result_path(db, actor, analysis, "evidence.zip")
        uploads = _uploads(analysis.inputs) if include_rows else {}
    tables = {member: files.path(case_id, sha256) for member, sha256 in uploads.items()}
    material = _Material(
        get_findings(actor, analysis_id), get_report_context(actor, analysis_id), bundle, tables
    )

    filename = BUNDLE_WITH_ROWS if name == "evidence.zip" and include_rows else name
    with files.scratch(case_id) as folder:
        _WRITERS[name](material, folder / filename)
        made = seal(folder / filename)
        report = seal(folder / "report.pdf") if name == "evidence.zip" else made
        download = files.hand_over(made.path, filename, MEDIA_TYPES[name])
        try:
            _record(actor, analysis_id, need, made, report if name in _WITH_REPORT else None, include_rows)
        except BaseException:
            download.file.close()
            raise
    return download


def _record(
    actor: Actor, analysis_id: UUID, need: Role, made: Sealed, report: Sealed | None, include_rows: bool
) -> None:
    """A report is kept under its hash, since an edit of the filing makes the next one differ."""
    details = {"file": made.path.name, "sha256": made.sha256}
    if report and report is not made:
        details |= {"report_sha256": report.sha256, "rows": "included" if include_rows else "left out"}
    with actor.deployment.transaction() as db:
        case, analysis = lock_part(db, actor, Analysis, analysis_id, need)
        if report:
            actor.deployment.files.keep(db, case.id, report)
        log_run(db, case, actor.user, analysis, "downloaded", **details)


def _uploads(inputs: InputTables) -> dict[str, str]:
    return {f"data/{role}/{reading.name}": reading.sha256 for role, reading in inputs if reading}


def _write_report(material: _Material, path: Path) -> None:
    from stepthree.report.pdf import render_report

    context = material.context
    report = render_report(
        material.findings,
        title=context.title,
        filing=context.filing,
        others=context.others,
    )
    path.write_bytes(report)


def _write_evidence(material: _Material, path: Path) -> None:
    from stepthree.evidence.bundle import repack_evidence
    from stepthree.evidence.report_files import report_files

    context = material.context
    report = report_files(
        material.findings, title=context.title, filing=context.filing, others=context.others
    )
    path.with_name("report.pdf").write_bytes(report["report.pdf"])
    repack_evidence(material.bundle, path, {**report, **material.tables})


def _write_tables(material: _Material, path: Path) -> None:
    from stepthree.report.exports import tables_workbook

    context = material.context
    path.write_bytes(
        tables_workbook(material.findings, title=context.title, filing=context.filing, others=context.others)
    )


def _write_charts(material: _Material, path: Path) -> None:
    from stepthree.report.exports import chart_images

    with zipfile.ZipFile(path, "w") as bundle:
        for name, image in chart_images(material.findings).items():
            bundle.writestr(zipfile.ZipInfo(name), image)


def _write_exhibit(material: _Material, path: Path) -> None:
    with zipfile.ZipFile(material.bundle) as bundle:
        if path.name not in bundle.namelist():
            raise ConflictError("This analysis tested no alternative, so it has no model to hand out.")
        bundle.extract(path.name, path.parent)


_WITH_REPORT = ("report.pdf", "evidence.zip")
_WRITERS: dict[HandoutName, Callable[[_Material, Path], None]] = {
    "report.pdf": _write_report,
    "evidence.zip": _write_evidence,
    "tables.xlsx": _write_tables,
    "charts.zip": _write_charts,
    "alternative.json": _write_exhibit,
}
