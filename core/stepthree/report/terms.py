"""The words that the report, the page and the list of analyses share."""

from collections.abc import Iterator

from stepthree.records.alternatives import Family
from stepthree.records.findings import Finding, Findings
from stepthree.records.settings import ContestedModel, Performance, Settings
from stepthree.records.wording import listed, quoted
from stepthree.report.numbers import count, setting

FINDINGS: dict[Finding, str] = {
    "demonstrated": "Demonstrated",
    "projected": "Projected",
    "not_shown": "Not shown",
}
MEASURES: dict[Performance, str] = {"loss": "loss", "auc": "AUC", "accuracy": "accuracy"}
FAMILIES: dict[Family, str] = {
    "network": "Neural networks",
    "linear": "Linear models",
    "trees": "Boosted trees",
    "reduced": "Models without the features that drive the gap",
    "correction": "Corrections of the contested score",
}


def declaration(settings: Settings) -> str:
    """What an analysis set out to measure, in one line."""
    roles, contested = settings.roles, settings.contested
    protected, reference = (listed(map(quoted, side), "or") for side in (roles.protected, roles.reference))
    parts = [f"{quoted(roles.group)}: {protected} against {reference}"]
    columns = {"outcome": roles.outcome, "score": roles.score, "decision": roles.decision}
    parts += [f"{role} {quoted(column)}" for role, column in columns.items() if column]
    if roles.cutoff is not None:
        parts.append(f"cutoff {roles.cutoff:g}")
    if roles.also:
        parts.append(f"further comparisons on {listed(quoted(also.column) for also in roles.also)}")
    if roles.keep:
        parts.append(f"rows filtered on {listed(map(quoted, roles.keep))}")
    if roles.outcome:
        measure = MEASURES[settings.performance] if settings.performance else "default measure"
        parts += [measure, f"margin {setting(settings.margin)}", f"seed {settings.seed}"]
        parts += _search(settings)
    return "; ".join([*parts, *contested_size(contested)])


def _search(settings: Settings) -> Iterator[str]:
    """The other choices that can turn a finding."""
    roles, budget = settings.roles, settings.time_budget
    yield f"least reduction {setting(settings.least_reduction)}"
    yield f"{settings.effort} effort" if budget is None else f"time budget {budget:g} s"
    lists = {"only the features": roles.features, "left out": roles.exclude, "put back": roles.put_back}
    yield from (f"{label} {listed(map(quoted, names))}" for label, names in lists.items() if names)


def contested_size(contested: ContestedModel) -> list[str]:
    sizes = {"N⁺": contested.parameters, "D⁺": contested.training_rows}
    return [f"{symbol} {count(size)}" for symbol, size in sizes.items() if size]


def is_step_one_only(findings: Findings) -> bool:
    return findings.data is not None and findings.data.split is None


def tested_model(findings: Findings) -> str:
    """Only a model that a finding rests on is called an alternative."""
    return "alternative" if findings.finding == "demonstrated" else "candidate"
