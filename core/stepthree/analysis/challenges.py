"""The cross-examination table: what the other side would ask, and what these rows say to it."""

from collections.abc import Callable

from stepthree.analysis.qualifiers import (
    denials,
    describe_bonus,
    describe_leaning,
    harmed_groups,
    name_groups,
    protected_in_use,
)
from stepthree.records.challenges import Challenge, ChallengeCode, Status
from stepthree.records.data import DataSummary
from stepthree.records.design import Design
from stepthree.records.findings import Findings
from stepthree.records.reasons import ReasonCode
from stepthree.records.roles import Denied, Roles
from stepthree.records.thresholds import LEAST_BLOCKS
from stepthree.records.wording import counted, listed, quoted

Answer = tuple[Status, str]
_MADE_ELSEWHERE = "The scores were made elsewhere, so nothing here shows"
_UNKNOWN_OF_OFFERED: dict[ChallengeCode, str] = {
    "time": "whether their model was fitted on the test rows' periods",
    "clusters": "whether their model was fitted on the test rows' clusters",
    "same_person": "whether their model was fitted on these people",
    "stand_in": "which columns their model read",
    "protected_features": "whether their model read a protected attribute",
}


def list_challenges(findings: Findings) -> tuple[Challenge, ...]:
    """For findings that have their verdict. Empty where no model was compared with the contested one."""
    data, settings = findings.data, findings.settings
    if data is None or data.design is None or settings is None or findings.contested is None:
        return ()
    answers = _Answers(findings, data, data.design, settings.roles)
    challenges = []
    for code, (asks, answer, request) in _CHALLENGES.items():
        if (found := answer(answers)) is None:
            continue
        status, detail = found
        if settings.roles.candidate_score and status == "held" and code in _UNKNOWN_OF_OFFERED:
            status, detail = "cannot_be_checked", f"{_MADE_ELSEWHERE} {_UNKNOWN_OF_OFFERED[code]}."
        is_open = status == "cannot_be_checked" or (status == "raised" and code != "other_groups")
        challenges.append(
            Challenge(
                code=code, status=status, asks=asks, detail=detail, request=request if is_open else None
            )
        )
    return tuple(challenges)


