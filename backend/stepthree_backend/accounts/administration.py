"""What administrators do. Whatever changes a member's way in is logged in each of that member's cases."""

from functools import partial
from uuid import UUID

from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree_backend.accounts.links import issue_link
from stepthree_backend.accounts.profile import account_view, get_account
from stepthree_backend.accounts.rules import has_second_factor, set_rule
from stepthree_backend.accounts.schemas import AccountView, IssuedLink, RuleChange, RuleView, UserChange
from stepthree_backend.accounts.second_factor import remove_second_factor
from stepthree_backend.actor import Actor, UserView
from stepthree_backend.audit.chain import log_in_cases_of
from stepthree_backend.config import Config
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, ForbiddenError, NotFoundError
from stepthree_backend.models.accounts import Credential, Link, User
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def require_admin(actor: Actor) -> None:
    if not actor.user.is_admin:
        raise ForbiddenError("Only an administrator can do this.")


def list_users(actor: Actor, paging: Paging = FIRST_PAGE) -> Page[AccountView]:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        view = partial(account_view, db, actor.deployment.config)
        return page_of(db, select(User).order_by(User.email), paging, view)


def get_user(actor: Actor, user_id: UUID) -> AccountView:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        return account_view(db, actor.deployment.config, _find(db, user_id))


def change_user(actor: Actor, user_id: UUID, change: UserChange) -> AccountView:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        # Locking the administrators stops two of them from demoting each other at once.
        admins = update(User).where(User.is_admin, User.is_active).values(is_admin=True).returning(User.id)
        if set(db.scalars(admins)) == {user_id} and False in (change.is_admin, change.is_active):
            raise ConflictError("This is the only administrator. Make someone else one first.")
        user = _find(db, user_id)
        if change.is_admin is not None:
            user.is_admin = change.is_admin
        if change.is_active not in (None, user.is_active):
            user.is_active = not user.is_active
            view = UserView.model_validate(user)
            log_in_cases_of(
                db, view, actor.user, "account.reactivated" if user.is_active else "account.deactivated"
            )
        if not user.is_admin:
            db.execute(delete(Link).where(Link.created_by == user.id, Link.case_id.is_(None)))
        if not user.is_active:
            db.execute(delete(Credential).where(Credential.user_id == user.id))
            db.execute(delete(Link).where(or_(Link.created_by == user.id, Link.email == user.email)))
        return account_view(db, actor.deployment.config, user)


def change_rule(actor: Actor, change: RuleChange) -> RuleView:
    require_admin(actor)
    if change.requires == "single_sign_on" and not get_account(actor).has_single_sign_on:
        raise ConflictError("That would lock you out. Link your own account to single sign-on first.")
    return set_rule(actor.deployment, change.requires, actor.user.email)


def remove_second_factor_of(actor: Actor, user_id: UUID) -> None:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        _remove_second_factor(db, _find(db, user_id), actor.user)


def issue_reset_link(actor: Actor, user_id: UUID) -> IssuedLink:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        return _reset_link(db, actor.deployment.config, _find(db, user_id), actor.user)


def issue_reset_link_as_operator(
    deployment: Deployment, email: str, *, lost_second_factor: bool = False
) -> IssuedLink:
    """For whoever runs the server, when no administrator can sign in."""
    with deployment.transaction() as db:
        user = db.scalar(select(User).where(User.email == email.strip().lower(), User.is_active))
        if user is None:
            raise InputError(f"No active account has the address {email}. Check it, and the data folder.")
        if lost_second_factor:
            _remove_second_factor(db, user, None)
        return _reset_link(db, deployment.config, user, None)


def _remove_second_factor(db: Session, user: User, by: UserView | None) -> None:
    if has_second_factor(db, user.id):
        log_in_cases_of(db, UserView.model_validate(user), by, "account.second_factor_removed")
        remove_second_factor(db, user.id)


def _reset_link(db: Session, config: Config, user: User, by: UserView | None) -> IssuedLink:
    if not user.is_active:
        raise ConflictError("This account is deactivated. Reactivate it first.")
    db.execute(delete(Link).where(Link.kind == "reset", Link.email == user.email))
    log_in_cases_of(db, UserView.model_validate(user), by, "account.reset_issued")
    return issue_link(db, config, "reset", email=user.email, created_by=by.id if by else None)


def _find(db: Session, user_id: UUID) -> User:
    user = db.get(User, user_id)
    if user is None:
        raise NotFoundError("There is no such account.")
    return user
