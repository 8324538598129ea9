"""Talking to the OpenID Connect provider: the authorization code flow, with PKCE."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client
from joserfc.errors import JoseError

from stepthree_backend.accounts.passwords import digest
from stepthree_backend.config import Config
from stepthree_backend.errors import ConflictError

logger = logging.getLogger(__name__)

RETURN_PATH = "/sso/return"


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    name: str


class _Client(OAuth2Mixin[httpx2.Response], OpenIDMixin, BaseApp[httpx2.Response]):
    client_cls = OAuth2Client


def authorization_url(config: Config, secret: str) -> str:
    """The state, the nonce and the verifier all follow from `secret`, which only this browser holds."""
    with _provider(config) as client:
        derived = {name: _derived(name, secret) for name in ("state", "nonce", "code_verifier")}
        return str(client.create_authorization_url(config.base_url + RETURN_PATH, **derived)["url"])


def is_our_state(state: str, secret: str) -> bool:
    return digest(state) == digest(_derived("state", secret))


def identify(config: Config, secret: str, code: str) -> Person:
    """Authlib checks the ID token's signature, issuer, audience, nonce and times."""
    with _provider(config) as client:
        token = client.fetch_access_token(
            config.base_url + RETURN_PATH, code=code, code_verifier=_derived("code_verifier", secret)
        )
        claims: dict[str, Any] = client.parse_id_token(token, _derived("nonce", secret)) or {}
        return Person(str(config.oidc_issuer), str(claims["sub"]), str(claims.get("name") or ""))


def check_provider(config: Config) -> None:
    with _provider(config) as client:
        client.fetch_jwk_set()


@contextmanager
def _provider(config: Config) -> Iterator[_Client]:
    """Its description and keys are fetched each time, so that a change of keys needs no restart."""
    if config.oidc_issuer is None:
        raise ConflictError("This server has no single sign-on.")
    try:
        yield _Client(
            FrameworkIntegration("provider"),
            client_id=config.oidc_client_id,
            client_secret=config.oidc_client_secret,
            issuer=config.oidc_issuer,
            server_metadata_url=f"{config.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid profile", "code_challenge_method": "S256", "timeout": 15},
        )
    except (AuthlibBaseError, JoseError, httpx2.HTTPError, ValueError, KeyError, RuntimeError) as error:
        logger.warning("single sign-on failed", exc_info=error)
        cause = getattr(error, "error", None) or type(error).__name__
        raise ConflictError(
            f"Single sign-on failed ({cause}). Try again, or have whoever runs this server check its "
            "STEPTHREE_OIDC settings."
        ) from None


def _derived(name: str, secret: str) -> str:
    return digest(f"{name} {secret}")
