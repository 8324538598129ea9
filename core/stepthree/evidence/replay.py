"""Recomputing a bundle's findings from the data and its stored models, or from models trained again."""

import io
import json
import math
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import ValidationError
from scipy.special import expit

from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import default_workers, train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.analysis.rounds import plan_round
from stepthree.analysis.trained import Trained
from stepthree.evidence.bundle import UNITS, analysis_files, model_name
from stepthree.evidence.verification import read_manifest
from stepthree.features.sentences import encoder_for
from stepthree.inference import measures
from stepthree.reading.files import read_table
from stepthree.reading.table import Table
from stepthree.records.errors import InputError
from stepthree.records.findings import Findings
from stepthree.records.reading import Source
from stepthree.records.units import UnitResult

TOLERANCE = 1e-4
"""Processors round differently. Figures agree when they are this close, absolutely or in proportion."""
_NOT_COMPARED = frozenset({"version", "error_rates", "constants", "resources"})
"""Facts of the release, and figures that rounding can move far while the fitted curve stays the same."""


@dataclass(frozen=True)
class Replay:
    """A bundle and its data, prepared again."""

    bundle: zipfile.ZipFile
    findings: Findings
    prepared: Prepared
    scratch: Path

    @classmethod
    def open(
        cls,
        bundle: zipfile.ZipFile,
        given: Mapping[str, Path | None],
        scratch: Path,
        text_encoder: str | None = None,
    ) -> "Replay":
        """`given` has the paths of the "data", "test" and "scores" tables; None means the bundle's copy."""
        try:
            findings = Findings.model_validate_json(bundle.read("findings.json"))
        except (KeyError, ValidationError):
            raise InputError(
                "This release cannot read the bundle's findings.json. Use the release in its versions.json."
            ) from None
        data = findings.data
        if data is None or findings.settings is None:
            raise InputError(
                "These findings come from points trained elsewhere, so there is nothing to replay."
            )

        def table(source: Source, role: str) -> Table:
            path = given.get(role) or _unpack(bundle, source, role, scratch)
            read = read_table(path, source.options, name=source.name)
            if read.preview.source.sha256 != source.sha256:
                raise InputError(
                    f"{path} is not the file that was analyzed, {source.name} (SHA-256 {source.sha256})."
                )
            return read

        test, scores = data.test_table, data.score_table
        inputs = Inputs(
            table(data.table, "data"),
            table(test, "test") if test else None,
            table(scores, "scores") if scores else None,
            findings.simulated,
        )
        sentences = encoder_for(findings.training.text_encoder if findings.training else None, text_encoder)
        return cls(bundle, findings, prepare(inputs, findings.settings, sentences), scratch)

    def recompute(self) -> list[str]:
        """Every difference between the bundle and what its stored models give on the data."""
        if self.prepared.review.grid is None:
            return list(self._compare(conclude(self.prepared, [], {})))
        results = UNITS.validate_json(self.bundle.read("units.json"))
        if not self._follows_plan(results):
            return ["units.json does not hold the units that these settings call for."]
        files = {result.unit.key: self.bundle.read(model_name(result.unit.key)) for result in results}
        findings = conclude(self.prepared, results, files)
        problems = [*self._check_points(results, files), *self._compare(findings)]
        for name, content in analysis_files(findings, self.prepared, results, files).items():
            if not name.endswith(".safetensors"):
                stored = _parse(name, self.bundle.read(name)) if name in self.bundle.namelist() else None
                problems += differences(stored, _parse(name, content), name)
        return problems

    def retrain(self) -> tuple[Findings, list[str]]:
        """The findings of models trained afresh, and how they differ from the bundle's."""
        finished = train_locally(self.prepared, default_workers())
        findings = conclude(self.prepared, finished.results, finished.models)
        return findings, list(self._compare(findings))

    def _compare(self, findings: Findings) -> Iterator[str]:
        return differences(
            self.findings.model_dump(mode="json"), findings.model_dump(mode="json"), "findings.json"
        )

    def _follows_plan(self, results: Sequence[UnitResult]) -> bool:
        by_unit = {result.unit: result for result in results}
        finished: list[UnitResult] = []
        while units := plan_round(self.prepared.review, finished):
            if not all(unit in by_unit for unit in units):
                return False
            finished += [by_unit[unit] for unit in units]
        return len(finished) == len(results)

    def _check_points(self, results: Sequence[UnitResult], files: Mapping[str, bytes]) -> Iterator[str]:
        cells = Trained.read(results, files.__getitem__).candidates.cells
        for result in results:
            if (cell := cells.get(result.unit.key)) is None:
                continue
            figures = []
            for rows in (self.prepared.parts["validation"], self.prepared.parts["test"]):
                logits = cell.networks.logits(rows.features).astype(float)
                gap = expit(logits) @ measures.gap_weights(rows.group) / len(rows)
                figures += [measures.row_losses(logits, rows.outcome).mean(2).ravel(), gap.ravel()]
            stored = np.array([(p.validation_loss, p.validation_gap, p.loss, p.gap) for p in result.points]).T
            if not np.allclose(stored, [*figures[:3], np.abs(figures[3])], rtol=0, atol=TOLERANCE):
                yield f"The points of {result.unit.key} are not those of its stored networks."


def differences(stored: object, computed: object, where: str) -> Iterator[str]:
    """Keys that only the computed side has are fields of a later release, and no difference."""
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in stored:
            if key not in _NOT_COMPARED:
                yield from differences(stored[key], computed.get(key), f"{where}: {key}")
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        if stored != computed:
            for place, pair in enumerate(zip(stored, computed, strict=True)):
                yield from differences(*pair, f"{where}[{place}]")
    elif isinstance(stored, float) and isinstance(computed, float):
        if not math.isclose(stored, computed, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"{where} is {stored:.6g} in the bundle, and {computed:.6g} when recomputed."
    elif stored != computed:
        yield f"{where} is {stored!r:.80} in the bundle, and {computed!r:.80} when recomputed."


def _parse(name: str, content: bytes) -> object:
    if name.endswith(".json"):
        return json.loads(content)
    return pl.read_csv(io.BytesIO(content), infer_schema_length=None).to_dict(as_series=False)


def _unpack(bundle: zipfile.ZipFile, source: Source, role: str, scratch: Path) -> Path:
    for name, digest in read_manifest(bundle).files.items():
        if digest == source.sha256:
            with bundle.open(name) as member, (scratch / role).open("wb") as target:
                shutil.copyfileobj(member, target)
            return scratch / role
    raise InputError(f"The bundle does not hold {source.name}. Give that file with --{role}.")
