"""What a result's figures are about, which decides how each is labelled."""

from stepthree.records.findings import METHOD, Findings
from stepthree.records.settings import MEASURES
from stepthree.report.numbers import margin


def is_earlier(findings: Findings) -> bool:
    """Whether an earlier method made them, so that today's account of the method is not true of them."""
    return findings.method < METHOD


def names_a_model(findings: Findings) -> bool:
    return findings.finding in ("demonstrated", "conditional")


def lacks_outcomes(findings: Findings) -> bool:
    """Whether outcomes are known for the selected only."""
    return findings.performance == "unfavorable_rate"


def within_pools(findings: Findings) -> str:
    """What follows the name of a gap or a ratio of the test."""
    return " within pools" if findings.settings and findings.settings.roles.pool else ""


def gap_name(findings: Findings) -> str:
    """The gap that the confirming test is about."""
    decided = findings.contested is not None and findings.contested.decision_gap is not None
    return f"{'gap in selection rates' if decided else 'score gap'}{within_pools(findings)}"


def turns(findings: Findings) -> bool:
    """Whether the tested model puts the other group behind."""
    before = findings.contested and findings.contested.decision_gap
    after = findings.alternative and findings.alternative.decision_gap
    return bool(before and after and before * after < 0)


def declared_margin(findings: Findings) -> str:
    return margin(findings.margin, findings.margin_points)


def keeps_performance(findings: Findings) -> str:
    allows = findings.margin if findings.margin_points is None else findings.margin_points
    within = f"within the declared margin of {declared_margin(findings)}" if allows else "no worse"
    return f"its {MEASURES[findings.performance]} {within}"
