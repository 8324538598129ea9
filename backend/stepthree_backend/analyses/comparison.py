"""Two analyses of one case, side by side."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from stepthree.records.findings import Findings
from stepthree.records.settings import MEASURES
from stepthree.report.disclosure import written_settings
from stepthree.report.headline import headline
from stepthree.report.numbers import count, decimal, nats, out_of, percent
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.results import get_findings
from stepthree_backend.analyses.schemas import AnalysisSummary, AnalysisView
from stepthree_backend.analyses.service import get_analysis
from stepthree_backend.errors import NotFoundError
from stepthree_backend.schemas import View


class ComparedRow(View):
    label: str
    first: str | None
    """As the report writes it; null where this analysis has none."""
    second: str | None


class SideBySide(View):
    first: AnalysisSummary
    second: AnalysisSummary
    differences: list[ComparedRow]
    """Whatever was declared differently, the files included."""
    figures: list[ComparedRow]


def compare_analyses(actor: Actor, case_id: UUID, first_id: UUID, second_id: UUID) -> SideBySide:
    first, second = pair = get_analysis(actor, first_id), get_analysis(actor, second_id)
    if {first.case_id, second.case_id} != {case_id}:
        raise NotFoundError("There is no such analysis.")
    declared = _rows(*(dict(_declared(analysis)) for analysis in pair))
    return SideBySide(
        first=AnalysisSummary.model_validate(dict(first)),
        second=AnalysisSummary.model_validate(dict(second)),
        differences=[row for row in declared if row.first != row.second],
        figures=_rows(*(dict(_figures(get_findings(actor, analysis.id))) for analysis in pair)),
    )


def _rows(first: dict[str, Any], second: dict[str, Any]) -> list[ComparedRow]:
    def written(side: dict[str, Any], label: str) -> str | None:
        return str(side[label]) if label in side else None

    longer, shorter = sorted((first, second), key=len, reverse=True)
    return [
        ComparedRow(label=label, first=written(first, label), second=written(second, label))
        for label in longer | shorter
    ]


def _declared(analysis: AnalysisView) -> Iterator[tuple[str, object]]:
    for role, reading in analysis.inputs:
        if reading:
            yield f"File ({role})", f"{reading.name}, SHA-256 {reading.sha256[:12]}…"
            options = reading.options.model_dump(exclude_defaults=True)
            options |= {f"kind of {column}": kind for column, kind in options.pop("kinds", {}).items()}
            for name, value in options.items():
                yield f"Reading ({role}): {name.replace('_', ' ')}", _text(value)
    for label, value in written_settings(analysis.settings):
        yield label[0].upper() + label[1:], value


def _text(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _figures(findings: Findings) -> Iterator[tuple[str, object]]:
    yield "Finding", headline(findings)
    if findings.contested:
        yield "Measure", MEASURES[findings.performance]
    if disparity := findings.disparity:
        for role, group in (("Protected", disparity.protected), ("Reference", disparity.reference)):
            yield f"{role} group selected", f"{out_of(group.selected, group.rows)} ({percent(group.rate)})"
        yield "Impact ratio, all rows", decimal(disparity.impact_ratio)
    for name, model in (("Contested model", findings.contested), ("Tested candidate", findings.alternative)):
        if model:
            figures = {
                "impact ratio, test rows": decimal(model.impact_ratio),
                "decision gap, test rows": percent(model.decision_gap),
                "score gap": decimal(model.gap),
                "loss": nats(model.loss),
                "AUC": decimal(model.auc),
                "accuracy": percent(model.accuracy),
            }
            yield from ((f"{name}: {label}", n) for label, n in figures.items() if n.value is not None)
    if projection := findings.projection:
        yield "Projection supported", _text(projection.supported)
        yield "δ within the margin, by the fitted law", decimal(projection.delta, missing="none")
        if projection.anchored:
            yield "δ, central estimate", decimal(projection.delta_central, missing="none")
        yield "δ, lower bound", decimal(projection.delta_lower, missing="none")
    if findings.rows_needed:
        yield "More rows for 80% power", count(findings.rows_needed)
