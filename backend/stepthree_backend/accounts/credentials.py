"""Sessions for pages and tokens for the API."""

import secrets
from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, delete, or_, select, update
from sqlalchemy.orm import Session

from stepthree_backend.accounts.passwords import digest
from stepthree_backend.accounts.rules import still_owed
from stepthree_backend.accounts.schemas import IssuedToken, NewToken, TokenView
from stepthree_backend.actor import Actor, UserView
from stepthree_backend.database import utc_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ForbiddenError, NotFoundError
from stepthree_backend.models.accounts import Credential, CredentialKind, User
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of

NOTE_USE_EVERY = timedelta(minutes=10)  # Not on each request, which would make every read a write.
HALFWAY_LASTS = timedelta(minutes=15)


def authenticate(deployment: Deployment, kind: CredentialKind, secret: str) -> Actor | None:
    with deployment.transaction() as db:
        row = db.execute(
            select(User, Credential.id, Credential.last_used_at, Credential.proof)
            .join(Credential)
            .where(Credential.secret_hash == digest(secret), Credential.kind == kind)
            .where(_unexpired(), User.is_active)
        ).first()
        if row is None:
            return None
        user, credential_id, last_used, proof = row
        if kind == "token" and (last_used is None or utc_now() - last_used > NOTE_USE_EVERY):
            db.execute(
                update(Credential).where(Credential.id == credential_id).values(last_used_at=utc_now())
            )
        return Actor(deployment, UserView.model_validate(user), credential_id, proof)


def open_session(actor: Actor) -> str:
    _require_nothing_owed(actor)
    lifetime = timedelta(hours=actor.deployment.config.session_hours)
    return _issue(actor, "session", "", lifetime, is_sign_in=True).token


def open_halfway(actor: Actor) -> str:
    """Opens only the pages that ask for the second factor."""
    return _issue(actor, "halfway", "", HALFWAY_LASTS, is_sign_in=True).token


def open_api_sign_in(actor: Actor) -> IssuedToken:
    _require_nothing_owed(actor)
    return _issue(actor, "token", "Signed in through the API", timedelta(days=1), is_sign_in=True)


def end_sign_ins(db: Session, actor: Actor) -> None:
    """All but the token of the program that asks. A page is given a new session."""
    others = or_(Credential.kind != "token", Credential.id != actor.credential_id)
    db.execute(delete(Credential).where(Credential.user_id == actor.user.id, Credential.is_sign_in, others))


def close_session(deployment: Deployment, secret: str) -> None:
    with deployment.transaction() as db:
        db.execute(
            delete(Credential).where(Credential.secret_hash == digest(secret), Credential.kind != "token")
        )


def create_token(actor: Actor, new: NewToken) -> IssuedToken:
    return _issue(actor, "token", new.name, timedelta(days=new.days) if new.days else None, is_sign_in=False)


def list_tokens(actor: Actor, paging: Paging = FIRST_PAGE) -> Page[TokenView]:
    query = select(Credential).where(Credential.user_id == actor.user.id, Credential.kind == "token")
    query = query.where(_unexpired()).order_by(Credential.created_at.desc(), Credential.id)
    with actor.deployment.transaction() as db:
        return page_of(db, query, paging, TokenView.model_validate)


def revoke_token(actor: Actor, token_id: UUID) -> None:
    own = delete(Credential).where(Credential.id == token_id, Credential.user_id == actor.user.id)
    with actor.deployment.transaction() as db:
        if db.scalar(own.returning(Credential.id)) is None:
            raise NotFoundError("There is no such token.")


def _require_nothing_owed(actor: Actor) -> None:
    if still_owed(actor):
        raise ForbiddenError("This account needs its second factor. Sign in again.")


def _issue(
    actor: Actor, kind: CredentialKind, name: str, lifetime: timedelta | None, *, is_sign_in: bool
) -> IssuedToken:
    secret = f"st3_{secrets.token_urlsafe(32)}"
    credential = Credential(
        user_id=actor.user.id,
        kind=kind,
        name=name,
        is_sign_in=is_sign_in,
        proof=actor.proof,
        secret_hash=digest(secret),
        expires_at=utc_now() + lifetime if lifetime else None,
    )
    with actor.deployment.transaction() as db:
        db.execute(delete(Credential).where(Credential.expires_at < utc_now()))
        db.add(credential)
    return IssuedToken(token=secret, **dict(TokenView.model_validate(credential)))


def _unexpired() -> ColumnElement[bool]:
    return or_(Credential.expires_at.is_(None), Credential.expires_at > utc_now())
