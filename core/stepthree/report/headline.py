"""The finding in one sentence, with all that must stand beside it."""

from stepthree.records.filing import Filing
from stepthree.records.findings import Findings
from stepthree.records.releases import caution_about
from stepthree.report.aspects import is_earlier, lacks_outcomes, turns, within_pools
from stepthree.report.margins import keeps_performance
from stepthree.report.step_one import in_brief, limited_to
from stepthree.report.terms import FINDINGS, is_step_one_only


def headline(findings: Findings) -> str:
    return " ".join([finding_in_words(findings), *qualifiers(findings)])


def finding_in_words(findings: Findings) -> str:
    """Never to be shown without its `qualifiers`."""
    if is_earlier(findings):
        return f'By an earlier method, the finding was "{FINDINGS[findings.finding].lower()}".'
    if is_step_one_only(findings):
        return (
            f"This analysis measures disparity only{in_brief(findings)}. It did not look for an "
            'alternative model, so on that question the finding is "not shown".'
        )
    rates = (
        f"selection rates{within_pools(findings)}" if findings.basis == "decision_gap" else "average scores"
    )
    gap, keeps = (
        f"a smaller gap between the two groups' {rates}",
        keeps_performance(findings),
    )
    tested = f"one tested model has {gap} than the contested model{limited_to(findings)}"
    if turns(findings):
        tested += ", though the gap turns and puts the other group behind"
    match findings.finding:
        case "demonstrated":
            worst = ", whatever the outcomes that nobody saw" * lacks_outcomes(findings)
            return f"Demonstrated: {tested}, with {keeps}{worst}."
        case "conditional":
            odds = findings.settings.unseen_odds if findings.settings else None
            return (
                f"Conditional: {tested}, with {keeps}, if those whom it newly selects have at most {odds:g} "
                "times the odds of an unfavorable outcome of the selected nearest to the cutoff."
            )
        case "projected":
            return (
                "Projected: no model was demonstrated, but a projection estimates that a model as large as "
                f"the contested one could have {gap}{limited_to(findings)}, with {keeps}."
            )
        case "not_shown":
            return (
                "Not shown: this analysis does not establish whether a model with less disparity and "
                "similar performance exists."
            )


def qualifiers(findings: Findings) -> list[str]:
    caution = caution_about(findings.method)
    return [caution] if caution else [reason.sentence for reason in findings.qualifiers]


def legends(findings: Findings, filing: Filing) -> list[str]:
    """What heads every page and sheet."""
    simulated = "SIMULATED DATA: NO REAL PERSON OR MODEL IS DESCRIBED" if findings.simulated else ""
    earlier = "BY AN EARLIER METHOD, WHICH LACKED CHECKS THAT CAN OVERTURN IT" if is_earlier(findings) else ""
    return [" ".join(legend.split()) for legend in (filing.legend, simulated, earlier) if legend]
