"""Who may do what in a case. Every service reaches a case, and what is in it, through here."""

from collections.abc import Mapping
from typing import TypeVar
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from stepthree_backend.actor import Actor
from stepthree_backend.errors import ForbiddenError, NotFoundError
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case, Member, lock_case
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.schemas import Role

RANK = {"viewer": 0, "editor": 1, "owner": 2}
Part = TypeVar("Part", Dataset, Analysis)


def role_in(db: Session, actor: Actor, case_id: UUID, need: Role = "viewer") -> Role:
    role = db.scalar(select(Member.role).where(Member.case_id == case_id, Member.user_id == actor.user.id))
    if role is None:
        raise NotFoundError("There is no such case.")
    _require(role, need)
    return role


def open_case(db: Session, actor: Actor, case_id: UUID, need: Role, *, lock: bool = False) -> Case:
    """Lock to change anything. The role is checked under the lock, so a removal takes effect at once."""
    case = lock_case(db, case_id) if lock else db.get(Case, case_id)
    role_in(db, actor, case_id, need)
    if case is None:
        raise NotFoundError("There is no such case.")
    return case


def find_part(db: Session, actor: Actor, kind: type[Part], part_id: UUID, need: Role = "viewer") -> Part:
    """A dataset or an analysis, from among those in the actor's cases."""
    row = db.execute(
        select(kind, Member.role)
        .join(Member, Member.case_id == kind.case_id)
        .where(kind.id == part_id, Member.user_id == actor.user.id)
    ).first()
    if row is None:
        raise NotFoundError(f"There is no such {kind.__name__.lower()}.")
    part, role = row
    _require(role, need)
    return part


def lock_part(db: Session, actor: Actor, kind: type[Part], part_id: UUID, need: Role) -> tuple[Case, Part]:
    part = find_part(db, actor, kind, part_id, need)
    case = open_case(db, actor, part.case_id, need, lock=True)
    db.refresh(part)
    return case, part


def sees_rows(db: Session, actor: Actor, case_id: UUID) -> bool:
    """Whether the actor may be shown what could quote a table: previews, reviews and error messages."""
    return role_in(db, actor, case_id) != "viewer"


def require_present(actor: Actor, ids: Mapping[str, str]) -> None:
    """Raises NotFoundError if the case, dataset or analysis that a request names is gone."""
    with actor.deployment.transaction() as db:
        if "case_id" in ids:
            role_in(db, actor, UUID(ids["case_id"]))
        if "dataset_id" in ids:
            find_part(db, actor, Dataset, UUID(ids["dataset_id"]))
        if "analysis_id" in ids:
            find_part(db, actor, Analysis, UUID(ids["analysis_id"]))


def _require(role: Role, need: Role) -> None:
    if RANK[role] < RANK[need]:
        raise ForbiddenError(f"This needs the role of {need} in the case, and yours is {role}. Ask an owner.")
