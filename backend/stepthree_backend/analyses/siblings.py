"""The analyses of a case, each beside another: what differed, and what it found."""

from functools import lru_cache
from pathlib import Path
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from stepthree.records.filing import OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.report.disclosure import Setup, main_figures
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.results import result_path
from stepthree_backend.analyses.schemas import Run
from stepthree_backend.cases.access import role_in
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.paging import FIRST_PAGE, Page, Paging


def other_analyses(db: Session, actor: Actor, analysis: Analysis) -> tuple[OtherAnalysis, ...]:
    """What each report must disclose, on whichever table they ran."""
    return tuple(
        OtherAnalysis(
            name=other.name,
            state="waiting" if other.state == "queued" else other.state,
            started=other.created_at.date(),
            table=_setup(other).table_beside(_setup(analysis)),
            declared=_setup(other).declared(),
            finding=other.finding,
            qualified=other.qualified,
            differs=_setup(other).differences_from(_setup(analysis)),
            found=_found(db, actor, other),
        )
        for other in _of_case(db, analysis.case_id)
        if other.id != analysis.id
    )


def list_runs(actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE) -> Page[Run]:
    """The newest first, each beside the one before it."""
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        analyses = _of_case(db, case_id)
        pairs = list(zip(analyses, [None, *analyses], strict=False))[::-1]
        runs = [
            Run(
                **{name: getattr(analysis, name) for name in Run.model_fields if hasattr(analysis, name)},
                datasets=[table.dataset_id for _, table in analysis.inputs if table],
                differs=before and _setup(analysis).differences_from(_setup(before)),
                found=_found(db, actor, analysis),
            )
            for analysis, before in pairs[paging.offset : paging.offset + paging.limit]
        ]
    return Page(items=runs, total=len(pairs), offset=paging.offset, limit=paging.limit)


def _of_case(db: Session, case_id: UUID) -> list[Analysis]:
    query = select(Analysis).where(Analysis.case_id == case_id).order_by(Analysis.number)
    return list(db.scalars(query.options(undefer(Analysis.settings), undefer(Analysis.inputs))))


def _setup(analysis: Analysis) -> Setup:
    return Setup(analysis.method, [table for _, table in analysis.inputs], analysis.settings)


def _found(db: Session, actor: Actor, analysis: Analysis) -> str:
    return _figures(result_path(db, actor, analysis, "findings.json")) if analysis.finding else ""


@lru_cache(1000)
def _figures(findings: Path) -> str:
    """A stored file is named by its hash, so what was read from it stays true."""
    return main_figures(Findings.model_validate_json(findings.read_bytes()))
