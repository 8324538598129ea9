"""The search's part of the findings: the candidate that is named, and the best of each family beside it."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from stepthree.alternatives.contest import Contest, Tested
from stepthree.alternatives.describing import describe_alternative, describe_fallback, describe_figures, price
from stepthree.alternatives.impact import describe_comparisons
from stepthree.alternatives.reliance import Shuffles
from stepthree.alternatives.swaps import describe_unseen
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.qualifiers import harmed_among
from stepthree.records.alternatives import Alternative, Best, StandIn
from stepthree.records.card import POINTS_PER_LOG_ODDS, Card, PrintedCard

_UNDONE_BY_STAND_IN = 0.5
"""The share of the reduction that must rest on stand-ins for a model to be labelled."""
_MOST_OF_THE_GAIN = 2 / 3


def search_figures(contest: Contest, prepared: Prepared) -> dict[str, object]:
    """As fields of the findings."""
    summary = contest.field.summary().model_copy(update={"ceiling": contest.ceiling()})
    if (named := contest.named) is None:
        return {"search": summary}
    form = named.confirming.form
    is_unseen = form.criteria.performance == "unfavorable_rate"
    return {
        "search": summary,
        "alternative": _alternative(contest, named, prepared),
        "candidates": tuple(_bests(contest, prepared)),
        "unseen": describe_unseen(form, named.conditions.output) if is_unseen else None,
    }


def _stand_ins(prepared: Prepared) -> dict[str, float]:
    return prepared.review.grid.stand_ins if prepared.review.grid else {}


def _undone_by_stand_ins(shuffles: Shuffles, prepared: Prepared) -> float:
    return (shuffles.undone(list(stand_ins)) or 0) if (stand_ins := _stand_ins(prepared)) else 0


def _alternative(contest: Contest, named: Tested, prepared: Prepared) -> Alternative:
    shuffles, stand_ins = Shuffles(named, prepared.search), _stand_ins(prepared)
    alternative = describe_alternative(
        named, shuffles, contest.cutoffs(named), prepared.comparisons, prepared.pools
    )
    if (undone := _undone_by_stand_ins(shuffles, prepared)) < _UNDONE_BY_STAND_IN:
        return alternative
    feature, *others = sorted(stand_ins, key=lambda name: -(shuffles.undone([name]) or 0))
    plain = next((each for each in contest.results if each.climb.entrant.restriction == "plain"), None)
    stand_in = StandIn(
        feature=feature,
        balanced_accuracy=stand_ins[feature],
        undone=undone,
        others=tuple(others),
        without=plain and describe_fallback(plain),
    )
    return alternative.model_copy(update={"stand_in": stand_in})


def _bests(contest: Contest, prepared: Prepared) -> Iterator[Best]:
    gains = {each.name: each.conditions.reduction or 0 for each in contest.results if each.passed}
    simplest = next(
        (name for name, gain in gains.items() if gain >= _MOST_OF_THE_GAIN * max(gains.values())), None
    )
    attribute = prepared.comparisons[0].attribute
    for tested in contest.results:
        entrant, harmed, undone = tested.climb.entrant, [], 0.0
        shuffles = Shuffles(tested, prepared.search)
        is_put_forward = tested.name == simplest or (tested.passed and entrant.family == "card")
        if tested.passed:
            others = describe_comparisons(
                tested.confirming, tested.conditions.output, prepared.comparisons[1:]
            )
            harmed = harmed_among(others, attribute)
            undone = _undone_by_stand_ins(shuffles, prepared)
        figures = {
            "name": tested.name,
            "family": entrant.family,
            "restriction": entrant.restriction,
            "description": tested.description,
            "passed": tested.passed,
            "was_tested": tested.climb.was_tested,
            "level": tested.level,
            "rungs_passed": len(tested.climb.passed),
            "reduction": tested.conditions.reduction,
            "price": price(tested),
            "is_named": tested is contest.named,
            "is_simplest": tested.name == simplest and entrant.family != "offered",
            "rests_on_stand_in": undone >= _UNDONE_BY_STAND_IN,
            "harms": tuple(f"{each.protected} ({each.attribute})" for each in harmed),
            "against": shuffles.against() if is_put_forward else (),
            "card": _printed_card(contest, tested, prepared),
            "scrutiny": tested.scrutiny,
        }
        yield Best.model_validate(figures | describe_figures(tested))


def _printed_card(contest: Contest, tested: Tested, prepared: Prepared) -> PrintedCard | None:
    """Points that everyone gets are taken off the cutoff."""
    if tested.candidate is None or not isinstance(card := tested.candidate.model, Card):
        return None
    calibration, cutoffs, roles = (
        tested.candidate.calibration,
        contest.cutoffs(tested),
        prepared.review.settings.roles,
    )

    def total(cutoff: float) -> float:
        if calibration is None:
            return POINTS_PER_LOG_ODDS * float(logit(cutoff)) - card.base
        return (
            float(card.start(np.interp([logit(cutoff)], calibration.logits, calibration.scores))[0])
            - card.base
        )

    read = {roles.score, *(line.condition.feature for line in card.lines)}
    missing = prepared.search.encoder.missing
    return PrintedCard(
        card=card.model_copy(update={"base": 0.0}),
        score=roles.score,
        lower_is_favorable=roles.lower_is_favorable,
        cutoff=total(cutoffs.overall),
        pool=roles.pool,
        pool_cutoffs={prepared.pools[pool]: total(cutoff) for pool, cutoff in cutoffs.by_pool.items()},
        missing={name: codes for name, codes in missing.items() if name in read},
    )
