"""Kinds of worker, and what each job asks of one."""

import sqlalchemy as sa
from alembic import op

revision = "r0005"
down_revision = "r0004"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("is_network", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("jobs", sa.Column("work", sa.Double(), server_default="0", nullable=False))
    op.add_column("jobs", sa.Column("lane", sa.Text(), nullable=True))
    op.add_column("workers", sa.Column("lane", sa.Text(), server_default="cores", nullable=False))
    op.execute("UPDATE jobs SET published_at = NULL WHERE state = 'pending'")
