"""Makes a frozen data folder from simulated data: `python -m tests.service.freeze VERSION`.

Run it once for each release that changes what is stored, and never touch an earlier release's archive.
"""

import hashlib
import json
import shutil
import sys
import tarfile
import tempfile
from contextlib import closing
from importlib.metadata import version
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import httpx
from alembic import command
from sqlalchemy import MetaData, Text, column, table

from stepthree_backend.database import RecordText
from stepthree_migrations.schema import alembic_config
from tests.gateway.visiting import code_of
from tests.support.api import ADMIN, PASSWORD, ok
from tests.support.deployments import opened, sql
from tests.support.server import Server, run, wait_for
from tests.support.tables import SMALLEST, STEP_ONE, small_table
from tests.support.waiting import PATIENCE

FROZEN = Path(__file__).with_name("frozen")
RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in FROZEN.glob("*.tar.xz"))
POINTS = ((500, 2000), (1000, 4000), (0.0, 0.1, 0.2))


def thaw(folder, release="0.1.0"):
    with tarfile.open(FROZEN / f"{release}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    absent = {"files": {}, "pages": {}, "second_factor": None}
    return SimpleNamespace(
        data=folder / "data", **absent | json.loads((folder / "expected.json").read_text())
    )


def move_to_postgres(frozen, settings):
    """As its release would have kept it there: the same rows, in the tables of that release."""
    with opened(frozen.data, {}) as source, opened(frozen.data, settings) as target:
        (then := MetaData()).reflect(source.engine)
        [(revision,)] = sql(source, "SELECT version_num FROM alembic_version")
        with target.engine.begin() as writer, source.engine.connect() as reader:
            command.upgrade(alembic_config(writer), revision)
            for stored in (each for each in target.metadata.sorted_tables if each.name in then.tables):
                kinds = {c.name: Text() if isinstance(c.type, RecordText) else c.type for c in stored.c}
                plain = table(
                    stored.name, *(column(c.name, kinds[c.name]) for c in then.tables[stored.name].c)
                )
                writer.execute(plain.delete())
                for row in reader.execute(plain.select()).mappings():
                    writer.execute(plain.insert(), dict(row))
    (frozen.data / "stepthree.sqlite3").unlink()


def signed_in(server):
    """A client for the pages."""
    pages = httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False)
    assert pages.post("/login", data={"email": ADMIN, "password": PASSWORD}).is_redirect
    return pages


def fill(api, pages):
    """Something of every kind that is stored. Returns the ids, and what the API said of them."""
    case, doomed = api.new_case("Frozen (simulated data)"), api.new_case("Destroyed")
    ok(api.post(f"/cases/{doomed}/destroy", json={"name": "Destroyed"}))
    editor = api.invite(case, "editor")
    key = ok(editor.post("/me/second-factor", json={"current_password": PASSWORD}))["key"]
    codes = ok(editor.post("/me/second-factor/confirm", json={"code": code_of(key)}))["codes"]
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
    lifted, _ = (
        ok(api.post(f"/cases/{case}/holds", json={"reason": why})) for why in ("A while.", "For tests.")
    )
    ok(api.post(f"/cases/{case}/holds/{lifted['id']}/release", json={"reason": "It is over."}))
    labels = {"group": {"name": "Cohort", "values": {"b": "Later arrivals"}}}
    own = {"opinions": "As simulated.", "labels": labels, "bates_prefix": "SIM-", "bates_start": 1}
    ok(api.patch(f"/analyses/{finished}/filing", json=own))
    issued = ok(api.post(f"/analyses/{finished}/issue"))
    form = f"/datasets/{dataset}/roles"
    pages.post(
        "/drafts", params={"place": form, "case": case}, data={"name": "Half typed"}
    ).raise_for_status()
    model = api.get(f"/analyses/{finished}/alternative.json").raise_for_status().content

    paths = ["/destructions", "/cases", f"/datasets/{dataset}", f"/analyses/{cancelled}/points"]
    paths += [
        f"/cases/{case}/{part}" for part in ("members", "datasets", "analyses", "filing", "holds", "reports")
    ]
    paths += [f"/analyses/{finished}/filing"]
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
        "files": {
            f"/cases/{case}/reports/{issued['number']}/{name}": sha for name, sha in issued["files"].items()
        }
        | {f"/analyses/{finished}/alternative.json": hashlib.sha256(model).hexdigest()},
        "pages": {form: "Half typed", f"/analyses/{finished}/labels": "Later arrivals"},
        "second_factor": {"email": editor.read("/me")["email"], "key": key, "code": codes[0]},
    }


def main(name):
    assert name == version("stepthree"), "Set the version and install the project first."
    with tempfile.TemporaryDirectory() as scratch:
        live, folder = Path(scratch, "live"), Path(scratch, "frozen")
        with Server(live) as server:
            api = server.admin()
            with closing(signed_in(server)) as pages:
                expected = fill(api, pages)
        backup = run("backup", folder / "data", "--data", live)
        assert backup.returncode == 0, backup.stderr
        (folder / "expected.json").write_text(json.dumps(expected))
        print(shutil.make_archive(str(FROZEN / name), "xztar", folder, owner="root", group="root"))


if __name__ == "__main__":
    main(sys.argv[1])
