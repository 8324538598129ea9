"""Invitations by link, to one case or only to an account.

A link is the only way into a case. Nobody is added by address, because no address here is verified.
"""

from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree_backend.accounts.administration import require_admin
from stepthree_backend.accounts.links import find_link, issue_link, spend_link
from stepthree_backend.accounts.passwords import check_password, hash_password
from stepthree_backend.accounts.rules import check_passwords_are_accepted
from stepthree_backend.accounts.schemas import (
    MIN_PASSWORD,
    Acceptance,
    AccountInvitation,
    CaseInvitation,
    InvitationOffer,
    InvitationView,
    IssuedLink,
)
from stepthree_backend.actor import Actor, UserView
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import open_case
from stepthree_backend.database import utc_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.models.accounts import Link, User
from stepthree_backend.models.cases import Case, Member, lock_case
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def invite_to_case(actor: Actor, case_id: UUID, invitation: CaseInvitation) -> IssuedLink:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "owner", lock=True)
        if db.scalar(
            select(Member).join(User).where(Member.case_id == case_id, User.email == invitation.email)
        ):
            raise ConflictError(f"{invitation.email} is a member already. Change their role instead.")
        log(db, case, actor.user, "invitation.created", email=invitation.email, role=invitation.role)
        return _invite(db, actor, case_id, invitation)


def invite_to_account(actor: Actor, invitation: AccountInvitation) -> IssuedLink:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        if db.scalar(select(User).where(User.email == invitation.email)):
            raise ConflictError(f"{invitation.email} has an account already. Reset its password instead.")
        return _invite(db, actor, None, invitation)


def list_invitations(actor: Actor, case_id: UUID | None, paging: Paging = FIRST_PAGE) -> Page[InvitationView]:
    """The open invitations to a case or, with None, those to an account only."""
    query = select(Link).where(
        Link.kind == "invitation", Link.case_id == case_id, Link.expires_at > utc_now()
    )
    with actor.deployment.transaction() as db:
        _managed_case(db, actor, case_id, lock=False)
        return page_of(db, query.order_by(Link.email), paging, InvitationView.model_validate)


def revoke_invitation(actor: Actor, case_id: UUID | None, invitation_id: UUID) -> None:
    revoke = delete(Link).where(Link.id == invitation_id, Link.kind == "invitation", Link.case_id == case_id)
    with actor.deployment.transaction() as db:
        case = _managed_case(db, actor, case_id, lock=True)
        email = db.scalar(revoke.returning(Link.email))
        if email is None:
            raise NotFoundError("There is no such invitation.")
        if case:
            log(db, case, actor.user, "invitation.revoked", email=email)


def read_invitation(deployment: Deployment, token: str) -> InvitationOffer:
    with deployment.transaction() as db:
        link = find_link(db, "invitation", token)
        return InvitationOffer(
            email=link.email or "",
            invited_by=db.get_one(User, link.created_by).name,
            case_id=link.case_id,
            case_name=db.get_one(Case, link.case_id).name if link.case_id else None,
            role=link.role,
            has_account=db.scalar(select(User.id).where(User.email == link.email)) is not None,
        )


def accept_invitation(
    deployment: Deployment, acceptance: Acceptance, address: str | None, signed_in: Actor | None = None
) -> Actor:
    """An existing account needs its password, unless it is the one that is signed in."""
    offer = read_invitation(deployment, acceptance.token)
    if signed_in and signed_in.user.email == offer.email:
        with deployment.transaction() as db:
            admit(db, find_link(db, "invitation", acceptance.token), signed_in.user)
        return signed_in
    check_passwords_are_accepted(deployment)
    user: UserView | User
    if offer.has_account:
        user = check_password(deployment, offer.email, acceptance.password, address)
    elif acceptance.name is None or len(acceptance.password) < MIN_PASSWORD:
        raise InputError(f"A new account needs a name, and a password of at least {MIN_PASSWORD} characters.")
    else:
        user = User(email=offer.email, name=acceptance.name, password_hash=hash_password(acceptance.password))
    with deployment.transaction() as db:
        return Actor(deployment, admit(db, find_link(db, "invitation", acceptance.token), user))


def admit(db: Session, link: Link, invited: UserView | User) -> UserView:
    """Use the invitation, for an account that exists or for a new one."""
    case = lock_case(db, link.case_id) if link.case_id else None
    spend_link(db, link)
    user = _register(db, invited) if isinstance(invited, User) else invited
    if case and not db.get(Member, (case.id, user.id)):  # A handover may have made them one meanwhile.
        db.add(Member(case_id=case.id, user_id=user.id, role=link.role))
        log(db, case, user, "member.joined", email=user.email, role=link.role)
    return user


def _register(db: Session, user: User) -> UserView:
    db.add(user)
    try:
        db.flush()
    except IntegrityError:
        raise ConflictError("This address has just been given an account. Open the link again.") from None
    return UserView.model_validate(user)


def _invite(db: Session, actor: Actor, case_id: UUID | None, invitation: AccountInvitation) -> IssuedLink:
    earlier = (Link.kind == "invitation", Link.case_id == case_id, Link.email == invitation.email)
    db.execute(delete(Link).where(*earlier))
    fields = {"case_id": case_id, "created_by": actor.user.id, **dict(invitation)}
    return issue_link(db, actor.deployment.config, "invitation", **fields)


def _managed_case(db: Session, actor: Actor, case_id: UUID | None, *, lock: bool) -> Case | None:
    if case_id is None:
        require_admin(actor)
        return None
    return open_case(db, actor, case_id, "owner", lock=lock)
