"""Issuing a report: it gets the case's next number and Bates numbers, and its files never change again."""

from datetime import datetime
from functools import partial
from pathlib import Path
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.results import get_findings, result_path
from stepthree_backend.audit.chain import log_run
from stepthree_backend.cases.access import find_part, lock_part, role_in
from stepthree_backend.database import utc_now
from stepthree_backend.errors import ConflictError
from stepthree_backend.files.store import Sealed, seal
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.reports import IssuedFile, IssuedReport
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of
from stepthree_backend.reports.context import standing_of
from stepthree_backend.reports.formats import HANDOUTS, Material
from stepthree_backend.schemas import View


class IssuedView(View):
    case_id: UUID
    number: int
    """Counted from 1 within the case, with no gaps."""
    analysis_id: UUID
    title: str
    issued_at: datetime
    issued_by: str
    pages: int
    first_bates: str | None
    last_bates: str | None
    files: dict[str, str]
    """The SHA-256 of each, by its name."""


def issue_report(actor: Actor, analysis_id: UUID, basis: str | None = None) -> IssuedView:
    """Issuing what was issued already gives that issue. `basis` is of the report as the actor saw it."""
    store = actor.deployment.files
    while True:
        with actor.deployment.transaction() as db:
            analysis = find_part(db, actor, Analysis, analysis_id, "editor")
            bundle, standing = (
                result_path(db, actor, analysis, "evidence.zip"),
                standing_of(db, actor, analysis),
            )
            if basis not in (None, standing.basis):
                raise ConflictError(
                    "The report's details or the case's other analyses have changed since you opened this "
                    "page, so nothing was issued. Read the report as it stands now, then issue it."
                )
            if standing.issued:
                return _view(db, standing.issued)
            filing = _stamped(db, analysis.case_id, standing.entered.filing)
        context = standing.entered.model_copy(update={"filing": filing})
        with store.scratch(analysis.case_id) as folder:
            files, pages = _make(Material(get_findings(actor, analysis_id), context, bundle), folder)
            with actor.deployment.transaction() as db:
                case, analysis = lock_part(db, actor, Analysis, analysis_id, "editor")
                if filing != _stamped(db, case.id, standing.entered.filing):
                    continue  # A colleague took these numbers while it was being typeset.
                report = IssuedReport(
                    case_id=case.id,
                    analysis_id=analysis.id,
                    number=filing.report_number,
                    issued_by=actor.user.email,
                    basis=standing.basis,
                    context=context,
                    pages=pages,
                    bates_prefix=filing.bates_prefix,
                    bates_end=None if filing.bates_start is None else filing.bates_start + pages,
                )
                db.add(report)
                db.flush()
                for name, file in files.items():
                    db.add(IssuedFile(report_id=report.id, name=name, sha256=store.keep(db, case.id, file)))
                view = _view(db, report)
                bates = view.first_bates and f"{view.first_bates} to {view.last_bates}"
                log_run(
                    db, case, actor.user, analysis, "issued", report=view.number, bates=bates, **view.files
                )
                return view


def next_stamp(actor: Actor, case_id: UUID, filing: Filing) -> Filing:
    """The filing as a report that was issued now would print it."""
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        return _stamped(db, case_id, filing)


def list_issued(actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE) -> Page[IssuedView]:
    """The latest first."""
    query = select(IssuedReport).filter_by(case_id=case_id).order_by(IssuedReport.number.desc())
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        return page_of(db, query, paging, partial(_view, db))


def issued_files(db: Session, report: IssuedReport) -> dict[str, str]:
    files = db.scalars(select(IssuedFile).filter_by(report_id=report.id).order_by(IssuedFile.name))
    return {file.name: file.sha256 for file in files}


def _stamped(db: Session, case_id: UUID, filing: Filing) -> Filing:
    """Bates numbers go on after the last that was issued with this prefix, unless the filing's are higher."""
    own = IssuedReport.case_id == case_id
    number = 1 + db.execute(select(func.count()).where(own)).scalar_one()
    stamp: dict[str, object] = {"report_number": number, "date": filing.date or utc_now().date()}
    if filing.bates(0):
        used = select(func.max(IssuedReport.bates_end)).where(
            own, IssuedReport.bates_prefix == filing.bates_prefix
        )
        stamp["bates_start"] = max(
            1 if filing.bates_start is None else filing.bates_start, db.scalar(used) or 0
        )
    return filing.model_copy(update=stamp)


def _make(material: Material, folder: Path) -> tuple[dict[str, Sealed], int]:
    """The files, and the report's number of pages."""
    from pypdf import PdfReader

    Filing.model_validate(dict(material.context.filing))  # The Bates numbers may have run out.
    names = [name for name, handout in HANDOUTS.items() if handout.is_issued]
    for name in names:
        if not (folder / name).exists():
            HANDOUTS[name].write(material, folder / name)
    return {name: seal(folder / name) for name in names}, len(PdfReader(folder / "report.pdf").pages)


def _view(db: Session, report: IssuedReport) -> IssuedView:
    filing = report.context.filing
    return IssuedView(
        **{name: getattr(report, name) for name in IssuedView.model_fields if hasattr(report, name)},
        title=report.context.title,
        first_bates=filing.bates(0),
        last_bates=filing.bates(report.pages - 1),
        files=issued_files(db, report),
    )
