"""What follows a password, a link or the provider's word: the second factor, and then the page wanted."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

from fastapi import Request, Response

from stepthree_backend.accounts.rules import still_owed
from stepthree_backend.accounts.second_factor import begin_enrolment
from stepthree_backend.actor import Actor
from stepthree_backend.web.auth import begin_session
from stepthree_frontend.rendering import go_to

# Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks before they do.
_LOCAL_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,8000}")


def local(wanted: str) -> str:
    """A page of this site. For a step of signing in, the page that it was to lead to."""
    if not _LOCAL_PATH.fullmatch(wanted):
        return "/"
    address = urlsplit(wanted)
    if address.path.split("/")[1] == "login":
        return local(parse_qs(address.query).get("next", ["/"])[0])
    return wanted


def leading_to(page: str, wanted: str) -> str:
    return f"{page}?{urlencode({'next': local(wanted)})}"


def enter(request: Request, actor: Actor, wanted: str = "/") -> Response:
    owed = still_owed(actor)
    if owed == "enrolment":
        begin_enrolment(actor)
    response = go_to(leading_to(f"/login/{owed}", wanted) if owed else local(wanted))
    begin_session(request, response, actor, halfway=bool(owed))
    return response
