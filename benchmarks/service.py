"""A real server with its default settings, and a user's whole job on it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from stepthree.analysis.example import simulated_table
from stepthree.analysis.simulation import Simulation
from stepthree.machine import room_for_workers
from stepthree_backend.config import Config
from tests.support.api import Api
from tests.support.server import QUICK as TEST_SETTINGS
from tests.support.server import Server, wait_for
from tests.support.services import Postgres, Redis

DATABASES = ("SQLite", "PostgreSQL")
SETTINGS: dict[str, Any] = {
    "roles": {
        "group": "a",
        "protected": ["1"],
        "reference": ["0"],
        "outcome": "y",
        "favorable": ["1"],
        "score": "contested_score",
        "cutoff": 0.5,
        "features_known_at_decision": True,
    },
    "contested": {"parameters": 10**6, "training_rows": 10**7},
}


def simulated(rows: int, features: int = 20) -> bytes:
    """A CSV file that `SETTINGS` describes."""
    return simulated_table(Simulation(features=features), rows, 0).write_csv().encode()


@contextmanager
def served(database: str = "SQLite") -> Iterator[Server]:
    """Once its workers are alive."""
    settings = {name: Config.model_fields[name].default for name in TEST_SETTINGS}
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "data"
        if database == "PostgreSQL":
            settings["database_url"] = stack.enter_context(Postgres()).new_database()
            settings["redis_url"] = stack.enter_context(Redis()).url
        server = stack.enter_context(Server(data, workers=room_for_workers(), **settings))
        wait_for(lambda: server.admin().read("/workers")["total"] == room_for_workers(), "the workers")
        yield server


def upload_to_pdf(api: Api, table: bytes, effort: str) -> tuple[float, str]:
    """The seconds that it took, and the analysis."""
    case, began = api.new_case(), time.perf_counter()
    dataset = api.upload(case, table)
    while api.read(f"/datasets/{dataset}")["state"] == "reading":
        time.sleep(0.1)
    analysis = api.start(case, dataset, SETTINGS | {"effort": effort})
    while api.progress(analysis)["state"] in ("queued", "running"):
        time.sleep(0.1)
    api.get(f"/analyses/{analysis}/report.pdf").raise_for_status()
    return time.perf_counter() - began, analysis
