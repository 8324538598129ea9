"""Records that users fill in, and what is said of a value that one of them refuses."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from pydantic import ValidationError

from stepthree.records.base import Record
from stepthree.records.errors import InputError

_MOST_FAULTS = 10
_BOUNDS = {
    "greater_than": ("gt", "more than"),
    "greater_than_equal": ("ge", "at least"),
    "less_than": ("lt", "less than"),
    "less_than_equal": ("le", "at most"),
}
_COMPLAINTS = {
    "missing": "is needed",
    "string_too_short": "cannot be left empty",
    "string_too_long": "may have at most {max_length:,} characters",
    "too_short": "needs at least {min_length:,}",
    "too_long": "may have at most {max_length:,} entries",
    "extra_forbidden": "is not known here. Check its spelling",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "finite_number": "must be a finite number",
    "string_pattern_mismatch": "holds a line break or another control character. Remove it",
    "json_invalid": "is not valid JSON: {error}",
}
_KINDS = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "date": "a date, such as 2025-01-31",
    "uuid": "an id, as this server gave it",
    **dict.fromkeys(("tuple", "list"), "a list"),
    **dict.fromkeys(("dict", "model"), "a set of names and their values"),
}


@dataclass(frozen=True)
class Fault:
    """What is wrong with one field. It quotes no value that was sent, which may be a password."""

    place: tuple[str, ...]
    """The field, from the outermost record inward. Empty if the complaint is a whole sentence."""
    complaint: str
    """Follows the field's name: "must be less than 1"."""
    in_percent: str = ""
    """The same for a share that is typed as a percentage, if that differs."""

    def sentence(self, name: str, *, percent: bool = False) -> str:
        if not self.place:
            return f"{self.complaint[:1].upper()}{self.complaint[1:]}."
        return f"{name} {(percent and self.in_percent) or self.complaint}."


class FieldsError(InputError):
    """Each way in names the fields as its users know them: by key, by flag or by label."""

    def __init__(self, faults: Iterable[Fault], message: str = "") -> None:
        self.faults = tuple(faults)
        super().__init__(message or self.naming(".".join))

    def naming(self, name: Callable[[tuple[str, ...]], str]) -> str:
        return " ".join(fault.sentence(name(fault.place) if fault.place else "") for fault in self.faults)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.faults, str(self))


def faults_of(problems: Iterable[Mapping[str, Any]]) -> list[Fault]:
    """From the problems that pydantic lists."""
    return list(dict.fromkeys(map(_fault, problems)))[:_MOST_FAULTS]


def _fault(problem: Mapping[str, Any]) -> Fault:
    kind, context, place = problem["type"], problem.get("ctx", {}), tuple(map(str, problem["loc"]))
    if kind == "value_error":
        return Fault((), str(context["error"]).removesuffix("."))
    if kind in _BOUNDS:
        key, words = _BOUNDS[kind]
        if not isinstance(bound := context[key], int | float):
            return Fault(place, f"must be {words} {bound}")
        return Fault(place, f"must be {words} {bound:,.16g}", f"must be {words} {bound * 100:,.16g}%")
    if kind == "string_pattern_mismatch" and place[-1:] == ("email",):
        return Fault(place, "must be an email address, such as name@example.com")
    expected = _KINDS.get(kind.split("_")[0])
    complaint = _COMPLAINTS.get(kind, f"must be {expected}" if expected else "cannot be used as it is")
    complaint = complaint.format(**context)
    return Fault(place, complaint) if place else Fault((), f"what was given {complaint}")


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise FieldsError(faults_of(error.errors())) from None


class Entered(Record):
    """A record whose values are a user's, so that a bad one raises InputError."""

    def __init__(self, /, **values: Any) -> None:
        with _as_input_error():
            super().__init__(**values)

    # Pydantic then validates a nested record itself, and so keeps the whole path to a bad field.
    vars(__init__)["__pydantic_base_init__"] = True

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        with _as_input_error():
            return super().model_validate(obj, **options)

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        with _as_input_error():
            return super().model_validate_json(json_data, **options)
