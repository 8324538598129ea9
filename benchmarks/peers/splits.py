"""The tables, and one split of each, kept once it is finished."""

import json
import warnings
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.common import WORK
from benchmarks.real_tables import ADULT_SCORED, BANK, COMPAS, TAIWAN

TABLES = {
    "Adult": ADULT_SCORED,
    "Adult, with age and marital status put back": ADULT_SCORED.putting_back("age", "marital_status"),
    "COMPAS": COMPAS,
    "COMPAS, with age and sex put back": COMPAS.putting_back("age", "sex"),
    "Bank": BANK,
    "Taiwan": TAIWAN,
}
_FIRST_SEED = 100
"""Change it once a reported split has steered the method."""


def run_split(name: str, split: int) -> Path:
    path = WORK / "peers" / f"{list(TABLES).index(name)}-{_FIRST_SEED + split}.json"
    if not path.exists():
        import stepthree.analysis.execution  # noqa: F401 - torch goes before LightGBM, and is timed for nobody
        from benchmarks.peers.trial import try_split

        warnings.simplefilter("ignore")
        with threadpool_limits(1):
            rows = [
                row | {"table": name, "split": split} for row in try_split(TABLES[name], _FIRST_SEED + split)
            ]
        path.write_text(json.dumps(rows))
    return path
