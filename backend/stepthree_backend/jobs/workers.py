"""Which workers are alive."""

import socket
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from stepthree_backend.actor import Actor
from stepthree_backend.config import Config
from stepthree_backend.database import shared_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.schemas import WorkerView
from stepthree_backend.models.jobs import Lane, Worker
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def worker_name(pid: int | str) -> str:
    return f"{socket.gethostname()}:{pid}"


def stale_before(db: Session, config: Config) -> datetime:
    return shared_now(db) - timedelta(seconds=config.stale_seconds)


def enrol(db: Session, name: str, device: str, lane: Lane) -> None:
    db.merge(Worker(name=name, device=device, lane=lane, heartbeat_at=shared_now(db)))


def count_workers(db: Session, config: Config) -> int:
    return db.execute(select(func.count()).where(_is_counted(db, config))).scalar_one()


def count_workers_here(deployment: Deployment) -> int:
    here = select(func.count()).where(Worker.name.startswith(worker_name(""), autoescape=True))
    with deployment.transaction() as db:
        return db.execute(here.where(_is_counted(db, deployment.config))).scalar_one()


def list_workers(actor: Actor, paging: Paging = FIRST_PAGE) -> Page[WorkerView]:
    with actor.deployment.transaction() as db:
        alive = select(Worker).where(_is_counted(db, actor.deployment.config))
        return page_of(db, alive.order_by(Worker.name), paging, WorkerView.model_validate)


def _is_counted(db: Session, config: Config) -> ColumnElement[bool]:
    """Spare workers come and go, and add no speed."""
    return and_(Worker.heartbeat_at > stale_before(db, config), Worker.lane != "spare")
