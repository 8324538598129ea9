"""The manual keeps up with the service."""

import os
import re
import subprocess
import sys
from pathlib import Path

from stepthree_backend.config import Config
from stepthree_backend.web.app import create_app
from tests.support.deployments import on_sqlite, opened
from tests.support.routes import route_table
from tests.support.tables import small_table

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_every_setting_is_documented_with_its_default():
    documented = dict(
        re.findall(r"^\| `STEPTHREE_(\w+)` \| (.+?) \|", (DOCS / "deployment.md").read_text(), re.M)
    )
    assert documented.keys() == {name.upper() for name in Config.model_fields} | {"FONTS"}
    for name, field in Config.model_fields.items():
        assert field.default_factory or not field.default or documented[name.upper()] == f"`{field.default}`"


def test_every_route_is_documented(tmp_path):
    rows = re.findall(r"^\| `(/\S+)` \| ([A-Z, ]+) \|", (DOCS / "api.md").read_text(), re.M)
    documented = {(method, f"/api/v1{path}") for path, methods in rows for method in methods.split(", ")}
    with opened(tmp_path, {}) as deployment:
        routes = route_table(create_app(deployment))
    assert documented == {route for route in routes if route[1].startswith("/api/")}


@on_sqlite
def test_the_example_script_runs(server, api, tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", (DOCS / "api.md").read_text(), re.S)
    (tmp_path / "loans.csv").write_bytes(small_table(600))
    variables = os.environ | {"SERVER": server.url, "TOKEN": api.token, "no_proxy": "127.0.0.1"}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.split()[-1] == "not_shown"
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
