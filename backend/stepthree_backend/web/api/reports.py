from typing import Any
from uuid import UUID

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from stepthree.records.filing import Filing
from stepthree_backend.reports import filings
from stepthree_backend.reports.handouts import MEDIA_TYPES, HandoutName, hand_out
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import file_response
from stepthree_backend.web.transfers import send_download

router = APIRouter(tags=["reports"])


def _file_route(name: HandoutName) -> dict[str, Any]:
    return {
        "path": f"/analyses/{{analysis_id}}/{name}",
        "response_class": StreamingResponse,
        "responses": file_response(MEDIA_TYPES[name]),
    }


@router.get("/cases/{case_id}/filing")
def get_filing(actor: ApiActor, case_id: UUID) -> Filing:
    """The caption, the legal standard and the expert's own words, which every report of the case prints."""
    return filings.open_filing(actor, case_id).filing


@router.put("/cases/{case_id}/filing")
def set_filing(actor: ApiActor, case_id: UUID, filing: Filing) -> Filing:
    """Replace the filing, but keep what others changed since you last read or sent it. No finding changes."""
    return filings.set_filing(actor, case_id, filing)


@router.get(**_file_route("report.pdf"))
def download_report(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The report, with the case's filing and its other analyses as they stand now."""
    return send_download(hand_out(actor, analysis_id, "report.pdf"))


@router.get(**_file_route("evidence.zip"))
def download_evidence(actor: ApiActor, analysis_id: UUID, include_rows: bool = False) -> StreamingResponse:
    """The bundle for `stepthree verify`. `include_rows` adds the original tables, and needs an editor."""
    return send_download(hand_out(actor, analysis_id, "evidence.zip", include_rows=include_rows))


@router.get(**_file_route("tables.xlsx"))
def download_tables(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The report's tables, one to a sheet."""
    return send_download(hand_out(actor, analysis_id, "tables.xlsx"))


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
