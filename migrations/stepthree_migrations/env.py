"""Alembic runs this with the connection that `stepthree_migrations.schema` hands it."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator

from stepthree_backend.models import metadata


def render_item(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A revision names the plain column type, so that it never depends on the models of a later day."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    render_item=render_item,
)
with context.begin_transaction():
    context.run_migrations()
