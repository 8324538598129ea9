"""Drafts of forms, the opinions of each analysis, and issued reports."""

import json
from uuid import UUID

import sqlalchemy as sa
from alembic import op

from stepthree_migrations.triggers import forbid

revision = "r0004"
down_revision = "r0003"

_OF_ONE_ANALYSIS = ("opinions", "exhibits", "paragraphs")


def upgrade() -> None:
    _add_drafts()
    _add_analysis_filings()
    _add_issued_reports()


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


def _add_analysis_filings() -> None:
    """A case's opinions were printed in all its reports, so each analysis that exists keeps them."""
    op.add_column("filings", sa.Column("saved_at", sa.DateTime(timezone=True), nullable=True))
    own = op.create_table(
        "analysis_filings",
        _part_of("analysis_filings", "case_id", "cases"),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("filing", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("case_id", "number", name="pk_analysis_filings"),
    )
    filings = sa.table("filings", sa.column("case_id", sa.Uuid()), sa.column("filing", sa.Text()))
    analyses = sa.table("analyses", sa.column("case_id", sa.Uuid()))
    count = sa.select(sa.func.count()).where(analyses.c.case_id == filings.c.case_id).scalar_subquery()
    rows = []
    for case_id, text, analysed in op.get_bind().execute(sa.select(filings, count)).all():
        words = {name: value for name, value in json.loads(text).items() if name in _OF_ONE_ANALYSIS}
        numbers = range(1, max(analysed, 1) + 1)
        rows += [{"case_id": case_id, "number": number, "filing": json.dumps(words)} for number in numbers]
    op.bulk_insert(own, rows)


def _add_issued_reports() -> None:
    op.create_table(
        "issued_reports",
        sa.Column("id", sa.Uuid(), nullable=False),
        _part_of("issued_reports", "case_id", "cases"),
        _part_of("issued_reports", "analysis_id", "analyses"),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("issued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("issued_by", sa.Text(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("bates_prefix", sa.Text(), nullable=False),
        sa.Column("bates_end", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_issued_reports"),
        sa.UniqueConstraint("case_id", "number", name="uq_issued_reports_case_id_number"),
    )
    op.create_index("ix_issued_reports_analysis_id", "issued_reports", ["analysis_id"])
    op.create_table(
        "issued_files",
        _part_of("issued_files", "report_id", "issued_reports"),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("report_id", "name", name="pk_issued_files"),
    )
    forbid("issued_reports", "UPDATE")
    forbid("issued_reports", "DELETE", "NOT EXISTS (SELECT 1 FROM destructions WHERE case_id = OLD.case_id)")
    forbid("issued_files", "UPDATE")


def _part_of(table: str, column: str, whole: str, *, nullable: bool = False) -> sa.Column[UUID]:
    key = sa.ForeignKey(f"{whole}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Uuid(), key, nullable=nullable)
