"""The members of a case. People join by invitation."""

from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import open_case, role_in
from stepthree_backend.cases.schemas import MemberView, RoleChange
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.models.accounts import Link, User
from stepthree_backend.models.cases import Member
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def list_members(actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE) -> Page[MemberView]:
    query = select(Member, User).join(User).where(Member.case_id == case_id).order_by(User.email)
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        return page_of(db, query, paging, lambda row: member_view(*row))


def change_role(actor: Actor, case_id: UUID, user_id: UUID, change: RoleChange) -> MemberView:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "owner", lock=True)
        member, user = _find(db, case_id, user_id)
        if change.role != member.role:
            _give_up_ownership(db, member)
            log(db, case, actor.user, "member.changed", email=user.email, role=change.role, was=member.role)
            member.role = change.role
        return member_view(member, user)


def get_removable(actor: Actor, case_id: UUID, user_id: UUID) -> MemberView:
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "viewer" if user_id == actor.user.id else "owner")
        return member_view(*_find(db, case_id, user_id))


def remove_member(actor: Actor, case_id: UUID, user_id: UUID) -> None:
    """An owner may remove anyone, and anyone may leave."""
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "viewer" if user_id == actor.user.id else "owner", lock=True)
        member, user = _find(db, case_id, user_id)
        _give_up_ownership(db, member)
        log(db, case, actor.user, "member.removed", email=user.email, was=member.role)
        db.delete(member)


def _give_up_ownership(db: Session, member: Member) -> None:
    if member.role != "owner":
        return
    owners = select(User.id).join(Member).where(Member.case_id == member.case_id, Member.role == "owner")
    if db.scalar(owners.where(User.is_active, User.id != member.user_id).limit(1)) is None:
        raise ConflictError("A case needs an owner. Make someone else one first.")
    # A link that they still hold would let them back in under another address.
    db.execute(delete(Link).where(Link.case_id == member.case_id, Link.created_by == member.user_id))


def _find(db: Session, case_id: UUID, user_id: UUID) -> tuple[Member, User]:
    member = db.get(Member, (case_id, user_id))
    if member is None:
        raise NotFoundError("There is no such member.")
    return member, db.get_one(User, user_id)


def member_view(member: Member, user: User) -> MemberView:
    return MemberView(
        user_id=user.id, email=user.email, name=user.name, is_active=user.is_active, role=member.role
    )
