"""`python -m tools.lock` checks that requirements.lock serves every system that run.py accepts.

With `--write` it first records the versions in this environment, and adds what only other systems need.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from packaging.utils import canonicalize_name

from run import OLDEST, PROCESSORS, PYTHONS, ROOT

LOCK = ROOT / "requirements.lock"
TARGETS = {
    ("Linux", "x86_64"): "x86_64-manylinux_{}_{}".format(*OLDEST["Linux"]),
    ("Linux", "aarch64"): "aarch64-manylinux_{}_{}".format(*OLDEST["Linux"]),
    ("Darwin", "arm64"): "aarch64-apple-darwin",
    ("Windows", "amd64"): "x86_64-pc-windows-msvc",
}


def resolve(target: str, python: str) -> list[str]:
    """From wheels alone, since a laptop has no compiler. The census extra is plain Python."""
    command = [
        *(sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraint", LOCK.name),
        *("--extra=dev", "--extra=text", "--only-binary=:all:"),
        *(f"--python-platform={target}", f"--python-version={python}", f"--python={sys.executable}"),
        *("--quiet", "--no-header", "--no-annotate"),
    ]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{OLDEST['Darwin'][0]}.0"}
    ended = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(f"The lock does not resolve for Python {python} on {target}:\n{ended.stderr}")
    return ended.stdout.split()


def name_of(pin: str) -> str:
    return canonicalize_name(pin.partition("==")[0])


def main(write: bool) -> None:
    if write:
        frozen = subprocess.check_output(
            [sys.executable, "-m", "pip", "freeze", "--exclude-editable"], text=True
        )
        LOCK.write_text(re.sub(r"\+cpu$", "", frozen, flags=re.MULTILINE), newline="\n")
    pins = {name_of(pin): pin for pin in LOCK.read_text().split()}
    targets = [TARGETS[name, each] for name, processors in PROCESSORS.items() for each in processors]
    with ThreadPoolExecutor(4) as pool:
        resolved = list(pool.map(lambda pair: resolve(*pair), product(targets, PYTHONS)))
    unlocked = {name_of(pin): pin for each in resolved for pin in each if name_of(pin) not in pins}
    if write:
        LOCK.write_text("".join(f"{pin}\n" for _, pin in sorted((pins | unlocked).items())), newline="\n")
    elif unlocked:
        sys.exit(f"Not in the lock: {', '.join(sorted(unlocked))}. Run `make lock`.")
    print(f"The lock resolves for {len(PYTHONS)} Pythons on each of {len(targets)} systems.")


if __name__ == "__main__":
    main("--write" in sys.argv)
