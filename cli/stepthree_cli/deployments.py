"""What the commands that work on a deployment share."""

import shlex
import signal
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError

from stepthree.records.errors import InputError

if TYPE_CHECKING:
    from stepthree_backend.config import Config
    from stepthree_backend.deployment import Deployment

EARLIER_DATA = Path("stepthree-data")
"""Where release 0.1.0 kept its data by default."""

OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

DataOption = Annotated[
    Path | None,
    typer.Option(
        help="The folder that holds the cases.", metavar="DIR", show_default="in your own data directory"
    ),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(
        help="Worker processes to run here.", min=0, show_default="as many as the machine has room for"
    ),
]


def read_config(**options: Any) -> "Config":
    """The options that were given, over the environment, over the defaults."""
    from stepthree_backend.config import Config

    try:
        config = Config(**{name: value for name, value in options.items() if value not in (None, [])})
    except ValidationError as error:
        # The value is not repeated, since a URL may hold a password.
        problem = error.errors()[0]
        setting = (
            f"The setting STEPTHREE_{str(problem['loc'][0]).upper()} is wrong: " if problem["loc"] else ""
        )
        raise InputError(f"{setting}{problem['msg'].removeprefix('Value error, ')}.") from None
    if "data" not in config.model_fields_set and any(EARLIER_DATA.glob("*")):
        raise InputError(_earlier_data_remedy(config.data))
    return config


def _earlier_data_remedy(default: Path) -> str:
    earlier, new = (shlex.quote(str(path)) for path in (EARLIER_DATA.resolve(), default))
    found = f"Your cases are in {earlier}, and the default data folder is now {new}."
    if default.exists():
        return f"{found} Both exist, so say which to use with --data."
    return (
        f"{found} Stop Step Three, then move them there:\n\n"
        f"    mkdir -p {shlex.quote(str(default.parent))} && mv {earlier} {new}\n\n"
        f"Or leave them where they are, and give --data {earlier}."
    )


@contextmanager
def open_deployment(config: "Config", *, migrate: bool = False) -> Iterator["Deployment"]:
    """Without `migrate`, the deployment must exist and be of this release, and is left as it is."""
    from sqlalchemy.exc import DatabaseError

    from stepthree_backend.config import DATABASE_FILE
    from stepthree_backend.deployment import Deployment
    from stepthree_backend.files.privacy import make_private
    from stepthree_migrations import schema

    if config.database_url is None and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise InputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Step Three needs 3.35 or later. Use a "
            "Python that has a later one, or PostgreSQL through STEPTHREE_DATABASE_URL."
        )
    if not (migrate or (config.data if config.database_url else config.data / DATABASE_FILE).exists()):
        raise InputError(f"{config.data} holds no deployment. Give --data the folder that the server uses.")
    try:
        deployment = Deployment(config)
        if migrate:
            make_private(config.data)
    except OSError as error:
        raise InputError(
            f"{config.data} cannot be the data folder ({error.strerror}). Choose another."
        ) from None
    try:
        try:
            if migrate:
                schema.migrate(deployment.engine)
            elif not schema.is_current(deployment.engine):
                raise InputError("The database is not set up for this release. Run `stepthree migrate`.")
        except DatabaseError as error:
            where = "STEPTHREE_DATABASE_URL" if config.database_url else str(config.data)
            cause = str(error.orig).splitlines()[0]
            raise InputError(f"The database cannot be opened ({cause}). Check {where}.") from None
        yield deployment
    finally:
        deployment.engine.dispose()


def on_stop_signals(handler: Callable[[int, FrameType | None], None]) -> None:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGBREAK"):
        numbers.append(signal.SIGBREAK)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # Respect nohup.
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, handler)
