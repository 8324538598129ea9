from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from stepthree.analysis.exploration import explore
from stepthree.records.exploration import Exploration, WhatIf
from stepthree.records.findings import Findings
from stepthree_backend.analyses import comparison, example, fits, results, reviews, service
from stepthree_backend.analyses.schemas import (
    AnalysisSummary,
    AnalysisView,
    NewAnalysis,
    NewFit,
    Progress,
    Proposal,
    UnitView,
)
from stepthree_backend.paging import Page
from stepthree_backend.records import Check, TrainedPoint
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery
from stepthree_backend.web.transfers import send_download

router = APIRouter(tags=["analyses"])


@router.post("/examples", status_code=202)
def create_example(actor: ApiActor) -> AnalysisView:
    """Create a case with a simulated table, and start its analysis."""
    return example.create_example(actor)


@router.post("/cases/{case_id}/check")
def check_analysis(actor: ApiActor, case_id: UUID, proposal: Proposal) -> Check:
    """Read the roles back, account for the rows, measure the disparity and estimate the time."""
    return reviews.check_analysis(actor, case_id, proposal)


@router.get("/cases/{case_id}/analyses")
def list_analyses(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[AnalysisSummary]:
    return service.list_analyses(actor, case_id, paging)


@router.post("/cases/{case_id}/analyses", status_code=202)
def start_analysis(actor: ApiActor, case_id: UUID, new: NewAnalysis) -> AnalysisView:
    """Check the settings and, if they are sound, start."""
    return service.start_analysis(actor, case_id, new)


@router.post("/cases/{case_id}/fits", status_code=201)
def fit_points(actor: ApiActor, case_id: UUID, new: NewFit) -> AnalysisView:
    """Fit the law to an uploaded table of points trained elsewhere. The analysis is finished at once."""
    return fits.fit_uploaded_points(actor, case_id, new)


@router.get("/analyses/{analysis_id}")
def get_analysis(actor: ApiActor, analysis_id: UUID) -> AnalysisView:
    return service.get_analysis(actor, analysis_id)


@router.post("/analyses/{analysis_id}/cancel")
def cancel_analysis(actor: ApiActor, analysis_id: UUID) -> AnalysisView:
    return service.cancel_analysis(actor, analysis_id)


@router.post("/analyses/{analysis_id}/resume")
def resume_analysis(actor: ApiActor, analysis_id: UUID) -> AnalysisView:
    """Go on with a cancelled or failed analysis. Finished units are not trained again."""
    return service.resume_analysis(actor, analysis_id)


@router.get("/analyses/{analysis_id}/progress")
def get_progress(actor: ApiActor, analysis_id: UUID) -> Progress:
    return results.get_progress(actor, analysis_id)


@router.get("/analyses/{analysis_id}/points")
def list_points(actor: ApiActor, analysis_id: UUID, paging: PagingQuery) -> Page[TrainedPoint]:
    """Every trained model, in the order in which they finished."""
    return results.list_points(actor, analysis_id, paging)


@router.get("/analyses/{analysis_id}/units")
def list_units(actor: ApiActor, analysis_id: UUID, paging: PagingQuery) -> Page[UnitView]:
    """The units of training planned so far, and the device that ran each."""
    return results.list_units(actor, analysis_id, paging)


@router.get(
    "/analyses/{analysis_id}/findings.json", responses={200: {"model": Findings}}, response_model=None
)
def download_findings(actor: ApiActor, analysis_id: UUID) -> StreamingResponse:
    """The findings, byte for byte as they were written."""
    return send_download(results.download_findings(actor, analysis_id))


@router.get("/analyses/{analysis_id}/exploration")
def explore_analysis(actor: ApiActor, analysis_id: UUID, what_if: Annotated[WhatIf, Query()]) -> Exploration:
    """The projection at another N⁺, D⁺ or margin. It retrains nothing, stores nothing and is no finding."""
    return explore(results.get_findings(actor, analysis_id), what_if)


@router.get("/analyses/{analysis_id}/copy")
def copy_analysis(actor: ApiActor, analysis_id: UUID) -> NewAnalysis | NewFit:
    """The body that would run it again: change it, and send it to the case's `analyses` or `fits`."""
    return service.copy_analysis(actor, analysis_id)


@router.get("/cases/{case_id}/comparison")
def compare_analyses(actor: ApiActor, case_id: UUID, first: UUID, second: UUID) -> comparison.SideBySide:
    """Two finished analyses of the case: what was declared differently, and their main figures."""
    return comparison.compare_analyses(actor, case_id, first, second)
