"""The outcome, the contested decision and the contested score of each row."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.spelling import spell_number
from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.errors import InputError
from stepthree.records.wording import counted, quoted
from stepthree.sample.matching import describe_values, match, value_counts

_UNKNOWNS = ("na", "unknown", "unk", "not known", "missing", "blank", "not available", "not applicable")
_SYNONYMS = ({"yes", "y", "true", "t", "1"}, {"no", "n", "false", "f", "0"})


@dataclass(frozen=True)
class Answer:
    """1, 0, or -1 for a blank, with its read-back."""

    values: NDArray[np.int8]
    sentence: str
    blank_means: str = "blank"


@dataclass(frozen=True)
class Score:
    values: NDArray[np.float64]
    """Higher is favorable; NaN where there is none."""
    probability: NDArray[np.float64] | None
    sentence: str


def read_answer(column: Column, values: tuple[str, ...], word: str, kept: Flags) -> Answer:
    """Which rows are `word`: 'favorable' for an outcome, 'selected' for a decision."""
    name = quoted(column.name)
    if not values:
        raise InputError(f"Say which values of {name} count as {word}. It holds {describe_values(column)}.")
    found = match(column, values, f"{word} value", _UNKNOWNS)
    yes, no = found.rows & kept, ~found.rows & ~found.unknown & kept
    if not found.is_cut:
        _refuse_split_synonyms(column, yes, no, word)
    sentence = f"{word.capitalize()} means that {name} is {found.phrase}: {counted(int(yes.sum()))}."
    sentence += f" Not {word}: {counted(int(no.sum()))}"
    sentence += f", with {describe_values(column, no)}." if no.any() and not found.is_cut else "."
    blank_means = "blank"
    if blank := int((found.unknown & kept).sum()):
        if words := describe_values(column, found.unknown & kept):
            blank_means = "blank or not a number" if found.is_cut else "blank or unknown"
        sentence += f" {blank_means.capitalize()}, and counted as neither: {counted(blank)}"
        sentence += f", including those with {words}." if words else "."
    return Answer(np.where(found.unknown, -1, found.rows).astype(np.int8), sentence, blank_means)


def read_score(column: Column, lower_is_favorable: bool, kept: Flags) -> Score:
    column.require_certain()
    name = quoted(column.name)
    raw = column.numbers().to_numpy()
    known = raw[kept & ~np.isnan(raw)]
    words = kept & np.isnan(raw) & column.cells.is_not_null().to_numpy()
    if len(known) == 0 or words.sum() > len(known):
        holds = f"holds {describe_values(column, words)}" if words.any() else "is blank in every row used"
        raise InputError(
            f"The score column {name} must hold numbers, but it {holds}. "
            "Choose a column of numbers, or give this one as the decision."
        )
    low, high = float(known.min()), float(known.max())
    if low == high:
        raise InputError(
            f"The score {name} is {spell_number(low)} in every row, so it ranks nobody. "
            "Choose another column."
        )
    sentence = (
        f"The contested score is {name}, from {spell_number(low)} to {spell_number(high)}"
        f"{' percent' if column.is_percent else ''}; "
        f"{'lower' if lower_is_favorable else 'higher'} is favorable."
    )
    if missing := int(kept.sum()) - len(known):
        sentence += f" There is no score in {counted(missing)}"
        sentence += f", including those with {describe_values(column, words)}." if words.any() else "."
    probability = (1 - raw if lower_is_favorable else raw) if low >= 0 and high <= 1 else None
    return Score(-raw if lower_is_favorable else raw, probability, sentence)


def refuse_blank_for_no(column: Column, selected: Answer, kept: Flags) -> None:
    """Where only the selected are marked, leaving out the blanks would show two groups at 100%."""
    values = selected.values[kept]
    if (blank := int((values < 0).sum())) and not (values == 0).any():
        raise InputError(
            f"No row of {quoted(column.name)} says not selected: it is {selected.blank_means} in "
            f"{counted(blank)} and selected in the rest, and a blank is never counted as a no. If those "
            "rows were turned down, write a value such as No in them. Otherwise filter them out."
        )


def select_by_score(score: Score, cutoff: float | None, lower_is_favorable: bool, kept: Flags) -> Answer:
    sign = -1 if lower_is_favorable else 1
    known = kept & ~np.isnan(score.values)
    if cutoff is None:
        median = float(np.median(score.values[known]))
        selected = score.values > median
        rule = (
            f"{'<' if lower_is_favorable else '>'} {sign * median + 0:.12g}, the median (no cutoff was given)"
        )
    else:
        selected = score.values >= sign * cutoff
        rule = f"{'≤' if lower_is_favorable else '≥'} {spell_number(cutoff)}"
    count, rows = int(selected[known].sum()), int(known.sum())
    if count in (0, rows):
        raise InputError(
            f"Selecting on a score {rule} selects {'everybody' if count else 'nobody'}. {score.sentence} "
            "Give a cutoff inside that range."
        )
    sentence = f"Selected means a score {rule}: {count:,} of {counted(rows)}."
    return Answer(np.where(np.isnan(score.values), -1, selected).astype(np.int8), sentence)


def refuse_backward_score(score: Floats, answer: Ints, rows: Flags, word: str, lower: bool) -> None:
    """Refuses a score that ranks the good answers last, beyond chance: a Mann-Whitney z below -3."""
    rows = rows & (answer >= 0) & ~np.isnan(score)
    good = answer[rows] == 1
    goods, count = int(good.sum()), len(good)
    if goods in (0, count):
        return
    ranks = pl.Series(score[rows]).rank().to_numpy()
    pairs = goods * (count - goods)
    auc = (ranks[good].sum() - goods * (goods + 1) / 2) / pairs
    if auc < 0.5 - 3 * float(ranks.std()) / math.sqrt(pairs * (count - 1)):
        raise InputError(
            f"The score runs the wrong way: with {'lower' if lower else 'higher'} taken as favorable, "
            f"it ranks {word} rows below the others (AUC {auc:.2f}, where chance is 0.50). Say that "
            f"{'higher' if lower else 'lower'} scores are favorable, or check which value is {word}."
        )


def _refuse_split_synonyms(column: Column, yes: Flags, no: Flags, word: str) -> None:
    """'Yes' named and 'Y' not would silently count as a no."""
    named, others = ({value.lower(): value for value, _ in value_counts(column, rows)} for rows in (yes, no))
    for synonyms in _SYNONYMS:
        if (given := synonyms & named.keys()) and (missed := synonyms & others.keys()):
            raise InputError(
                f"In {quoted(column.name)}, {quoted(named[min(given)])} counts as {word} but "
                f"{quoted(others[min(missed)])} does not, though they usually mean the same. "
                f"Name both as {word}, or filter one out."
            )
