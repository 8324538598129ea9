"""What users have typed and not yet sent. Each sees only their own."""

from collections.abc import Iterable
from uuid import UUID

from sqlalchemy import delete, select

from stepthree_backend.actor import Actor
from stepthree_backend.cases.access import open_case
from stepthree_backend.database import utc_now
from stepthree_backend.models.drafts import FormDraft, TypedForm

MOST_DRAFTS = 500
"""Of one user. Beyond it the oldest goes."""


def keep_draft(actor: Actor, place: str, case_id: UUID | None, pairs: Iterable[tuple[str, str]]) -> None:
    own, form = FormDraft.user_id == actor.user.id, TypedForm(pairs=tuple(pairs))
    oldest = select(FormDraft.place).where(own).order_by(FormDraft.saved_at.desc()).offset(MOST_DRAFTS)
    with actor.deployment.transaction() as db:
        if case_id:
            open_case(db, actor, case_id, "editor", lock=True)
        db.merge(
            FormDraft(user_id=actor.user.id, place=place, case_id=case_id, form=form, saved_at=utc_now())
        )
        db.execute(delete(FormDraft).where(own, FormDraft.place.in_(oldest)))


def find_draft(actor: Actor, place: str) -> FormDraft | None:
    with actor.deployment.transaction() as db:
        return db.get(FormDraft, (actor.user.id, place))


def discard_draft(actor: Actor, place: str) -> None:
    with actor.deployment.transaction() as db:
        db.execute(delete(FormDraft).filter_by(user_id=actor.user.id, place=place))
