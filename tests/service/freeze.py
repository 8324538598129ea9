"""Makes a frozen data folder from simulated data: `python -m tests.service.freeze NAME`.

Run it once for each release that changes what is stored, and never touch an earlier release's archive.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from itertools import product
from pathlib import Path
from types import SimpleNamespace

from tests.support.api import ok
from tests.support.server import Server, run, wait_for
from tests.support.tables import SMALLEST, STEP_ONE, small_table

FROZEN = Path(__file__).with_name("frozen")
POINTS = ((500, 2000), (1000, 4000), (0.0, 0.1, 0.2))


def thaw(folder):
    with tarfile.open(FROZEN / "0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return SimpleNamespace(data=folder / "data", **json.loads((folder / "expected.json").read_text()))


def fill(api):
    """Something of every kind that is stored. Returns the ids, and what the API said of them."""
    case, doomed = api.new_case("Frozen (simulated data)"), api.new_case("Destroyed")
    ok(api.post(f"/cases/{doomed}/destroy", json={"name": "Destroyed"}))
    api.invite(case, "editor")
    dataset = api.add_table(case, small_table(1100))
    api.when_read(api.upload(case, b"\0\1\2 no table", "unreadable.bin"))
    step_one, finished = (api.start(case, dataset, settings) for settings in (STEP_ONE, SMALLEST))
    for analysis in (step_one, finished):
        api.findings(analysis)
    points = [(n, d, gap, 0.5 + 3 / n**0.5 + 3 / d**0.5 - gap / 5) for n, d, gap in product(*POINTS)]
    listed = "".join(",".join(map(str, line)) + "\n" for line in [("parameters,rows,gap,loss",), *points])
    fit = {"dataset_id": api.add_table(case, listed.encode(), "points.csv")}
    fitted = ok(api.post(f"/cases/{case}/fits", json=fit))["id"]
    ok(api.put(f"/cases/{case}/filing", json={"court": "No court", "legend": "Simulated data"}))
    api.get(f"/analyses/{step_one}/report.pdf").raise_for_status()
    cancelled = api.start(case, dataset, SMALLEST)
    wait_for(lambda: api.progress(cancelled)["units_done"] > 1, every=0.01)
    ok(api.post(f"/analyses/{cancelled}/cancel"))
    ok(api.put(f"/cases/{case}/hold", json={"on_hold": True, "reason": "Kept for tests."}))

    paths = ["/destructions", "/cases", f"/datasets/{dataset}", f"/analyses/{cancelled}/points"]
    paths += [f"/cases/{case}/{part}" for part in ("members", "datasets", "analyses", "filing")]
    for analysis in (step_one, finished, fitted):
        paths += [f"/analyses/{analysis}{part}" for part in ("", "/points", "/units", "/findings.json")]
    answers = {path: api.read(path) for path in paths}
    answers = {f"/cases/{case}/log/check": api.read(f"/cases/{case}/log/check")} | answers
    return {
        "case": case,
        "dataset": dataset,
        "finished": finished,
        "cancelled": cancelled,
        "answers": answers,
    }


def main(name):
    with tempfile.TemporaryDirectory() as scratch:
        live, folder = Path(scratch, "live"), Path(scratch, "frozen")
        with Server(live) as server:
            expected = fill(server.admin())
        backup = run("backup", folder / "data", "--data", live)
        assert backup.returncode == 0, backup.stderr
        (folder / "expected.json").write_text(json.dumps(expected))
        print(shutil.make_archive(str(FROZEN / name), "xztar", folder, owner="root", group="root"))


if __name__ == "__main__":
    main(sys.argv[1])
