"""The review before a start. It is a job, and what it read from the rows is kept."""

import hashlib
from dataclasses import dataclass, replace
from importlib.metadata import version
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from stepthree.analysis.outlook import choose_measure, review_of
from stepthree.analysis.review import bearing_on_rows
from stepthree.analysis.timing import estimate_seconds
from stepthree.records.errors import InputError
from stepthree.records.review import Review
from stepthree.records.settings import Settings
from stepthree.records.values import ValuesQuestionError
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.inputs import fingerprint, input_table, ready_datasets
from stepthree_backend.analyses.schemas import Proposal
from stepthree_backend.cases.access import open_case
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, JobFailedError, StillWorkingError
from stepthree_backend.jobs.queueing import queue_review
from stepthree_backend.jobs.waiting import wait_for_job
from stepthree_backend.jobs.workers import count_workers
from stepthree_backend.models.jobs import Job
from stepthree_backend.models.reviews import KeptReview, ReviewedReading
from stepthree_backend.records import Check, InputTables

_RELEASE = version("stepthree")


@dataclass(frozen=True)
class Declared:
    """All that a review, and then an analysis, is made from."""

    case_id: UUID
    inputs: InputTables
    settings: Settings
    simulated: bool

    @property
    def key(self) -> str:
        parts = (_RELEASE, fingerprint(self.inputs), self.settings.model_dump_json())
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def check_analysis(actor: Actor, case_id: UUID, proposal: Proposal, patience: float | None = None) -> Check:
    """Starts and logs nothing. Raises InputError for whatever would make the analysis fail as bad input.

    After `patience` seconds it raises StillWorkingError, and the review goes on.
    """
    declared = declare(actor, case_id, proposal)
    check = obtain_check(actor, declared, patience)
    with actor.deployment.transaction() as db:
        open_case(db, actor, case_id, "editor", lock=True)
        for _, table in declared.inputs:
            if table:
                seen = {"dataset_id": table.dataset_id, "user_id": actor.user.id}
                db.merge(ReviewedReading(**seen, fingerprint=fingerprint(table)))
    return check


def declare(actor: Actor, case_id: UUID, proposal: Proposal) -> Declared:
    given = {
        "table": proposal.dataset_id,
        "test": proposal.test_dataset_id,
        "scores": proposal.scores_dataset_id,
    }
    datasets = ready_datasets(actor, case_id, given)
    if proposal.test_dataset_id == proposal.dataset_id:
        raise InputError("The test table is the same as the main table. Choose another, or leave it out.")
    if proposal.settings.text_encoding == "sentences" and not actor.deployment.config.text_encoder:
        raise InputError(
            "This deployment has no sentence encoder. Read the text by its words, or ask the administrator "
            "to set STEPTHREE_TEXT_ENCODER."
        )
    inputs = InputTables(**{use: input_table(dataset) for use, dataset in datasets.items()})
    return Declared(case_id, inputs, proposal.settings, any(each.simulated for each in datasets.values()))


def require_reviewed_reading(actor: Actor, inputs: InputTables, reading: str | None) -> None:
    """`reading` is from the review that the start follows. Without it, the user's latest review counts."""
    if reading is None:
        with actor.deployment.transaction() as db:
            changed = any(
                (seen := db.get(ReviewedReading, (table.dataset_id, actor.user.id)))
                and seen.fingerprint != fingerprint(table)
                for _, table in inputs
                if table
            )
    else:
        changed = reading != fingerprint(inputs)
    if changed:
        raise ConflictError(
            "A table has been read with other options since your review, so its rows may differ. "
            "Nothing was started. Check how it is read now, then review it again."
        )


def obtain_check(actor: Actor, declared: Declared, patience: float | None) -> Check:
    choose_measure(declared.settings)
    deployment, asked = actor.deployment, replace(declared, settings=bearing_on_rows(declared.settings))
    while True:
        with deployment.transaction() as db:
            open_case(db, actor, declared.case_id, "editor", lock=True)
            review_id = _ask(db, asked)
        deployment.new_work.set()
        if not wait_for_job(deployment, Job.review_id == review_id, patience):
            raise StillWorkingError("The review is still under way.")
        with deployment.transaction() as db:
            kept = db.get(KeptReview, review_id)
            title = open_case(db, actor, declared.case_id, "editor").name
        if kept and kept.result:
            review = review_of(kept.result, declared.settings)
            check_printable([title, review.model_dump_json()])
            return check_of(deployment, review, declared.inputs)
        if kept and kept.error:  # With neither, another request has asked for it anew.
            if kept.question:
                raise ValuesQuestionError(kept.question, kept.error)
            raise InputError(kept.error) if kept.is_bad_input else JobFailedError(kept.error)


def check_of(deployment: Deployment, review: Review, inputs: InputTables) -> Check:
    with deployment.transaction() as db:
        workers = count_workers(db, deployment.config)
    return Check(
        **{name: value for name, value in review if name in Check.model_fields},
        estimate_seconds=estimate_seconds(review, workers),
        workers=workers,
        reading=fingerprint(inputs),
    )


def _ask(db: Session, declared: Declared) -> UUID:
    """A failure is not kept, since its cause may have been mended."""
    kept = db.scalar(select(KeptReview).filter_by(case_id=declared.case_id, key=declared.key))
    if kept is None:
        kept = KeptReview(key=declared.key, **vars(declared))
        db.add(kept)
        queue_review(db, kept)
    elif kept.error:
        queue_review(db, kept)
    return kept.id
