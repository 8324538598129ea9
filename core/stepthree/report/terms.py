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
    "reduced": "Dropping or capping inputs",
    "card": "Points card",
    "linear": "Linear model",
    "trees": "Decision trees",
    "network": "Neural network",
    "offered": "Scores made elsewhere",
    "correction": "Corrections of the contested score",
}


def is_step_one_only(findings: Findings) -> bool:
    return findings.data is not None and findings.data.split is None


def tested_model(findings: Findings) -> str:
    """Only a model that a finding rests on is called an alternative."""
    return "alternative" if findings.finding in ("demonstrated", "conditional") else "candidate"
