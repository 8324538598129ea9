"""One-use links: the first account's, invitations and password resets."""

import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stepthree_backend.accounts.passwords import digest
from stepthree_backend.accounts.schemas import IssuedLink
from stepthree_backend.config import Config
from stepthree_backend.database import utc_now
from stepthree_backend.errors import NotFoundError
from stepthree_backend.models.accounts import Link, LinkKind

REMEDIES = {
    "setup": "Sign in or, if there is no account yet, restart the server and open the link that it prints.",
    "invitation": "Ask whoever invited you for a new one.",
    "reset": "Ask an administrator for a new one.",
}


def issue_link(db: Session, config: Config, kind: LinkKind, **fields: Any) -> IssuedLink:
    token = secrets.token_urlsafe(32)
    expiry = utc_now() + timedelta(hours=config.link_hours)
    link = Link(kind=kind, secret_hash=digest(token), expires_at=expiry, **fields)
    db.add(link)
    db.flush()
    return IssuedLink(
        id=link.id, url=config.base_url + link_path(kind, token), token=token, expires_at=expiry
    )


def link_path(kind: LinkKind, token: str) -> str:
    """A browser does not send what follows the #, so the secret is in no proxy's log and in no Referer."""
    return f"/open/{kind}#token={token}"


def find_link(db: Session, kind: LinkKind, token: str) -> Link:
    link = db.scalar(
        select(Link).where(Link.kind == kind, Link.secret_hash == digest(token), Link.expires_at > utc_now())
    )
    if link is None:
        raise _dead(kind)
    return link


def spend_link(db: Session, link: Link) -> None:
    if db.scalar(delete(Link).where(Link.id == link.id).returning(Link.id)) is None:
        raise _dead(link.kind)


def _dead(kind: LinkKind) -> NotFoundError:
    return NotFoundError(f"This link has expired, was used already, or is incomplete. {REMEDIES[kind]}")
