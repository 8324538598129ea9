"""Files that are made from the findings when they are asked for. The log records each one's hash."""

import zipfile
from pathlib import Path
from uuid import UUID

from sqlalchemy import select

from stepthree.evidence.identities import DECISIONS, decisions_with_ids
from stepthree.records.findings import METHOD, Findings
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.inputs import load_inputs
from stepthree_backend.analyses.naming import download_name
from stepthree_backend.analyses.results import get_findings, result_path
from stepthree_backend.audit.chain import log_run
from stepthree_backend.audit.schemas import Detail
from stepthree_backend.cases.access import find_part, lock_part, open_case
from stepthree_backend.errors import NotFoundError
from stepthree_backend.files.store import Download, seal
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case
from stepthree_backend.models.reports import IssuedFile, IssuedReport
from stepthree_backend.records import InputTables
from stepthree_backend.reports.context import standing_of
from stepthree_backend.reports.formats import HANDOUTS, HandoutName, Material
from stepthree_backend.reports.issuing import issued_files
from stepthree_backend.schemas import Role

BUNDLE_WITH_ROWS = "evidence-with-rows.zip"
"""Named apart, so that nobody passes it on for the bundle that holds none."""


def hand_out(actor: Actor, analysis_id: UUID, name: HandoutName, *, include_rows: bool = False) -> Download:
    """As the report stands now, which is as it was issued until something in it changes.

    With `include_rows` the evidence holds the original tables, which only editors and owners may take.
    """
    need: Role = "editor" if include_rows else "viewer"
    files, with_rows = actor.deployment.files, include_rows and name == "evidence.zip"
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id, need)
        bundle, inputs = result_path(db, actor, analysis, "evidence.zip"), analysis.inputs
        case, standing = db.get_one(Case, analysis.case_id), standing_of(db, actor, analysis)
        number = standing.issued.number if standing.issued else None
        frozen = issued_files(db, standing.issued) if standing.issued else {}
    if number and name in frozen and not with_rows:
        return hand_out_issued(actor, case.id, number, name)

    findings = get_findings(actor, analysis_id)
    bundle = files.path(case.id, frozen["evidence.zip"]) if frozen else bundle
    rows = _rows(actor, case.id, inputs, findings, bundle) if with_rows else {}
    with files.scratch(case.id) as folder:
        path = folder / (BUNDLE_WITH_ROWS if with_rows else name)
        HANDOUTS[name].write(Material(findings, standing.printed, bundle, rows, bool(frozen)), path)
        filename = download_name(case.name, analysis, path.name, None if name == "report.docx" else number)
        download = files.hand_over(path, filename, HANDOUTS[name].media_type)
        try:
            _record(actor, analysis_id, need, path)
        except BaseException:
            download.file.close()
            raise
    return download


def hand_out_issued(actor: Actor, case_id: UUID, number: int, name: HandoutName) -> Download:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "viewer", lock=True)
        query = select(IssuedReport).filter_by(case_id=case_id, number=number)
        report = db.scalar(query) if 0 < number < 2**31 else None
        if report is None or (file := db.get(IssuedFile, (report.id, name))) is None:
            raise NotFoundError("No such file was issued in this case.")
        analysis = db.get_one(Analysis, report.analysis_id)
        details: dict[str, Detail] = {"file": name, "sha256": file.sha256, "report": number}
        if name == "evidence.zip":
            details |= {"report_sha256": issued_files(db, report)["report.pdf"], "rows": "left out"}
        log_run(db, case, actor.user, analysis, "downloaded", **details)
    filename = download_name(case.name, analysis, name, number)
    return Download.of(actor.deployment.files.path(case_id, file.sha256), filename, HANDOUTS[name].media_type)


def _record(actor: Actor, analysis_id: UUID, need: Role, path: Path) -> None:
    """A report is kept under its hash, since an edit of the filing makes the next one differ."""
    made, beside = seal(path), path.with_name("report.pdf")
    report = made if path == beside else seal(beside) if beside.exists() else None
    details = {"file": path.name, "sha256": made.sha256}
    if report and report is not made:
        rows = "included" if path.name == BUNDLE_WITH_ROWS else "left out"
        details |= {"report_sha256": report.sha256, "rows": rows}
    with actor.deployment.transaction() as db:
        case, analysis = lock_part(db, actor, Analysis, analysis_id, need)
        if report:
            actor.deployment.files.keep(db, case.id, report)
        log_run(db, case, actor.user, analysis, "downloaded", **details)


def _rows(
    actor: Actor, case_id: UUID, inputs: InputTables, findings: Findings, bundle: Path
) -> dict[str, bytes | Path]:
    """A bundle of an earlier method keeps the decisions that its own release replays."""
    members: dict[str, bytes | Path] = {
        f"data/{role}/{table.name}": actor.deployment.files.path(case_id, table.sha256)
        for role, table in inputs
        if table
    }
    with zipfile.ZipFile(bundle) as stored:
        if findings.method == METHOD and findings.settings and DECISIONS in stored.namelist():
            read = load_inputs(actor.deployment, case_id, inputs, simulated=findings.simulated)
            tested = read.test or read.table
            members[DECISIONS] = decisions_with_ids(
                stored.read(DECISIONS), tested, findings.settings.roles.id
            )
    return members
