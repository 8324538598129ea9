"""What a report says besides its findings: its title, the case's filing and the other analyses."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy.orm import Session

from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.siblings import other_analyses
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import find_part, open_case, role_in
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case
from stepthree_backend.models.reports import CaseFiling


@dataclass(frozen=True)
class ReportContext:
    title: str
    filing: Filing
    others: list[OtherAnalysis]


def get_filing(actor: Actor, case_id: UUID) -> Filing:
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        return _filing(db, case_id)


def set_filing(actor: Actor, case_id: UUID, filing: Filing) -> Filing:
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
    text = filing.model_dump_json()
    check_printable([text])
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "editor", lock=True)
        before = dict(_filing(db, case_id))
        if changed := [name for name, value in filing if value != before[name]]:
            db.merge(CaseFiling(case_id=case_id, filing=filing))
            # The log outlives every edit, so it names the fields and holds no drafts of the expert's words.
            sha256 = hashlib.sha256(text.encode()).hexdigest()
            log(db, case, actor.user, "filing.changed", fields=", ".join(changed), sha256=sha256)
    return filing


def get_report_context(actor: Actor, analysis_id: UUID) -> ReportContext:
    """As they stand now, so that a report lists the analyses that were started after its own."""
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id)
        title = f"{db.get_one(Case, analysis.case_id).name}: {analysis.name}"
        return ReportContext(title, _filing(db, analysis.case_id), other_analyses(db, analysis))


def _filing(db: Session, case_id: UUID) -> Filing:
    stored = db.get(CaseFiling, case_id)
    return stored.filing if stored else Filing()
