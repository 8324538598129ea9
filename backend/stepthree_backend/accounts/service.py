"""The first account, signing in, and a user's own password."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree_backend.accounts.credentials import end_sign_ins
from stepthree_backend.accounts.links import find_link, issue_link, spend_link
from stepthree_backend.accounts.passwords import check_password, forget_attempts, hash_password
from stepthree_backend.accounts.rules import check_passwords_are_accepted
from stepthree_backend.accounts.schemas import IssuedLink, PasswordChange, PasswordReset, Setup, SignIn
from stepthree_backend.actor import Actor, UserView
from stepthree_backend.audit.chain import log_in_cases_of
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import NotSignedInError
from stepthree_backend.models.accounts import Credential, Identity, Link, User


def needs_setup(deployment: Deployment) -> bool:
    with deployment.transaction() as db:
        return db.scalar(select(User.id).limit(1)) is None


def issue_setup_link(deployment: Deployment) -> IssuedLink | None:
    """A link that takes the place of any earlier one, or None once there is an account."""
    with deployment.transaction() as db:
        db.execute(delete(Link).where(Link.kind == "setup"))
        return issue_link(db, deployment.config, "setup") if needs_setup(deployment) else None


def check_setup_link(deployment: Deployment, token: str) -> None:
    with deployment.transaction() as db:
        find_link(db, "setup", token)


def complete_setup(deployment: Deployment, setup: Setup) -> Actor:
    """Create the first account, which is an administrator."""
    with deployment.transaction() as db:
        link = find_link(db, "setup", setup.token)
        password_hash = hash_password(setup.password)
        spend_link(db, link)
        user = User(email=setup.email, name=setup.name, password_hash=password_hash, is_admin=True)
        db.add(user)
    return Actor(deployment, UserView.model_validate(user))


def sign_in(deployment: Deployment, given: SignIn, address: str | None) -> Actor:
    check_passwords_are_accepted(deployment)
    return Actor(deployment, check_password(deployment, given.email, given.password, address))


def confirm_password(actor: Actor, password: str, address: str | None) -> None:
    """Before any change to the ways in, so that a browser left open does not suffice for one."""
    try:
        check_password(actor.deployment, actor.user.email, password, address)
    except NotSignedInError:
        raise InputError("The current password is wrong. Type it again.") from None


def change_password(actor: Actor, change: PasswordChange, address: str | None) -> None:
    """Ends the user's other sign-ins, to pages and to the API. Tokens that they made by name stay."""
    confirm_password(actor, change.current_password, address)
    with actor.deployment.transaction() as db:
        db.get_one(User, actor.user.id).password_hash = hash_password(change.password)
        end_sign_ins(db, actor)
        db.execute(delete(Link).where(Link.kind == "reset", Link.email == actor.user.email))


def check_reset_link(deployment: Deployment, token: str) -> UserView:
    with deployment.transaction() as db:
        return UserView.model_validate(_holder(db, find_link(db, "reset", token)))


def reset_password(deployment: Deployment, reset: PasswordReset) -> Actor:
    """Ends whatever the old password could have opened, since it may be in other hands."""
    check_passwords_are_accepted(deployment)
    with deployment.transaction() as db:
        link = find_link(db, "reset", reset.token)
        user = _holder(db, link)
        user.password_hash = hash_password(reset.password)
        spend_link(db, link)
        db.execute(delete(Credential).where(Credential.user_id == user.id))
        db.execute(delete(Identity).where(Identity.user_id == user.id))
        forget_attempts(db, user.email)
        view = UserView.model_validate(user)
        log_in_cases_of(db, view, view, "account.password_reset")
    return Actor(deployment, view)


def _holder(db: Session, link: Link) -> User:
    return db.scalars(select(User).where(User.email == link.email)).one()
