"""A whole analysis in one call, for scripts and for the command line."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from pydantic import Field

from stepthree.analysis import points
from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.disparity.step_one import measure_disparity
from stepthree.evidence.bundle import analysis_files
from stepthree.evidence.identities import DECISIONS, decisions_with_ids
from stepthree.evidence.others import Earlier, list_others, read_others
from stepthree.evidence.outputs import Outputs, result_folder
from stepthree.evidence.results import write_result
from stepthree.features.sentences import SentenceEncoder
from stepthree.reading.files import Readable, read_table
from stepthree.reading.frames import as_parquet
from stepthree.reading.table import Table
from stepthree.records.disparity import StepOne
from stepthree.records.entered import Entered
from stepthree.records.errors import InputError
from stepthree.records.filing import NO_FILING, Filing
from stepthree.records.findings import Findings
from stepthree.records.roles import Roles
from stepthree.records.settings import PointsSettings, Settings
from stepthree.records.units import UnitResult
from stepthree.report.typesetting import check_printable
from stepthree.sample.draw import draw_sample

Given = Table | Readable
"""A table that has been read, a file, or a pandas or Polars frame."""


def analyze(
    table: Given,
    settings: Settings,
    *,
    test: Given | None = None,
    scores: Given | None = None,
    out: Path | str | None = None,
    overwrite: bool = False,
    workers: int = 1,
    text_encoder: str | None = None,
    title: str | None = None,
    filing: Filing | None = None,
    others: Sequence[Path | str] = (),
) -> Findings:
    """Train, test and project. Bad input raises InputError before any training.

    With `out`, that folder gets findings.json, report.pdf, report.docx, evidence.zip and, if a candidate was
    tested, alternative.json and any card.xlsx. A folder that holds one is refused, unless `overwrite`.
    A frame is saved there too, as the Parquet file that the report names and that a replay needs.
    The report prints `title` and `filing`, and lists the earlier results whose folders are in `others`.
    More than one worker starts processes, so a script needs its `__main__` guard.
    `text_encoder` is the hub name or folder of the sentence encoder, where the settings call for one.
    """
    asked = _Arguments.model_validate(
        {"settings": settings, "out": out, "overwrite": overwrite, "workers": workers, "title": title}
        | {"text_encoder": text_encoder, "filing": NO_FILING if filing is None else filing, "others": others}
    )
    if text_encoder and asked.settings.text_encoding != "sentences":
        raise InputError('A sentence encoder was named, so set text_encoding="sentences" in the settings.')
    folder = result_folder(asked.out, overwrite=asked.overwrite) if asked.out else None
    earlier = read_others(asked.others)
    frames: dict[str, bytes] = {}
    inputs = Inputs(
        _read(table, "table", frames),
        None if test is None else _read(test, "test", frames),
        None if scores is None else _read(scores, "scores", frames),
    )
    saved = Outputs(asked.out, list(frames), overwrite=asked.overwrite) if asked.out and frames else None
    sentences = SentenceEncoder(text_encoder, asked.out and asked.out / "vectors") if text_encoder else None
    prepared = prepare(inputs, asked.settings, sentences)
    findings = run_prepared(prepared, folder, asked.workers, title=title, filing=asked.filing, others=earlier)
    if saved:
        saved.write(frames)
    return findings


def measure_step_one(table: Given, roles: Roles, *, scores: Given | None = None) -> StepOne:
    """The disparity in the contested decisions and in the recorded outcomes. Trains nothing."""
    roles, joined = Roles.model_validate(roles), None if scores is None else _read(scores, "scores", {})
    return measure_disparity(draw_sample(_read(table, "table", {}), roles, scores=joined, modelling=False))


def fit_points(table: Given, settings: PointsSettings) -> Findings:
    """Fit the scaling law to models trained elsewhere: a table of parameters, rows, gap and loss."""
    return points.fit_points(_read(table, "points", {}), PointsSettings.model_validate(settings))


class _Arguments(Entered):
    settings: Settings
    out: Path | None
    overwrite: bool
    workers: int = Field(ge=1, le=256)
    text_encoder: str | None
    title: str | None
    filing: Filing
    others: tuple[Path, ...]


def _read(given: Given, use: str, frames: dict[str, bytes]) -> Table:
    """A frame's file is added to `frames`, by its name."""
    if isinstance(given, Table):
        return given
    if isinstance(given, str | PathLike | bytes):
        return read_table(given)
    name = f"{use}.parquet"
    frames[name] = as_parquet(given)
    return read_table(frames[name], name=name)


def run_prepared(
    prepared: Prepared,
    out: Outputs | None,
    workers: int,
    *,
    title: str | None = None,
    filing: Filing = NO_FILING,
    others: Sequence[Earlier] = (),
    attachments: Mapping[str, Path] | None = None,
    tested: Table | None = None,
    on_start: Callable[[], None] = lambda: None,
    on_result: Callable[[UnitResult], None] = lambda _: None,
) -> Findings:
    """Where the rows are among the `attachments`, `tested` is the table whose ids the decisions carry."""
    title = title or prepared.review.data.table.name
    if out is not None:
        check_printable([title, filing.model_dump_json(), prepared.review.model_dump_json()])
    on_start()
    finished = train_locally(prepared, workers, on_result)
    findings = conclude(prepared, finished.results, finished.models)
    if out is not None:
        members = analysis_files(findings, prepared, finished.results, finished.models)
        if tested and DECISIONS in members:
            members[DECISIONS] = decisions_with_ids(
                members[DECISIONS], tested, prepared.review.settings.roles.id
            )
        files: dict[str, bytes | Path] = {**members, **(attachments or {})}
        write_result(out, findings, files, title=title, filing=filing, others=list_others(others, findings))
    return findings
