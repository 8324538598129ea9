"""An analysis of points that were trained elsewhere. It trains nothing, so it is done within the request."""

from threading import BoundedSemaphore
from uuid import UUID

from stepthree.analysis.points import fit_points
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.inputs import input_table, load_inputs, ready_datasets
from stepthree_backend.analyses.schemas import AnalysisView, NewFit
from stepthree_backend.analyses.service import register
from stepthree_backend.cases.access import open_case
from stepthree_backend.files.store import seal
from stepthree_backend.jobs.lifecycle import RESULT_FILES, finish
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.records import InputTables

_turn = BoundedSemaphore(2)  # Each fit has a whole table in memory.


def fit_uploaded_points(actor: Actor, case_id: UUID, new: NewFit) -> AnalysisView:
    from stepthree.evidence.bundle import write_evidence

    deployment = actor.deployment
    inputs = InputTables(
        table=input_table(ready_datasets(actor, case_id, {"table": new.dataset_id})["table"])
    )
    check_printable([new.name or "", inputs.table.name])
    with _turn:
        findings = fit_points(load_inputs(deployment, case_id, inputs, simulated=False).table, new.settings)

    analysis = Analysis(name=new.name, settings=new.settings, inputs=inputs, simulated=False)
    with deployment.files.scratch(case_id) as folder:
        (folder / "findings.json").write_text(findings.model_dump_json(indent=1), encoding="utf-8")
        points = {f"data/{inputs.table.name}": deployment.files.path(case_id, inputs.table.sha256)}
        write_evidence(folder / "evidence.zip", findings, points)
        files = {name: seal(folder / name) for name in RESULT_FILES}
        with deployment.transaction() as db:
            case = open_case(db, actor, case_id, "editor", lock=True)
            register(db, actor, case, analysis)
            finish(db, deployment.files, case, analysis, findings, files)
            return AnalysisView.model_validate(analysis)
