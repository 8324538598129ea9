"""What every process of a deployment holds: its settings, its database and its files."""

from contextlib import AbstractContextManager
from queue import SimpleQueue
from threading import Event
from uuid import UUID

from sqlalchemy.orm import Session, sessionmaker

from stepthree_backend.config import DATABASE_FILE, Config
from stepthree_backend.database import connect
from stepthree_backend.files.privacy import create_private
from stepthree_backend.files.store import FileStore
from stepthree_backend.models import metadata


class Deployment:
    metadata = metadata

    def __init__(self, config: Config) -> None:
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if config.database_url is None:
            create_private(config.data / DATABASE_FILE)
        self.config = config
        self.engine = connect(config.database)
        self.files = FileStore(config.data)
        self.new_work = Event()
        """Set after a job is committed. It wakes the reconciler, so no request ever waits for the queue."""
        self.destroying = Event()
        """Set for as long as something of a destroyed case may be left, for the reconciler to erase."""
        self.overdue: SimpleQueue[UUID] = SimpleQueue()
        """Jobs that a request is waiting for and no worker has taken. The server does these itself."""
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)

    def transaction(self) -> AbstractContextManager[Session]:
        """Commits on leaving the block, or rolls back on an exception."""
        return self._sessions.begin()
