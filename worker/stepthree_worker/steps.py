"""What each kind of job does: the work, outside any transaction, and then the transition that stores it.

The core is imported inside each step, so that a machine that only trains needs no library for tables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import undefer_group

from stepthree.records.settings import Settings
from stepthree.records.units import UnitResult
from stepthree_backend.deployment import Deployment
from stepthree_backend.files.store import seal
from stepthree_backend.jobs import transitions
from stepthree_backend.jobs.lifecycle import RESULT_FILES, VECTORS
from stepthree_backend.jobs.transitions import Transition
from stepthree_backend.models.analyses import Analysis, AnalysisFile
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.jobs import Job
from stepthree_backend.models.reviews import KeptReview

if TYPE_CHECKING:
    from stepthree.analysis.prepared import Prepared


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


def read(task: Task) -> Transition:
    from stepthree.reading.files import read_table

    with task.deployment.transaction() as db:
        upload = db.get_one(Dataset, task.job.dataset_id)
    table = read_table(task.file(upload.sha256), upload.options, name=upload.name)
    table.save(task.scratch / "table")
    return transitions.table_read(task.deployment.files, seal(task.scratch / "table"), table.preview)


def review(task: Task) -> Transition:
    from stepthree.analysis.review import survey
    from stepthree_backend.analyses.inputs import load_inputs

    with task.deployment.transaction() as db:
        asked = db.get_one(KeptReview, task.job.review_id)
    inputs = load_inputs(task.deployment, asked.case_id, asked.inputs, simulated=asked.simulated)
    return transitions.reviewed(survey(inputs, asked.settings)[0])


def prepare(task: Task) -> Transition:
    from stepthree.analysis.prepared import prepare
    from stepthree.features.sentences import SentenceEncoder
    from stepthree_backend.analyses.inputs import load_inputs
    from stepthree_backend.analyses.reviews import check_of

    with task.deployment.transaction() as db:
        declared = db.get_one(Analysis, task.job.analysis_id, options=[undefer_group("declared")])
        in_case = select(AnalysisFile.sha256).join(Analysis).where(Analysis.case_id == declared.case_id)
        earlier = map(task.file, db.scalars(in_case.where(AnalysisFile.name == VECTORS)).all())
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
    check = declared.check or check_of(task.deployment, prepared.review, declared.inputs)
    rows, work = seal(task.scratch / "prepared"), prepared.review.work + prepared.review.closing
    return transitions.prepared(task.deployment.files, rows, vectors, check, work)


def plan(task: Task) -> Transition:
    from stepthree.analysis.rounds import plan_round

    return transitions.planned(plan_round(task.prepared().review, task.trained()[0]))


def train(task: Task) -> Transition:
    from stepthree.analysis.execution import run_unit

    if task.job.unit is None:
        raise LookupError("a training job has no unit")
    result, models = run_unit(task.prepared(), task.job.unit, should_stop=task.should_stop)
    (task.scratch / "unit").write_bytes(models)
    return transitions.trained(task.deployment.files, result, seal(task.scratch / "unit"))


def conclude(task: Task) -> Transition:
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
    return transitions.concluded(task.deployment.files, findings, files)


STEPS = {step.__name__: step for step in (read, review, prepare, plan, train, conclude)}
