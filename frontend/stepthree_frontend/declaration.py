"""The form of roles and options, to settings and back."""

from collections.abc import Mapping
from typing import Any

from stepthree.records.errors import InputError
from stepthree.records.roles import Comparison, Roles
from stepthree.records.settings import ContestedModel, FitSettings, PointsSettings, Settings
from stepthree.records.wording import quoted
from stepthree_backend.analyses.schemas import Proposal
from stepthree_frontend.forms import Fields, as_percentage, flattened

_SHARES = {
    "margin": "The margin",
    "least_reduction": "The least reduction",
    "base_rate": "The share favorable",
}
_FEATURE_LISTS = ("features", "exclude", "categorical", "text", "put_back")
KNOWN = "features_known_at_decision"


def read_settings(fields: Fields) -> Settings:
    options = {
        "performance": fields.text("performance") or None,
        "effort": fields.text("effort") or None,
        "text_encoding": fields.text("text_encoding") or None,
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
    values["also"] = dict(enumerate(values["also"]))
    filters = ({"column": column, "values": kept} for column, kept in values["keep"].items())
    return _as_fields(values | {"keep": dict(enumerate(filters))})


def with_feature(fields: Fields, feature: str, listed_in: str | None) -> Fields:
    """The same form with one feature excluded, put back or, with None, left to the guards.

    A confirmation was about the features as they were, so it is asked for again.
    """
    dropped = (("exclude", feature), ("put_back", feature), (KNOWN, "True"))
    pairs = [pair for pair in fields.pairs if pair not in dropped]
    return Fields([*pairs, (listed_in, feature)] if listed_in else pairs)


def _shared(fields: Fields) -> dict[str, Any]:
    contested = ContestedModel(
        parameters=fields.count("contested.parameters", "The number of parameters"),
        training_rows=fields.count("contested.training_rows", "The number of training rows"),
        loss=fields.number("contested.loss", "The stated loss"),
        gap=fields.number("contested.gap", "The stated gap"),
        rows=fields.count("contested.rows", "The number of rows behind the stated figures"),
    )
    exponents = {name: fields.number(f"fit.{name}", f"The exponent {name.upper()}") for name in ("c3", "c4")}
    fit = FitSettings.model_validate(_given({"method": fields.text("fit.method") or None, **exponents}))
    shares = {name: fields.share(name, label) for name, label in _SHARES.items()}
    return {"contested": contested, "fit": fit, **_given(shares)}


def _roles(fields: Fields) -> Roles:
    if not fields.text("group"):
        raise InputError("Choose the column that says which group each person belongs to.")
    score = fields.text("score") or None
    return Roles(
        group=fields.text("group"),
        protected=_values(fields, "group", "protected", "the protected group"),
        reference=_values(fields, "group", "reference", "the reference group"),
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
        score=score,
        lower_is_favorable=bool(score) and fields.text("lower_is_favorable") == "True",
        cutoff=fields.number("cutoff", "The cutoff") if score else None,
        decision=fields.text("decision") or None,
        selected=_values(fields, "decision", "selected", "being selected"),
        features_known_at_decision=fields.text(KNOWN) == "True",
        id=fields.text("id") or None,
        keep=_filters(fields),
        **{name: fields.all(name) for name in _FEATURE_LISTS},
    )


def _filters(fields: Fields) -> dict[str, tuple[str, ...]]:
    filters = {}
    for row in fields.rows("keep", "column"):
        if (column := fields.text(f"{row}.column")) in filters:
            raise InputError(
                f"Two filters name {quoted(column)}. Put its values in one; write a range like >=40 and <65."
            )
        filters[column] = _values(fields, f"{row}.column", f"{row}.values", "a row to keep")
    return filters


def _values(fields: Fields, column_field: str, name: str, meaning: str) -> tuple[str, ...]:
    """The ticked and typed values of a picker, and its cut. None count while its column is not chosen."""
    if not (column := fields.text(column_field)):
        return ()
    values = tuple(value for value in fields.all(name) if value.strip())
    if (bound := fields.number(f"{name}.bound", f"The cut for {meaning}")) is not None:
        values += (f"{fields.text(f'{name}.sign')}{bound:.15g}",)
    if not values:
        raise InputError(f"Say which values of {quoted(column)} mean {meaning}.")
    return values


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _as_fields(values: dict[str, Any]) -> Fields:
    shares = {name: as_percentage(values[name]) for name in _SHARES if values.get(name) is not None}
    return Fields(flattened(values | shares))
