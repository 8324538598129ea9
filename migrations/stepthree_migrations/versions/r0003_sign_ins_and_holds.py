"""Second factors, single sign-on, and holds that each have a record of their own."""

import json
from contextlib import suppress
from datetime import datetime
from uuid import UUID, uuid4

import sqlalchemy as sa
from alembic import op

revision = "r0003"
down_revision = "r0002"


def upgrade() -> None:
    with op.batch_alter_table("users") as users:
        users.alter_column("password_hash", existing_type=sa.Text(), nullable=True)
    op.add_column("credentials", sa.Column("proof", sa.Text(), server_default="password", nullable=False))
    op.create_table(
        "sign_in_rules",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("requires", sa.Text(), nullable=False),
        sa.Column("set_by", sa.Text(), nullable=True),
        sa.Column("set_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_rules"),
    )
    _add_second_factors()
    _add_single_sign_on()
    _add_holds()


def _add_second_factors() -> None:
    op.create_table(
        "authenticators",
        _key("authenticators", "user_id", "users.id"),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("is_confirmed", sa.Boolean(), nullable=False),
        sa.Column("last_step", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", name="pk_authenticators"),
    )
    op.create_table(
        "recovery_codes",
        _key("recovery_codes", "user_id", "authenticators.user_id", "CASCADE"),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", "secret_hash", name="pk_recovery_codes"),
    )


def _add_single_sign_on() -> None:
    op.create_table(
        "identities",
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        _key("identities", "user_id", "users.id"),
        sa.PrimaryKeyConstraint("issuer", "subject", name="pk_identities"),
        sa.UniqueConstraint("user_id", name="uq_identities_user_id"),
    )
    op.create_table(
        "provider_visits",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        _key("provider_visits", "credential_id", "credentials.id", "CASCADE", nullable=True),
        _key("provider_visits", "link_id", "links.id", "CASCADE", nullable=True),
        sa.Column("wanted", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("secret_hash", name="pk_provider_visits"),
    )


def _add_holds() -> None:
    holds = op.create_table(
        "holds",
        sa.Column("id", sa.Uuid(), nullable=False),
        _key("holds", "case_id", "cases.id", "CASCADE"),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("placed_by", sa.Text(), nullable=False),
        sa.Column("placed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("release_reason", sa.Text(), nullable=True),
        sa.Column("released_by", sa.Text(), nullable=True),
        sa.Column("released_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_holds"),
    )
    op.create_index("ix_holds_case_id", "holds", ["case_id"])
    cases = sa.table(
        "cases",
        sa.column("id", sa.Uuid()),
        sa.column("on_hold", sa.Boolean()),
        sa.column("created_at", sa.DateTime(timezone=True)),
    )
    for case_id, on_hold, created_at in op.get_bind().execute(cases.select()).all():
        *released, in_force = _logged_holds(case_id)
        # The case's own flag decides, so that no damage to the log can lift a hold.
        unknown = {"reason": "", "placed_by": "an owner", "placed_at": created_at}
        for hold in (*released, in_force or unknown) if on_hold else released:
            op.execute(holds.insert().values(id=uuid4(), case_id=case_id, **hold))


def _logged_holds(case_id: UUID) -> list[dict[str, object]]:
    """The released holds, and then the one in force, which is empty if the log shows none."""
    entries = sa.table("log_entries", sa.column("case_id", sa.Uuid()), sa.column("number"), sa.column("text"))
    texts = sa.select(entries.c.text).where(
        entries.c.case_id == case_id, entries.c.text.contains('"action":"hold.')
    )
    holds: list[dict[str, object]] = [{}]
    for text in op.get_bind().scalars(texts.order_by(entries.c.number)):
        with suppress(ValueError, LookupError, TypeError):
            event = json.loads(text)
            reason, actor, at = (
                event["details"]["reason"],
                event["actor"],
                datetime.fromisoformat(event["at"]),
            )
            if event["action"] == "hold.placed":
                holds[-1] = {"reason": reason, "placed_by": actor, "placed_at": at}
            elif holds[-1]:
                holds[-1] |= {"release_reason": reason, "released_by": actor, "released_at": at}
                holds.append({})
    return holds


def _key(
    table: str, column: str, target: str, ondelete: str | None = None, *, nullable: bool = False
) -> sa.Column[UUID]:
    key = sa.ForeignKey(target, name=f"fk_{table}_{column}", ondelete=ondelete)
    return sa.Column(column, sa.Uuid(), key, nullable=nullable)
