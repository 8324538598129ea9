"""Signing in through the provider, and tying an account to a person there.

An account is tied only by its own user, by an invitation that creates it, or by a reset link. An address
that the provider gives proves nothing, and is not asked for.
"""

import secrets
from datetime import timedelta
from uuid import UUID

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from stepthree_backend.accounts import provider
from stepthree_backend.accounts.invitations import admit
from stepthree_backend.accounts.links import find_link, spend_link
from stepthree_backend.accounts.passwords import digest
from stepthree_backend.accounts.provider import Person
from stepthree_backend.accounts.rules import has_second_factor, required
from stepthree_backend.actor import Actor, UserView
from stepthree_backend.audit.chain import log_in_cases_of
from stepthree_backend.database import utc_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, ForbiddenError, NotFoundError
from stepthree_backend.models.accounts import Credential, Identity, Link, LinkKind, ProviderVisit, User
from stepthree_backend.schemas import Name

VISIT_LASTS = timedelta(minutes=15)


def begin_visit(
    deployment: Deployment,
    wanted: str,
    *,
    session: UUID | None = None,
    link: tuple[LinkKind, str] | None = None,
) -> str:
    """Returns the secret for the browser to keep. With a session, the caller has checked its password."""
    secret = secrets.token_urlsafe(32)
    visit = ProviderVisit(
        secret_hash=digest(secret), credential_id=session, wanted=wanted, expires_at=utc_now() + VISIT_LASTS
    )
    with deployment.transaction() as db:
        db.execute(delete(ProviderVisit).where(ProviderVisit.expires_at < utc_now()))
        visit.link_id = find_link(db, *link).id if link else None
        db.add(visit)
    return secret


def end_visit(deployment: Deployment, secret: str, state: str, code: str) -> tuple[Actor, str]:
    """Who has come back, and the page that they wanted."""
    this = (ProviderVisit.secret_hash == digest(secret), ProviderVisit.expires_at > utc_now())
    visit = None
    if provider.is_our_state(state, secret):
        with deployment.transaction() as db:
            visit = db.scalar(delete(ProviderVisit).where(*this).returning(ProviderVisit))
    if visit is None:
        raise _over()
    if not code:
        raise ForbiddenError("The provider did not sign you in. Try again, or ask whoever manages it.")
    person = provider.identify(deployment.config, secret, code)
    with deployment.transaction() as db:
        return Actor(deployment, _act_on(db, visit, person), proof="single_sign_on"), visit.wanted


def untie(actor: Actor) -> None:
    """The caller has checked the password, so the account has another way in."""
    with actor.deployment.transaction() as db:
        if required(db) == "single_sign_on":
            raise ConflictError("This server requires single sign-on, so the account needs it.")
        if db.scalar(delete(Identity).where(Identity.user_id == actor.user.id).returning(Identity.user_id)):
            log_in_cases_of(db, actor.user, actor.user, "account.sign_on_unlinked")


def offers_tie_by_reset(deployment: Deployment, user_id: UUID) -> bool:
    with deployment.transaction() as db:
        return _may_tie_by_reset(db, user_id)


def _may_tie_by_reset(db: Session, user_id: UUID) -> bool:
    """A reset link alone must not get round a second factor, for as long as passwords count."""
    return required(db) == "single_sign_on" or not has_second_factor(db, user_id)


def _act_on(db: Session, visit: ProviderVisit, person: Person) -> UserView:
    if visit.credential_id:
        if (session := db.get(Credential, visit.credential_id)) is None:
            raise _over()
        return _tie(db, UserView.model_validate(db.get_one(User, session.user_id)), person)
    if visit.link_id is None:
        return _known(db, person)
    if (link := db.get(Link, visit.link_id)) is None:
        raise _over()
    holder = db.scalar(select(User).where(User.email == link.email))
    if holder is None:
        newcomer = User(email=link.email, name=_name_of(person, link.email or ""))
        return _tie(db, admit(db, link, newcomer), person, is_new=True)
    if link.kind == "invitation":
        if (user := _known(db, person)).id != holder.id:
            raise ForbiddenError(f"This invitation is for {link.email}, and you signed in as {user.email}.")
        return admit(db, link, user)
    if not _may_tie_by_reset(db, holder.id):
        raise ForbiddenError("This account has a second factor. Set a password with the link instead.")
    spend_link(db, link)
    db.execute(delete(Credential).where(Credential.user_id == holder.id))
    holder.password_hash = None  # As with any reset, the old one may be in other hands.
    return _tie(db, UserView.model_validate(holder), person)


def _known(db: Session, person: Person) -> UserView:
    identity = db.get(Identity, (person.issuer, person.subject))
    if identity is None:
        raise ForbiddenError(
            "You signed in at the provider, but no account here is linked to you there. Link yours on its "
            "page after signing in with your password, or ask an administrator for a link."
        )
    user = db.get_one(User, identity.user_id)
    if not user.is_active:
        raise ForbiddenError("This account is deactivated. Ask an administrator.")
    return UserView.model_validate(user)


def _tie(db: Session, user: UserView, person: Person, *, is_new: bool = False) -> UserView:
    db.execute(delete(Identity).where(Identity.user_id == user.id))
    db.add(Identity(issuer=person.issuer, subject=person.subject, user_id=user.id))
    try:
        db.flush()
    except IntegrityError:
        raise ConflictError("Another account here is linked to the person you signed in as.") from None
    if not is_new:
        log_in_cases_of(db, user, user, "account.sign_on_linked")
    return user


def _name_of(person: Person, email: str) -> str:
    try:
        return TypeAdapter[str](Name).validate_python(person.name)
    except ValidationError:
        return email.partition("@")[0][:200]


def _over() -> NotFoundError:
    return NotFoundError("This sign-in has expired, or was begun in another browser or tab. Begin it again.")
