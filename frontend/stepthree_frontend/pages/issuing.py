"""Issuing a report, and fetching one that was issued."""

from dataclasses import dataclass
from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.schemas import AnalysisView
from stepthree_backend.reports import issuing
from stepthree_backend.reports.context import Standing
from stepthree_backend.reports.formats import HandoutName
from stepthree_backend.reports.handouts import hand_out_issued
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_backend.web.transfers import send_download
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, go_to

router = APIRouter()


@dataclass(frozen=True)
class IssuingPanel:
    """What analyses/issuing.html shows."""

    basis: str
    current: int | None
    """The number of the issue that is the report as it stands."""
    next: Filing
    issued: list[issuing.IssuedView]


def issuing_panel(actor: Actor, analysis: AnalysisView, standing: Standing) -> IssuingPanel:
    issued = issuing.list_issued(actor, analysis.case_id, EVERYTHING).items
    return IssuingPanel(
        standing.basis,
        standing.issued.number if standing.issued else None,
        issuing.next_stamp(actor, analysis.case_id, standing.entered.filing),
        [report for report in issued if report.analysis_id == analysis.id],
    )


@router.post("/analyses/{analysis_id}/issue")
def issue(request: Request, actor: PageActor, analysis_id: UUID, fields: Posted) -> Response:
    page = f"/analyses/{analysis_id}#issuing"
    try:
        issuing.issue_report(actor, analysis_id, fields.text("basis") or None)
    except REFUSALS as error:
        return come_back(request, page, refused(error, fields, "issue"))
    return go_to(page)


@router.get("/cases/{case_id}/reports/{number}/{name}")
def download_issued(actor: PageActor, case_id: UUID, number: int, name: HandoutName) -> Response:
    return send_download(hand_out_issued(actor, case_id, number, name))
