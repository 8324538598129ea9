"""The margin and what is set against it, always in the measure's own units."""

from stepthree.records.findings import Findings
from stepthree.records.settings import MeasureName
from stepthree.report.numbers import decimal, margin, percent, setting

SHORT_NAMES: dict[MeasureName, str] = {
    "loss": "loss",
    "auc": "AUC",
    "accuracy": "accuracy",
    "unfavorable_rate": "unfavorable rate",
}
CHARGE = "a charge for the difference between the stated base rate and that of these rows"


def is_a_rate(measure: MeasureName) -> bool:
    return measure in ("accuracy", "unfavorable_rate")


def level(measure: MeasureName, value: float) -> str:
    """A model's performance."""
    return str(percent(value, places=2) if is_a_rate(measure) else decimal(value, 4))


def amount(measure: MeasureName, value: float) -> str:
    """A difference in performance."""
    return f"{decimal(100 * value, 2)} percentage points" if is_a_rate(measure) else str(decimal(value, 4))


def allowance(findings: Findings) -> float | None:
    """What the margin comes to for the finding, where that is known."""
    if findings.finding == "projected" and (share := _share_of_loss(findings)) is not None:
        return share - (findings.shape.base_rate_charge if findings.shape else 0)
    return findings.margin_meaning.allowance if findings.margin_meaning else _share_of_loss(findings)


def is_charged(findings: Findings, allowed: float | None) -> bool:
    """Whether a stated point's margin was cut because these rows are easier to predict than its own."""
    share, is_stated = _share_of_loss(findings), findings.contested_model.loss is not None
    return is_stated and share is not None and allowed is not None and allowed < share - 5e-5


def _share_of_loss(findings: Findings) -> float | None:
    loss = findings.contested.loss if findings.contested else None
    if findings.performance != "loss" or loss is None or findings.chance_loss is None:
        return None
    return findings.margin * max(findings.chance_loss - loss, 0)


def margin_size(findings: Findings) -> str:
    """For a sentence that has just named the measure."""
    if findings.margin_points is not None and is_a_rate(findings.performance):
        return margin(findings.margin, findings.margin_points)
    size = allowance(findings)
    return _as_declared(findings) if size is None else amount(findings.performance, size)


def declared_margin(findings: Findings) -> str:
    """In the measure's units, and as it was declared."""
    size, declared = margin_size(findings), _as_declared(findings)
    if size == declared and findings.margin_points is None:
        return declared
    declared += f", less {CHARGE}" * is_charged(findings, allowance(findings))
    return f"{size} of {SHORT_NAMES[findings.performance]}" + f" ({declared})" * (size != declared)


def _as_declared(findings: Findings) -> str:
    if findings.margin_points is not None:
        return margin(findings.margin, findings.margin_points)
    return f"{setting(findings.margin)} of the contested model's advantage over chance"


def keeps_performance(findings: Findings) -> str:
    allows = findings.margin if findings.margin_points is None else findings.margin_points
    within = f"within the declared margin of {margin_size(findings)}" if allows else "no worse"
    measure = SHORT_NAMES[findings.performance] + " among the selected" * (
        findings.performance == "unfavorable_rate"
    )
    return f"its {measure} {within}"
