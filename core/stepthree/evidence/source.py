"""`source.zip`: the release that made a bundle, so that it can be replayed with nothing from elsewhere.

Python runs the archive as it is. Nothing here ever runs a bundle's copy.
"""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.resources import files
from importlib.resources.abc import Traversable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

SOURCE = "source.zip"
LOCK = "requirements.lock"
_PACKAGES = ("", "_backend", "_cli", "_frontend", "_migrations", "_worker")
_FOR_EXTRA = re.compile(r""";\s*extra == ["'][\w.-]+["']$""")


@cache
def source_files() -> dict[str, bytes]:
    """The archive and the exact versions of the libraries, by their names in a bundle."""
    archive = io.BytesIO()
    # Not compressed and not dated, so that equal sources give equal bytes on any machine.
    with zipfile.ZipFile(archive, "w") as source:
        for name, content in _own_files().items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            source.writestr(entry, content)
    pins = sorted(f"{name}=={version}\n" for name, version in _libraries().items())
    return {SOURCE: archive.getvalue(), LOCK: "".join(pins).encode()}


def source_digest() -> str:
    return hashlib.sha256(source_files()[SOURCE]).hexdigest()


def _own_files() -> dict[str, bytes]:
    version = metadata.version("stepthree")
    about = f"Metadata-Version: 2.1\nName: stepthree\nVersion: {version}\n"
    about += "".join(f"Requires-Dist: {line}\n" for line in metadata.requires("stepthree") or ())
    found = {f"stepthree-{version}.dist-info/METADATA": about.encode()}
    for package in (f"stepthree{suffix}" for suffix in _PACKAGES):
        found |= _walk(files(package), package)
    return dict(sorted(found.items()))


def _walk(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            yield from _walk(entry, f"{path}/{entry.name}")
        else:
            yield f"{path}/{entry.name}", entry.read_bytes()


def _libraries() -> dict[str, str]:
    """What is installed of all that the release needs, with its extra for sentence encoders."""
    versions, seen, waiting = {}, set(), [("stepthree", "text")]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen or (found := _installed(name)) is None:
            continue
        seen.add(wanted)
        # A build's local label, as in torch's +cpu, is unknown to the usual package index.
        versions[name] = found["Version"].partition("+")[0]
        # Most lines are for extras, and parsing them is slow.
        lines = [line for line in found.get_all("Requires-Dist", ()) if extra or not _FOR_EXTRA.search(line)]
        for needed in map(Requirement, lines):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    del versions["stepthree"]
    return versions


@cache
def _installed(name: str) -> metadata.PackageMetadata | None:
    return next((found.metadata for found in metadata.distributions(name=name)), None)
