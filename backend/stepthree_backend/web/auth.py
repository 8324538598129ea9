"""Who is asking: a session cookie for pages, a bearer token for the API."""

import logging
import re
from datetime import timedelta
from functools import lru_cache
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from stepthree_backend.accounts.credentials import (
    HALFWAY_LASTS,
    authenticate,
    close_session,
    open_halfway,
    open_session,
)
from stepthree_backend.actor import Actor
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import NotSignedInError

logger = logging.getLogger(__name__)

SESSION_COOKIE = "stepthree_session"

_bearer = HTTPBearer(scheme_name="token", auto_error=False)


async def _deployment(request: Request) -> Deployment:
    deployment: Deployment = request.app.state.deployment
    return deployment


async def _address(request: Request) -> str | None:
    """None behind a proxy that does not say whom it speaks for, since all users would share its address."""
    host = request.client.host if request.client else ""
    if request.app.state.deployment.config.base_url.startswith("https:"):
        forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
        # Uvicorn takes the address from that header, if it trusts the sender.
        if not re.search(rf"(?<![\w.]){re.escape(host)}(?![\w.])", forwarded):
            _warn_of_proxy(host)
            return None
    return host


@lru_cache
def _warn_of_proxy(host: str) -> None:
    logger.warning(
        "failed sign-ins are not limited by address: the proxy must set X-Forwarded-For, and be named in "
        "FORWARDED_ALLOW_IPS",
        extra={"fields": {"proxy": host}},
    )


ThisDeployment = Annotated[Deployment, Depends(_deployment)]
ClientAddress = Annotated[str | None, Depends(_address)]


def _visitor(request: Request, deployment: ThisDeployment) -> Actor | None:
    secret = request.cookies.get(SESSION_COOKIE)
    request.state.actor = authenticate(deployment, "session", secret) if secret else None
    actor: Actor | None = request.state.actor
    return actor


Visitor = Annotated[Actor | None, Depends(_visitor)]


async def _page_actor(visitor: Visitor) -> Actor:
    if visitor is None:
        raise NotSignedInError("Sign in to see this page.")
    return visitor


def _halfway(request: Request, deployment: ThisDeployment) -> Actor:
    actor = authenticate(deployment, "halfway", request.cookies.get(SESSION_COOKIE, ""))
    if actor is None:
        raise NotSignedInError("Sign in with your password first.")
    return actor


def _api_actor(
    request: Request,
    deployment: ThisDeployment,
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Actor:
    actor = authenticate(deployment, "token", given.credentials) if given else None
    if actor is None:
        raise NotSignedInError(
            "Send a valid token as `Authorization: Bearer TOKEN`. POST /api/v1/auth/sign-in gives one."
        )
    request.state.actor = actor
    return actor


PageActor = Annotated[Actor, Depends(_page_actor)]
HalfwayActor = Annotated[Actor, Depends(_halfway)]
ApiActor = Annotated[Actor, Depends(_api_actor)]


def begin_session(request: Request, response: Response, actor: Actor, *, halfway: bool = False) -> None:
    """Ends the session that the browser had, whoever's it was."""
    secret = open_halfway(actor) if halfway else open_session(actor)
    lifetime = HALFWAY_LASTS if halfway else timedelta(hours=actor.deployment.config.session_hours)
    close_session(actor.deployment, request.cookies.get(SESSION_COOKIE, ""))
    set_secret_cookie(actor.deployment, response, SESSION_COOKIE, secret, lifetime)


def set_secret_cookie(
    deployment: Deployment, response: Response, name: str, secret: str, lifetime: timedelta, path: str = "/"
) -> None:
    response.set_cookie(
        name,
        secret,
        max_age=round(lifetime.total_seconds()),
        path=path,
        httponly=True,
        samesite="lax",
        secure=deployment.config.base_url.startswith("https:"),
    )


def end_session(request: Request, response: Response) -> None:
    close_session(request.app.state.deployment, request.cookies.get(SESSION_COOKIE, ""))
    response.delete_cookie(SESSION_COOKIE)
