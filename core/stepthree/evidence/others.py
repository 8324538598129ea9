"""Earlier results that a user names, where no case keeps a list of its analyses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from stepthree.records.errors import InputError
from stepthree.records.filing import OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.records.settings import PointsSettings
from stepthree.report.disclosure import Setup, main_figures


@dataclass(frozen=True)
class Earlier:
    name: str
    findings: Findings


def read_findings_file(path: Path) -> Findings:
    try:
        return Findings.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError:
        raise InputError(
            f"{path} does not hold findings that this release can read. Name the unchanged findings.json of "
            "an analysis, and use the release that made it or a later one."
        ) from None


def read_others(paths: Iterable[Path]) -> list[Earlier]:
    """Each is a folder of results, which gives it its name, or a file of findings."""
    files = dict.fromkeys((path / "findings.json" if path.is_dir() else path).resolve() for path in paths)
    return [
        Earlier(file.parent.name if file.name == "findings.json" else file.stem, read_findings_file(file))
        for file in files
    ]


def list_others(others: Sequence[Earlier], own: Findings) -> list[OtherAnalysis] | None:
    """None if none is named, since that is no proof that there were none."""
    beside = _setup(own)
    listed = [
        OtherAnalysis(
            name=other.name,
            state="finished",
            table=_setup(other.findings).table_beside(beside),
            declared=_setup(other.findings).declared(),
            finding=other.findings.finding,
            qualified=bool(other.findings.qualifiers),
            differs=_setup(other.findings).differences_from(beside) if other.findings.data else "",
            found=main_figures(other.findings),
            is_named=True,
        )
        for other in others
        if other.findings != own  # As when a pattern names every folder.
    ]
    return listed or None


def _setup(findings: Findings) -> Setup:
    data = findings.data
    tables = (data.table, data.test_table, data.score_table) if data else (None, None, None)
    points = PointsSettings(contested=findings.contested_model, margin=findings.margin)
    return Setup(findings.method, tables, findings.settings or points)
