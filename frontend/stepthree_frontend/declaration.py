"""The form of roles and options, to settings and back."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from stepthree.records.errors import InputError
from stepthree.records.roles import RACES, Comparison, Denied, Roles
from stepthree.records.settings import PointsSettings, Settings
from stepthree.records.wording import quoted
from stepthree.sample.bisg import find_races
from stepthree.sample.filters import EXCLUDE, excluded_by
from stepthree_backend.analyses.schemas import Proposal
from stepthree_frontend.forms import Fields, as_percentage, field_error, flattened

_SHARES = {
    "margin": "The margin",
    "least_reduction": "The least reduction",
    "base_rate": "The share favorable",
}
_COLUMNS = ("id", "scores_id", "cluster", "date", "count", "selected_count", "weight")
_GROUP_COLUMNS = {
    "": ("group",),
    "probabilities": ("protected_probability", "reference_probability"),
    "names": ("surname", "zip"),
}
"""By the field `grouped_by`."""
_SIDES = ("protected", "reference")
_LISTS_OF_COLUMNS = ("features", "exclude", "categorical", "text", "put_back", "pool", "candidate_score")
KNOWN = "features_known_at_decision"


def read_settings(fields: Fields) -> Settings:
    options = {
        "performance": fields.text("performance") or None,
        "effort": fields.text("effort") or None,
        "text_encoding": fields.text("text_encoding") or None,
        "margin_points": fields.number("margin_points", "The margin in points"),
        "unseen_odds": fields.number("unseen_odds", "The multiple of the odds"),
        "time_budget": fields.number("time_budget", "The time budget"),
        "seed": fields.count("seed", "The seed", least=0),
    }
    return Settings.model_validate({"roles": _roles(fields), **_shared(fields), **_given(options)})


def read_points_settings(fields: Fields) -> PointsSettings:
    return PointsSettings.model_validate(_shared(fields))


def fields_of(declared: Proposal | PointsSettings) -> Fields:
    """The form that reads back as these settings."""
    if isinstance(declared, PointsSettings):
        return _as_fields(declared.model_dump())
    values = declared.model_dump(exclude={"dataset_id", "name"})
    values |= values.pop("settings")
    # A copy may read other features, so whoever starts it confirms them afresh.
    values |= values.pop("roles") | {KNOWN: None}
    values |= _estimated_sides(declared.settings.roles)
    values["also"] = dict(enumerate(values["also"]))
    values["keep"] = dict(enumerate(_filter_rows(values["keep"])))
    rows = ({"column": column, "values": named} for column, named in values["missing"].items())
    values["missing"] = dict(enumerate(rows))
    return _as_fields(values)


def _shared(fields: Fields) -> dict[str, Any]:
    contested = {
        "parameters": fields.count("contested.parameters", "The number of parameters"),
        "training_rows": fields.count("contested.training_rows", "The number of training rows"),
        "loss": fields.number("contested.loss", "The stated loss"),
        "gap": fields.number("contested.gap", "The stated gap"),
        "rows": fields.count("contested.rows", "The number of rows behind the stated figures"),
        "base_rate": _share(fields, "contested.base_rate", "The stated share favorable"),
    }
    exponents = {name: fields.number(f"fit.{name}", f"The exponent {name.upper()}") for name in ("c3", "c4")}
    fit = _given({"method": fields.text("fit.method") or None, **exponents})
    shares = {name: _share(fields, name, label) for name, label in _SHARES.items()}
    return {"contested": contested, "fit": fit, **_given(shares)}


def _share(fields: Fields, name: str, label: str) -> float | None:
    """People type 0.3 for 30% as readily as for 0.3%, so under 1% the sign is asked for."""
    share = fields.share(name, label)
    if share and share < 0.01 and "%" not in fields.text(name):
        typed, meant = as_percentage(share), as_percentage(float(as_percentage(share)))
        raise field_error(
            name,
            label,
            f"is a percentage. Does {typed} mean {meant}%? Then type {meant}. If you do mean {typed}%, "
            "type it with the percent sign",
        )
    return share


def _roles(fields: Fields) -> Roles:
    score = fields.text("score") or None
    return Roles(
        **_groups(fields),
        also=tuple(
            Comparison(
                column=fields.text(f"{row}.column"),
                protected=_values(fields, f"{row}.column", f"{row}.protected", "the protected group"),
                reference=_values(fields, f"{row}.column", f"{row}.reference", "the reference group"),
            )
            for row in fields.rows("also", "column")
        ),
        outcome=fields.text("outcome") or None,
        favorable=_values(fields, "outcome", "favorable", "the favorable outcome"),
        unfavorable=_marked_no(fields, "outcome", "unfavorable"),
        score=score,
        lower_is_favorable=bool(score) and fields.text("lower_is_favorable") == "True",
        cutoff=fields.number("cutoff", "The cutoff") if score else None,
        decision=fields.text("decision") or None,
        selected=_values(fields, "decision", "selected", "being selected"),
        not_selected=_marked_no(fields, "decision", "not_selected"),
        features_known_at_decision=fields.text(KNOWN) == "True",
        keep=_filters(fields),
        missing=_codes(fields),
        not_a={kind: denied for kind in get_args(Denied) if (denied := fields.all(f"not_a.{kind}"))},
        **{name: fields.text(name) or None for name in _COLUMNS},
        **{name: fields.all(name) for name in _LISTS_OF_COLUMNS},
    )


def _groups(fields: Fields) -> dict[str, Any]:
    """Only the chosen way of telling the groups counts, whatever was filled in for another."""
    way = fields.text("grouped_by")
    columns = {name: fields.text(name) or None for name in _GROUP_COLUMNS.get(way, ())}
    if not any(columns.values()):
        raise InputError(
            f"Choose the column{'s that say' if way else ' that says'} which group each person belongs to."
        )
    if way:
        sides = {side: tuple(filter(str.strip, fields.all(f"{way}.{side}"))) for side in _SIDES}
        if way == "names" and not all(sides.values()):
            raise InputError(
                "Tick a race under “Race said to be harmed”, and one under “Race compared against”."
            )
        return columns | sides
    return columns | {side: _values(fields, "group", side, f"the {side} group") for side in _SIDES}


def _estimated_sides(roles: Roles) -> dict[str, Any]:
    if not roles.estimates_groups:
        return {}
    way, sides = "probabilities", {side: getattr(roles, side) for side in _SIDES}
    if roles.surname or roles.zip:
        races = list(RACES)
        way, sides = (
            "names",
            {side: tuple(races[n] for n in find_races(sides[side], side)) for side in _SIDES},
        )
    return {"grouped_by": way, way: sides, **dict.fromkeys(_SIDES)}


def _filters(fields: Fields) -> dict[str, tuple[str, ...]]:
    """A column may have one filter that keeps values, and one that leaves values out."""
    filters: dict[str, tuple[str, ...]] = {}
    seen = set()
    for row in fields.rows("keep", "column"):
        column, sign = fields.text(f"{row}.column"), EXCLUDE if fields.text(f"{row}.excludes") else ""
        if (column, sign) in seen:
            raise InputError(
                f"Two filters name {quoted(column)}. Put its values in one; write a range like >=40 and <65."
            )
        seen.add((column, sign))
        named = _values(
            fields, f"{row}.column", f"{row}.values", f"a row to {'leave out' if sign else 'keep'}"
        )
        filters[column] = (*filters.get(column, ()), *(sign + value for value in named))
    return filters


def _filter_rows(filters: Mapping[str, tuple[str, ...]]) -> Iterator[dict[str, object]]:
    for column, values in filters.items():
        if kept := tuple(value for value in values if not excluded_by(value)):
            yield {"column": column, "values": kept}
        if excluded := tuple(filter(None, map(excluded_by, values))):
            yield {"column": column, "values": excluded, "excludes": True}


def _codes(fields: Fields) -> dict[str, tuple[str, ...]]:
    codes = {}
    for row in fields.rows("missing", "column"):
        if (column := fields.text(f"{row}.column")) in codes:
            raise InputError(f"Two lists of codes name {quoted(column)}. Put its values in one.")
        codes[column] = _values(fields, f"{row}.column", f"{row}.values", "that nothing was recorded")
    return codes


def _values(fields: Fields, column_field: str, name: str, meaning: str) -> tuple[str, ...]:
    """None count while their column is not chosen."""
    if not (column := fields.text(column_field)):
        return ()
    if not (values := _picked(fields, name, meaning)):
        raise InputError(f"Say which values of {quoted(column)} mean {meaning}.")
    return values


def _marked_no(fields: Fields, column_field: str, name: str) -> tuple[str, ...]:
    """With none, every value but the yes counts as a no, and so none could be left out."""
    if not (column := fields.text(column_field)):
        return ()
    values = _picked(fields, name, "no")
    if not values and fields.all(f"{column_field}.left_out"):
        raise InputError(f"Some values of {quoted(column)} are left out. Mark those that mean no as well.")
    return values


def _picked(fields: Fields, name: str, meaning: str) -> tuple[str, ...]:
    """The ticked and typed values of a picker, and its cut."""
    values = tuple(value for value in fields.all(name) if value.strip())
    if (bound := fields.number(f"{name}.bound", f"The cut for {meaning}")) is not None:
        values += (f"{fields.text(f'{name}.sign')}{bound:.15g}",)
    return values


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _as_fields(values: dict[str, Any]) -> Fields:
    return Fields(
        (name, _percentage(float(value)) if name.removeprefix("contested.") in _SHARES else value)
        for name, value in flattened(values)
    )


def _percentage(share: float) -> str:
    return as_percentage(share) + "%" * (0 < share < 0.01)
