from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse

from stepthree.records.filing import Filing
from stepthree_backend.analyses import siblings
from stepthree_backend.analyses.schemas import Run
from stepthree_backend.analyses.service import get_analysis
from stepthree_backend.paging import Page
from stepthree_backend.reports import filings, issuing
from stepthree_backend.reports.formats import HANDOUTS, HandoutName
from stepthree_backend.reports.handouts import hand_out, hand_out_issued
from stepthree_backend.reports.issuing import IssuedView
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery, file_response
from stepthree_backend.web.transfers import send_download

router = APIRouter(tags=["reports"])

Version = Annotated[str | None, Header(alias="If-Match")]


def _file_route(name: HandoutName) -> dict[str, Any]:
    return {
        "path": f"/analyses/{{analysis_id}}/{name}",
        "response_class": StreamingResponse,
        "responses": file_response(HANDOUTS[name].media_type),
    }


@router.get("/cases/{case_id}/filing")
def get_filing(actor: ApiActor, case_id: UUID) -> Filing:
    """The caption and the expert's details, with the opinions and labels of the case's latest analysis."""
    return filings.open_filing(actor, case_id).filing


@router.put("/cases/{case_id}/filing")
def set_filing(actor: ApiActor, case_id: UUID, filing: Filing) -> Filing:
    """Replace the filing, but keep what others changed since you last read or sent it. No finding changes."""
    return filings.set_filing(actor, case_id, filing).filing


@router.get("/analyses/{analysis_id}/filing")
def get_analysis_filing(actor: ApiActor, analysis_id: UUID, response: Response) -> Filing:
    """The case's filing, with this analysis's opinions and labels. The `ETag` names its version."""
    analysis = get_analysis(actor, analysis_id)
    return _tagged(response, filings.open_filing(actor, analysis.case_id, analysis.number))


@router.patch("/analyses/{analysis_id}/filing")
def change_analysis_filing(
    actor: ApiActor, analysis_id: UUID, filing: Filing, response: Response, version: Version = None
) -> Filing:
    """Change the fields that are sent. With `If-Match`, one that a colleague has changed since is refused."""
    analysis = get_analysis(actor, analysis_id)
    sent = filing.model_fields_set.intersection(filings.EDITABLE)
    read = version and version.removeprefix("W/").strip('"')
    return _tagged(
        response,
        filings.set_filing(actor, analysis.case_id, filing, read, number=analysis.number, fields=sent),
    )


def _tagged(response: Response, saved: filings.SavedFiling) -> Filing:
    response.headers["ETag"] = f'"{saved.version}"'
    return saved.filing


@router.post("/analyses/{analysis_id}/issue", status_code=201)
def issue_report(actor: ApiActor, analysis_id: UUID) -> IssuedView:
    """Freeze, number and Bates-stamp the report as it stands. Doing so again gives the same issue."""
    return issuing.issue_report(actor, analysis_id)


@router.get("/cases/{case_id}/reports")
def list_issued_reports(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[IssuedView]:
    """The latest first."""
    return issuing.list_issued(actor, case_id, paging)


@router.get(
    "/cases/{case_id}/reports/{number}/{name}",
    response_class=StreamingResponse,
    responses=file_response(*(handout.media_type for handout in HANDOUTS.values() if handout.is_issued)),
)
def download_issued_file(actor: ApiActor, case_id: UUID, number: int, name: HandoutName) -> StreamingResponse:
    """One of an issued report's `files`, byte for byte."""
    return send_download(hand_out_issued(actor, case_id, number, name))


@router.get("/cases/{case_id}/runs")
def list_runs(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[Run]:
    """The analyses, the newest first: how each differs from the one before, and what it found."""
    return siblings.list_runs(actor, case_id, paging)


@router.get(**_file_route("report.pdf"))
def download_report(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The report as it stands now. Until that is issued, it has no number and no Bates numbers."""
    return send_download(hand_out(actor, analysis_id, "report.pdf"))


@router.get(**_file_route("report.docx"))
def download_draft(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The same report for Word. It is always a draft: it is never issued, and replay does not check it."""
    return send_download(hand_out(actor, analysis_id, "report.docx"))


@router.get(**_file_route("evidence.zip"))
def download_evidence(actor: ApiActor, analysis_id: UUID, include_rows: bool = False) -> StreamingResponse:
    """The bundle for `stepthree verify`. `include_rows` adds the original tables, and needs an editor."""
    return send_download(hand_out(actor, analysis_id, "evidence.zip", include_rows=include_rows))


@router.get(**_file_route("tables.xlsx"))
def download_tables(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The report's tables, one to a sheet."""
    return send_download(hand_out(actor, analysis_id, "tables.xlsx"))


@router.get(**_file_route("card.xlsx"))
def download_card(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The points card, as a workbook that decides for any rows that are pasted into it."""
    return send_download(hand_out(actor, analysis_id, "card.xlsx"))


@router.get(**_file_route("charts.zip"))
def download_charts(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """Each of the report's charts, as PNG and as SVG."""
    return send_download(hand_out(actor, analysis_id, "charts.zip"))


@router.get(
    "/analyses/{analysis_id}/alternative.json",
    responses={200: {"model": dict[str, Any]}},
    response_model=None,
)
def download_alternative(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The one model that was tested, for `stepthree score`."""
    return send_download(hand_out(actor, analysis_id, "alternative.json"))
