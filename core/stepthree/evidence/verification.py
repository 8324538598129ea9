"""Checking an evidence bundle against its manifest."""

import hashlib
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from pydantic import ValidationError

from stepthree.evidence.bundle import FINDINGS, MANIFEST
from stepthree.evidence.source import SOURCE, source_digest
from stepthree.records.errors import InputError
from stepthree.records.evidence import Manifest
from stepthree.records.findings import Findings

MOST_UNPACKED_BYTES = 32 * 2**30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def open_bundle(path: Path) -> zipfile.ZipFile:
    try:
        bundle = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a whole zip file. Give the evidence.zip of an analysis.") from None
    if sum(entry.file_size for entry in bundle.infolist()) > MOST_UNPACKED_BYTES:
        bundle.close()
        raise InputError(f"{path} unpacks to more than {MOST_UNPACKED_BYTES >> 30} GB, which no bundle does.")
    return bundle


def read_manifest(bundle: zipfile.ZipFile) -> Manifest:
    return Manifest.model_validate_json(bundle.read(MANIFEST))


def read_findings(bundle: zipfile.ZipFile) -> Findings | None:
    """None if there are none that this release can read."""
    try:
        return Findings.model_validate_json(bundle.read(FINDINGS))
    except (KeyError, ValidationError):
        return None


def holds_own_source(bundle: zipfile.ZipFile) -> bool:
    """Of a bundle that matches its manifest."""
    return read_manifest(bundle).files.get(SOURCE) == source_digest()


def find_alterations(bundle: zipfile.ZipFile) -> list[str]:
    """A sentence for each file that was altered, removed or added; none if the bundle is intact."""
    try:
        expected = read_manifest(bundle).files
    except (KeyError, ValidationError, *_DAMAGE):
        return [f"{MANIFEST} is missing or damaged."]
    present = Counter(entry.filename for entry in bundle.infolist() if not entry.is_dir())
    problems = [f"{name} is in the bundle {count} times." for name, count in present.items() if count > 1]
    problems += [f"{name} was added." for name in present if name not in expected and name != MANIFEST]
    for name, digest in expected.items():
        if name not in present:
            problems.append(f"{name} is missing.")
        elif _digest(bundle, name) != digest:
            problems.append(f"{name} was altered.")
    return problems


def _digest(bundle: zipfile.ZipFile, name: str) -> str | None:
    digest = hashlib.sha256()
    try:
        with bundle.open(name) as member:
            while block := member.read(2**20):
                digest.update(block)
    except _DAMAGE:
        return None
    return digest.hexdigest()
