"""Sets Step Three up in .venv and starts it, on Linux, macOS or Windows. It needs only Python.

python run.py [OPTIONS]         serve, and open the browser; the options are `stepthree serve`'s
python run.py test [OPTIONS]    run the tests; the options are pytest's
python run.py install [EXTRAS]  only set up, with extras such as dev or text
"""

# Old Pythons must be able to read this file, so that they are told what is needed.
from __future__ import annotations

import csv
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PROCESSORS = {"Linux": ("x86_64", "aarch64"), "Darwin": ("arm64",), "Windows": ("amd64",)}
OLDEST = {"Linux": (2, 28), "Darwin": (14,)}
"""Of glibc and of macOS. With the two above, it is what the locked packages have wheels for."""
TORCH_WITHOUT_CUDA = "https://download.pytorch.org/whl/cpu"


class System(NamedTuple):
    name: str
    processor: str
    release: str
    """Of macOS, or of glibc on Linux."""
    python: str


def this_system() -> System:
    name, processor = platform.system(), platform.machine().lower()
    release = platform.mac_ver()[0] if name == "Darwin" else platform.libc_ver()[1]
    if name == "Windows":  # Python's own build, since one for x64 also runs on an Arm processor.
        processor = sysconfig.get_platform().rpartition("-")[2]
    python = "{}.{}".format(*sys.version_info)
    if platform.python_implementation() != "CPython":
        python = f"{python} ({platform.python_implementation()})"
    elif sysconfig.get_config_var("Py_GIL_DISABLED"):
        python = f"{python} (free-threaded)"
    return System(name, processor, release, python)


def obstacle(system: System) -> str | None:
    """Why the locked packages cannot be installed on it."""
    elsewhere = "Use another computer, or open a colleague's Step Three in your browser."
    if system.name == "Darwin" and system.processor != "arm64":
        return (
            "PyTorch has no release for Macs with an Intel processor. If this Mac has Apple silicon, install "
            f"Python from python.org, since this one was built for Intel. Otherwise: {elsewhere}"
        )
    if system.processor not in PROCESSORS.get(system.name, ()):
        remedy = "Install the 64-bit (x64) Python from python.org." if system.name == "Windows" else elsewhere
        return f"Step Three's libraries have no release for {system.name} on {system.processor}. {remedy}"
    if tuple(map(int, re.findall(r"\d+", system.release))) < OLDEST.get(system.name, ()):
        needed, found = ("macOS 14", "macOS") if system.name == "Darwin" else ("glibc 2.28", "glibc")
        has = f"{found} {system.release}" if system.release else f"no {found}"
        return (
            f"Step Three's libraries need {needed} or later, and this computer has {has}. Update its system."
        )
    if system.python not in PYTHONS:
        return (
            f"Step Three needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {system.python}. Install "
            f"Python {PYTHONS[-1]} from python.org, and run this command with it."
        )
    return None


