"""`evidence.zip`: all that the other side needs to check an analysis. It holds no rows unless asked to."""

import hashlib
import json
import platform
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import TypeAdapter
from scipy.special import expit
from threadpoolctl import threadpool_limits

from stepthree.alternatives.selection import Field, freeze_cutoffs
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.trained import Trained
from stepthree.evidence.exhibit import Exhibit
from stepthree.evidence.source import source_files
from stepthree.records.alternatives import Best
from stepthree.records.evidence import Manifest
from stepthree.records.findings import Findings
from stepthree.records.units import UnitResult

MANIFEST, FINDINGS, VERSIONS = "manifest.json", "findings.json", "versions.json"
UNITS = TypeAdapter(list[UnitResult])
_LIBRARIES = ("stepthree", "torch", "numpy", "scipy", "polars", "lightgbm")

Members = Mapping[str, bytes | Path]


def model_name(key: str) -> str:
    return f"models/{key}.safetensors"


def write_evidence(path: Path, findings: Findings, members: Members) -> None:
    """`members` are the other files, by name: those of `analysis_files`, the report, and any tables."""
    versions = {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}
    own = {
        FINDINGS: findings.model_dump_json(indent=1).encode(),
        VERSIONS: json.dumps(versions, indent=1).encode(),
    }
    _write(path, {**own, **members, **source_files()})


def repack_evidence(source: Path, target: Path, members: Members) -> None:
    """Copy a bundle, with other or further files and a manifest to match."""
    with zipfile.ZipFile(source) as bundle:
        stored = {name: bundle.read(name) for name in bundle.namelist() if name != MANIFEST}
    _write(target, {**stored, **members})


def _exhibits(findings: Findings, prepared: Prepared, field: Field) -> Iterator[tuple[Best, Exhibit]]:
    """The best of each ladder. A score that was made elsewhere has no model to export."""
    roles, search = prepared.review.settings.roles, prepared.search
    for best in findings.candidates:
        if best.family == "offered":
            continue
        ladder, rung = best.name.split("/")
        candidate = field.ladders[ladder].rung(int(rung))
        cutoffs = freeze_cutoffs(search, candidate.logits(search.seen.features, search.seen.score))
        is_conditional = best.passed and findings.finding == "conditional"
        yield (
            best,
            Exhibit(
                method=findings.method,
                name=best.name,
                passed=best.passed,
                unseen_odds=prepared.review.settings.unseen_odds if is_conditional else None,
                pool=roles.pool,
                pool_cutoffs={prepared.pools[pool]: cutoff for pool, cutoff in cutoffs.by_pool.items()},
                cutoff=cutoffs.overall,
                contested_score=None if candidate.calibration is None else roles.score,
                lower_is_favorable=roles.lower_is_favorable,
                id=roles.id,
                encoder=search.encoder,
                candidate=candidate,
            ),
        )


def analysis_files(
    findings: Findings, prepared: Prepared, results: Sequence[UnitResult], models: Mapping[str, bytes]
) -> dict[str, bytes]:
    members = {"settings.json": prepared.review.settings.model_dump_json(indent=1).encode()}
    if prepared.encoder is None:
        return members
    ordered = sorted(results, key=lambda result: (result.unit.round, result.unit.key))
    split = [pl.DataFrame({"row": part.row, "part": name}) for name, part in prepared.parts.items()]
    points = [{"unit": r.unit.key, "device": r.device, **dict(point)} for r in ordered for point in r.points]
    members |= {
        "split.csv": pl.concat(split).sort("row", "part").write_csv().encode(),
        "points.csv": pl.DataFrame(points).write_csv().encode(),
        "units.json": UNITS.dump_json(ordered),
        "encoder.json": prepared.encoder.model_dump_json().encode(),
        **{model_name(result.unit.key): models[result.unit.key] for result in ordered},
    }
    field = Trained.read(results, models.__getitem__).field(prepared)
    with threadpool_limits(1):  # As in the conclusion, whose ladders these must be.
        for best, exhibit in _exhibits(findings, prepared, field):
            members[f"candidates/{best.name.split('/')[0]}.json"] = exhibit.model_dump_json().encode()
            if best.is_named:
                members |= _exhibit_files(exhibit, prepared)
    return members


def _exhibit_files(exhibit: Exhibit, prepared: Prepared) -> Iterator[tuple[str, bytes]]:
    yield "alternative.json", exhibit.model_dump_json().encode()
    test = prepared.parts["test"]
    logits = exhibit.candidate.logits(test.features, test.score)
    cutoffs = np.array([exhibit.pool_cutoffs.get(name, exhibit.cutoff) for name in prepared.pools])
    columns = {
        "row": test.row,
        "score": expit(logits),
        "selected": (expit(logits) > (exhibit.cutoff if test.pool is None else cutoffs[test.pool])).astype(
            np.int8
        ),
    }
    if (matched := test.select(logits)) is not None:
        columns["selected_at_matched_volume"] = matched.share
    yield "decisions.csv", pl.DataFrame(columns).sort("row").write_csv().encode()


def _write(path: Path, members: Members) -> None:
    digests = {}
    with zipfile.ZipFile(path, "w") as bundle:
        for name, content in members.items():
            # The entry's date stays at the format's first day, so that equal contents give equal bytes.
            entry = zipfile.ZipInfo(name)
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            if isinstance(content, bytes):
                digests[name] = hashlib.sha256(content).hexdigest()
                bundle.writestr(entry, content, compresslevel=1)
                continue
            entry.file_size = content.stat().st_size
            with content.open("rb") as source, bundle.open(entry, "w") as target:
                digests[name] = hashlib.file_digest(source, "sha256").hexdigest()
                source.seek(0)
                shutil.copyfileobj(source, target)
        bundle.writestr(zipfile.ZipInfo(MANIFEST), Manifest(files=digests).model_dump_json(indent=1))