class _Answers:
    def __init__(self, findings: Findings, data: DataSummary, design: Design, roles: Roles) -> None:
        self.findings, self.data, self.design, self.roles = findings, data, design, roles

    def _said(self, *codes: ReasonCode) -> str:
        return " ".join(reason.sentence for reason in self.findings.reasons if reason.code in codes)

    def _unnamed(self, kind: Denied) -> Answer | None:
        """What stands where a question of this kind is open, or was answered with no."""
        if asked := [question for question in self.data.questions if question.kind == kind]:
            detail = " ".join(f"{question.evidence} {question.meanwhile}" for question in asked)
            return "raised" if kind == "pool" else "cannot_be_checked", detail
        if answers := denials(self.roles, kind):
            return "cannot_be_checked", f"The user answered that {listed(answers)}."
        return None

    def pools(self) -> Answer:
        if unnamed := self._unnamed("pool"):
            return unnamed
        if self.design.pools is not None:
            return (
                "held",
                f"Volume is matched in each of {counted(self.design.pools, 'pool')}, and the gap is measured "
                "within them.",
            )
        if self.roles.score is None or self.roles.decided_by is None:
            return (
                "cannot_be_checked",
                "No pool is named, and one shows only where both scores and recorded decisions are known.",
            )
        return "does_not_apply", "No column's values have cutoffs of their own."

    def time(self) -> Answer:
        periods = self.design.test_periods
        if said := self._said("too_few_periods"):
            return "cannot_be_checked", said
        if periods is None:
            return self._unnamed("date") or (
                "cannot_be_checked",
                "No date is named, so the test rows are not later than the others. No model reads a "
                "calendar date unless it was put back.",
            )
        later = f"The test rows are later than all the others, and come from {counted(periods, 'period')}."
        if periods < LEAST_BLOCKS:
            return (
                "cannot_be_checked",
                f"{later} That is too few to measure how results vary between periods.",
            )
        return "held", f"{later} The errors allow for what each period shares."

    def clusters(self) -> Answer:
        if said := self._said("too_few_clusters"):
            return "cannot_be_checked", said
        if self.design.test_clusters is None:
            return self._unnamed("cluster") or (
                "does_not_apply",
                "No column's values tell more of the outcome than the contested model allows for, as "
                "branches' would.",
            )
        whose = "that no model trained on" if self.design.test_periods is None else "in later periods"
        return (
            "held",
            f"The test rows come from {counted(self.design.test_clusters, 'cluster')} {whose}, and the "
            "errors are clustered.",
        )

    def same_person(self) -> Answer:
        if said := self._said("repeated_rows"):
            return "raised", said
        if self.design.people == "near_copies":
            return (
                "held",
                "Rows that are near-copies of each other were kept in one part, and count as one person.",
            )
        if self.design.id is not None:
            return (
                "held",
                f"Rows with the same {quoted(self.design.id)} were kept in one part, and count as one "
                "person.",
            )
        return self._unnamed("id") or (
            "does_not_apply",
            "No identifier repeats, and no rows are closer to each other than chance allows.",
        )

    def unseen_outcomes(self) -> Answer:
        if said := self._said("only_selected"):
            return "cannot_be_checked", said
        if self.roles.score is None and self.roles.decided_by is None:
            return "cannot_be_checked", "The rows do not say who was selected."
        if self.design.outcomes == "seen":
            return (
                "does_not_apply",
                "The rejected have outcomes too, and those show no sign of being filled in by rule.",
            )
        if self.findings.finding == "demonstrated":
            return "held", "The test counted every unseen outcome against the alternative."
        lacking = (
            "lack outcomes far more often than the selected"
            if self.design.outcomes == "missing"
            else "have outcomes that were filled in by rule"
        )
        return "cannot_be_checked", f"The rejected {lacking}. {self._said('break_even')}".strip()

    def stated_point(self) -> Answer:
        if self.findings.contested and self.findings.contested.form != "stated":
            return "does_not_apply", "The contested model is measured on the same rows as the candidate."
        if said := self._said("other_base_rate"):
            return "raised", said
        if said := self._said("no_base_rate", "no_stated_rows"):
            return "cannot_be_checked", said
        return "held", "The stated base rate agrees with that of these rows, within chance."

    def timing(self) -> Answer:
        most = listed(quoted(addition.feature) for addition in self.data.additions)
        adding = f" The features that add most to the contested model are {most}." if most else ""
        if self.roles.features_known_at_decision:
            offered = ", and all that the offered scores read," * bool(self.roles.candidate_score)
            return (
                "cannot_be_checked",
                f"The user confirmed that every feature{offered} was known in time, which no row can "
                f"show.{adding}",
            )
        if said := self._said("unconfirmed_features"):
            return "cannot_be_checked", said
        return (
            "held",
            "That is not confirmed, so no credit was taken for predicting the outcome better. A model that "
            f"reads such a column could still not have been used.{adding}",
        )

    def stand_in(self) -> Answer:
        alternative = self.findings.alternative
        if said := self._said("stand_in"):
            return "raised", said
        if alternative is None:
            return "does_not_apply", "No candidate was tested."
        if bonus := describe_bonus(alternative):
            return "raised", bonus
        return "held", "The reduction does not rest on a column that tells the groups apart by itself."

    def protected_features(self) -> Answer:
        scrutiny = self.findings.alternative and self.findings.alternative.scrutiny
        if scrutiny and (leaning := describe_leaning(scrutiny)):
            return "raised", leaning
        if not scrutiny and (read := protected_in_use(self.data.features)):
            return "raised", f"The user put back {listed(map(quoted, read))}."
        left_out = listed((quoted(f.name) for f in self.data.features if f.protected), "or")
        return "held", "No candidate reads a compared attribute" + (
            f", nor {left_out}." if left_out else ", and no other was recognized by its name or values."
        )

    def other_groups(self) -> Answer:
        alternative = self.findings.alternative
        if alternative is None or not alternative.comparisons:
            return (
                "does_not_apply",
                "No candidate was tested."
                if alternative is None
                else "The rows hold no other sizable group.",
            )
        if alternative.decision_gap is None:
            return "cannot_be_checked", "The rows do not say who was selected."
        if harmed := harmed_groups(alternative):
            return (
                "raised",
                f"Significantly fewer are selected, or fall further behind: {name_groups(harmed)}.",
            )
        return "held", f"Of {counted(len(alternative.comparisons), 'other group')}, none loses significantly."

    def weights(self) -> Answer | None:
        """Listed only for a table that has, or seemed to have, counts or weights."""
        if answers := denials(self.roles, "count", "weight"):
            return "cannot_be_checked", f"The user answered that {listed(answers)}."
        if (effective := self.design.effective_test_rows) is not None:
            return (
                "cannot_be_checked",
                f"Step one, the test and the training follow {quoted(self.roles.weight or '')}. The test "
                f"rows tell as much as {effective:,.0f} of equal weight would. No row can show that the "
                "weights are right.",
            )
        return ("held", "Each person who is counted is one row of the search.") if self.roles.count else None

    def estimated_groups(self) -> Answer | None:
        if not self.roles.estimates_groups:
            return None
        return "cannot_be_checked", self._said("blunt_probabilities") or (
            "Nobody's group is recorded. Each condition of the test takes the cautious one of two estimates, "
            "and no model of the search reads a name, an address or a probability. A change could still "
            "favor the reference group among people with the same probabilities."
        )


