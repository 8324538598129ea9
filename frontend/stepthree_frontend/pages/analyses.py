"""An analysis while it runs, its result, and what can be done with it."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from stepthree.analysis.exploration import explore
from stepthree.records.exploration import WhatIf
from stepthree.report.aspects import is_earlier
from stepthree.report.document import build_sections
from stepthree.report.summary import summarize
from stepthree_backend.analyses import comparison, results, service
from stepthree_backend.cases.service import get_case
from stepthree_backend.paging import Paging
from stepthree_backend.reports.context import get_standing
from stepthree_backend.reports.formats import HandoutName
from stepthree_backend.reports.handouts import hand_out
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_backend.web.transfers import send_download
from stepthree_frontend.charts.figures import (
    charts_in,
    exploratory_figure,
    figures_of,
    live_figure,
    opening_chart,
)
from stepthree_frontend.forms import Queried, as_percentage, refused
from stepthree_frontend.pages.issuing import issuing_panel
from stepthree_frontend.rendering import ThisPage, go_to, render, templates

router = APIRouter()


@router.get("/analyses/{analysis_id}")
def analysis_page(request: Request, actor: PageActor, analysis_id: UUID) -> Response:
    analysis = service.get_analysis(actor, analysis_id)
    shared: dict[str, Any] = {"case": get_case(actor, analysis.case_id), "analysis": analysis}
    if analysis.state != "finished":
        progress = results.get_progress(actor, analysis_id)
        return render(
            request, "analyses/progress.html", None, progress=progress, figure=live_figure(), **shared
        )
    findings, standing = results.get_findings(actor, analysis_id), get_standing(actor, analysis_id)
    around = standing.printed
    sections = build_sections(findings, around.filing, around.others)
    charts = charts_in(sections)
    return render(
        request,
        "analyses/result.html",
        None,
        findings=findings,
        summary=summarize(findings, around.others, around.filing),
        earlier=is_earlier(findings),
        sections=sections,
        charts=charts,
        opening=opening_chart(findings, charts),
        figures=figures_of(findings, charts),
        margin=as_percentage(findings.margin),
        others=around.others,
        issuing=issuing_panel(actor, analysis, standing),
        **shared,
    )


@router.get("/analyses/{analysis_id}/progress")
def progress(actor: PageActor, analysis_id: UUID, seen: ThisPage) -> Response:
    """With the points that have come since the `offset` that the page has seen."""
    state = results.get_progress(actor, analysis_id)
    points = results.list_points(actor, analysis_id, Paging(offset=seen.offset, limit=1000)).items
    # The pilot's networks only probe for penalties, and lie so far out that they would flatten the rest.
    drawn = [(point.gap, point.loss) for point in points if point.unit != "pilot"]
    return JSONResponse(state.model_dump() | {"points": drawn, "seen": seen.offset + len(points)})


@router.post("/analyses/{analysis_id}/cancel")
def cancel(actor: PageActor, analysis_id: UUID) -> Response:
    service.cancel_analysis(actor, analysis_id)
    return go_to(f"/analyses/{analysis_id}")


@router.post("/analyses/{analysis_id}/resume")
def resume(actor: PageActor, analysis_id: UUID) -> Response:
    service.resume_analysis(actor, analysis_id)
    return go_to(f"/analyses/{analysis_id}")


@router.get("/analyses/{analysis_id}/exploration")
def exploration(actor: PageActor, analysis_id: UUID, fields: Queried) -> Response:
    findings = results.get_findings(actor, analysis_id)
    try:
        what_if = WhatIf(
            parameters=fields.count("parameters", "N⁺"),
            training_rows=fields.count("training_rows", "D⁺"),
            margin=fields.share("margin", "The margin"),
        )
        tried = explore(findings, what_if)
    except REFUSALS as error:
        # A half-typed number is no fault, so the browser is not told of one.
        return JSONResponse({"problem": refused(error, fields).message})
    answer = templates.get_template("analyses/exploration.html").render(findings=findings, tried=tried)
    return JSONResponse({"answer": answer, "figure": exploratory_figure(findings, tried.projection)})


@router.get("/analyses/{analysis_id}/findings.json")
def download_findings(actor: PageActor, analysis_id: UUID) -> Response:
    return send_download(results.download_findings(actor, analysis_id))


@router.get("/analyses/{analysis_id}/files/{name}")
def download(actor: PageActor, analysis_id: UUID, name: HandoutName, include_rows: bool = False) -> Response:
    return send_download(hand_out(actor, analysis_id, name, include_rows=include_rows))


@router.get("/cases/{case_id}/comparison")
def compare(request: Request, actor: PageActor, case_id: UUID, first: UUID, second: UUID) -> Response:
    case, pair = get_case(actor, case_id), comparison.compare_analyses(actor, case_id, first, second)
    return render(request, "analyses/comparison.html", case=case, pair=pair)
