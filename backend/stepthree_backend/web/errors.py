"""The one place where errors become HTTP."""

import logging
from urllib.parse import urlencode, urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from pydantic import ValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from stepthree.records.entered import FieldsError, faults_of
from stepthree.records.errors import InputError
from stepthree_backend import errors
from stepthree_backend.cases.access import require_present

logger = logging.getLogger(__name__)

STATUSES: dict[type[Exception], int] = {
    errors.NotSignedInError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    InputError: 422,
    errors.ThrottledError: 429,
    errors.JobFailedError: 500,
}
REFUSALS = (errors.ServiceError, InputError, ValidationError)
"""What a page catches in order to show its form again, with `explain`'s message."""

NOTHING_HERE = "There is nothing at this address."


def explain(error: Exception) -> tuple[int, str]:
    """The status, and a message for the user. It never repeats a value that was sent."""
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    if isinstance(error, HTTPException):
        return error.status_code, NOTHING_HERE if error.status_code == 404 else error.detail
    if isinstance(error, RequestValidationError | ValidationError):
        return _explain_invalid(error)
    if isinstance(error, ClientDisconnect):
        return 400, "The request was cut short. Send it again."
    if errors.is_disk_full(error):
        return 507, errors.DISK_FULL
    if isinstance(error, OperationalError):
        return 503, "The database is not answering. Try again shortly, or have `stepthree doctor` run."
    return 500, "The server failed at this request. Its log says where."


def _explain_invalid(error: RequestValidationError | ValidationError) -> tuple[int, str]:
    problems = list(error.errors())
    if isinstance(error, RequestValidationError):
        if any(problem["loc"][0] == "path" for problem in problems):
            return 404, NOTHING_HERE
        problems = [
            {**problem, "loc": () if problem["type"] == "json_invalid" else problem["loc"][1:]}
            for problem in problems
        ]
    return 422, str(FieldsError(faults_of(problems)))


def respond(request: Request, error: Exception) -> Response:
    """JSON for the API. For pages, the sign-in page or whatever `app.state.error_page` draws."""
    error = _unless_destroyed(request, error)
    status, message = explain(error)
    if status >= 500:
        logger.error("request failed", exc_info=error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    path = request.scope["path"]
    if path.startswith("/api/") or path == "/healthz":
        if status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        return JSONResponse({"detail": message}, status, headers)
    if status == 401:
        return RedirectResponse(f"/login?{urlencode({'next': place_of(request)})}", 303)
    response: Response = request.app.state.error_page(request, status, message)
    response.headers.update(headers)
    return response


def place_of(request: Request) -> str:
    """The page that the user is on: the one asked for, or the one that a form was sent from."""
    address = urlsplit(str(request.url) if request.method == "GET" else request.headers.get("referer", "/"))
    path = address.path.lstrip("/\\")  # Browsers read two slashes as another site.
    return f"/{path}?{address.query}".removesuffix("?")


def _unless_destroyed(request: Request, error: Exception) -> Exception:
    """A case's destruction pulls rows and files from under the requests that are using them."""
    actor = getattr(request.state, "actor", None)
    if actor and (explain(error)[0] == 500 or isinstance(error, InputError)):
        try:
            require_present(actor, request.path_params)
        except (errors.NotFoundError, OperationalError) as cause:
            return cause
    return error


def handle_errors(app: FastAPI) -> None:
    """What is not listed here reaches the guard, which answers it in the same way."""
    app.state.error_page = lambda request, status, message: PlainTextResponse(message, status)
    for kind in (errors.ServiceError, InputError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, respond)