_CHALLENGES: dict[ChallengeCode, tuple[str, Callable[[_Answers], Answer | None], str | None]] = {
    "pools": (
        "Did people compete only within a requisition, product or site?",
        _Answers.pools,
        "The requisition, product or site of each application, its score, its decision, and the cutoff that "
        "applied.",
    ),
    "time": (
        "Would the result hold in a later period?",
        _Answers.time,
        "The date of each decision, over as many periods as the model was in use.",
    ),
    "clusters": (
        "Does it rest on the luck of particular branches or managers?",
        _Answers.clusters,
        "The branch and the decision maker for each row, from all branches.",
    ),
    "same_person": (
        "Was a model tested on people that it was trained on?",
        _Answers.same_person,
        "An identifier that is the same in all of a person's rows.",
    ),
    "unseen_outcomes": (
        "How would the people who were turned down have done?",
        _Answers.unseen_outcomes,
        "Every application, rejected ones included; any later outcomes of the rejected; and any trial in "
        "which applicants under the cutoff were accepted at random.",
    ),
    "stated_point": (
        "Was the contested model measured on other people?",
        _Answers.stated_point,
        "The contested score for each row, or else the rows, period and base rate behind the stated figures.",
    ),
    "timing": (
        "Was any feature recorded only after the decision?",
        _Answers.timing,
        "The data dictionary, with the time at which each field is recorded and whether it is overwritten.",
    ),
    "stand_in": (
        "Is the change a bonus for a stand-in of the group?",
        _Answers.stand_in,
        "The contested model's inputs, and the business reason for each.",
    ),
    "protected_features": (
        "Does the model decide by a protected attribute?",
        _Answers.protected_features,
        None,
    ),
    "other_groups": (
        "Does another group pay for the change?",
        _Answers.other_groups,
        "The contested decision and every protected attribute for each row.",
    ),
    "weights": (
        "Do the rows stand for everyone who was decided on?",
        _Answers.weights,
        "The rule by which the rows were drawn, with the number of people in each stratum; or all the rows.",
    ),
    "estimated_groups": (
        "Would it hold for the people who really are in the group?",
        _Answers.estimated_groups,
        "Any record of these people's own statement of their group, even for a sample, and any study of how "
        "well the estimates agree with it.",
    ),
}
