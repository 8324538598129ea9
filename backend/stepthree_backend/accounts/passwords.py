"""Hashing passwords, and checking them no faster than a person types."""

import hashlib
from datetime import timedelta
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from stepthree_backend.actor import UserView
from stepthree_backend.database import utc_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import NotSignedInError, ThrottledError
from stepthree_backend.models.accounts import SignInAttempt, User

WINDOW = timedelta(minutes=15)
TRIES_PER_ACCOUNT = 5
TRIES_PER_ADDRESS = 50

_hasher = PasswordHasher()
_turn = BoundedSemaphore(2)  # Each hash takes 64 MB.


def digest(secret: str) -> str:
    """For secrets that are random already, and so need no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def hash_password(password: str) -> str:
    with _turn:
        return _hasher.hash(password)


def check_password(deployment: Deployment, email: str, password: str, address: str | None) -> UserView:
    """The answer, and the time it takes, do not tell whether the account exists."""
    count_attempt(deployment, email, address)
    with deployment.transaction() as db:
        user = db.scalar(select(User).where(User.email == email, User.is_active))
    stored = user.password_hash if user else None
    if stored is None:
        hash_password(password)
    if stored is None or not _matches(stored, password):
        raise NotSignedInError("The email address or the password is wrong.")
    with deployment.transaction() as db:
        forget_attempts(db, email)
    return UserView.model_validate(user)


def count_attempt(deployment: Deployment, account: str, address: str | None) -> None:
    """Raises ThrottledError after too many. An address that is not known has no limit of its own."""
    # The attempt is committed before it is counted, so that parallel guesses count one another.
    attempt = SignInAttempt(email_hash=digest(account), address=address or "")
    with deployment.transaction() as db:
        db.execute(delete(SignInAttempt).where(SignInAttempt.at < utc_now() - WINDOW))
        db.add(attempt)
    with deployment.transaction() as db:
        throttled = _attempts(db, SignInAttempt.email_hash == attempt.email_hash) > TRIES_PER_ACCOUNT or (
            address is not None and _attempts(db, SignInAttempt.address == address) > TRIES_PER_ADDRESS
        )
        if throttled:
            db.execute(delete(SignInAttempt).where(SignInAttempt.id == attempt.id))
    if throttled:
        minutes = WINDOW.seconds // 60
        raise ThrottledError(f"Too many failed attempts to sign in. Wait {minutes} minutes, then try again.")


def forget_attempts(db: Session, account: str) -> None:
    db.execute(delete(SignInAttempt).where(SignInAttempt.email_hash == digest(account)))


def _attempts(db: Session, whose: ColumnElement[bool]) -> int:
    return db.execute(select(func.count()).where(whose)).scalar_one()


def _matches(stored: str, password: str) -> bool:
    try:
        with _turn:
            return _hasher.verify(stored, password)
    except VerificationError:
        return False
