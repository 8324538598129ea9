"""What every form may need: a place for its draft, and a page for an error that it cannot show itself."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from stepthree_backend.web.auth import PageActor, Visitor
from stepthree_backend.web.errors import place_of
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Posted
from stepthree_frontend.notes import find_note
from stepthree_frontend.rendering import go_to, render

router = APIRouter()

Place = Annotated[str, Query(max_length=200, pattern=r"^/[\w/-]*$")]


@router.post("/drafts")
def keep_draft(actor: PageActor, place: Place, fields: Posted, case: UUID | None = None) -> Response:
    Draft(actor, place, case).keep(fields)
    return JSONResponse({})


@router.post("/drafts/discard")
def discard_draft(request: Request, actor: PageActor, place: Place) -> Response:
    Draft(actor, place).discard()
    return go_to(place_of(request))


@router.get("/problem")
def problem_page(request: Request, _: Visitor) -> Response:
    return render(request, "error.html") if find_note(request) else go_to("/")
