"""Which of the three findings holds, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.frontier.band import Band
from stepthree.inference.estimate import Z
from stepthree.inference.part import Part
from stepthree.records.alternatives import Alternative, Check, Contested
from stepthree.records.arrays import PROTECTED, REFERENCE
from stepthree.records.findings import REFERENCE_BEHIND, Basis, Finding
from stepthree.records.thresholds import LEAST_GROUP, LEAST_TEST_ROWS

_FOR_POWER = 0.8416
"""The normal quantile for passing 80% of the time."""
_MOST_GROWTH = 1000
_MEASURES = {"loss": "loss", "auc": "AUC", "accuracy": "accuracy"}


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    reason: str
    basis: Basis | None = None
    rows_needed: int | None = None


def decide(
    confirming: ConfirmingTest,
    contested: Contested,
    alternative: Alternative | None,
    band: Band | None,
    rows_in_all: int,
) -> Verdict:
    """The strongest finding that holds. `band` is None where there is nothing to project to."""
    contest = confirming.contest
    rows = contest.rows
    if shortage := _shortage(rows):
        enough = max(shortage[0], _growth(confirming, alternative) or 0)
        return Verdict("not_shown", shortage[1], rows_needed=_more_rows(rows_in_all, enough))
    if objection := _objection_to_contested(confirming):
        return Verdict("not_shown", objection)
    if alternative is not None and alternative.passed:
        basis: Basis = "score_gap" if contest.selection is None else "decision_gap"
        return Verdict("demonstrated", _demonstrated(confirming, contested, alternative), basis)

    projected, sentence = _project(confirming, contested, band)
    if projected:
        direction = contest.criteria.direction if contest.reading is None else contest.reading.gap.value
        said = ["No trained model passed the confirming test.", sentence, *_cautions(contested, direction)]
        return Verdict("projected", " ".join(said), "score_gap")
    sentences = [_not_demonstrated(confirming, alternative), sentence]
    if contested.form == "stated":
        sentences.append(
            "A stated point gives little power; the contested model's score for each row would mend that."
        )
    growth = _growth(confirming, alternative)
    return Verdict(
        "not_shown", " ".join(sentences), rows_needed=_more_rows(rows_in_all, growth) if growth else None
    )


def _shortage(rows: Part) -> tuple[float, str] | None:
    """If the test rows are too few: the factor by which they must grow, and a sentence on it."""
    unit = "test rows" if rows.sampling.people == len(rows) else "people in the test rows"
    counts = [(rows.sampling.people, LEAST_TEST_ROWS, "")]
    for code, name in ((PROTECTED, "protected"), (REFERENCE, "reference")):
        counts.append((len(np.unique(rows.person[rows.group == code])), LEAST_GROUP, f" of the {name} group"))
    count, least, whose = min(counts, key=lambda entry: entry[0] / entry[1])
    if count >= least:
        return None
    return least / count, f"There are {count:,} {unit}{whose}, and a finding needs at least {least}."


def _objection_to_contested(confirming: ConfirmingTest) -> str | None:
    criteria = confirming.contest.criteria
    stated = criteria.stated.loss is not None and criteria.performance == "loss"
    if stated and criteria.stated.rows is None:
        return (
            "The stated loss and gap come without their number of rows, so their sampling error is unknown."
        )
    if confirming.advantage.value > 0:
        return None
    if stated:
        return (
            "The stated loss is no lower than that of giving everyone the base rate. It may be in other "
            "units than nats, or come from scores that are not calibrated, which is not held against the "
            "contested model."
        )
    return (
        f"On the test rows the contested model's {_MEASURES[criteria.performance]} is no better than chance, "
        "so almost any model would match it. Check that the outcome is the one that it was meant to predict, "
        "and which values are favorable and selected."
    )


def _demonstrated(confirming: ConfirmingTest, contested: Contested, alternative: Alternative) -> str:
    criteria = confirming.contest.criteria
    within = f"within the {criteria.margin * 100:g}% margin" if criteria.margin else "no worse"
    sentences = [
        f"One model, chosen without the test rows, passed the confirming test on "
        f"{len(confirming.contest.rows):,} of them: its {_MEASURES[criteria.performance]} is {within}, "
        "and its disparity is smaller."
    ]
    if contested.decision_gap is not None and alternative.decision_gap is not None:
        sentences.append(
            "Selecting as many people, it narrows the gap in selection rates from "
            f"{abs(contested.decision_gap) * 100:.1f} to {abs(alternative.decision_gap) * 100:.1f} "
            "percentage points."
        )
    else:
        sentences.append(
            f"It narrows the score gap from {contested.gap:.3f} to {alternative.gap:.3f}. "
            "That gap is one of scores: decisions may be unchanged."
        )
    sentences += _cautions(contested, criteria.direction)
    if worse := [f"{c.protected} ({c.attribute})" for c in alternative.comparisons if c.worsened]:
        sentences.append(
            f"On the test rows it puts these groups significantly further behind: {'; '.join(worse)}."
        )
    return " ".join(sentences)


def _cautions(contested: Contested, direction: float) -> Iterator[str]:
    if direction < 0:
        yield REFERENCE_BEHIND
    if contested.form == "stated":
        yield (
            "The stated loss is taken as given. If it comes from poorly calibrated scores, recalibrating "
            "them would lower it, and the finding might not hold against that."
        )


def _project(confirming: ConfirmingTest, contested: Contested, band: Band | None) -> tuple[bool, str]:
    """Whether the band makes a finding, and a sentence on it. How the law was fitted plays no part."""
    criteria, gap = confirming.contest.criteria, contested.gap
    if criteria.performance != "loss" or gap is None:
        return False, "A projection can be a finding only with loss as the measure."
    if band is None:
        return False, "Without the contested model's size there is nothing to project to."
    if band.unsupported is not None:
        return False, f"The projection is not supported, because {band.unsupported}."
    allowed = -confirming.contest.least_allowed("loss").value
    lower, estimate = band.upper(paired=True).delta(allowed, gap), band.center().delta(allowed, gap)
    if lower is None or estimate is None or lower <= 0:
        return False, "The projection's upper band does not put δ above zero."
    if estimate < criteria.least_reduction * gap or estimate <= (contested.shrinking_delta or 0):
        return False, (
            f"The band puts δ above zero, but its cautious estimate of {estimate:.3f} is under the least "
            "reduction, or no more than merely shrinking the contested scores would buy."
        )
    return True, (
        "The supported projection estimates that a model of the contested size could keep its loss within "
        f"the margin with a score gap at least {lower:.3f} smaller than the contested {gap:.3f} (a 97.5% "
        "lower bound). This is an estimate about the score gap of models that nobody trained, and decisions "
        "may be unchanged."
    )


def _not_demonstrated(confirming: ConfirmingTest, alternative: Alternative | None) -> str:
    if alternative is None:
        return (
            "Every candidate was constant or put another declared group further behind, so none was tested."
        )
    criteria = confirming.contest.criteria
    failures = {
        "performance": f"that its {_MEASURES[criteria.performance]} is within the margin",
        "disparity": "that its disparity is smaller, beyond what chance buys at the same cost",
        "reversal": "that it leaves no gap as large in the other direction",
    }
    if failed := [failures[check.name] for check in alternative.checks if not check.passed]:
        return f"For the one candidate tested, the test rows do not establish {', nor '.join(failed)}."
    return (
        f"The one candidate tested narrows the gap by {alternative.reduction or 0:.1%}, which is under "
        f"the least reduction of {criteria.least_reduction * 100:g}%."
    )


def _growth(confirming: ConfirmingTest, alternative: Alternative | None) -> float | None:
    """By what factor the rows would have to grow for the failed checks to come out clearly, either way."""
    if alternative is None or confirming.contested_gap.value <= 0:
        return None
    criteria = confirming.contest.criteria

    def growth(check: Check, declared: float) -> float:
        # An estimate nearer to zero than half the declared allowance is taken to be that far from it.
        room = max(abs(check.estimate), declared / 2, 1e-9)
        return ((Z + _FOR_POWER) * check.error / room) ** 2

    least_gap = criteria.least_reduction * confirming.contested_gap.value
    allowances = {"performance": criteria.margin * confirming.advantage.value}
    failed = [check for check in alternative.checks if not check.passed]
    if not failed or any(check.estimate + Z * check.error < 0 for check in failed):
        return None
    most = max(growth(check, allowances.get(check.name, least_gap)) for check in failed)
    return most if 1 < most <= _MOST_GROWTH else None


def _more_rows(rows: int, growth: float) -> int:
    """Rounded up to two digits, since it is a rough figure."""
    more = max(rows * (growth - 1), 1)
    unit = int(10 ** max(floor(log10(more)) - 1, 0))
    return ceil(more / unit) * unit
