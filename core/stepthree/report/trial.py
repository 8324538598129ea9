"""The confirming test, turned from room to spare back into gaps and performance."""

from dataclasses import dataclass

from stepthree.records.alternatives import Alternative
from stepthree.records.findings import Findings
from stepthree.records.settings import MeasureName
from stepthree.report.numbers import decimal


@dataclass(frozen=True)
class Trial:
    """Each cautious figure is a check's own bound, so it is inside its limit just when the check passed."""

    measure: MeasureName
    contested_level: float
    allowance: float
    cost: float
    """How much worse the tested model performs."""
    most_cost: float
    of_decisions: bool
    gap_before: float
    gap_after: float
    """Negative if the gap turns."""
    widest: float
    """With what chance buys at the same cost counted against the tested model."""
    narrowest: float

    @property
    def lower_is_better(self) -> bool:
        return self.measure in ("loss", "unfavorable_rate")

    def level(self, cost: float) -> float:
        return self.contested_level + (cost if self.lower_is_better else -cost)

    def gap(self, value: float, unit: str = " percentage points") -> str:
        return f"{decimal(100 * value, 1)}{unit}" if self.of_decisions else str(decimal(value))


def trial_of(findings: Findings) -> Trial | None:
    """None where no model was tested, or the test rows show no gap for one to narrow."""
    tested, contested, meaning = findings.alternative, findings.contested, findings.margin_meaning
    if tested is None or contested is None or meaning is None or tested.reduction is None:
        return None
    level = _contested_level(findings)
    before = contested.gap if contested.decision_gap is None else contested.decision_gap
    if level is None or before is None or shows_no_gap(findings):
        return None
    checks = {check.name: check for check in tested.checks}
    return Trial(
        measure=findings.performance,
        contested_level=level,
        allowance=meaning.allowance,
        cost=meaning.allowance - checks["performance"].estimate,
        most_cost=meaning.allowance - checks["performance"].lower,
        of_decisions=contested.decision_gap is not None,
        gap_before=abs(before),
        gap_after=_gap_after(tested, before, checks["reversal"].estimate),
        widest=abs(before) - checks["disparity"].lower,
        narrowest=checks["reversal"].lower - abs(before),
    )


def shows_no_gap(findings: Findings) -> bool:
    return any(reason.code == "no_disparity" for reason in findings.reasons)


def _gap_after(tested: Alternative, before: float, both: float) -> float:
    """A score gap is stored without its sign, which the sum of `both` gaps gives back."""
    if tested.decision_gap is None:
        return both - before
    return tested.decision_gap if before > 0 else -tested.decision_gap


def _contested_level(findings: Findings) -> float | None:
    if findings.unseen:
        return findings.unseen.contested_rate
    level: float | None = getattr(findings.contested, findings.performance, None)
    return level
