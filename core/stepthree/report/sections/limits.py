"""Assumptions, limits, measured error rates, and the case's other analyses."""

from collections.abc import Iterator, Sequence

from stepthree.records.filing import OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.records.validity import ErrorRates, Rate
from stepthree.report.aspects import is_offered
from stepthree.report.blocks import Block, Bullets, Cell, Heading, Table
from stepthree.report.certainty import IF_HONEST, UNMEASURED, describe_others
from stepthree.report.disclosure import declaration
from stepthree.report.numbers import Number, count, frequency
from stepthree.report.reservations import NOT_SHOWN_MEANS
from stepthree.report.step_one import unadjusted
from stepthree.report.terms import FINDINGS

LAW_ASSUMPTIONS = (
    "The formula was derived as an upper bound, apart from one dropped term (a third moment), for one kind "
    "of data: the features are independent of group membership, and membership shifts everyone's log odds "
    "of a favorable outcome by the same amount. Real data are seldom like that.",
    "It takes a model's excess loss to be the same at every gap, and its bias to be the same in both groups, "
    "so that size only moves the curve up or down.",
    "Its term for size is borrowed from studies of language models.",
    "The rows must come from the same population as the contested model's own.",
    "Its authors call the result conservative. Once the constants are fitted to data it is no longer a "
    "bound, and can err on the hopeful side. For that reason no finding rests on the height of the fitted "
    "curve.",
)


def the_limits(findings: Findings) -> Iterator[Block]:
    limits = list(findings.data.limits) if findings.data else []
    if findings.data is None:
        limits.append(
            "Step Three saw neither the rows nor the models, and checked none of the figures supplied."
        )
    else:
        limits.append(
            "The figures describe the rows supplied. If those are not typical, neither are the figures."
        )
    if findings.disparity:
        limits.append(unadjusted(findings))
    if is_offered(findings):
        limits.append("Only the offered scores were tested. A search may find a model that does better.")
    elif findings.alternative:
        limits.append("The search covers a few families of models. One that it did not try may do better.")
    if findings.contested_model.loss is not None:
        limits.append(
            "The contested loss and gap are taken as stated. A comparison with them has less power, and "
            "says nothing about decisions; the contested model's score for each row would mend that."
        )
    if findings.finding == "not_shown":
        limits.append(NOT_SHOWN_MEANS)
    yield Bullets(limits)


def the_error_rates(findings: Findings) -> Iterator[Block]:
    if findings.fit:
        yield Heading("What the scaling law assumes")
        yield Bullets(LAW_ASSUMPTIONS)
    yield Heading("How often the method is wrong")
    if findings.data is None:
        yield (
            "No error rate applies to a fit of points that were trained elsewhere, and no finding rests on "
            "one."
        )
        return
    yield (
        "By design, at most 2.5% of analyses end in a false finding about a tested model, and 2.5% in a "
        'false "projected", and so 5% in all, when each is declared beforehand. For "conditional" that holds '
        "only if its assumption does. Such a rate is a share of all analyses. It is not the chance that this "
        "one's finding is wrong." + IF_HONEST * is_offered(findings)
    )
    yield _error_rates(findings.error_rates) if findings.error_rates else UNMEASURED


def _error_rates(rates: ErrorRates) -> Table:
    def row(label: str, rate: Rate | float) -> tuple[Cell, ...]:
        if not isinstance(rate, Rate):
            return label, frequency(rate), Number("–"), Number("–")
        low, high = map(frequency, rate.interval)
        return label, frequency(rate.value), Number(f"{low} to {high}"), count(rate.trials)

    measured: dict[str, Rate | float | None] = {
        "A false finding": rates.false_findings,
        "A candidate that was placed just outside one condition met it": rates.just_outside,
        "A false finding, in the worst population": rates.worst_world,
        "A false finding, for the worst kind of contested model": rates.worst_scenario,
        "A model passed, where some model truly halves the gap within the margin": rates.power,
        "A question about a harmless column withheld any finding": rates.needless_questions,
        "For comparison: the published scaling law alone claims an alternative where none exists": (
            rates.plain_false_findings
        ),
        "A supported projection's lower bound is no more than the true δ": rates.bound_holds,
        "The band lies on or above the true frontier": rates.band_covers_truth,
        "The band lies on or above networks trained on eight times the rows": rates.band_covers_trained,
    }
    return Table(
        "error-rates",
        f"Measured error rates of version {rates.method_version} of the method",
        ("Share of trials", "Rate", "95% interval", "Trials"),
        [row(label, rate) for label, rate in measured.items() if rate is not None],
        f"Measured on simulated {rates.tables or 'tables of independent rows'}, from {count(rates.worlds)} "
        "populations whose truth is known. The rates are no guarantee for any one real table.",
    )


def the_others(findings: Findings, others: Sequence[OtherAnalysis] | None) -> Iterator[Block]:
    yield describe_others(others)
    if others is None:
        return
    is_named = any(other.is_named for other in others)
    if not is_named:
        yield (
            "Analyses made in another case, or with other software, cannot be known. Nor is a record kept of "
            "choices that were tried but never started, although the impact ratio is shown before the start."
        )
    if not others:
        return
    if findings.settings:
        yield f"For comparison, this analysis declared {declaration(findings.settings)}."
    yield Table(
        "others",
        "The other analyses that were named" if is_named else "Every other analysis in the case",
        ("Analysis", "File", "What differed from this one", "What it found"),
        [
            (
                other.name + (f", started {other.started.isoformat()}" if other.started else ""),
                other.table,
                other.differs or other.declared,
                _result_of(other),
            )
            for other in others
        ],
        "" if is_named else "Cancelled and failed analyses are included.",
    )


def _result_of(other: OtherAnalysis) -> str:
    if not other.finding:
        return other.state.capitalize()
    return f"{FINDINGS[other.finding]}{', with qualifications' * other.qualified}. {other.found}".strip()
