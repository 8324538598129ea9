"""A direct look at what a server has stored."""

from contextlib import contextmanager

import pytest
from sqlalchemy import text

from stepthree_backend.config import Config
from stepthree_backend.deployment import Deployment

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
"""For a test of SQLite itself, or a slow one in which the kind of database plays no part."""


@contextmanager
def opened(data, settings):
    deployment = Deployment(Config(**{"data": data, "database_url": None, "redis_url": None} | settings))
    try:
        yield deployment
    finally:
        deployment.engine.dispose()


def sql(deployment, statement, **values):
    with deployment.engine.begin() as connection:
        result = connection.execute(text(statement), values)
        return result.all() if result.returns_rows else None


def key(identifier):
    """An id from the API, spelt as both databases accept it."""
    return identifier.replace("-", "")


def everything_in(deployment):
    """Every value in the database, as one string."""
    rows = (row for table in deployment.metadata.tables for row in sql(deployment, f"SELECT * FROM {table}"))
    return " ".join(str(value) for row in rows for value in row)
