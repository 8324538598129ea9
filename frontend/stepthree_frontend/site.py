"""Puts the dashboard on the web application."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from stepthree_backend.web.errors import place_of
from stepthree_frontend.charts.library import script_folder
from stepthree_frontend.notes import Notes, come_back
from stepthree_frontend.pages import (
    access,
    account,
    analyses,
    cases,
    custody,
    datasets,
    drafts,
    filing,
    issuing,
    labels,
    links,
    members,
    second_factor,
    setup,
    single_sign_on,
    users,
)
from stepthree_frontend.rendering import render, wants_json

PAGES = (
    access,
    links,
    second_factor,
    single_sign_on,
    account,
    users,
    cases,
    members,
    custody,
    datasets,
    setup,
    analyses,
    filing,
    labels,
    issuing,
    drafts,
)


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # Kept by the browser, and checked at each use.
        return response


def mount(app: FastAPI) -> None:
    for module in PAGES:
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", _Assets(directory=Path(__file__).with_name("static")))
    app.mount("/plotly", _Assets(directory=script_folder()))
    app.state.notes = Notes()
    app.state.error_page = _error_page


def _error_page(request: Request, status: int, message: str) -> Response:
    if wants_json(request):
        return JSONResponse({"detail": message}, status)
    if request.method == "POST":
        return come_back(request, "/problem", problem=message, status=status, back=place_of(request))
    return render(request, "error.html", status=status, problem=message, back=None)
