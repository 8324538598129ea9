"""The other analyses of a case, which each report must disclose."""

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from stepthree.records.filing import OtherAnalysis
from stepthree.report.disclosure import declaration
from stepthree_backend.models.analyses import Analysis


def other_analyses(db: Session, analysis: Analysis) -> list[OtherAnalysis]:
    others = select(Analysis).where(Analysis.case_id == analysis.case_id, Analysis.id != analysis.id)
    others = others.options(undefer(Analysis.settings), undefer(Analysis.inputs)).order_by(Analysis.number)
    return [
        OtherAnalysis(
            name=other.name,
            state="waiting" if other.state == "queued" else other.state,
            started=other.created_at.date(),
            table=other.inputs.table.name,
            declared=declaration(other.settings),
            finding=other.finding,
        )
        for other in db.scalars(others)
    ]
