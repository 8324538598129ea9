"""The outcome, the contested decision and the contested score of each row."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import quoted
from stepthree.sample.codes import ask_about_codes, has_no_codes
from stepthree.sample.discretion import Discretion
from stepthree.sample.matching import BLANK_CELL, describe_values, match, value_counts, written
from stepthree.sample.undecided import (
    DECISION,
    Kind,
    ask_about_marks,
    ask_about_refusals,
    ask_about_undecided,
)
from stepthree.sample.weights import mass_of, median_of

SELECTED_ALONE = (
    "a file of the selected alone can show no disparity in selection. That takes the records of those who "
    "were turned down."
)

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
    column: Column
    values: NDArray[np.float64]
    """Higher is favorable; NaN where there is none."""
    probability: NDArray[np.float64] | None
    sentence: str


def read_answer(column: Column, kind: Kind, roles: Roles, kept: Flags, discretion: Discretion) -> Answer:
    """A value in neither of the user's lists is a no, unless there is a list of those that are."""
    yeses, noes = (
        (roles.selected, roles.not_selected) if kind is DECISION else (roles.favorable, roles.unfavorable)
    )
    name = quoted(column.name)
    if not yeses:
        raise InputError(
            f"Say which values of {name} count as {kind.yes}. It holds {describe_values(column)}."
        )
    found = match(column, yeses, f"{kind.yes} value", _UNKNOWNS, (BLANK_CELL,))
    denied = match(column, noes, f"{kind.no} value", _UNKNOWNS, (BLANK_CELL,)) if noes else None
    no = denied.rows if denied else ~found.rows & ~found.unknown
    neither, literal = ~found.rows & ~no, found.literal | (denied.literal if denied else False)
    is_cut = found.is_cut or bool(denied and denied.is_cut)
    if (both := found.rows & no).any():
        raise InputError(
            f"In {name}, {describe_values(column, both) or 'a blank'} is named both {kind.yes} and "
            f"{kind.no}. Choose one of the two."
        )
    if denied:
        ask_about_refusals(column, kind, noes, no & kept, neither & ~found.unknown & kept)
    else:
        if not is_cut:
            _refuse_split_synonyms(column, found.rows & kept, no & kept, kind.yes)
        has_codes = not is_cut and not has_no_codes(column, roles)
        ask_about_undecided(column, kind, found.rows & kept, no & kept, has_codes)
    if is_cut:
        ask_about_codes(column, kept & ~neither & ~literal, roles, f"counts as a real {kind.name}")
    if kind is DECISION and not (no & kept).any() and (neither & kept).any():
        _refuse_selected_among_blanks(column, neither & kept)
    counts = [discretion.counted(rows & kept) for rows in (found.rows, no)]
    sentence = f"{kind.yes.capitalize()} means that {name} is {found.phrase}: {counts[0]}."
    sentence += f" Not {kind.yes}: {counts[1]}"
    if denied:
        sentence += f", where it is {denied.phrase}."
    elif (no & kept).any() and not is_cut:
        all_of_them = f" ({counts[1].split()[0]})"
        sentence += f", with {discretion.describe(column, no & kept).removesuffix(all_of_them)}."
    else:
        sentence += "."
    blank_means = "blank"
    if (neither & kept).any():
        if words := discretion.describe(column, neither & kept):
            blank_means = (
                "blank or left out" if denied else f"blank or {'not a number' if is_cut else 'unknown'}"
            )
        sentence += (
            f" {blank_means.capitalize()}, and counted as neither: {discretion.counted(neither & kept)}"
        )
        sentence += f", including those with {words}." if words else "."
    return Answer(np.where(neither, -1, found.rows).astype(np.int8), sentence, blank_means)


def read_score(column: Column, roles: Roles, kept: Flags, discretion: Discretion) -> Score:
    column.require_certain()
    name, lower_is_favorable = quoted(column.name), roles.lower_is_favorable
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
            f"The score {name} is {written(column, low)} in every row, so it ranks nobody. "
            "Choose another column."
        )
    ask_about_codes(column, kept & ~np.isnan(raw), roles, "counts as a real score")
    # An end of the range that few people hold is rounded outward, to two digits of the range.
    places = 1 - math.floor(math.log10(high / 2 - low / 2) + math.log10(2))
    ends = [
        f"about {written(column, round(outward(end * 10.0**places) / 10.0**places, places) + 0)}"
        if discretion.is_few(kept & (raw == end))
        else written(column, end)
        for end, outward in ((low, math.floor), (high, math.ceil))
    ]
    sentence = (
        f"The contested score is {name}, from {ends[0]} to {ends[1]}"
        f"{' percent' if column.is_percent else ''}; "
        f"{'lower' if lower_is_favorable else 'higher'} is favorable."
    )
    if (missing := kept & np.isnan(raw)).any():
        sentence += f" There is no score in {discretion.counted(missing)}"
        sentence += f", including those with {discretion.describe(column, words)}." if words.any() else "."
    probability = (1 - raw if lower_is_favorable else raw) if low >= 0 and high <= 1 else None
    return Score(column, -raw if lower_is_favorable else raw, probability, sentence)


def _refuse_selected_among_blanks(column: Column, neither: Flags) -> None:
    if blank := int((neither & column.cells.is_null().to_numpy()).sum()):
        raise ask_about_marks(column, blank)
    raise InputError(
        f"No row of {quoted(column.name)} counts as not selected, and {describe_values(column, neither)} "
        "would be left out. Name the values that mean not selected (--not-selected), or leave those rows "
        "out with a row filter (--keep)."
    )


def select_by_score(
    score: Score, roles: Roles, kept: Flags, ranked: Flags, discretion: Discretion, weight: Floats | None
) -> Answer:
    """Without a cutoff, the median is that of the `ranked` rows."""
    cutoff, lower_is_favorable = roles.cutoff, roles.lower_is_favorable
    sign = -1 if lower_is_favorable else 1
    known = kept & ~np.isnan(score.values)
    if cutoff is None:
        mass = mass_of(discretion.count, weight)
        median = median_of(score.values[ranked], None if mass is None else mass[ranked])
        selected = score.values > median
        rule = (
            f"{'<' if lower_is_favorable else '>'} "
            f"{written(score.column, float(f'{sign * median + 0:.12g}'))}, the median (no cutoff was given)"
        )
    else:
        selected = score.values >= sign * cutoff
        rule = f"{'≤' if lower_is_favorable else '≥'} {written(score.column, cutoff)}"
    count, rows = discretion.tally(selected & known), discretion.tally(known)
    if count in (0, rows):
        raise InputError(
            f"Selecting on a score {rule} selects {'everybody' if count else 'nobody'}. {score.sentence} "
            "Give a cutoff inside that range."
            + (f" If the file holds only those who were selected: {SELECTED_ALONE}" if count else "")
        )
    sentence = f"Selected means a score {rule}: {count:,} of {discretion.counted(known)}."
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
