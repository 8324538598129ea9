"""Creating and describing cases."""

from uuid import UUID

from sqlalchemy.orm import Session

from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import open_case, role_in
from stepthree_backend.cases.schemas import CaseChange, CaseView, NewCase
from stepthree_backend.models.cases import Case, Member
from stepthree_backend.schemas import Role


def create_case(actor: Actor, new: NewCase) -> CaseView:
    with actor.deployment.transaction() as db:
        return case_view(add_case(db, actor, Case(**dict(new))), "owner")


def add_case(db: Session, actor: Actor, case: Case) -> Case:
    db.add(case)
    db.flush()
    db.add(Member(case_id=case.id, user_id=actor.user.id, role="owner"))
    log(db, case, actor.user, "case.created", name=case.name)
    return case


def get_case(actor: Actor, case_id: UUID) -> CaseView:
    with actor.deployment.transaction() as db:
        return case_view(open_case(db, actor, case_id, "viewer"), role_in(db, actor, case_id))


def change_case(actor: Actor, case_id: UUID, change: CaseChange) -> CaseView:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "editor", lock=True)
        changed = {field: value for field, value in change if value not in (None, getattr(case, field))}
        for field, value in changed.items():
            setattr(case, field, value)
        if changed:
            log(db, case, actor.user, "case.changed", **changed)
        return case_view(case, role_in(db, actor, case_id))


def case_view(case: Case, role: Role) -> CaseView:
    return CaseView(
        role=role, **{name: getattr(case, name) for name in CaseView.model_fields if name != "role"}
    )
