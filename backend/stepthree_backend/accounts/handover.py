"""Cases whose every owner is deactivated. An administrator names a new one, without seeing into them."""

from functools import partial
from uuid import UUID

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree_backend.accounts.administration import require_admin
from stepthree_backend.accounts.schemas import Handover, OwnerlessCase
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import RANK
from stepthree_backend.cases.members import member_view
from stepthree_backend.errors import NotFoundError
from stepthree_backend.models.accounts import User
from stepthree_backend.models.cases import Case, Member, lock_case
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def list_ownerless(actor: Actor, paging: Paging = FIRST_PAGE) -> Page[OwnerlessCase]:
    require_admin(actor)
    query = select(Case).where(Case.id.not_in(_owned())).order_by(Case.created_at, Case.id)
    with actor.deployment.transaction() as db:
        return page_of(db, query, paging, partial(_view, db))


def count_owned_alone(actor: Actor, user_id: UUID) -> int:
    """The cases that deactivating the user would leave without an owner."""
    require_admin(actor)
    shared = _owned().where(User.id != user_id)
    own = select(Member.case_id).where(Member.user_id == user_id, Member.role == "owner")
    with actor.deployment.transaction() as db:
        return db.execute(select(func.count()).where(Case.id.in_(own), Case.id.not_in(shared))).scalar_one()


def hand_over(actor: Actor, case_id: UUID, handover: Handover) -> None:
    require_admin(actor)
    with actor.deployment.transaction() as db:
        case = lock_case(db, case_id)
        if case is None or db.scalar(_owned().where(Member.case_id == case_id).limit(1)):
            raise NotFoundError("There is no such case without an owner.")
        heir, view = db.get(User, handover.user_id), _view(db, case)
        member = db.get(Member, (case_id, handover.user_id))
        if heir is None or not heir.is_active:
            raise InputError("The new owner must be an active account. Choose another.")
        if member is None and not view.open_to_outsiders:
            raise InputError("This case has an active editor, so choose its new owner among its members.")
        log(
            db,
            case,
            actor.user,
            "case.handed_over",
            email=heir.email,
            was=member.role if member else None,
            former_owners=", ".join(each.email for each in view.members if each.role == "owner"),
            reason=handover.reason,
        )
        db.merge(Member(case_id=case_id, user_id=heir.id, role="owner"))


def _owned() -> Select[UUID]:
    return select(Member.case_id).join(User).where(Member.role == "owner", User.is_active)


def _view(db: Session, case: Case) -> OwnerlessCase:
    rows = db.execute(select(Member, User).join(User).where(Member.case_id == case.id))
    members = sorted((member_view(*row) for row in rows), key=lambda each: (-RANK[each.role], each.email))
    return OwnerlessCase(
        id=case.id,
        created_at=case.created_at,
        members=members,
        open_to_outsiders=not any(each.is_active and each.role == "editor" for each in members),
    )
