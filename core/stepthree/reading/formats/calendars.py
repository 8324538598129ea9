"""Stata, SAS, SPSS and R store dates and times as counts. A column's display format says of what."""

import re
from datetime import datetime

import polars as pl

from stepthree.reading.spelling import MILLISECONDS_A_DAY, spell_clock

LONGEST_DURATION = 3653 * MILLISECONDS_A_DAY
"""A count of more than ten years is a moment in time, even if its format shows only the hour."""

_SAS_SECONDS = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|(B|E|IS)8601(D[NTXZ]|LX)|NLDATM\w*|\w{3}DFDT"
)
_SAS_CLOCK = re.compile(r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(B|E|IS)8601(T[MXZ]|LZ)|NLTIM\w*")
_SAS_DAYS = re.compile(
    r"DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYQZ|DOWNAME|JULDAY|JULIAN|PDJUL[GI]|MONNAME|MONTH"
    r"|MONYY|YYMON|QTRR?|YEAR|WEEKDAY|(WEEK|WORD)DAT[EX]|(YY)?WEEK[UVW]|NENGO|MINGUO|HDATE|HEBDATE|JDATE\w+"
    r"|(B|E|IS)8601DA|NLDATE\w*|\w{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SPSS_SECONDS = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS")
_SPSS_CLOCK = re.compile(r"[DM]?TIME")
_STATA = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_STATA_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}
_1960, _1582 = datetime(1960, 1, 1), datetime(1582, 10, 14)


def as_displayed(counts: pl.Series, program: str, display: str) -> pl.Series:
    """Dates, or times as text, if the format is one of theirs; otherwise the counts themselves."""
    if program == "Stata":
        return _from_stata(counts, display)
    name = re.sub(r"\d*(\.\d*)?$", "", display.upper())
    if program == "SPSS":
        origin, seconds, clock = _1582, _SPSS_SECONDS, _SPSS_CLOCK
    else:
        origin, seconds, clock = _1960, _SAS_SECONDS, _SAS_CLOCK
        if _SAS_DAYS.fullmatch(name):
            return moments(counts.floor(), MILLISECONDS_A_DAY, origin)
    if clock.fullmatch(name):
        return _clock_or_moments(counts, 1000, origin)
    return moments(counts, 1000, origin) if seconds.fullmatch(name) else counts


def moments(counts: pl.Series, milliseconds: int, origin: datetime) -> pl.Series:
    """Blank outside the years 1 to 9999."""
    stamps = counts.cast(pl.Float64) * milliseconds + (origin - datetime(1970, 1, 1)).total_seconds() * 1000
    stamps = stamps.set(~stamps.is_between(-62_135_596_800_000, 253_402_300_799_000).fill_null(True), None)
    return stamps.round().cast(pl.Int64).cast(pl.Datetime("ms"))


def _clock_or_moments(counts: pl.Series, milliseconds: int, origin: datetime) -> pl.Series:
    elapsed = counts.cast(pl.Float64) * milliseconds
    if (elapsed.abs() < LONGEST_DURATION).all():
        return spell_clock(elapsed / 1000, 3)
    return moments(counts, milliseconds, origin)


def _from_stata(counts: pl.Series, display: str) -> pl.Series:
    """A week, month, quarter or half-year becomes its first day. A year is stored as itself, and stays so."""
    if not (found := _STATA.fullmatch(display)):
        return counts
    unit, details = found[1] or "d", found[2]
    if unit == "d":
        return moments(counts.floor(), MILLISECONDS_A_DAY, _1960)
    if unit in "cC":
        shows_day = not details or re.search("CC|YY|yy|JJJ|[Mm]on|NN|nn|DD|dd", details)
        return moments(counts, 1, _1960) if shows_day else _clock_or_moments(counts, 1, _1960)
    periods = _STATA_PERIODS[unit]
    count = counts.set(~counts.is_between(-1959 * periods, 8039 * periods).fill_null(True), None)
    count = count.floor().cast(pl.Int64)
    year, period = 1960 + count // periods, count % periods
    if unit == "w":
        first = pl.datetime(year, 1, 1, time_unit="ms") + pl.duration(weeks=pl.lit(period), time_unit="ms")
    else:
        first = pl.datetime(year, 1 + period * (12 // periods), 1, time_unit="ms")
    return pl.select(first).to_series()
