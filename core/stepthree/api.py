"""A whole analysis in one call, for scripts and for the command line."""

from collections.abc import Callable, Mapping
from pathlib import Path

from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.disparity.step_one import measure_disparity
from stepthree.evidence.bundle import analysis_files
from stepthree.evidence.outputs import Outputs, result_folder
from stepthree.evidence.results import write_result
from stepthree.features.sentences import SentenceEncoder
from stepthree.reading.table import Table
from stepthree.records.disparity import StepOne
from stepthree.records.errors import InputError
from stepthree.records.filing import NO_FILING, Filing
from stepthree.records.findings import Findings
from stepthree.records.roles import Roles
from stepthree.records.settings import Settings
from stepthree.records.units import UnitResult
from stepthree.report.typesetting import check_printable
from stepthree.sample.draw import draw_sample


def analyze(
    table: Table,
    settings: Settings,
    *,
    test: Table | None = None,
    scores: Table | None = None,
    out: Path | str | None = None,
    overwrite: bool = False,
    workers: int = 1,
    text_encoder: str | None = None,
) -> Findings:
    """Train, test and project. Bad input raises InputError before any training.

    With `out`, that folder gets findings.json, report.pdf, evidence.zip and, if a candidate was tested,
    alternative.json. A folder that holds one of these already is refused, unless `overwrite` is set.
    More than one worker starts processes, so a script needs its `__main__` guard.
    `text_encoder` is the hub name or folder of the sentence encoder, where the settings call for one.
    """
    if text_encoder and settings.text_encoding != "sentences":
        raise InputError('A sentence encoder was named, so set text_encoding="sentences" in the settings.')
    folder = None if out is None else result_folder(Path(out), overwrite=overwrite)
    vectors = None if out is None else Path(out) / "vectors"
    sentences = SentenceEncoder(text_encoder, vectors) if text_encoder else None
    prepared = prepare(Inputs(table, test, scores), settings, sentences)
    return run_prepared(prepared, folder, workers)


def measure_step_one(table: Table, roles: Roles, *, scores: Table | None = None) -> StepOne:
    """The disparity in the contested decisions and in the recorded outcomes. Trains nothing."""
    return measure_disparity(draw_sample(table, roles, scores=scores, modelling=False))


def run_prepared(
    prepared: Prepared,
    out: Outputs | None,
    workers: int,
    *,
    title: str | None = None,
    filing: Filing = NO_FILING,
    attachments: Mapping[str, Path] | None = None,
    on_start: Callable[[], None] = lambda: None,
    on_result: Callable[[UnitResult], None] = lambda _: None,
) -> Findings:
    title = title or prepared.review.data.table.name
    if out is not None:
        check_printable([title, filing.model_dump_json(), prepared.review.model_dump_json()])
    on_start()
    finished = train_locally(prepared, workers, on_result)
    findings = conclude(prepared, finished.results, finished.models)
    if out is not None:
        members = analysis_files(findings, prepared, finished.results, finished.models)
        write_result(out, findings, {**members, **(attachments or {})}, title=title, filing=filing)
    return findings
