"""Connections and column types that behave the same on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from types import UnionType
from typing import Any

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import DateTime, Dialect, Engine, MetaData, Text, TypeDecorator, create_engine, event, func
from sqlalchemy.orm import DeclarativeBase, Session

MOST_CONNECTIONS = 40
"""Of one process. Only the server, with a thread for each request, comes near it."""


def utc_now() -> datetime:
    return datetime.now(UTC)


def shared_now(db: Session) -> datetime:
    """The time by the database's clock, so that heartbeats from several machines can be compared."""
    if db.get_bind().dialect.name == "sqlite":
        return utc_now()
    moment: datetime = db.execute(func.clock_timestamp().select()).scalar_one()
    return moment


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone, and PostgreSQL answers in the server's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class RecordText(TypeDecorator[BaseModel]):
    """A pydantic record as JSON text, which keeps every digit and every character on both databases."""

    impl = Text
    cache_ok = True

    def __init__(self, record: type[BaseModel] | UnionType) -> None:
        super().__init__()
        self.record = record
        self._parse = TypeAdapter[BaseModel](record).validate_json  # type: ignore[arg-type]

    def process_bind_param(self, value: BaseModel | None, dialect: Dialect) -> str | None:
        return None if value is None else value.model_dump_json()

    def process_result_value(self, value: str | None, dialect: Dialect) -> BaseModel | None:
        return None if value is None else self._parse(value)


class Base(DeclarativeBase):
    # Named constraints are the only ones that a later migration can alter on SQLite.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {datetime: Moment, str: Text}


def empty_write_ahead_log(engine: Engine, seconds: float) -> bool:
    """SQLite's log keeps earlier copies of deleted rows. False if a reader held it for all of `seconds`."""
    if engine.dialect.name != "sqlite":
        return True
    with engine.connect() as connection:
        connection.detach()  # Writers wait while this does, so it alone gets a short timeout.
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


def connect(url: str) -> Engine:
    """An engine whose errors never quote a statement's values, which may be case data."""
    options: dict[str, Any] = {
        "hide_parameters": True,
        "pool_size": 10,
        "max_overflow": MOST_CONNECTIONS - 10,
    }
    if not url.startswith("sqlite"):
        # A machine that vanishes inside a transaction must not keep its case locked.
        arguments = {"connect_timeout": 10, "options": "-c idle_in_transaction_session_timeout=120s"}
        return create_engine(url, pool_pre_ping=True, connect_args=arguments, **options)

    # The driver begins a transaction only at the first write. So, as on PostgreSQL, each read sees what
    # was last committed, and a writer waits its turn instead of failing on a stale snapshot.
    engine = create_engine(url, connect_args={"timeout": 30}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
