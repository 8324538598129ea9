"""A user's cases: searched, sorted, and each with its latest finding."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import Row, func, select, union_all
from sqlalchemy.orm import Session

from stepthree.records.findings import Finding
from stepthree_backend.actor import Actor
from stepthree_backend.cases.schemas import CaseView
from stepthree_backend.cases.service import case_view
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case, Member
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.drafts import FormDraft
from stepthree_backend.models.reports import CaseFiling, IssuedReport
from stepthree_backend.paging import Page, Paging
from stepthree_backend.records import AnalysisState
from stepthree_backend.schemas import View

Order = Literal["worked", "created", "name"]


class CaseQuery(Paging):
    search: str = Field("", max_length=200)
    """Words that must each occur in the name or the description, whatever their case and accents."""
    name: str = Field("", max_length=200)
    """Only the cases of this name, give or take case, accents and punctuation."""
    sort: Order = "created"
    """The latest work first, the newest case first, or by name."""


class ListedAnalysis(View):
    """The least that a list says of an analysis, since a finding is never shown without what qualifies it."""

    id: UUID
    number: int
    name: str
    state: AnalysisState
    finding: Finding | None
    qualified: bool
    method: int


class ListedCase(CaseView):
    worked_at: datetime
    """The latest upload, start, saved filing or issue, or the caller's own latest draft."""
    latest: ListedAnalysis | None
    """The latest analysis that has a finding or, if none has, the latest."""
    namesakes: int
    """How many other cases of the caller's have this name."""


def list_cases(actor: Actor, query: CaseQuery) -> Page[ListedCase]:
    """Names are compared here, since SQLite and PostgreSQL fold and sort letters differently."""
    with actor.deployment.transaction() as db:
        every = _with_latest_work(db, actor)
        names = {row.id: _folded(row.name) for row in every}
        words, name = _folded(query.search).split(), _folded(query.name)
        found = [row for row in every if not query.name or names[row.id] == name]
        if words:
            texts = {row.id: f"{names[row.id]} {_folded(row.description)}" for row in found}
            found = [row for row in found if all(word in texts[row.id] for word in words)]
        keys: dict[Order, Callable[[Row[Any]], Any]] = {
            "worked": lambda row: row.worked_at,
            "created": lambda row: row.created_at,
            "name": lambda row: in_counting_order(names[row.id]),
        }
        found.sort(key=keys[query.sort], reverse=query.sort != "name")
        shown = {row.id: row for row in found[query.offset : query.offset + query.limit]}
        cases = {case.id: case for case in db.scalars(select(Case).where(Case.id.in_(shown)))}
        analyses = select(Analysis).where(Analysis.case_id.in_(shown))
        in_order = analyses.order_by(Analysis.finding.is_not(None), Analysis.number)
        latest = {analysis.case_id: analysis for analysis in db.scalars(in_order)}
        counts = Counter(names.values())
        items = [
            ListedCase(
                **dict(case_view(cases[case_id], row.role)),
                worked_at=row.worked_at,
                latest=ListedAnalysis.model_validate(latest[case_id]) if case_id in latest else None,
                namesakes=counts[names[case_id]] - 1,
            )
            for case_id, row in shown.items()
            if case_id in cases
        ]
    return Page(items=items, total=len(found), offset=query.offset, limit=query.limit)


def _with_latest_work(db: Session, actor: Actor) -> list[Any]:
    own = select(Member.case_id).where(Member.user_id == actor.user.id)
    work = union_all(
        *(
            select(case_id.label("case_id"), at.label("at")).where(case_id.in_(own))
            for case_id, at in (
                (Case.id, Case.created_at),
                (Dataset.case_id, Dataset.created_at),
                (Analysis.case_id, Analysis.created_at),
                (CaseFiling.case_id, CaseFiling.saved_at),
                (IssuedReport.case_id, IssuedReport.issued_at),
            )
        ),
        select(FormDraft.case_id, FormDraft.saved_at).where(FormDraft.user_id == actor.user.id),
    ).subquery()
    last = select(work.c.case_id, func.max(work.c.at).label("worked_at")).group_by(work.c.case_id).subquery()
    query = (
        select(Case.id, Case.name, Case.description, Case.created_at, Member.role, last.c.worked_at)
        .join(Member, Member.case_id == Case.id)
        .join(last, last.c.case_id == Case.id)
        .where(Member.user_id == actor.user.id)
    )
    return list(db.execute(query.order_by(Case.id)))


def _folded(text: str) -> str:
    """The same for "Peña v. ACME" and "pena v acme"."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(re.findall(r"\w+", letters)) or letters.strip()


def in_counting_order(name: str) -> str:
    """So that "Case 9" comes before "Case 10"."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
