"""An analysis of points that were trained elsewhere. It trains nothing, so it is done within the request."""

from uuid import UUID

from stepthree.analysis.points import fit_points
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.checking import load_inputs, whole_table
from stepthree_backend.analyses.lifecycle import RESULT_FILES, finish
from stepthree_backend.analyses.models import Analysis
from stepthree_backend.analyses.schemas import AnalysisView, NewFit, Readings
from stepthree_backend.analyses.service import reading_of, ready_dataset, register
from stepthree_backend.cases.access import open_case, role_in
from stepthree_backend.files.store import seal


def fit_uploaded_points(actor: Actor, case_id: UUID, new: NewFit) -> AnalysisView:
    from stepthree.evidence.bundle import write_evidence

    deployment = actor.deployment
    with deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
        inputs = Readings(table=reading_of(ready_dataset(db, case_id, new.dataset_id)))
    check_printable([new.name or "", inputs.table.name])
    with whole_table:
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
            finish(db, deployment.files, case, analysis, findings.finding, files)
            return AnalysisView.model_validate(analysis)
