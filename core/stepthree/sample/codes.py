"""Numbers that may be codes for "missing", such as 8888, -999 or the date 1900-01-01."""

import re
import shlex
from datetime import date

import numpy as np
import polars as pl

from stepthree.reading.table import Column, find_name
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.roles import Roles
from stepthree.records.values import ValuesQuestion, ValuesQuestionError
from stepthree.records.wording import listed, quoted
from stepthree.sample.matching import describe_values, value_counts

_MOST_CODES = 12
_CODE = re.compile(r"[789]|9[6-9]|99+\d|88+|77+|666+|555+|1111+")
_DATE_CODES = [
    (date(*day) - date(1970, 1, 1)).days
    for day in (
        *((year, 1, 1) for year in (1, 1753, 1800, 1900, 1901, 1960, 1970, 9999)),
        *((year, 12, 31) for year in (1899, 2099, 2999, 4712, 9999)),
        (1899, 12, 30),
        (9999, 9, 9),
    )
]


def ask_about_codes(column: Column, rows: Flags, roles: Roles, effect: str) -> None:
    """Asks if some of the rows, whose number is being relied on, may hold a code. `effect` says how."""
    if not rows.any() or has_no_codes(column, roles):
        return
    coded = suspected_codes(column)
    # A cut that takes nothing but the codes was made for them.
    if not (coded & rows).any() or not (rows & ~coded).any():
        return
    values = tuple(value for value, _ in value_counts(column, coded))
    asks = (
        f"In {quoted(column.name)}, {describe_values(column, coded)} "
        f"{'stands' if len(values) == 1 else 'stand'} apart from the other values, as a code for missing "
        f"would. Taken at face value, such a row {effect}. Does {listed(values, 'or')} mean missing?"
    )
    remedy = (
        f"If so, give --missing {shlex.quote(column.name + '=' + ','.join(values))}. "
        f"If not, give --not-a {shlex.quote('code:' + column.name)}."
    )
    question = ValuesQuestion(kind="code", column=column.name, values=values, asks=asks)
    raise ValuesQuestionError(question, remedy)


def has_no_codes(column: Column, roles: Roles) -> bool:
    """By the user's word."""
    return any(find_name(name, [column.name]) for name in roles.not_a.get("code", ()))


def suspected_codes(column: Column) -> Flags:
    """The rows whose value is at an end of the column, looks like a code, and has a void beside it."""
    numbers = column.numbers().to_numpy()
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    is_date = column.cells.dtype == pl.Datetime
    looks = np.zeros(len(values), dtype=bool)
    for place in {*range(len(values))[:_MOST_CODES], *range(len(values))[-_MOST_CODES:]}:
        looks[place] = values[place] in _DATE_CODES if is_date else _looks_like_code(values[place])
    high = _apart(values, counts, looks)
    low = _apart(-values[::-1], counts[::-1], looks[::-1])
    if not is_date:
        rest = slice(len(values) - high)
        low = max(low, _alone_below_zero(values[rest], counts[rest], looks[rest]))
    return np.isin(numbers, [*values[:low], *values[len(values) - high :]])


def _looks_like_code(value: float) -> bool:
    digits = str(abs(int(value)))
    if value != int(value) and len(digits) < 3:
        return digits == "99" and round(abs(value) % 1, 4) in (0.9, 0.99, 0.999)
    return -10 < value < 0 or _CODE.fullmatch(digits) is not None


def _apart(values: Floats, counts: Ints, looks: Flags) -> int:
    """How many of the highest values are codes. A pile at a cap has other values close beside it."""
    first = int(np.argmin(looks)) if len(looks) else 0  # Codes at the other end would stretch the range.
    for codes in range(min(_MOST_CODES, len(values) - first - 2), 0, -1):
        body, rows = values[first:-codes], int(counts[-codes:].sum())
        void, spread = values[-codes] - body[-1], body[-1] - body[0]
        tail, size = body[-1] - body[-5:][0], abs(values[-codes])
        if not looks[-codes:].all():
            is_code = len(body) >= 10 and rows >= 3 * codes and size > 1000 and void > 5 * spread
        elif rows >= 3:
            is_code = void >= 3 and void > min(spread / 2, 2 * tail)
        else:
            is_code = size >= 99 and void > min(2 * spread, max(spread / 4, 5 * tail))
        if is_code:
            return codes
    return 0


def _alone_below_zero(values: Floats, counts: Ints, looks: Flags) -> int:
    """How many of the lowest values are codes, in a column that is otherwise never negative."""
    codes = int((values < 0).sum())
    body = values[codes:]
    if not codes or len(body) < 2 or not looks[:codes].all() or values[0] == -values[-1] < -1:
        return 0
    void, step = body[0] - values[codes - 1], np.diff(body).min()
    if np.isclose(void, step):
        is_piled = len(body) >= 10 and counts[codes - 1] > 3 * counts[codes + 1 : codes + 4].max() + 3
        return codes if is_piled else 0
    return codes if counts[:codes].sum() > 1 or void > (body[-1] - body[0]) / 4 else 0
