"""The words that the report, the page and the list of analyses share."""

from stepthree.records.alternatives import Family
from stepthree.records.findings import Finding, Findings

FINDINGS: dict[Finding, str] = {
    "demonstrated": "Demonstrated",
    "conditional": "Conditional",
    "projected": "Projected",
    "not_shown": "Not shown",
}
FAMILIES: dict[Family, str] = {
    "network": "Neural networks",
    "linear": "Linear models",
    "trees": "Boosted trees",
    "reduced": "Models without the features that drive the gap",
    "correction": "Corrections of the contested score",
}


def is_step_one_only(findings: Findings) -> bool:
    return findings.data is not None and findings.data.split is None


def tested_model(findings: Findings) -> str:
    """Only a model that a finding rests on is called an alternative."""
    return "alternative" if findings.finding in ("demonstrated", "conditional") else "candidate"
