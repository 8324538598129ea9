"""What a result's figures are about, which decides how each is worded."""

from stepthree.records.findings import METHOD, Findings
from stepthree.records.reasons import ReasonCode

MISSES: set[ReasonCode] = {"checks_failed", "small_reduction"}


def is_earlier(findings: Findings) -> bool:
    """Whether an earlier method made them, so that today's account of the method is not true of them."""
    return findings.method < METHOD


def names_a_model(findings: Findings) -> bool:
    return findings.finding in ("demonstrated", "conditional")


def fell_short(findings: Findings) -> bool:
    """Whether the finding is "not shown" because of the test, and not because the rows allow none."""
    return findings.finding == "not_shown" and any(reason.code in MISSES for reason in findings.reasons)


def is_offered(findings: Findings) -> bool:
    """Whether scores made elsewhere were tested, in place of the search."""
    return bool(findings.settings and findings.settings.roles.candidate_score)


def lacks_outcomes(findings: Findings) -> bool:
    """Whether outcomes are known for the selected only."""
    return findings.performance == "unfavorable_rate"


def within_pools(findings: Findings) -> str:
    """What follows the name of a gap or a ratio of decisions. A score gap takes all pools together."""
    return " within pools" if findings.settings and findings.settings.roles.pool else ""


def by_estimate(findings: Findings) -> str:
    """What follows a count or a gap of decisions. A reduction takes the cautious estimate instead."""
    return ", by the weighted estimate" if findings.disparity and findings.disparity.estimated else ""


def gap_name(findings: Findings) -> str:
    """The gap that the confirming test is about."""
    decided = findings.contested is not None and findings.contested.decision_gap is not None
    return f"gap in selection rates{within_pools(findings)}" if decided else "score gap"


def decision_gaps(findings: Findings) -> tuple[float, float] | None:
    """The contested model's and the tested model's, on the test rows."""
    before, after = (
        model.decision_gap if model else None for model in (findings.contested, findings.alternative)
    )
    return None if before is None or after is None else (before, after)


def turns(findings: Findings) -> bool:
    """Whether the tested model puts the other group behind."""
    before, after = decision_gaps(findings) or (0, 0)
    return before * after < 0


def assumption(findings: Findings) -> str:
    """What the condition on performance took the unseen outcomes to be."""
    if findings.unseen is None:
        return ""
    odds = None if findings.finding == "demonstrated" else findings.unseen.odds
    return ", in the worst case" if odds is None else ", under the declared assumption"
