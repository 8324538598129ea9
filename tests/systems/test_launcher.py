"""run.py, on a project of two tiny packages that pip finds in a folder."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import run
from run import System, obstacle
from tests.support.systems import LINUX, POSIX

BACKEND = """
import os, shutil
def build_editable(folder, *_, **__):
    return os.path.basename(shutil.copy("project-1-py3-none-any.whl", folder))
"""


def write_wheel(folder, name, version, *needs):
    info = f"{name}-{version}.dist-info"
    about = [
        f"Name: {name}",
        f"Version: {version}",
        "Provides-Extra: census",
        *(f"Requires-Dist: {n}" for n in needs),
    ]
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"version = {version!r}")
        wheel.writestr(f"{info}/METADATA", "\n".join(["Metadata-Version: 2.1", *about]))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        wheel.writestr(f"{info}/RECORD", f"{name}.py,,")


@pytest.mark.parametrize(
    ("system", "named"),
    [
        (System("Darwin", "arm64", "14.0", "3.14"), None),
        (System("Windows", "amd64", "", "3.11"), None),
        (System("Linux", "aarch64", "2.28", "3.12"), None),
        (System("Darwin", "arm64", "26.1", "3.15"), "this is 3.15"),
        (System("Darwin", "arm64", "15.1", "3.9"), "this is 3.9"),
        (System("Darwin", "x86_64", "15.1", "3.12"), "Intel"),
        (System("Darwin", "arm64", "13.6.9", "3.12"), "macOS 14"),
        (System("Windows", "arm64", "", "3.13"), "x64"),
        (System("Linux", "x86_64", "2.9", "3.12"), "glibc 2.9"),
        (System("Linux", "x86_64", "", "3.12"), "no glibc"),
    ],
)
def test_a_system_without_wheels_is_told_before_anything_is_made(system, named, tmp_path, monkeypatch):
    if named is None:
        assert obstacle(system) is None
        return
    monkeypatch.setattr(run, "this_system", lambda: system)
    with pytest.raises(SystemExit, match=named):
        run.Environment(tmp_path).ensure({"census"})
    assert list(tmp_path.iterdir()) == []


def test_it_takes_the_small_torch_and_mends_what_is_half_made(tmp_path, monkeypatch, capfd):
    (tmp_path / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    )
    (tmp_path / "backend.py").write_text(BACKEND)
    (tmp_path / "requirements.lock").write_text("torch==9\n")
    write_wheel(tmp_path, "project", "1", "torch")
    write_wheel(tmp_path, "torch", "9", "three-gigabytes-for-cuda")
    (index := tmp_path / "index/torch").mkdir(parents=True)
    write_wheel(index, "torch", "9+cpu")
    (index / "index.html").write_text('<a href="torch-9+cpu-py3-none-any.whl">torch</a>')
    monkeypatch.setattr(run, "TORCH_WITHOUT_CUDA", index.parent.as_uri())
    monkeypatch.setattr(run, "_has_an_nvidia_gpu", lambda: False)
    sources = {"INDEX_URL": (tmp_path / "none").as_uri(), "FIND_LINKS": tmp_path, "CONFIG_FILE": "/dev/null"}
    for name, value in sources.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    environment = run.Environment(tmp_path)

    def torch_after_setting_up():
        environment.ensure({"census"})
        return subprocess.check_output(
            [environment.python, "-c", "import torch; print(torch.version)"], text=True
        )

    # As an interrupted start leaves it: a Python, and no pip.
    environment.python.parent.mkdir(parents=True)
    shutil.copy(Path(shutil.which("false")), environment.python)
    assert (torch_after_setting_up(), "[1/3]" in capfd.readouterr().out) == ("9+cpu\n", True)
    assert (torch_after_setting_up(), capfd.readouterr().out) == ("9+cpu\n", "")
    next(environment.folder.glob("lib/*/site-packages/torch.py")).unlink()
    assert (torch_after_setting_up(), "[1/3]" in capfd.readouterr().out) == ("9+cpu\n", False)


@pytest.mark.parametrize("name", [*LINUX, *POSIX])
def test_each_test_that_is_kept_to_some_systems_exists(name):
    file, _, test = name.partition("::")
    path = Path(__file__).parents[1] / file
    assert f"def {test}" in path.read_text() if test else path.exists()
