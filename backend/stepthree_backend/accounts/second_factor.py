"""Codes from an authenticator app (TOTP), and the recovery codes that stand in for a lost one."""

import re
import secrets
import time
from dataclasses import replace
from uuid import UUID

import pyotp
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree_backend.accounts.credentials import end_sign_ins
from stepthree_backend.accounts.passwords import count_attempt, digest, forget_attempts
from stepthree_backend.accounts.rules import check_passwords_are_accepted, has_second_factor, required
from stepthree_backend.accounts.schemas import Enrolment, RecoveryCodes
from stepthree_backend.actor import Actor
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, ForbiddenError, NotSignedInError
from stepthree_backend.models.accounts import Authenticator, Credential, RecoveryCode, User
from stepthree_backend.schemas import Proof

RECOVERY_CODES = 10
WRONG_CODE = "That code is wrong, or was used already. Type the next one, and check your device's clock."
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def begin_enrolment(actor: Actor) -> Enrolment:
    """The caller has just checked the password."""
    with actor.deployment.transaction() as db:
        if has_second_factor(db, actor.user.id):
            raise ConflictError("This account has a second factor already. Remove that one first.")
        db.merge(Authenticator(user_id=actor.user.id, key=pyotp.random_base32(), is_confirmed=False))
    return get_enrolment(actor)


def get_enrolment(actor: Actor) -> Enrolment:
    with actor.deployment.transaction() as db:
        key = _unconfirmed(db, actor).key
    return Enrolment(
        key=key, uri=pyotp.TOTP(key).provisioning_uri(name=actor.user.email, issuer_name="Step Three")
    )


def confirm_enrolment(actor: Actor, code: str) -> RecoveryCodes:
    """Ends the user's other sign-ins, which showed no code."""
    with actor.deployment.transaction() as db:
        authenticator = _unconfirmed(db, actor)
        if not _spend_timed_code(db, authenticator, _plain(code)):
            raise InputError(WRONG_CODE)
        authenticator.is_confirmed = True
        end_sign_ins(db, actor)
        db.execute(
            update(Credential).where(Credential.id == actor.credential_id).values(proof="second_factor")
        )
        return _new_recovery_codes(db, actor.user.id)


def renew_recovery_codes(actor: Actor) -> RecoveryCodes:
    with actor.deployment.transaction() as db:
        if not has_second_factor(db, actor.user.id):
            raise ConflictError("This account has no second factor. Set one up first.")
        return _new_recovery_codes(db, actor.user.id)


def remove_own(actor: Actor) -> None:
    """The caller has just checked the password."""
    with actor.deployment.transaction() as db:
        remove_second_factor(db, actor.user.id)


def remove_second_factor(db: Session, user_id: UUID) -> None:
    """Where one is required, the user is signed out, and sets up another at the next sign-in."""
    db.execute(delete(Authenticator).where(Authenticator.user_id == user_id))
    forget_attempts(db, _throttled_as(user_id))
    shown = (Credential.user_id == user_id, Credential.is_sign_in, Credential.proof == "second_factor")
    if required(db) == "second_factor":
        db.execute(delete(Credential).where(*shown))
    db.execute(update(Credential).where(*shown).values(proof="password"))


def pass_code(actor: Actor, code: str, address: str | None) -> Actor:
    _check_code(actor.deployment, actor.user.id, code, address)
    return replace(actor, proof="second_factor")


def prove_at_once(deployment: Deployment, email: str, code: str | None, address: str | None) -> Proof:
    """For a program, which sends its code with its password and cannot be led through an enrolment."""
    check_passwords_are_accepted(deployment)
    with deployment.transaction() as db:
        user_id = db.scalar(select(User.id).where(User.email == email))
        if user_id is None or not has_second_factor(db, user_id):
            if required(db) == "second_factor":
                raise ForbiddenError("This server requires a second factor. Set one up in a browser first.")
            return "password"
    if not code:
        raise NotSignedInError("This account has a second factor. Send its present code as `code`.")
    _check_code(deployment, user_id, code, address)
    return "second_factor"


def _check_code(deployment: Deployment, user_id: UUID, code: str, address: str | None) -> None:
    count_attempt(deployment, _throttled_as(user_id), address)
    recovery = delete(RecoveryCode).where(
        RecoveryCode.user_id == user_id, RecoveryCode.secret_hash == digest(_plain(code))
    )
    with deployment.transaction() as db:
        authenticator = db.get(Authenticator, user_id)
        if not (authenticator and authenticator.is_confirmed) or not (
            _spend_timed_code(db, authenticator, _plain(code))
            or db.scalar(recovery.returning(RecoveryCode.user_id))
        ):
            raise NotSignedInError(WRONG_CODE)
        forget_attempts(db, _throttled_as(user_id))


def _throttled_as(user_id: UUID) -> str:
    """Apart from the password's attempts, which whoever knows the password could clear."""
    return f"code of {user_id}"


def _spend_timed_code(db: Session, authenticator: Authenticator, code: str) -> bool:
    """A clock may be one step out. Of two requests with the same code, only one changes the row."""
    totp = pyotp.TOTP(authenticator.key)
    now = int(time.time()) // totp.interval
    for step in (now + 1, now, now - 1):
        if secrets.compare_digest(totp.generate_otp(step).encode(), code.encode()):
            unused = update(Authenticator).where(
                Authenticator.user_id == authenticator.user_id, Authenticator.last_step < step
            )
            return db.scalar(unused.values(last_step=step).returning(Authenticator.user_id)) is not None
    return False


def _new_recovery_codes(db: Session, user_id: UUID) -> RecoveryCodes:
    codes = [
        "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
        for _ in range(RECOVERY_CODES)
    ]
    db.execute(delete(RecoveryCode).where(RecoveryCode.user_id == user_id))
    db.add_all(RecoveryCode(user_id=user_id, secret_hash=digest(_plain(code))) for code in codes)
    return RecoveryCodes(codes=codes)


def _unconfirmed(db: Session, actor: Actor) -> Authenticator:
    authenticator = db.get(Authenticator, actor.user.id)
    if authenticator is None or authenticator.is_confirmed:
        raise ConflictError("No second factor is being set up. Begin on your account's page.")
    return authenticator


def _plain(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()
