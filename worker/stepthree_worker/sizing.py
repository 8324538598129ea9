"""How many workers a machine runs when nobody says."""

from sqlalchemy import text

from stepthree.machine import room_for_workers
from stepthree_backend.database import MOST_CONNECTIONS
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.workers import count_workers, count_workers_here

CONNECTIONS_PER_WORKER = 2
SPARE_WORKERS = 2
"""Beside the others, for as long as there is long work. Short work then need not wait for a unit to end."""
SPARE_CONNECTIONS = 5 + SPARE_WORKERS * CONNECTIONS_PER_WORKER
"""For supervisors, for commands such as `backup`, and for the spare workers."""

# The least of the server's, the database's and the role's limits. -1 stands for none.
_OPEN_TO_US = text("""
    SELECT least(
        current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
            - (SELECT count(*) FROM pg_stat_activity WHERE datname <> current_database()),
        (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database()),
        (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = current_user)
    )
""")


def most_workers(deployment: Deployment) -> int:
    return min(room_for_workers(), room_in_database(deployment) or 1024)


def room_in_database(deployment: Deployment) -> int | None:
    """The workers that PostgreSQL can serve here, beside the server and other machines'. None on SQLite."""
    if deployment.config.database_url is None:
        return None
    with deployment.transaction() as db:
        free: int = db.execute(_OPEN_TO_US).scalar_one() - MOST_CONNECTIONS - SPARE_CONNECTIONS
        everywhere = count_workers(db, deployment.config)
    return max(1, free // CONNECTIONS_PER_WORKER - everywhere + count_workers_here(deployment))
