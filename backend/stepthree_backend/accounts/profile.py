"""A user's name, and the ways in that their account has."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree_backend.accounts.rules import has_second_factor
from stepthree_backend.accounts.schemas import AccountView, NameChange
from stepthree_backend.actor import Actor, UserView
from stepthree_backend.audit.chain import log_in_cases_of
from stepthree_backend.config import Config
from stepthree_backend.models.accounts import Identity, RecoveryCode, User


def get_account(actor: Actor) -> AccountView:
    with actor.deployment.transaction() as db:
        return account_view(db, actor.deployment.config, db.get_one(User, actor.user.id))


def change_name(actor: Actor, change: NameChange) -> AccountView:
    """Logged in the user's cases, since their members know one another by name."""
    with actor.deployment.transaction() as db:
        user = db.get_one(User, actor.user.id)
        if change.name != user.name:
            log_in_cases_of(db, actor.user, actor.user, "account.renamed", name=change.name, was=user.name)
            user.name = change.name
        return account_view(db, actor.deployment.config, user)


def account_view(db: Session, config: Config, user: User) -> AccountView:
    issuer = db.scalar(select(Identity.issuer).where(Identity.user_id == user.id))
    return AccountView(
        **dict(UserView.model_validate(user)),
        has_password=user.password_hash is not None,
        has_second_factor=has_second_factor(db, user.id),
        recovery_codes_left=db.scalar(select(func.count()).where(RecoveryCode.user_id == user.id)) or 0,
        has_single_sign_on=issuer is not None and issuer == config.oidc_issuer,
    )
