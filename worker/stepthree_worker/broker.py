"""Celery, used only to carry job ids: no results, no retries, no remote control."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty
from typing import Any, get_args
from uuid import UUID

from celery import Celery
from kombu.transport import sqlalchemy as sql_transport
from sqlalchemy import Engine

from stepthree_backend.config import Config, sqlite_url
from stepthree_backend.database import connect
from stepthree_backend.files.privacy import create_private
from stepthree_backend.models.jobs import Lane

QUEUES: dict[Lane, str] = {lane: f"stepthree.{lane}" for lane in get_args(Lane)}
TASK = "stepthree.run"
QUEUE_FILE = "queue.sqlite3"
_WAITING = "SELECT 1 FROM kombu_message JOIN kombu_queue q ON q.id = queue_id WHERE visible AND q.name = ?"


class SqliteChannel(sql_transport.Channel):
    """kombu's channel, made cheap enough to poll often, and kept from growing for ever.

    It has no public hook for either, so pyproject.toml holds kombu to the release whose methods these are.
    """

    def _engine_from_config(self) -> Engine:
        return connect(self.connection.client.hostname)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        with self.session.bind.connect() as connection:
            if not connection.exec_driver_sql(_WAITING, (queue,)).first():
                raise Empty
        message = super()._get(queue)  # type: ignore[no-untyped-call]
        with self.session.bind.begin() as connection:
            connection.exec_driver_sql("DELETE FROM kombu_message WHERE NOT visible")
        return message


class SqliteTransport(sql_transport.Transport):
    Channel = SqliteChannel
    polling_interval = 0.03


def create_celery(config: Config) -> Celery:
    app = Celery("stepthree", set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUES["cores"],
        task_ignore_result=True,
        accept_content=["json"],
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
    )
    if config.redis_url:
        timeouts = {"socket_connect_timeout": 5, "socket_timeout": 15, "socket_keepalive": True}
        # The database knows what is running. With acknowledgements kept in Redis as well, a worker whose
        # acknowledgement fails in an outage never asks for another message.
        app.conf.update(
            broker_url=config.redis_url, broker_transport_options={**timeouts, "ack_emulation": False}
        )
    else:
        create_private(config.data / QUEUE_FILE)
        url = sqlite_url(config.data / QUEUE_FILE)
        app.conf.update(broker_url=url, broker_transport=f"{__name__}:SqliteTransport")
        # Here, before any worker starts: of two processes that create the queue at once, one fails.
        with app.connection_for_write() as connection:
            for queue in QUEUES.values():
                connection.default_channel.queue_declare(queue)
    return app


class CeleryQueue:
    """The publishing side, for one thread. It fails at once in an outage, which the reconciler repairs."""

    def __init__(self, app: Celery) -> None:
        self.app = app
        self._connection: Any = None

    def publish(self, job_id: UUID, lane: Lane) -> None:
        with self._connected() as connection:
            self.app.send_task(TASK, [str(job_id)], queue=QUEUES[lane], connection=connection, retry=False)

    def size(self, lane: Lane) -> int:
        with self._connected() as connection:
            return int(connection.default_channel.queue_declare(QUEUES[lane]).message_count)

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        connection, self._connection = self._connection or self.app.connection_for_write(), None
        try:
            yield connection.ensure_connection(max_retries=0)
        except Exception:
            connection.collect()
            raise
        self._connection = connection
