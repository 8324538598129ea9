"""What each kind of job does: the work, outside any transaction, and then an outcome to store.

The core is imported inside each step, so that a machine that only trains needs no library for tables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer_group

from stepthree.records.settings import Settings
from stepthree.records.units import UnitResult
from stepthree_backend.analyses.lifecycle import RESULT_FILES, finish
from stepthree_backend.analyses.models import Analysis, AnalysisFile, AnalysisPoint
from stepthree_backend.analyses.schemas import TrainedPoint
from stepthree_backend.cases.models import Case
from stepthree_backend.datasets.models import Dataset
from stepthree_backend.deployment import Deployment
from stepthree_backend.files.store import seal
from stepthree_backend.jobs.attempts import Outcome
from stepthree_backend.jobs.models import Job

if TYPE_CHECKING:
    from stepthree.analysis.prepared import Prepared

_VECTORS = "vectors"
"""A sentence encoder's output. Later analyses of the case reuse it, and it is never handed out."""


@dataclass(frozen=True)
class Task:
    deployment: Deployment
    job: Job
    scratch: Path
    should_stop: Callable[[], bool]

    def file(self, sha256: str | None) -> Path:
        if sha256 is None:
            raise LookupError("an earlier step stored no file")
        return self.deployment.files.path(self.job.case_id, sha256)

    def prepared(self) -> "Prepared":
        with self.deployment.transaction() as db:
            return load_prepared(self.file(db.get_one(Analysis, self.job.analysis_id).prepared_sha256))

    def trained(self) -> tuple[list[UnitResult], dict[str, Path]]:
        """Every finished unit, in the order of the plan, and its file."""
        done = select(Job).where(
            Job.analysis_id == self.job.analysis_id, Job.kind == "train", Job.state == "done"
        )
        with self.deployment.transaction() as db:
            jobs = db.scalars(done.order_by(Job.position)).all()
        return [job.result for job in jobs if job.result], {
            job.key: self.file(job.file_sha256) for job in jobs
        }


@lru_cache(maxsize=2)
def load_prepared(path: Path) -> "Prepared":
    from stepthree.analysis.prepared import Prepared

    return Prepared.load(path)


def read(task: Task) -> Outcome:
    from stepthree.reading.files import read_table

    with task.deployment.transaction() as db:
        upload = db.get_one(Dataset, task.job.dataset_id)
    table = read_table(task.file(upload.sha256), upload.options, name=upload.name)
    table.save(task.scratch / "table")
    file, preview = seal(task.scratch / "table"), table.preview

    def outcome(db: Session, case: Case, job: Job) -> None:
        dataset = db.get_one(Dataset, job.dataset_id)
        dataset.table_sha256 = task.deployment.files.keep(db, case.id, file)
        dataset.state, dataset.preview, dataset.rows = "ready", preview, preview.source.rows
        job.state = "done"

    return outcome


def prepare(task: Task) -> Outcome:
    from stepthree.analysis.prepared import prepare
    from stepthree.features.sentences import SentenceEncoder
    from stepthree_backend.analyses.checking import check_of, load_inputs

    with task.deployment.transaction() as db:
        declared = db.get_one(Analysis, task.job.analysis_id, options=[undefer_group("declared")])
        in_case = select(AnalysisFile.sha256).join(Analysis).where(Analysis.case_id == declared.case_id)
        earlier = map(task.file, db.scalars(in_case.where(AnalysisFile.name == _VECTORS)).all())
    if not isinstance(declared.settings, Settings):
        raise LookupError("points that were trained elsewhere need no preparing")
    inputs = load_inputs(task.deployment, declared.case_id, declared.inputs, simulated=declared.simulated)
    name = task.deployment.config.text_encoder
    sentences = (
        SentenceEncoder(name, task.scratch, earlier=earlier, should_stop=task.should_stop) if name else None
    )
    prepared = prepare(inputs, declared.settings, sentences)
    vectors = seal(sentences.written) if sentences and sentences.written else None
    prepared.save(task.scratch / "prepared")
    file = seal(task.scratch / "prepared")
    check = declared.check or check_of(task.deployment, prepared.review)

    def outcome(db: Session, case: Case, job: Job) -> None:
        analysis = db.get_one(Analysis, job.analysis_id)
        analysis.prepared_sha256 = task.deployment.files.keep(db, case.id, file)
        if vectors:
            sha256 = task.deployment.files.keep(db, case.id, vectors)
            db.add(AnalysisFile(analysis_id=analysis.id, name=_VECTORS, sha256=sha256))
        analysis.check, analysis.models_expected = check, check.grid.models if check.grid else 0
        _finish_and_plan(db, job)

    return outcome


