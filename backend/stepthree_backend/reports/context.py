"""What an analysis's report says now besides its findings, and whether that was issued."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from stepthree_backend.actor import Actor
from stepthree_backend.analyses.siblings import other_analyses
from stepthree_backend.cases.access import find_part
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case
from stepthree_backend.models.reports import IssuedReport, ReportContext
from stepthree_backend.reports.filings import saved_filing


@dataclass(frozen=True)
class Standing:
    entered: ReportContext
    basis: str
    """A hash of `entered`."""
    issued: IssuedReport | None
    """The report that was issued from just this."""

    @property
    def printed(self) -> ReportContext:
        """Only an issued report has Bates numbers, so that no two pages ever share one."""
        if self.issued:
            return self.issued.context
        filing = self.entered.filing.model_copy(update={"bates_prefix": "", "bates_start": None})
        return self.entered.model_copy(update={"filing": filing})


def standing_of(db: Session, actor: Actor, analysis: Analysis) -> Standing:
    """So a report lists the analyses that were started after its own."""
    entered = ReportContext(
        title=f"{db.get_one(Case, analysis.case_id).name}: {analysis.name}",
        filing=saved_filing(db, analysis.case_id, analysis.number).filing,
        others=other_analyses(db, actor, analysis),
    )
    basis = hashlib.sha256(entered.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return Standing(
        entered, basis, db.scalar(select(IssuedReport).filter_by(analysis_id=analysis.id, basis=basis))
    )


def get_standing(actor: Actor, analysis_id: UUID) -> Standing:
    with actor.deployment.transaction() as db:
        return standing_of(db, actor, find_part(db, actor, Analysis, analysis_id))
