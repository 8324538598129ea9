"""`stepthree migrate`, `backup`, `restore`, `reset-password` and `accept-passwords`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from stepthree.records.errors import InputError
from stepthree_cli.deployments import DataOption, open_deployment, read_config

if TYPE_CHECKING:
    from stepthree_backend.config import Config
    from stepthree_backend.upkeep.copying import Copied


def migrate(data: DataOption = None) -> None:
    """Create the database, or bring it up to this release. `serve` does so too, each time it starts.

    Example:
    stepthree migrate --data cases
    """
    with open_deployment(read_config(data=data), migrate=True):
        typer.echo("The database is up to date.")


def backup(
    out: Annotated[Path, typer.Argument(help="The folder to create.", metavar="BACKUP")],
    data: DataOption = None,
) -> None:
    """Copy every account, case and file into a new folder. The server may keep running.

    Example:
    stepthree backup backups/monday --data cases
    """
    from stepthree_backend.upkeep.copying import copy_deployment

    config = read_config(data=data)
    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} exists already. Name a new or empty folder for the backup.")
    with open_deployment(config) as source, _writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        # Under its own name only once it is complete, so an interrupted backup is never taken for one.
        with TemporaryDirectory(prefix=f"{out.name}.partial.", dir=out.parent) as staging:
            with open_deployment(_on_sqlite(config, Path(staging) / "backup"), migrate=True) as target:
                copied = copy_deployment(source.engine, source.files, target)
            if out.exists():
                out.rmdir()  # It is empty, and Windows renames over nothing.
            target.config.data.rename(out)
    _report(copied, f"Backed up to {out}")


def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `backup` made.", metavar="BACKUP")],
    data: DataOption = None,
) -> None:
    """Fill an empty deployment from a backup, on either database.

    Example:
    stepthree restore backups/monday --data restored
    """
    from stepthree_backend.accounts.service import needs_setup
    from stepthree_backend.config import DATABASE_FILE
    from stepthree_backend.files.store import FileStore
    from stepthree_backend.upkeep.copying import copy_deployment

    config = read_config(data=data)
    if locked := _unreadable(folder):
        raise InputError(
            f"This user may not read {locked}. Give the backup to this user, or copy it in with tar as the "
            "manual's page on deployment shows."
        )
    if not (folder / DATABASE_FILE).is_file():
        raise InputError(
            f"{folder} is no backup: it has no {DATABASE_FILE}. Name a folder that `backup` made."
        )
    with open_deployment(config, migrate=True) as target, _writing(config.data):
        if not needs_setup(target):
            raise InputError(
                "This deployment has accounts already, and a restore overwrites nothing. "
                "Give a new --data folder and, with PostgreSQL, an empty database."
            )
        # A copy of the backup's database is brought up to this release. The backup is only read.
        with TemporaryDirectory(dir=config.data) as staging:
            for path in folder.glob(f"{DATABASE_FILE}*"):
                shutil.copyfile(path, Path(staging) / path.name)
            with open_deployment(_on_sqlite(config, Path(staging)), migrate=True) as source:
                copied = copy_deployment(source.engine, FileStore(folder), target)
    _report(copied, f"Restored to {config.data}")


def reset_password(
    email: Annotated[str, typer.Argument(help="The account's email address.")],
    data: DataOption = None,
    port: Annotated[int | None, typer.Option(help="The server's, for the link.", show_default="8000")] = None,
    lost_second_factor: Annotated[
        bool, typer.Option("--lost-second-factor", help="Remove the account's second factor too.")
    ] = False,
) -> None:
    """Print a one-use link that sets an account's password, for when no administrator can sign in.

    Example:
    stepthree reset-password admin@example.com --data cases
    """
    from stepthree_backend.accounts.administration import issue_reset_link_as_operator

    with open_deployment(read_config(data=data, port=port)) as deployment:
        typer.echo(issue_reset_link_as_operator(deployment, email, lost_second_factor=lost_second_factor).url)


def accept_passwords(data: DataOption = None) -> None:
    """Stop requiring single sign-on, for when its provider is out of reach. A second factor is then required.

    Example:
    stepthree accept-passwords --data cases
    """
    from stepthree_backend.accounts.rules import get_rule, set_rule

    with open_deployment(read_config(data=data)) as deployment:
        if get_rule(deployment).requires != "single_sign_on":
            raise InputError("Single sign-on is not required, so passwords are accepted already.")
        set_rule(deployment, "second_factor", None)
    typer.echo(
        "Passwords are accepted, with a second factor. An administrator can change that under Accounts."
    )


def _unreadable(folder: Path) -> Path | None:
    paths = chain([folder], folder.rglob("*")) if os.access(folder, os.F_OK) else ()
    return next((path for path in paths if not os.access(path, os.R_OK)), None)


def _on_sqlite(config: "Config", folder: Path) -> "Config":
    return config.model_copy(update={"data": folder.resolve(), "database_url": None})


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    from sqlalchemy.exc import OperationalError

    try:
        yield
    except (OSError, OperationalError) as error:
        cause = getattr(error, "orig", error)
        typer.echo(f"Copying to {folder} failed: {cause}. Mend that, then run the command again.", err=True)
        raise typer.Exit(1) from None


def _report(copied: "Copied", done: str) -> None:
    typer.echo(f"{done}. Cases: {copied.cases:,}. Files: {copied.files:,}.")
    for fault in copied.faults:
        typer.echo(fault, err=True)
    if copied.faults:
        raise typer.Exit(1)