def plan(task: Task) -> Outcome:
    from stepthree.analysis.rounds import plan_round

    units = plan_round(task.prepared().review, task.trained()[0])

    def outcome(db: Session, case: Case, job: Job) -> None:
        job.state = "done"
        following = [Job(kind="train", key=unit.key, unit=unit) for unit in units]
        _append(db, job, following or [Job(kind="conclude", key="conclude")])

    return outcome


def train(task: Task) -> Outcome:
    from stepthree.analysis.execution import run_unit

    if task.job.unit is None:
        raise LookupError("a training job has no unit")
    result, models = run_unit(task.prepared(), task.job.unit, should_stop=task.should_stop)
    (task.scratch / "unit").write_bytes(models)
    file = seal(task.scratch / "unit")

    def outcome(db: Session, case: Case, job: Job) -> None:
        job.result, job.file_sha256 = result, task.deployment.files.keep(db, case.id, file)
        analysis = db.get_one(Analysis, job.analysis_id)
        for number, point in enumerate(result.points, analysis.models_done + 1):
            trained = TrainedPoint(unit=job.key, **dict(point))
            db.add(AnalysisPoint(analysis_id=analysis.id, number=number, point=trained))
        analysis.models_done += len(result.points)
        _finish_and_plan(db, job)

    return outcome


def conclude(task: Task) -> Outcome:
    from stepthree.analysis.conclusion import conclude
    from stepthree.evidence.bundle import analysis_files, write_evidence

    prepared, (results, paths) = task.prepared(), task.trained()
    models = {key: path.read_bytes() for key, path in paths.items()}
    findings = conclude(prepared, results, models)
    (task.scratch / "findings.json").write_text(findings.model_dump_json(indent=1), encoding="utf-8")
    write_evidence(
        task.scratch / "evidence.zip", findings, analysis_files(findings, prepared, results, models)
    )
    files = {name: seal(task.scratch / name) for name in RESULT_FILES}

    def outcome(db: Session, case: Case, job: Job) -> None:
        job.state = "done"
        finish(
            db, task.deployment.files, case, db.get_one(Analysis, job.analysis_id), findings.finding, files
        )

    return outcome


def _finish_and_plan(db: Session, job: Job) -> None:
    """Under the case's lock, just one job of a round is the last to finish. It queues the next plan."""
    job.state = "done"
    if (
        db.scalar(select(Job.id).where(Job.analysis_id == job.analysis_id, Job.state != "done").limit(1))
        is None
    ):
        plans = select(func.count()).where(Job.analysis_id == job.analysis_id, Job.kind == "plan")
        _append(db, job, [Job(kind="plan", key=str(db.execute(plans).scalar_one() + 1))])


def _append(db: Session, finished: Job, jobs: list[Job]) -> None:
    count = db.execute(select(func.count()).where(Job.analysis_id == finished.analysis_id)).scalar_one()
    for position, job in enumerate(jobs, count):
        job.case_id, job.analysis_id, job.position = finished.case_id, finished.analysis_id, position
        db.add(job)


STEPS = {step.__name__: step for step in (read, prepare, plan, train, conclude)}
