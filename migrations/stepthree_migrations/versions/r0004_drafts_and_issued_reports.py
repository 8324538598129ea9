"""Drafts of forms."""

from uuid import UUID

import sqlalchemy as sa
from alembic import op

revision = "r0004"
down_revision = "r0003"


def upgrade() -> None:
    _add_drafts()


def _add_drafts() -> None:
    op.create_table(
        "drafts",
        sa.Column("user_id", sa.Uuid(), sa.ForeignKey("users.id", name="fk_drafts_user_id"), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        _part_of("drafts", "case_id", "cases", nullable=True),
        sa.Column("form", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("user_id", "place", name="pk_drafts"),
    )
    op.create_index("ix_drafts_case_id", "drafts", ["case_id"])


def _part_of(table: str, column: str, whole: str, *, nullable: bool = False) -> sa.Column[UUID]:
    key = sa.ForeignKey(f"{whole}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Uuid(), key, nullable=nullable)
