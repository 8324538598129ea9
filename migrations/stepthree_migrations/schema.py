"""Bringing a database up to this release."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine

from stepthree.records.errors import InputError

LOCK_KEY = 0x53544550


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def is_current(engine: Engine) -> bool:
    """Raises InputError for a database that a later release has written."""
    with engine.connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    scripts = ScriptDirectory.from_config(alembic_config())
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise InputError("This database was written by a later release of Step Three. Install that release.")
    return revision == scripts.get_current_head()


def migrate(engine: Engine) -> None:
    """All or nothing, and safe when several processes start at once."""
    if not is_current(engine):
        with _exclusive(engine) as connection:
            command.upgrade(alembic_config(connection), "head")


@contextmanager
def _exclusive(engine: Engine) -> Iterator[Connection]:
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # SQLite alters a table by copying and dropping it, and the drop must not cascade.
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({LOCK_KEY})")
        yield connection
