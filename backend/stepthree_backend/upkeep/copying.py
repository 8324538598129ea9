"""Copying one deployment into an empty one, whichever database each uses.

A backup is such a copy on SQLite, so it is a data folder, and opens wherever a data folder does.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, Table, TableClause, Text, column, delete, func, select, table

from stepthree_backend.database import RecordText
from stepthree_backend.deployment import Deployment
from stepthree_backend.files.store import FileStore, remove, sync
from stepthree_backend.models import metadata
from stepthree_backend.models.accounts import Link
from stepthree_backend.models.cases import Case
from stepthree_backend.models.files import StoredFile
from stepthree_backend.upkeep.integrity import file_fault

TRANSIENT = ("workers", "sign_in_attempts", "provider_visits")


@dataclass(frozen=True)
class Copied:
    cases: int
    files: int
    faults: list[str]
    """Files that were missing or altered at the source. They do not stop the rest from being copied."""


def copy_deployment(source: Engine, source_files: FileStore, target: Deployment) -> Copied:
    """The rows are committed last, so a copy that is interrupted leaves the target empty."""
    with target.engine.begin() as writer:
        if target.config.database_url:
            writer.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")  # Files take long.
        writer.execute(delete(Link))  # A server that had no account yet has left its setup link.
        with _snapshot(source) as reader:
            for stored in metadata.sorted_tables:
                if stored.name not in TRANSIENT:
                    plain = _verbatim(stored)
                    rows = reader.execute(select(plain).execution_options(yield_per=1000)).mappings()
                    for batch in rows.partitions():
                        writer.execute(plain.insert(), [dict(row) for row in batch])

        files = writer.execute(select(StoredFile.case_id, StoredFile.sha256)).all()
        faults = []
        for file in files:
            original, copy = source_files.path(*file), target.files.path(*file)
            if fault := file_fault(original):
                faults.append(fault)
            if original.is_file():
                copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                remove(copy)
                shutil.copyfile(original, copy)
                sync(copy)
                copy.chmod(0o400)
        return Copied(writer.execute(select(func.count(Case.id))).scalar_one(), len(files), faults)


@contextmanager
def _snapshot(engine: Engine) -> Iterator[Connection]:
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _verbatim(stored: Table) -> TableClause:
    """The table with its records as the text that they are, so that nothing is parsed and written anew."""
    types = {each.name: Text() if isinstance(each.type, RecordText) else each.type for each in stored.columns}
    return table(stored.name, *(column(name, kind) for name, kind in types.items()))
