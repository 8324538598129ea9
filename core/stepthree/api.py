"""A whole analysis in one call, for scripts and for the command line."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.disparity.step_one import measure_disparity
from stepthree.evidence.bundle import make_exhibit, write_evidence
from stepthree.features.sentences import SentenceEncoder
from stepthree.reading.table import Table
from stepthree.records.disparity import StepOne
from stepthree.records.errors import InputError
from stepthree.records.filing import Filing
from stepthree.records.findings import Findings
from stepthree.records.roles import Roles
from stepthree.records.settings import Settings
from stepthree.records.units import UnitResult
from stepthree.sample.draw import draw_sample

OUTPUTS = ("findings.json", "report.pdf", "evidence.zip", "alternative.json")
_BLANK = Filing()


def analyze(
    table: Table,
    settings: Settings,
    *,
    test: Table | None = None,
    scores: Table | None = None,
    out: Path | str | None = None,
    workers: int = 1,
    text_encoder: str | None = None,
) -> Findings:
    """Train, test and project. Bad input raises InputError before any training.

    With `out`, that folder gets findings.json, report.pdf, evidence.zip and, if a candidate was tested,
    alternative.json. More than one worker starts processes, so a script needs its `__main__` guard.
    `text_encoder` is the hub name or folder of the sentence encoder, where the settings call for one.
    """
    if text_encoder and settings.text_encoding != "sentences":
        raise InputError('A sentence encoder was named, so set text_encoding="sentences" in the settings.')
    vectors = None if out is None else Path(out) / "vectors"
    sentences = SentenceEncoder(text_encoder, vectors) if text_encoder else None
    prepared = prepare(Inputs(table, test, scores), settings, sentences)
    return run_prepared(prepared, None if out is None else Path(out), workers)


def measure_step_one(table: Table, roles: Roles, *, scores: Table | None = None) -> StepOne:
    """The disparity in the contested decisions and in the recorded outcomes. Trains nothing."""
    return measure_disparity(draw_sample(table, roles, scores=scores, modelling=False))


def run_prepared(
    prepared: Prepared,
    out: Path | None,
    workers: int,
    *,
    title: str | None = None,
    filing: Filing = _BLANK,
    attachments: Mapping[str, Path] | None = None,
    on_start: Callable[[], None] = lambda: None,
    on_result: Callable[[UnitResult], None] = lambda _: None,
) -> Findings:
    title = title or prepared.review.data.table.name
    with tempfile.TemporaryDirectory(prefix="stepthree-") as scratch:
        if out is not None:
            # Imported here, since typesetting is slow to load and many callers want the findings alone.
            from stepthree.report.pdf import check_printable, render_report

            check_printable([title, filing.model_dump_json(), prepared.review.model_dump_json()])
            with writing(out):
                out.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=out).close()
        on_start()
        finished = train_locally(prepared, Path(scratch), workers, on_result)
        findings = conclude(prepared, finished.results, finished.files)
        if out is not None:
            with writing(out):
                start_outputs(out, findings)
                report = render_report(
                    findings, title=title, filing=filing, others=None, spell_out_missing=True
                )
                (out / "report.pdf").write_bytes(report)
                trained = (prepared, finished.results, finished.files)
                write_evidence(
                    out / "evidence.zip", findings, report, *trained, attachments=attachments or {}
                )
                if exhibit := make_exhibit(findings, *trained):
                    (out / "alternative.json").write_text(exhibit.model_dump_json(), encoding="utf-8")
    return findings


def start_outputs(out: Path, findings: Findings) -> None:
    """Write the findings, and clear an earlier run's files so that none can pass for this one's."""
    out.mkdir(parents=True, exist_ok=True)
    for name in OUTPUTS:
        (out / name).unlink(missing_ok=True)
    (out / "findings.json").write_text(findings.model_dump_json(indent=1), encoding="utf-8")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror}. Choose another place, or make room."
        ) from None
