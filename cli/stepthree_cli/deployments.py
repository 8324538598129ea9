"""What the commands that work on a deployment share."""

import signal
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

DataOption = Annotated[
    Path | None,
    typer.Option(help="The folder that holds the cases.", metavar="DIR", show_default="stepthree-data"),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(help="Worker processes to run here.", min=0, show_default="one per GPU, or else per core"),
]


def read_config(**options: Any) -> "Config":
    """The options that were given, over the environment, over the defaults."""
    from stepthree_backend.config import Config

    try:
        return Config(**{name: value for name, value in options.items() if value not in (None, [])})
    except ValidationError as error:
        # The value is not repeated, since a URL may hold a password.
        problem = error.errors()[0]
        setting = (
            f"The setting STEPTHREE_{str(problem['loc'][0]).upper()} is wrong: " if problem["loc"] else ""
        )
        raise InputError(f"{setting}{problem['msg'].removeprefix('Value error, ')}.") from None


@contextmanager
def open_deployment(config: "Config", *, migrate: bool = False) -> Iterator["Deployment"]:
    """Without `migrate`, the deployment must exist and be of this release."""
    from sqlalchemy.exc import DatabaseError

    from stepthree_backend.config import DATABASE_FILE
    from stepthree_backend.deployment import Deployment
    from stepthree_migrations import schema

    if not (migrate or (config.data if config.database_url else config.data / DATABASE_FILE).exists()):
        raise InputError(f"{config.data} holds no deployment. Give --data the folder that the server uses.")
    try:
        deployment = Deployment(config)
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
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN or number != signal.SIGHUP:  # Respect nohup.
            signal.signal(number, handler)
