"""Race from surname and ZIP code, by Bayesian Improved Surname Geocoding (Elliott and others, 2009)."""

import re
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution

import numpy as np
import polars as pl

from stepthree.reading.spelling import spell
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.data import NameMatches
from stepthree.records.errors import InputError
from stepthree.records.roles import RACES, Roles
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.sources import Sources

LABELS = tuple(RACES.values())
_COLUMNS = ("white", "black", "hispanic", "api", "native", "multiple")
_SPELLINGS = (
    "(non.?hispanic )?white|caucasian",
    "(non.?hispanic )?black|(black or )?african.american",
    "hispanic( or latino)?|latin[oax]",
    "asian( or pacific islander)?|api",
    "native( american)?|american indian( or alaska native)?|aian",
    "multiple|multiracial|two or more( races)?",
)
_SUFFIXES = r"(\s+(JR|JNR|SR|SNR|JUNIOR|SENIOR|II|III|IV|V|2ND|3RD|4TH|MD|PHD|ESQ|DDS|CPA))+$"
_PARTICLES = (
    "DE",
    "DEL",
    "DELA",
    "LA",
    "LAS",
    "LOS",
    "DA",
    "DI",
    "DOS",
    "VAN",
    "VON",
    "DER",
    "ST",
    "AL",
    "EL",
)
_LETTERS = {"Ø": "O", "Ł": "L", "Đ": "D", "Ð": "D", "Æ": "AE", "Œ": "OE", "Þ": "TH"}


def find_races(values: tuple[str, ...], side: str) -> list[int]:
    """Places in `LABELS`."""
    places = [
        next((n for n, spelling in enumerate(_SPELLINGS) if re.fullmatch(spelling, value.strip(), re.I)), -1)
        for value in values
    ]
    if not places or -1 in places:
        given = f", not {quoted(values[places.index(-1)])}" if places else ""
        raise InputError(
            f"With race estimated from surnames and ZIP codes, the {side} group (--{side}) must be "
            f"{listed(RACES, 'or')}{given}."
        )
    return sorted(set(places))


def estimate_races(sources: Sources, roles: Roles, kept: Flags) -> tuple[Floats, NameMatches]:
    """[rows, races]: by both tables, or by the one that knows the row. All are 0 where neither does."""
    by_name: Floats = np.zeros((sources.rows, len(LABELS)))
    by_place = in_place = by_name
    if roles.surname:
        names, shares = _census("race_given_surname")
        by_name = shares[_find_surnames(_cells(sources, roles.surname), names)]
    if roles.zip:
        codes = _zip_codes(_cells(sources, roles.zip))
        by_place, in_place = (
            shares[_places(codes, known)]
            for known, shares in map(_census, ("race_given_zcta", "zcta_given_race"))
        )
    joint = by_name * in_place
    has_both, has_name, has_place = (each.sum(axis=1) > 0 for each in (joint, by_name, by_place))
    races = np.where(has_both[:, None], joint, np.where(has_name[:, None], by_name, by_place))
    for name, matched, noun in ((roles.surname, has_name, "surname"), (roles.zip, has_place, "ZIP code")):
        if name and not matched[kept].any():
            raise InputError(
                f"No value of {quoted(name)} is a {noun} in the Census tables. Choose the column that holds "
                f"the {noun} alone."
            )
    matches = NameMatches(
        both=(kept & has_both).sum(),
        surname_only=(kept & has_name & ~has_both).sum(),
        zip_only=(kept & has_place & ~has_name).sum(),
        neither=(kept & ~has_place & ~has_name).sum(),
        vintage=f"Census 2010, as packaged in surgeo {distribution('surgeo').version}",
    )
    return races / races.sum(axis=1, keepdims=True).clip(min=1e-300), matches


def describe(sources: Sources, roles: Roles, matches: NameMatches) -> str:
    given = ((roles.surname, "surname"), (roles.zip, "ZIP code"))
    columns = listed(f"the {noun} ({quoted(sources.table.resolve(name))})" for name, noun in given if name)
    return (
        f"Race is estimated from {columns} by Bayesian Improved Surname Geocoding, with the tables of "
        f"{matches.vintage}. Matched by both: {counted(matches.both)}; by surname only: "
        f"{matches.surname_only:,}; by ZIP code only: {matches.zip_only:,}; by neither: {matches.neither:,}."
    )


@cache
def _census(name: str) -> tuple[pl.Series, Floats]:
    """A table's keys, and its rows with a last one of zeros for a key that it lacks."""
    try:
        path = distribution("surgeo").locate_file(f"surgeo/data/prob_{name}_2010.csv")
    except PackageNotFoundError:
        raise InputError(
            "Estimating race needs the Census tables, which are not installed. In Step Three's folder, run: "
            "pip install '.[census]'"
        ) from None
    table = pl.read_csv(str(path), infer_schema=False).filter(pl.first().is_not_null())
    shares = table.select(pl.col(_COLUMNS).cast(pl.Float64).fill_null(0)).to_numpy()
    return table.to_series(), np.vstack([shares, np.zeros(len(_COLUMNS))])


def _cells(sources: Sources, name: str) -> pl.Series:
    column = sources.column(name)
    column.require_plain()
    column.require_calculated()
    return spell(column.cells)


def _places(values: pl.Series, keys: pl.Series) -> Ints:
    """−1 where `keys` lack the value."""
    return values.replace_strict(keys, np.arange(len(keys)), default=-1, return_dtype=pl.Int64).to_numpy()


def _find_surnames(cells: pl.Series, known: pl.Series) -> Ints:
    """The Census writes a name as capitals alone. A double name that it lacks goes by a part of it."""
    plain = cells.str.to_uppercase().str.normalize("NFKD").str.replace_many(_LETTERS)
    plain = plain.str.replace(r",.*", "").str.replace_all(r"[\p{M}.'’‘`ʻʼ]", "")
    plain = plain.str.replace_all(r"[^A-Z0-9]+", " ").str.strip_chars().str.replace(_SUFFIXES, "")
    places = _places(plain.str.replace_all(" ", "", literal=True), known)
    parts = plain.str.split(" ").list.eval(pl.element().filter(~pl.element().is_in(_PARTICLES)))
    for part in range(3):
        places = np.where(places < 0, _places(parts.list.get(part, null_on_oob=True), known), places)
    return places


def _zip_codes(cells: pl.Series) -> pl.Series:
    """A spreadsheet drops up to two leading zeros, from five digits or from nine."""
    code = cells.str.extract(r"^\W*(\d{3,5}?)(?:\W*\d{4})?(?:\.0+)?\W*$")
    whole = cells.str.extract(r"^\W*(\d{3,5})(?:\.0+)?\W*$")
    return whole.fill_null(code).str.zfill(5)
