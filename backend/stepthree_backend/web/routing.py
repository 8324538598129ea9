"""What the API's routes have in common."""

from typing import Annotated, Any

from fastapi import Query

from stepthree_backend.paging import Paging
from stepthree_backend.schemas import Problem

PagingQuery = Annotated[Paging, Query()]

PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The request is malformed.",
        401: "The token or the password is missing or wrong.",
        403: "The caller's role does not allow it.",
        404: "It does not exist, or is in a case that the caller is not a member of.",
        409: "It cannot be done in the present state.",
        413: "The request is too large.",
        422: "Bad input. The message names the cause and the remedy.",
        429: "Too many failed attempts to sign in.",
        503: "The database is not answering.",
        507: "The disk is full.",
    }.items()
}


def file_response(*media_types: str) -> dict[int | str, dict[str, Any]]:
    binary = {"schema": {"type": "string", "format": "binary"}}
    return {200: {"content": {kind: {} if kind == "application/json" else binary for kind in media_types}}}
