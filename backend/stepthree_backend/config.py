"""The settings of a deployment, each of which is also an environment variable."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from sqlalchemy import URL

from stepthree.reading.limits import MAX_BYTES

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
DATABASE_FILE = "stepthree.sqlite3"


class Config(BaseSettings):
    """`stale_seconds` is read from STEPTHREE_STALE_SECONDS, and so on. docs/deployment.md describes each."""

    model_config = SettingsConfigDict(
        env_prefix="STEPTHREE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data: Path = Field(
        default_factory=lambda: user_data_path("stepthree", appauthor=False), validate_default=True
    )
    database_url: str | None = Field(None, pattern=r"^postgresql(\+psycopg)?://", repr=False)
    redis_url: str | None = Field(None, pattern=r"^rediss?://", repr=False)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    public_url: str | None = Field(None, pattern=r"^https?://[^/]+/?$")

    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(None, repr=False)

    workers: int | None = Field(None, ge=0, le=1024)
    worker_niceness: int = Field(10, ge=0, le=19)
    max_upload_bytes: int = Field(MAX_BYTES, gt=0, le=MAX_BYTES)
    session_hours: float = Field(12, gt=0, le=24 * 365)
    link_hours: float = Field(72, gt=0, le=24 * 365)
    text_encoder: str | None = None

    heartbeat_seconds: float = Field(2, gt=0)
    stale_seconds: float = Field(30, gt=0)
    reconcile_seconds: float = Field(2, gt=0)
    abandoned_seconds: float = Field(3600, gt=0)
    max_attempts: int = Field(3, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("data")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _host_names(cls, given: str | list[str]) -> list[str]:
        names = [name.strip().lower() for name in (given.split(",") if isinstance(given, str) else given)]
        if any("*" in name or "/" in name or (":" in name and not name.endswith("]")) for name in names):
            raise ValueError("give each allowed host as a plain name, with no scheme, port or wildcard")
        return [name for name in names if name]

    @field_validator("oidc_issuer")
    @classmethod
    def _encrypted(cls, issuer: str | None) -> str | None:
        parts = urlsplit(issuer or "")
        is_local = parts.scheme == "http" and _is_loopback(parts.hostname or "")
        if issuer and not ((parts.scheme == "https" or is_local) and "/.well-known/" not in issuer):
            raise ValueError("give the provider's issuer, which begins with https:// and has no /.well-known")
        return issuer

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.allowed_hosts and not _is_loopback(self.host):
            raise ValueError(
                f"Listening on {self.host} opens the server to other machines: say which names it answers "
                "to, with --allow-host or STEPTHREE_ALLOWED_HOSTS"
            )
        if len({not each for each in (self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret)}) > 1:
            raise ValueError(
                "Single sign-on needs all of STEPTHREE_OIDC_ISSUER, STEPTHREE_OIDC_CLIENT_ID and "
                "STEPTHREE_OIDC_CLIENT_SECRET"
            )
        if self.stale_seconds < 3 * self.heartbeat_seconds:
            raise ValueError("STEPTHREE_STALE_SECONDS must be at least 3 times STEPTHREE_HEARTBEAT_SECONDS")
        return self

    @property
    def database(self) -> str:
        if self.database_url is None:
            return sqlite_url(self.data / DATABASE_FILE)
        return self.database_url.replace("postgresql://", "postgresql+psycopg://", 1)

    @property
    def base_url(self) -> str:
        """What printed and copied links begin with."""
        if self.public_url:
            return self.public_url.rstrip("/")
        own_name = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{own_name if _is_loopback(self.host) else self.allowed_hosts[0]}:{self.port}"


def sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
