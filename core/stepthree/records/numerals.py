"""The one grammar of numbers, for cells, options, form fields and cuts alike.

Its patterns suit both `re`, which reads a typed number here, and polars, which reads whole columns in
`stepthree.reading.numbers`.
"""

import math
import re
import unicodedata
from decimal import Decimal
from typing import Literal

from stepthree.records.errors import InputError
from stepthree.records.wording import quoted

Mark = Literal[".", ","]

CURRENCY = r"(?:US\$|[$€£¥₹]|USD|EUR|GBP|CAD|CHF)"
THOUSANDS: dict[Mark, str] = {".": r"[, '’]", ",": r"[. '’]"}
"""What may part the thousands, for each decimal mark."""
BARING = (
    ("[−–]", "-"),
    (rf"^([-+(]?) ?{CURRENCY} ?", r"\1"),
    (rf" ?(?:{CURRENCY}|%)(\)?)$", r"\1"),
    (r"^\(([^-+]+)\)$|^([^-+]+)-$", r"-\1\2"),
)
"""Replacements that drop currency and percent signs, and write any negative with a leading minus."""
CLOCK = r"^(-?)([0-9]{1,6}):(?:([0-5][0-9]):)?([0-5][0-9](?:\.[0-9]+)?)$"
"""A time or a duration, which counts in the unit of its last part: 14:00 and 0:14:00 are both 840."""
MOST_COUNTED = 10**15
_LONGEST = 1_000


def bare_pattern(mark: Mark) -> str:
    """A number that `BARING` has been through."""
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{THOUSANDS[mark]}[0-9]{{3}})+"
    return rf"^[-+]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,4}})?$"


def parse_number(text: str, mark: Mark = ".") -> Decimal | None:
    """What a cell that held this text would be, or None if it is no number. 45% is 45."""
    if len(text) > _LONGEST:
        return None
    bare = unicodedata.normalize("NFKC", text).strip()
    if clock := re.fullmatch(CLOCK, bare):
        sign, first, middle, last = clock.groups()
        whole = int(first) * 60 + int(middle) if middle else int(first)
        return (whole * 60 + Decimal(last)) * (-1 if sign else 1)
    for pattern, replacement in BARING:
        bare = re.sub(pattern, replacement, bare)
    if not re.fullmatch(bare_pattern(mark), bare):
        return None
    number = Decimal(re.sub(THOUSANDS[mark], "", bare).replace(",", "."))
    return number if math.isfinite(number) else None


def read_number(text: str, what: str) -> float:
    """A number that a user typed, such as 0.5, 50,000, $40, 1e8 or 14:00. `what` starts the message."""
    return float(_typed(text, what))


def read_count(text: str, what: str, least: int = 0) -> int:
    number = _typed(text, what)
    if number != int(number) or not least <= number <= MOST_COUNTED:
        raise InputError(f"{what} must be a whole number from {least} to 10¹⁵, not {quoted(text)}.")
    return int(number)


def read_share(text: str, what: str, *, in_percent: bool = False) -> float:
    """0.02 from "2%". Without the sign it is "0.02", or "2" where the field is `in_percent`."""
    bare = text.strip().removesuffix("%")
    return float(_typed(bare, what) / (100 if in_percent or bare != text.strip() else 1))


def _typed(text: str, what: str) -> Decimal:
    """One number has no others beside it to show its decimal mark, so that is always the point."""
    number = parse_number(text.replace("_", ","))
    if number is not None and "%" not in text:
        return number
    if number is not None:
        remedy = "Write it without the percent sign."
    elif (meant := parse_number(text, ",")) is not None:
        remedy = f"Write decimals with a point, like {meant}, and thousands like 12,000."
    else:
        remedy = "Write it in digits, like 12,000 or 0.5."
    raise InputError(f"{what} is not a number: {quoted(text)}. {remedy}")
