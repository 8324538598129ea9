"""Columns from which the group is estimated, or could be. Where it is, no model may read them."""

import re

import numpy as np

from stepthree.reading.table import Column
from stepthree.records.arrays import Floats, Ints
from stepthree.sample.names import words

_NAME = re.compile(
    r"(sur|last|first|family|given|middle|maiden|full|[lf]|applicant|borrower|customer)? ?(name|nm)"
)
_ADDRESS = re.compile(
    r"\b(zip[a-z]*|zcta|post(al)? ?code|postal|street|tract|block ?group|census block|geoid|fips|city|town"
    r"|county|neighbou?rhood|msa|cbsa|lat(itude)?|lon(g|gitude)?|lng)( code| name| id| number)?$"
    r"|^(?!.*\b(at|years?|months?|time|since|changes?)\b).*\baddr(ess)?( line)?$"
)
_PROBABILITY = re.compile(
    r"\bbi[f]?sg\b|(?=.*\b(p|pr|prob[a-z]*|pct|percent|share|likelihood)\b)"
    r".*\b(white|black|hisp[a-z]*|latin[oax]|asian|api|aian|native|multi[a-z]*|minority|race|(fe)?male)\b"
)
_COPIES = 0.9


def estimates_group(column: Column, rows: Ints, chances: Floats) -> str | None:
    """Why it is barred, going by its name and by these rows, whose probabilities are `chances`."""
    name = " ".join(words(column.name))
    if _NAME.fullmatch(name) or _ADDRESS.search(name):
        what = "It is a name or part of an address"
    elif _PROBABILITY.search(name) or _follows(column, rows, chances):
        what = "It is, or all but copies, the probability of a group"
    else:
        return None
    return f"{what}. A model that read it could narrow the estimated gap without helping anyone as much."


def _follows(column: Column, rows: Ints, chances: Floats) -> bool:
    if column.profile.kind != "number":
        return False
    from scipy.stats import spearmanr  # Slow to load, and few tables need it.

    numbers = column.numbers().gather(rows).to_numpy()
    known = ~np.isnan(numbers)
    return len(np.unique(numbers[known])) > 2 and any(
        abs(spearmanr(numbers[known], chance).statistic) >= _COPIES
        for chance in chances[known].T
        if np.ptp(chance) > 0.02
    )
