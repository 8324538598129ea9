"""Why a finding is what it is. Logic and replay read the code, so the sentence may change freely."""

from typing import Literal

from stepthree.records.base import Record

ReasonCode = Literal[
    # Nothing could be compared.
    "no_outcome",
    "no_contested",
    "trained_elsewhere",
    # No finding can rest on these rows.
    "open_question",
    "too_few_rows",
    "too_few_clusters",
    "too_few_periods",
    "repeated_rows",
    "gap_from_exclusions",
    "only_selected",
    "blunt_probabilities",
    "no_better_than_chance",
    "no_stated_rows",
    "no_base_rate",
    "other_base_rate",
    "unconfirmed_features",
    "saw_outcomes",
    "reads_group",
    # The confirming test.
    "passed",
    "passed_conditionally",
    "narrows",
    "turns",
    "simplest",
    "volumes",
    "counts_against",
    "no_candidate",
    "checks_failed",
    "small_reduction",
    "lottery",
    "no_disparity",
    "break_even",
    "without_credit",
    "unsure_level",
    # The projection.
    "projected",
    "not_projected",
    # Cautions.
    "reference_behind",
    "stated_point",
    "few_periods",
    "worsens_others",
    "estimated_groups",
    "stand_in",
    "reads_protected",
    "rests_on_answer",
    "made_elsewhere",
    "leans_to_group",
]


class Reason(Record):
    code: ReasonCode
    sentence: str
