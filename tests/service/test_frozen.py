"""The data folder of every release must open in this one. `freeze.py` makes them."""

import json
import tarfile

import pytest

from tests.service.freeze import FROZEN
from tests.support.api import ok
from tests.support.server import Server, run
from tests.support.stored import assert_holds
from tests.support.tables import SMALLEST


@pytest.mark.parametrize("release", ["0.1.0"])
def test_an_earlier_data_folder_opens_and_its_work_can_go_on(release, tmp_path):
    with tarfile.open(FROZEN / f"{release}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    frozen = json.loads((tmp_path / "expected.json").read_text())
    with Server(tmp_path / "data") as server:
        api = server.admin()
        for path, answer in frozen["answers"].items():
            assert_holds(api.read(path), answer, path)
        assert api.get(f"/analyses/{frozen['finished']}/report.pdf").content.startswith(b"%PDF")
        check = ok(
            api.post(
                f"/cases/{frozen['case']}/check", json={"dataset_id": frozen["dataset"], "settings": SMALLEST}
            )
        )
        ok(api.post(f"/analyses/{frozen['cancelled']}/resume"))
        resumed = api.findings(frozen["cancelled"])
        assert resumed["disparity"]["protected"] == check["step_one"]["disparity"]["protected"]
        assert resumed["cells"]
    assert run("doctor", "--data", tmp_path / "data").returncode == 0
