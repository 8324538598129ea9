"""Whether a column with no role would change step one, if it were a count or a sampling weight."""

import math
import shlex
from dataclasses import dataclass

import numpy as np

from stepthree.records.arrays import PROTECTED, REFERENCE, Floats, Ints
from stepthree.records.values import ValuesQuestion, ValuesQuestionError
from stepthree.records.wording import quoted
from stepthree.sample.multipliers import Multiplier, find_multipliers
from stepthree.sample.rows import Sample

_SURE = 3.0
"""Standard errors. Up to six figures are tried, so a column of noise is seldom asked about."""
_LEAST_CHANGE = 0.01
"""Of a rate or of the ratio. In a very large table a smaller change is sure, and still no matter."""


@dataclass(frozen=True)
class _Reading:
    figures: Floats
    """The protected group's rate, the reference group's, and their ratio."""
    influence: Floats
    """[figures, rows]: what each of a row's people adds to them."""

    def __str__(self) -> str:
        own, other, ratio = self.figures
        return f"{own:.1%} against {other:.1%}" + (f", a ratio of {ratio:.3f}" if other else "")


def ask_about_multipliers(sample: Sample) -> None:
    """Raises ValuesQuestionError where the table can be read in two ways that differ beyond chance."""
    answers = {"are selected at": sample.selected, "have favorable outcomes at": sample.outcome}
    for suspect in find_multipliers(sample):
        for verb, answer in answers.items():
            if answer is None:
                continue
            plain, other = _read(sample, answer, 1.0), _read(sample, answer, suspect.values)
            if plain and other and (suspect.is_plain or _differ(sample, suspect, plain, other)):
                raise _question(suspect, verb, plain, other)


def _read(sample: Sample, answer: Ints, factor: Floats | float) -> _Reading | None:
    each = (answer >= 0) * factor * (1 if sample.weight is None else sample.weight)
    rates, influences = [], []
    for code in (PROTECTED, REFERENCE):
        own = sample.groupings[0].members(code) * each
        mass = own if sample.count is None else own * sample.count
        if not mass.any():
            return None
        rates.append(float(np.average(answer, weights=mass)))
        influences.append(own * (answer - rates[-1]) / mass.sum())
    below = rates[1] or math.inf
    ratio = rates[0] / below
    influences.append((influences[0] - ratio * influences[1]) / below)
    return _Reading(np.array([*rates, ratio]), np.array(influences))


def _differ(sample: Sample, suspect: Multiplier, plain: _Reading, other: _Reading) -> bool:
    if suspect.in_cells:
        # The rows are no sample of anything, so chance is that of the people who are counted.
        variances = np.square(other.influence) @ (1 / suspect.values.clip(min=1))
    else:
        apart = (other.influence - plain.influence) * (1 if sample.count is None else np.sqrt(sample.count))
        variances = np.array([np.square(np.bincount(sample.person, each)).sum() for each in apart])
    change = np.abs(other.figures - plain.figures)
    return bool(((change > _SURE * np.sqrt(variances)) & (change > _LEAST_CHANGE)).any())


def _question(suspect: Multiplier, verb: str, plain: _Reading, other: _Reading) -> ValuesQuestionError:
    name, kind = quoted(suspect.column), suspect.kind
    what, asks = ("a count of people", f"Does each row stand for as many people as {name} says?")
    if kind == "weight":
        what, asks = "a sampling weight", f"Are the rows a sample, with {name} as its weight?"
    evidence = (
        f"{name} looks like {what}. If it is, the protected and the reference group {verb} {other}. If it is "
        f"not, that is {plain}."
    )
    remedy = (
        f"If so, give --{kind} {shlex.quote(suspect.column)}. "
        f"If not, give --not-a {shlex.quote(f'{kind}:{suspect.column}')}."
    )
    question = ValuesQuestion(kind=kind, column=suspect.column, values=(), asks=f"{evidence} {asks}")
    return ValuesQuestionError(question, remedy)
