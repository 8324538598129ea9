"""The ways in, and what administrators require of them."""

from dataclasses import replace
from uuid import UUID

from fastapi import APIRouter

from stepthree_backend.accounts import (
    administration,
    credentials,
    invitations,
    rules,
    second_factor,
    service,
    single_sign_on,
)
from stepthree_backend.accounts.schemas import (
    Acceptance,
    Code,
    CurrentPassword,
    Enrolment,
    IssuedToken,
    PasswordReset,
    RecoveryCodes,
    RuleChange,
    RuleView,
    Setup,
    SignIn,
)
from stepthree_backend.web.auth import ApiActor, ClientAddress, ThisDeployment

router = APIRouter(tags=["accounts"])


@router.post("/auth/setup", status_code=201)
def complete_setup(deployment: ThisDeployment, setup: Setup) -> IssuedToken:
    """Create the first account. Like the other routes under /auth, it answers with a token for one day."""
    return credentials.open_api_sign_in(service.complete_setup(deployment, setup))


@router.post("/auth/sign-in", status_code=201)
def sign_in(deployment: ThisDeployment, address: ClientAddress, given: SignIn) -> IssuedToken:
    actor = service.sign_in(deployment, given, address)
    proof = second_factor.prove_at_once(deployment, given.email, given.code, address)
    return credentials.open_api_sign_in(replace(actor, proof=proof))


@router.post("/auth/accept-invitation", status_code=201)
def accept_invitation(deployment: ThisDeployment, address: ClientAddress, given: Acceptance) -> IssuedToken:
    email = invitations.read_invitation(deployment, given.token).email
    proof = second_factor.prove_at_once(deployment, email, given.code, address)
    actor = invitations.accept_invitation(deployment, given, address)
    return credentials.open_api_sign_in(replace(actor, proof=proof))


@router.post("/auth/reset-password", status_code=201)
def reset_password(deployment: ThisDeployment, address: ClientAddress, reset: PasswordReset) -> IssuedToken:
    """Set a new password with a reset link's token. Every earlier session and token ends."""
    email = service.check_reset_link(deployment, reset.token).email
    proof = second_factor.prove_at_once(deployment, email, reset.code, address)
    return credentials.open_api_sign_in(replace(service.reset_password(deployment, reset), proof=proof))


@router.post("/me/second-factor", status_code=201)
def begin_second_factor(actor: ApiActor, address: ClientAddress, given: CurrentPassword) -> Enrolment:
    """A key for an authenticator app. It counts once a code from it is confirmed."""
    service.confirm_password(actor, given.current_password, address)
    return second_factor.begin_enrolment(actor)


@router.post("/me/second-factor/confirm")
def confirm_second_factor(actor: ApiActor, given: Code) -> RecoveryCodes:
    """Every other sign-in ends."""
    return second_factor.confirm_enrolment(actor, given.code)


@router.post("/me/second-factor/recovery-codes")
def renew_recovery_codes(actor: ApiActor, address: ClientAddress, given: CurrentPassword) -> RecoveryCodes:
    """The earlier ones stop working."""
    service.confirm_password(actor, given.current_password, address)
    return second_factor.renew_recovery_codes(actor)


@router.post("/me/second-factor/remove", status_code=204)
def remove_own_second_factor(actor: ApiActor, address: ClientAddress, given: CurrentPassword) -> None:
    service.confirm_password(actor, given.current_password, address)
    second_factor.remove_own(actor)


@router.post("/me/single-sign-on/remove", status_code=204)
def unlink_single_sign_on(actor: ApiActor, address: ClientAddress, given: CurrentPassword) -> None:
    """Linking needs a browser, and is done on the account's page."""
    service.confirm_password(actor, given.current_password, address)
    single_sign_on.untie(actor)


@router.delete("/users/{user_id}/second-factor", status_code=204)
def remove_second_factor(actor: ApiActor, user_id: UUID) -> None:
    """For a user who has lost both the authenticator and the recovery codes."""
    administration.remove_second_factor_of(actor, user_id)


@router.get("/sign-in-rule")
def get_sign_in_rule(actor: ApiActor) -> RuleView:
    return rules.get_rule(actor.deployment)


@router.put("/sign-in-rule")
def set_sign_in_rule(actor: ApiActor, change: RuleChange) -> RuleView:
    """Sign-ins that showed less end, perhaps the caller's too. Tokens that were made by name stay."""
    return administration.change_rule(actor, change)