class Environment:
    """The folder .venv. It counts as set up only once its stamp is written, which is the last step."""

    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / ".venv"
        self.python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.stamp = self.folder / "set-up.json"

    def ensure(self, extras: set[str]) -> None:
        stamp = self._read_stamp()
        extras = extras | set(stamp.get("extras", ()))
        usable = stamp.get("root", str(self.root)) == str(self.root) and self._has_a_usable_python()
        if usable and not self._forget_damaged_packages() and stamp == self._state(extras):
            return
        problem = None if usable else obstacle(this_system())
        if problem:
            sys.exit(problem)
        print(f"Setting up in {self.folder}. The first time, this takes a few minutes.", flush=True)
        if not usable:
            print("[1/3] Making a Python environment", flush=True)
            _must([sys.executable, "-m", "venv", "--clear", str(self.folder)])
        self.stamp.unlink(missing_ok=True)
        print("[2/3] Choosing the build of PyTorch", flush=True)
        self._install_small_torch()
        print("[3/3] Installing Step Three and its libraries", flush=True)
        project = f"{self.root}[{','.join(sorted(extras))}]"
        _must(self._pip("--constraint", "requirements.lock", "--editable", project), self.root)
        self.stamp.write_text(json.dumps(self._state(extras)), encoding="utf-8")

    def _install_small_torch(self) -> None:
        """The usual build for Linux brings 3 GB for NVIDIA's GPUs. Those for other systems do not."""
        if platform.system() != "Linux" or _has_an_nvidia_gpu():
            return
        lock = (self.root / "requirements.lock").read_text(encoding="utf-8")
        [version] = re.findall(r"^torch==(\S+)", lock, re.MULTILINE)
        if any(path.name.startswith(f"torch-{version}") for path in self._packages()):
            return
        install = self._pip("--no-deps", "--retries", "1", f"torch=={version}+cpu")
        # pip's own sources come first, since a firm's mirror may have it.
        if subprocess.run(install, stderr=subprocess.DEVNULL).returncode and (
            subprocess.run([*install, "--index-url", TORCH_WITHOUT_CUDA]).returncode
        ):
            print("The small build is out of reach, so the one of 3 GB follows.", flush=True)

    def _pip(self, *arguments: str) -> list[str]:
        return [str(self.python), "-m", "pip", "install", "--disable-pip-version-check", *arguments]

    def _has_a_usable_python(self) -> bool:
        code = "import sys, pip._internal.cli.main; print('{}.{}'.format(*sys.version_info))"
        try:
            answer = subprocess.run([str(self.python), "-c", code], capture_output=True, text=True)
        except OSError:
            return False
        return answer.stdout.strip() in PYTHONS

    def _forget_damaged_packages(self) -> bool:
        """pip takes a package for installed as long as its record is there, whatever became of its files."""
        damaged = [package for package in self._packages() if not _is_whole(package)]
        for package in damaged:
            print(f"{package.stem} is incomplete, and will be installed again.", flush=True)
            shutil.rmtree(package)
        return bool(damaged)

    def _packages(self) -> list[Path]:
        places = ("lib/python*/site-packages", "Lib/site-packages")
        found = {package for place in places for package in self.folder.glob(f"{place}/*.dist-info")}
        return sorted(found)

    def _state(self, extras: set[str]) -> dict[str, str | list[str]]:
        wanted = b"".join((self.root / name).read_bytes() for name in ("pyproject.toml", "requirements.lock"))
        return {
            "root": str(self.root),
            "extras": sorted(extras),
            "wanted": hashlib.sha256(wanted).hexdigest(),
            "packages": [package.name for package in self._packages()],
        }

    def _read_stamp(self) -> dict[str, str | list[str]]:
        try:
            return dict(json.loads(self.stamp.read_text(encoding="utf-8")))
        except (OSError, ValueError):
            return {}


def _is_whole(package: Path) -> bool:
    try:
        with (package / "RECORD").open(encoding="utf-8", newline="") as record:
            names = [row[0] for row in csv.reader(record) if row and not row[0].endswith(".pyc")]
    except OSError:
        return False
    return bool(names) and all((package.parent / name).exists() for name in names)


def _must(command: list[str], folder: Path | None = None) -> None:
    if subprocess.run(command, cwd=folder).returncode:
        sys.exit(
            "Setting up failed, for the reason above. Mend that, and the same command goes on from here."
        )


def _has_an_nvidia_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/dev/nvidiactl").exists()


def _has_a_browser() -> bool:
    """Without a desktop, a browser for the terminal would take it over."""
    return platform.system() != "Linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _become(command: list[str]) -> None:
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches the child too, which is the one to act on it.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.run(command).returncode)


def main(arguments: list[str]) -> None:
    environment = Environment(ROOT)
    python = str(environment.python)
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
    elif arguments[:1] == ["install"]:
        environment.ensure({"census", *arguments[1:]})
    elif arguments[:1] == ["test"]:
        environment.ensure({"census", "dev", "text"})
        os.chdir(ROOT)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each of many processes would compile again.
        os.environ |= {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}  # Idle threads sleep.
        os.environ["PYTHONUTF8"] = "1"  # The tests read the manual and the results as UTF-8.
        parallel = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]
        _become([python, "-m", "pytest", *parallel, *arguments[1:]])
    else:
        environment.ensure({"census"})
        _become([python, "-P", "-m", "stepthree_cli", "serve", *["--open"] * _has_a_browser(), *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command goes on from here.")
