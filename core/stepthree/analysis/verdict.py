"""Which finding holds, and why."""

from dataclasses import dataclass

import numpy as np

from stepthree.alternatives.contest import Tested
from stepthree.analysis import reasons
from stepthree.analysis.power import rows_needed
from stepthree.analysis.qualifiers import list_qualifiers, projected_bonus
from stepthree.analysis.questions.asking import state_question
from stepthree.inference.forms import Form
from stepthree.inference.measures import declared_measure
from stepthree.inference.part import Part
from stepthree.records.alternatives import Contested
from stepthree.records.arrays import PROTECTED, REFERENCE
from stepthree.records.findings import Basis, Finding, Findings
from stepthree.records.reasons import Reason
from stepthree.records.review import Review
from stepthree.records.settings import MEASURES
from stepthree.records.thresholds import LEAST_GROUP, LEAST_TEST_ROWS


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    reasons: tuple[Reason, ...]
    qualifiers: tuple[Reason, ...] = ()
    basis: Basis | None = None
    rows_needed: int | None = None

    def figures(self) -> dict[str, object]:
        """As fields of the findings."""
        said = self.reasons + self.qualifiers
        return vars(self) | {"reasons": said, "reason": " ".join(reason.sentence for reason in said)}


def decide(review: Review, measured: Findings, form: Form, tested: Tested | None) -> Verdict:
    """The strongest finding that holds. `measured` has every figure, and no finding yet."""
    contested, alternative = measured.contested, measured.alternative
    if contested is None:
        return Verdict("not_shown", (reasons.NO_CONTESTED,))
    if review.withholding:
        return Verdict("not_shown", review.withholding)
    rows = review.data.modelling.used.total if review.data.modelling else len(form.rows)
    if shortage := _shortage(form.rows):
        asked = [
            Reason(code="open_question", sentence=state_question(q))
            for q in review.data.questions
            if q.kind == "id"
        ]
        return Verdict("not_shown", (shortage[1], *asked), rows_needed=rows_needed(tested, rows, shortage[0]))
    if objection := _no_advantage(form):
        return Verdict("not_shown", (objection,))
    if tested is not None and tested.scrutiny is not None and tested.is_suspect:
        return Verdict("not_shown", tuple(reasons.suspected(tested.scrutiny)))
    if tested is not None and alternative is not None and tested.passed:
        return Verdict(
            "conditional" if tested.assumes_odds else "demonstrated",
            tuple(reasons.passed(tested, measured, contested, alternative)),
            tuple(list_qualifiers(measured, alternative, form.criteria.direction)),
            "score_gap" if form.output.selection is None else "decision_gap",
        )
    projection = _project(review, measured, form, contested)
    if projection.code == "projected":
        behind = form.criteria.direction
        if form.probabilities is not None:
            behind = int(np.sign(form.rows.score_contrast.weights @ form.probabilities))
        stand_in = projected_bonus(measured, review.grid.stand_ins if review.grid else {})
        qualifiers = (*stand_in, *list_qualifiers(measured, None, behind))
        return Verdict("projected", (reasons.NONE_PASSED, projection), qualifiers, "score_gap")
    said = [*reasons.failed(tested, measured), *([projection] if measured.cells else [])]
    if contested.form == "stated":
        said.append(reasons.STATED_IS_WEAK)
    return Verdict("not_shown", tuple(said), rows_needed=rows_needed(tested, rows))


def _shortage(rows: Part) -> tuple[float, Reason] | None:
    """If the test rows are too few: the factor by which they must grow, and a sentence on it."""
    unit = "test rows" if rows.sampling.people == len(rows) else "people in the test rows"
    counts = [(rows.sampling.people, LEAST_TEST_ROWS, "")]
    for code, name in ((PROTECTED, "protected"), (REFERENCE, "reference")):
        compared = (rows.group == code) & (rows.contrast.weights != 0)
        whose = f" of the {name} group{'' if rows.pool is None else ' in pools that hold both groups'}"
        counts.append((len(np.unique(rows.person[compared])), LEAST_GROUP, whose))
    if (rows.outcome < 0).any():
        seen = len(np.unique(rows.person[rows.representative]))
        counts.append((seen, LEAST_TEST_ROWS // 2, " that were selected and have an outcome"))
    count, least, whose = min(counts, key=lambda entry: entry[0] / entry[1])
    if count >= least:
        return None
    sentence = f"There are {count:,} {unit}{whose}, and a finding needs at least {least}."
    return least / max(count, 1), Reason(code="too_few_rows", sentence=sentence)


def _no_advantage(form: Form) -> Reason | None:
    criteria = form.criteria
    is_unseen = criteria.performance == "unfavorable_rate"
    if declared_measure(form).advantage.value > 0 or (
        is_unseen and criteria.settings.margin_points is not None
    ):
        return None
    sentence = (
        f"On the test rows the contested model's {MEASURES[criteria.performance]} is no better than chance, "
        "so almost any model would match it. Check that the outcome is the one that it was meant to predict, "
        "and which values are favorable and selected."
    )
    if is_unseen:
        sentence = (
            "The selected who are nearest to the cutoff did no worse than the rest, so these rows show no "
            "advantage over chance to take a share of. Give the margin in points (--margin-points)."
        )
    return Reason(code="no_better_than_chance", sentence=sentence)


def _project(review: Review, measured: Findings, form: Form, contested: Contested) -> Reason:
    """Whether the projection makes a finding."""
    projection, gap = measured.projection, contested.gap

    def no(sentence: str) -> Reason:
        return Reason(code="not_projected", sentence=sentence)

    if form.criteria.performance != "loss" or gap is None:
        return no("A projection can be a finding only with loss as the measure.")
    if projection is None or measured.curves is None:
        return no("Too few networks lie on the measured frontiers for the law to be fitted.")
    is_sized = review.settings.contested.is_sized
    if contested.form == "score" and not is_sized:
        # It would speak only of corrections no larger than those that the search has just tried.
        return no("With scores for each row, a projection is a finding only at a given size of the model.")
    if form.rows.pool is not None:
        return no("The projection is of the gap over all pools together, so it can be no finding here.")
    if not form.criteria.spends_credit:
        return no("A projection can be a finding only once the features are confirmed as known in time.")
    if not projection.supported:
        return no(projection.reason)
    lower, central, shrinking = (
        projection.delta_lower or 0,
        projection.delta_central or 0,
        contested.shrinking_delta or 0,
    )
    if lower <= 0:
        return no("The projection's band does not put δ above zero.")
    if lower <= shrinking:
        return no(
            f"The projection's lower bound on δ, {lower:.3f}, is no more than the {shrinking:.3f} that "
            "merely shrinking the contested scores would buy, which changes no decision."
        )
    if central < review.settings.least_reduction * gap:
        return no(f"The projection's central estimate of δ, {central:.3f}, is under the least reduction.")
    unsized = "" if is_sized else " That size was not given, and is taken to be no less than the networks'."
    return Reason(
        code="projected",
        sentence="The supported projection estimates that a model of the contested size could keep its loss "
        f"within the margin with a score gap at least {lower:.3f} smaller than the contested {gap:.3f} (a "
        f"97.5% lower bound).{unsized} Merely shrinking the scores would buy {shrinking:.3f} of that. This "
        "is an estimate about the score gap of models that nobody trained, and decisions may be unchanged.",
    )
