"""What every sign-in must show, and what a given one still owes."""

from typing import Literal, get_args
from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stepthree_backend.accounts.schemas import RuleView
from stepthree_backend.actor import Actor
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ForbiddenError
from stepthree_backend.models.accounts import Authenticator, Credential, SignInRule
from stepthree_backend.schemas import Proof

PROOFS: tuple[Proof, ...] = get_args(Proof)


def get_rule(deployment: Deployment) -> RuleView:
    with deployment.transaction() as db:
        rule = _latest(db) or SignInRule(requires="password")
    offered = deployment.config.oidc_issuer is not None
    return RuleView(
        requires=rule.requires, set_by=rule.set_by, set_at=rule.set_at, has_single_sign_on=offered
    )


def set_rule(deployment: Deployment, requires: Proof, by: str | None) -> RuleView:
    """Ends the sign-ins that showed less. Tokens that were made by name go on working."""
    weaker = Credential.proof.in_(PROOFS[: PROOFS.index(requires)])
    with deployment.transaction() as db:
        db.add(SignInRule(requires=requires, set_by=by))
        db.execute(delete(Credential).where(Credential.is_sign_in, weaker))
    return get_rule(deployment)


def required(db: Session) -> Proof:
    return rule.requires if (rule := _latest(db)) else "password"


def check_passwords_are_accepted(deployment: Deployment) -> None:
    with deployment.transaction() as db:
        if required(db) == "single_sign_on":
            raise ForbiddenError("This server requires single sign-on, and accepts no password.")


def still_owed(actor: Actor) -> Literal["code", "enrolment"] | None:
    """What must follow before the actor is given a session."""
    if actor.proof != "single_sign_on":
        check_passwords_are_accepted(actor.deployment)
    if actor.proof != "password":
        return None
    with actor.deployment.transaction() as db:
        if has_second_factor(db, actor.user.id):
            return "code"
        return "enrolment" if required(db) == "second_factor" else None


def has_second_factor(db: Session, user_id: UUID) -> bool:
    return bool(db.scalar(select(Authenticator.is_confirmed).where(Authenticator.user_id == user_id)))


def _latest(db: Session) -> SignInRule | None:
    return db.scalar(select(SignInRule).order_by(SignInRule.set_at.desc()).limit(1))
