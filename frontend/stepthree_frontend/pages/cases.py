"""The list of cases, and one case's tables and analyses."""

from uuid import UUID

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from stepthree_backend.analyses.example import create_example
from stepthree_backend.analyses.siblings import list_runs
from stepthree_backend.cases import service
from stepthree_backend.cases.custody import list_destructions
from stepthree_backend.cases.listing import CaseQuery, Order, list_cases
from stepthree_backend.cases.schemas import NewCase
from stepthree_backend.datasets.service import list_datasets
from stepthree_backend.reports.issuing import list_issued
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS, place_of
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.rendering import EVERYTHING, ThisPage, go_to, render

router = APIRouter()

_CASES_ON_A_PAGE = 25


@router.get("/")
def home(
    request: Request, actor: PageActor, paging: ThisPage, search: str = "", sort: Order = "worked"
) -> Response:
    query = CaseQuery(offset=paging.offset, limit=_CASES_ON_A_PAGE, search=search.strip()[:200], sort=sort)
    return render(
        request,
        "cases/home.html",
        draft=Draft(actor, "/", shown_at=place_of(request)),
        query=query,
        cases=list_cases(actor, query),
        destroyed=list_destructions(actor, EVERYTHING).items,
    )


@router.get("/namesake")
def find_namesake(actor: PageActor, name: str = "") -> Response:
    """Among the user's own cases, since the names of others' are secret."""
    found = (
        list_cases(actor, CaseQuery(name=name[:200], sort="worked", limit=1)).items if name.strip() else []
    )
    return JSONResponse({"url": f"/cases/{found[0].id}" if found else None})


@router.post("/cases")
def create_case(actor: PageActor, fields: Posted) -> Response:
    """Called by the script that goes on to upload the first table."""
    try:
        case = service.create_case(actor, NewCase(name=fields.text("name")))
    except REFUSALS as error:
        refusal, _ = refused(error, fields).among({"name": "Case name"})
        return JSONResponse({"detail": refusal.message}, refusal.status)
    Draft(actor, "/").discard()
    return JSONResponse({"url": f"/cases/{case.id}"}, 201)


@router.post("/example")
def open_example(actor: PageActor) -> Response:
    return go_to(f"/analyses/{create_example(actor).id}")


@router.get("/cases/{case_id}")
def case_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    return render(
        request,
        "cases/case.html",
        case=service.get_case(actor, case_id),
        datasets=list_datasets(actor, case_id, EVERYTHING).items,
        analyses=list_runs(actor, case_id, EVERYTHING).items,
        issued=list_issued(actor, case_id, EVERYTHING).items,
    )
