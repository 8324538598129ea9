"""The example case."""

from uuid import uuid4

from stepthree.analysis.example import write_example
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.inputs import input_table
from stepthree_backend.analyses.schemas import AnalysisView
from stepthree_backend.analyses.service import add_analysis
from stepthree_backend.cases.service import add_case
from stepthree_backend.datasets.service import add_dataset
from stepthree_backend.files.store import seal
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case
from stepthree_backend.records import InputTables

FILE_NAME = "simulated.csv"


def create_example(actor: Actor) -> AnalysisView:
    """A new case with a simulated table, and an analysis of it under way."""
    case = Case(
        id=uuid4(),
        name="Example (simulated data)",
        description="The table in this case is simulated. It describes no real people and no real model.",
        simulated=True,
    )
    with actor.deployment.files.scratch(case.id) as folder:
        settings = write_example(folder / FILE_NAME)
        file = seal(folder / FILE_NAME)
        with actor.deployment.transaction() as db:
            add_case(db, actor, case)
            inputs = InputTables(
                table=input_table(add_dataset(db, actor, case, FILE_NAME, file, simulated=True))
            )
            view = add_analysis(db, actor, case, Analysis(settings=settings, inputs=inputs, simulated=True))
    actor.deployment.new_work.set()
    return view
