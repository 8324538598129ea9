"""Recomputing a bundle's findings from the data and its stored models, or from models trained again."""

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError
from scipy.special import expit

from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import default_workers, train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.analysis.rounds import plan_round
from stepthree.analysis.trained import Trained
from stepthree.evidence.bundle import FINDINGS, UNITS, VERSIONS, analysis_files, model_name
from stepthree.evidence.differences import TOLERANCE, Difference, compare_file
from stepthree.evidence.identities import DECISIONS, decisions_with_ids
from stepthree.evidence.report_files import DETAILS, REPORT, check_report
from stepthree.evidence.source import LOCK, SOURCE
from stepthree.evidence.verification import holds_own_source, read_findings, read_manifest
from stepthree.features.sentences import encoder_for
from stepthree.inference import scoring
from stepthree.reading import limits
from stepthree.reading.files import read_table
from stepthree.reading.table import Table
from stepthree.records.errors import InputError
from stepthree.records.findings import Findings
from stepthree.records.reading import Source
from stepthree.records.releases import require_own_method
from stepthree.records.units import UnitResult

_ALWAYS = (FINDINGS, VERSIONS, REPORT, DETAILS, SOURCE, LOCK)


@dataclass(frozen=True)
class Replay:
    """A bundle and its data, prepared again."""

    bundle: zipfile.ZipFile
    findings: Findings
    prepared: Prepared
    inputs: Inputs

    @classmethod
    def open(
        cls,
        bundle: zipfile.ZipFile,
        given: Mapping[str, Path | None],
        text_encoder: str | None = None,
    ) -> "Replay":
        """`given` has the paths of the "data", "test" and "scores" tables; None means the bundle's copy."""
        if (findings := read_findings(bundle)) is None:
            raise InputError(
                f"This release cannot read the bundle's {FINDINGS}. Use the release in its {SOURCE}."
            )
        require_own_method(findings.method)
        data = findings.data
        if data is None or findings.settings is None:
            raise InputError(
                "These findings come from points trained elsewhere, so there is nothing to replay."
            )

        def table(source: Source, role: str) -> Table:
            another_sheet = given.get("data") if source.sha256 == data.table.sha256 else None
            path = given.get(role) or another_sheet
            read = read_table(path or _own_copy(bundle, source, role), source.options, name=source.name)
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
        return cls(bundle, findings, prepare(inputs, findings.settings, sentences), inputs)

    def recompute(self) -> list[Difference]:
        """Every difference between the bundle and what its stored models give on the data."""
        listed = read_manifest(self.bundle).files
        if missing := [name for name in _ALWAYS if name not in listed]:
            return [Difference(f"{name} is missing.") for name in missing]
        try:
            results = UNITS.validate_json(self.bundle.read("units.json")) if self.prepared.review.grid else []
            models = {result.unit.key: self.bundle.read(model_name(result.unit.key)) for result in results}
            trained = Trained.read(results, models.__getitem__)
        except (KeyError, ValidationError, SafetensorError):
            return [Difference("units.json or one of its models is missing or cannot be read.")]
        if self.prepared.review.grid and not self._follows_plan(results):
            return [Difference("units.json does not hold the units that these settings call for.")]
        findings = conclude(self.prepared, results, models)
        found = [*self._check_points(results, trained), *self._compare_findings(findings)]
        derived = analysis_files(findings, self.prepared, results, models)
        if DECISIONS in derived and DECISIONS in listed:
            derived[DECISIONS] = self._as_handed_out(derived[DECISIONS])
        for name, content in derived.items():
            found += self._compare(name, content) if name in listed else [Difference(f"{name} is missing.")]
        data = self.prepared.review.data
        tables = {source.sha256 for source in (data.table, data.test_table, data.score_table) if source}
        found += [
            Difference(f"{name} is no file of this analysis.")
            for name, digest in listed.items()
            if name not in (*_ALWAYS, *derived) and digest not in tables
        ]
        return check_report(self.findings, self.bundle.read(REPORT), self.bundle.read(DETAILS)) + found

    def retrain(self) -> tuple[Findings, list[Difference]]:
        """The findings of models trained afresh, and how their codes and figures differ from the bundle's."""
        finished = train_locally(self.prepared, default_workers())
        findings = conclude(self.prepared, finished.results, finished.models)
        return findings, [difference for difference in self._compare_findings(findings) if difference.fails]

    def _as_handed_out(self, decisions: bytes) -> bytes:
        """A bundle that holds the rows has a column more: their ids."""
        if self.bundle.read(DECISIONS).partition(b"\n")[0] == decisions.partition(b"\n")[0]:
            return decisions
        tested = self.inputs.test or self.inputs.table
        return decisions_with_ids(decisions, tested, self.prepared.review.settings.roles.id)

    def _compare_findings(self, findings: Findings) -> list[Difference]:
        return self._compare(FINDINGS, findings.model_dump_json().encode())

    def _compare(self, name: str, computed: bytes) -> list[Difference]:
        return compare_file(
            name, self.bundle.read(name), computed, same_release=holds_own_source(self.bundle)
        )

    def _follows_plan(self, results: Sequence[UnitResult]) -> bool:
        by_unit = {result.unit: result for result in results}
        finished: list[UnitResult] = []
        while units := plan_round(self.prepared.review, finished):
            if not all(unit in by_unit for unit in units):
                return False
            finished += [by_unit[unit] for unit in units]
        return len(finished) == len(results)

    def _check_points(self, results: Sequence[UnitResult], trained: Trained) -> Iterator[Difference]:
        cells = trained.candidates.cells
        for result in results:
            if (cell := cells.get(result.unit.key)) is None:
                continue
            figures = []
            for rows in (self.prepared.parts["validation"], self.prepared.parts["test"]):
                logits = cell.networks.logits(rows.features).astype(float)
                gap = expit(logits) @ rows.score_contrast.weights / len(rows)
                loss = scoring.row_losses(logits, rows.outcome) @ rows.mass / len(rows)
                figures += [loss.ravel(), gap.ravel()]
            stored = np.array([(p.validation_loss, p.validation_gap, p.loss, p.gap) for p in result.points]).T
            if not np.allclose(stored, [*figures[:3], np.abs(figures[3])], rtol=0, atol=TOLERANCE):
                yield Difference(f"The points of {result.unit.key} are not those of its stored networks.")


def _own_copy(bundle: zipfile.ZipFile, source: Source, role: str) -> bytes:
    for name, digest in read_manifest(bundle).files.items():
        if digest == source.sha256:
            limits.check_bytes(bundle.getinfo(name).file_size)
            return bundle.read(name)
    raise InputError(f"The bundle does not hold {source.name}. Give that file with --{role}.")
