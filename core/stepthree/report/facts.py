"""The few figures that the first screen and the summary page set side by side."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative
from stepthree.records.disparity import Disparity, GroupRate
from stepthree.records.findings import Findings
from stepthree.records.wording import listed
from stepthree.report.aspects import assumption, by_estimate, fell_short, names_a_model, turns, within_pools
from stepthree.report.blocks import Facts
from stepthree.report.effect import describe_price
from stepthree.report.margins import SHORT_NAMES, amount, declared_margin, is_a_rate
from stepthree.report.naming import capitalized, column_name, compared
from stepthree.report.numbers import TOO_FEW, count, decimal, interval, p_value, per_thousand, percent
from stepthree.report.step_one import best_p, could_be_chance, counted_rows, is_selected_alone
from stepthree.report.terms import FAMILIES, tested_model
from stepthree.report.trial import Trial, trial_of

Fact = tuple[str, str]


def key_facts(findings: Findings) -> list[Facts]:
    facts = []
    trial = trial_of(findings) if names_a_model(findings) or fell_short(findings) else None
    if pair := findings.disparity or findings.outcome_disparity:
        items = [
            ("Compared", capitalized(compared(pair))),
            *([("Only rows where", pair.among)] if pair.among else []),
        ]
        if findings.disparity:
            rows = counted_rows(pair, pair.protected.rows + pair.reference.rows)
            facts.append(
                Facts(f"The disparity, in all {rows} of the two groups", [*items, *_disparity(pair)])
            )
        else:
            facts.append(Facts("The groups", items))
    if findings.finding == "projected":
        facts.append(Facts("The projection", list(_projected(findings))))
    elif findings.alternative and trial and findings.data and findings.data.split:
        name = "The alternative" if names_a_model(findings) else "The nearest candidate"
        title = f"{name}, on the {count(findings.data.split.test.total)} test rows"
        title += " (no finding rests on it)" * (not names_a_model(findings))
        facts.append(Facts(title, list(_tested(findings, findings.alternative, trial))))
    return facts


def _disparity(found: Disparity) -> Iterator[Fact]:
    yield "Selected", " against ".join(_rate(found, group) for group in (found.protected, found.reference))
    if is_selected_alone(found):
        return
    if found.too_few:
        yield "Impact ratio", TOO_FEW.capitalize()
        return
    ratio = _ratio(found.impact_ratio, found.impact_ratio_interval)
    test = _test(found, found.impact_ratio_interval, found.z, found.fisher_p)
    shortfall = f"{_shortfall(found.shortfall)} than at the reference group's rate"
    shortfall += ", in a sample of this size" * bool(found.weight)
    if found.estimated:
        ratio += f" by the weighted estimate, and {decimal(found.estimated.linear_ratio)} by the linear one"
    if (within := found.within_pools) is None:
        yield "Impact ratio", f"{ratio}; 1 is equal rates"
        yield "Chance?", capitalized(test)
        yield "Shortfall", capitalized(shortfall)
        return
    pooled = TOO_FEW, "it cannot be told", TOO_FEW
    if within.pools and not within.too_few:
        pooled = (
            _ratio(within.impact_ratio, within.impact_ratio_interval),
            _test(found, within.impact_ratio_interval, within.z, best_p(within)),
            _shortfall(within.shortfall),
        )
    pools = f"Within each {listed(map(column_name, within.columns), most=3)}"
    names = "Impact ratio", "Chance?", "Shortfall"
    for name, together, apart in zip(names, (ratio, test, shortfall), pooled, strict=True):
        yield name, f"All rows together: {together}.\n{pools}: {apart}"


def _rate(found: Disparity, group: GroupRate) -> str:
    if found.weight or found.estimated:
        return f"{'a weighted' if found.weight else 'an estimated'} {percent(group.rate)}"
    return f"{percent(group.rate)} ({count(group.selected)} of {count(group.rows)})"


def _ratio(ratio: float | None, bounds: tuple[float, float] | None) -> str:
    return f"{decimal(ratio)}" + (f" (95% interval {interval(bounds)})" if bounds else "")


def _shortfall(shortfall: float | None) -> str:
    if shortfall is None:
        return "an unknown number fewer selected"
    return f"{count(abs(shortfall))} {'more' if round(shortfall) < 0 else 'fewer'} selected"


def _test(found: Disparity, bounds: tuple[float, float] | None, z: float | None, p: float | None) -> str:
    """Only the interval allows for clusters and repeated people, so without one nothing is ruled out."""
    figures = [] if z is None else [f"{decimal(abs(z), 1)} standard errors"]
    figures += [] if p is None else [f"p {'' if p < 0.0001 else '= '}{p_value(p)}"]
    given = f" ({', '.join(figures)}{', taking the rows as independent' * bool(found.allows_for)})"
    if could_be_chance(bounds, p):
        answer = "it could be"
    else:
        answer = "it cannot be told" if bounds is None and (found.allows_for or p is None) else "unlikely"
    return answer + given * bool(figures)


def _tested(findings: Findings, tested: Alternative, trial: Trial) -> Iterator[Fact]:
    name = tested_model(findings)
    added = ", added to the contested score" * (tested.reads_contested_score and tested.family != "reduced")
    yield "Kind of model", FAMILIES[tested.family] + added * (tested.family != "offered")
    gaps = f"{trial.gap(trial.gap_before, '')} to {trial.gap(abs(trial.gap_after))}"
    gaps += " the other way" * (turns(findings) or trial.gap_after < 0)
    if trial.of_decisions and findings.contested:
        yield (
            f"Impact ratio{within_pools(findings)}",
            f"{decimal(tested.impact_ratio)}, against the contested model's "
            f"{decimal(findings.contested.impact_ratio)}. The gap in rates goes from "
            f"{gaps}{by_estimate(findings)}",
        )
    else:
        yield "Score gap", f"It goes from {gaps}"
    if tested.price:
        yield "Price", describe_price(findings, tested.price)
    measure = SHORT_NAMES[trial.measure]
    change = f"{amount(trial.measure, abs(trial.cost))} {'worse' if trial.cost > 0 else 'better'}"
    if trial.measure != "unfavorable_rate" or not tested.price:
        yield capitalized(measure), f"{change} than the contested model's{assumption(findings)}"
    yield "Margin", _margin(findings)
    if names_a_model(findings) and tested.volumes:
        yield "Other cutoffs", tested.volumes.sentence(name).removesuffix(".")


def _margin(findings: Findings) -> str:
    meaning, size = findings.margin_meaning, declared_margin(findings)
    if meaning is None or meaning.more_per_thousand is None:
        return size
    more = f"{per_thousand(meaning.more_per_thousand)} more unfavorable outcomes in 1,000 selected"
    return (
        f"{size}, or {more}"
        if is_a_rate(meaning.measure)
        else f"{size}, comparable to {more}, though that count is not what is tested"
    )


def _projected(findings: Findings) -> Iterator[Fact]:
    projection, contested = findings.projection, findings.contested
    if projection is None or contested is None:
        return
    stated = ", as stated" * (contested.form == "stated")
    yield "Contested score gap", f"{decimal(contested.gap)}{stated}"
    yield (
        "Could be smaller by",
        f"At least {decimal(projection.delta_lower)}, and by the central estimate "
        f"{decimal(projection.delta_central)}",
    )
    yield "Margin", _margin(findings)
