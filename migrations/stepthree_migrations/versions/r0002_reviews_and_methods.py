"""Reviews as jobs, versions of filings, and the method and the reader behind what is stored."""

import hashlib
from uuid import UUID

import sqlalchemy as sa
from alembic import op

revision = "r0002"
down_revision = "r0001"


def upgrade() -> None:
    # A column is added in place, so no trigger fires and none is lost.
    op.add_column("analyses", sa.Column("method", sa.Integer(), server_default="1", nullable=False))
    op.add_column("analyses", sa.Column("qualified", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("datasets", sa.Column("reader", sa.Integer(), server_default="1", nullable=False))
    _mark_sign_ins()
    _add_reviews()
    _add_filing_versions()


def _mark_sign_ins() -> None:
    op.add_column(
        "credentials", sa.Column("is_sign_in", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.execute(
        "UPDATE credentials SET is_sign_in = TRUE "
        "WHERE kind = 'session' OR (name = 'Signed in through the API' AND expires_at IS NOT NULL)"
    )


def _add_reviews() -> None:
    op.create_table(
        "reviews",
        sa.Column("id", sa.Uuid(), nullable=False),
        _part_of("reviews", "case"),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("inputs", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("is_bad_input", sa.Boolean(), nullable=False),
        sa.Column("question", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_reviews"),
        sa.UniqueConstraint("case_id", "key", name="uq_reviews_case_id_key"),
    )
    with op.batch_alter_table("jobs") as jobs:
        jobs.add_column(sa.Column("review_id", sa.Uuid(), nullable=True))
        jobs.create_index("ix_jobs_review_id", ["review_id"])
        jobs.create_foreign_key("fk_jobs_review_id", "reviews", ["review_id"], ["id"], ondelete="CASCADE")
    op.create_table(
        "reviewed_readings",
        _part_of("reviewed_readings", "dataset"),
        _user("reviewed_readings"),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "user_id", name="pk_reviewed_readings"),
    )


def _add_filing_versions() -> None:
    op.create_table(
        "filing_bases",
        _part_of("filing_bases", "case"),
        _user("filing_bases"),
        sa.Column("filing", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("case_id", "user_id", name="pk_filing_bases"),
    )
    versions = op.create_table(
        "filing_versions",
        _part_of("filing_versions", "case"),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("case_id", "sha256", name="pk_filing_versions"),
    )
    filings = sa.table("filings", sa.column("case_id", sa.Uuid()), sa.column("filing", sa.Text()))
    op.bulk_insert(
        versions,
        [
            {"case_id": case_id, "sha256": hashlib.sha256(text.encode()).hexdigest(), "text": text}
            for case_id, text in op.get_bind().execute(filings.select()).all()
        ],
    )


def _part_of(table: str, whole: str) -> sa.Column[UUID]:
    key = sa.ForeignKey(f"{whole}s.id", name=f"fk_{table}_{whole}_id", ondelete="CASCADE")
    return sa.Column(f"{whole}_id", sa.Uuid(), key, nullable=False)


def _user(table: str) -> sa.Column[UUID]:
    return sa.Column(
        "user_id", sa.Uuid(), sa.ForeignKey("users.id", name=f"fk_{table}_user_id"), nullable=False
    )
