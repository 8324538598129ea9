"""What a form sent, and why it was refused."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Any, Self

from fastapi import Depends, Request
from pydantic import ValidationError

from stepthree.records.entered import Fault, FieldsError, faults_of
from stepthree.records.errors import InputError
from stepthree.records.numerals import read_count, read_number, read_share
from stepthree_backend.errors import ForbiddenError, NotFoundError
from stepthree_backend.web.errors import explain

_MOST_FIELDS = 20_000


class Fields:
    """A form's values as they were typed, by name. An empty value is the same as none."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.values: dict[str, list[str]] = {}
        for name, value in pairs:
            if value:
                self.values.setdefault(name, []).append(value.replace("\r\n", "\n"))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(name, value) for name, values in self.values.items() for value in values]

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.values.get(name, ())))

    def text(self, name: str) -> str:
        return self.values.get(name, [""])[-1]

    def pick(self, *names: str) -> dict[str, str]:
        return {name: self.text(name) for name in names}

    def rows(self, prefix: str, key: str) -> list[str]:
        """The repeated groups of fields, such as "also.0", whose field `key` is filled in."""
        found = (re.fullmatch(rf"({prefix}\.[0-9]{{1,6}})\.{key}", name) for name in self.values)
        return [match[1] for match in found if match]

    def rows_and_blank(self, prefix: str, key: str) -> list[str]:
        rows = self.rows(prefix, key)
        return [*rows, f"{prefix}.{max((int(row.split('.')[1]) + 1 for row in rows), default=0)}"]

    def number(self, name: str, label: str) -> float | None:
        with _about(name, label):
            return read_number(text, label) if (text := self.text(name).strip()) else None

    def count(self, name: str, label: str, least: int = 1) -> int | None:
        with _about(name, label):
            return read_count(text, label, least) if (text := self.text(name).strip()) else None

    def share(self, name: str, label: str) -> float | None:
        """Typed as a percentage."""
        if not (text := self.text(name).strip()):
            return None
        with _about(name, label):
            share = read_share(text, label, in_percent=True)
        if not 0 <= share <= 1:
            raise field_error(name, label, "must be a percentage from 0 to 100")
        return share

    def without(self, *names: str) -> "Fields":
        """Less these fields, and those under them such as "do.exclude" under "do"."""
        return Fields(pair for pair in self.pairs if pair[0].split(".")[0] not in names)


def field_error(name: str, label: str, complaint: str) -> FieldsError:
    """`label` names the field wherever no page gives it one."""
    return FieldsError([Fault(tuple(name.split(".")), complaint)], f"{label} {complaint}.")


@contextmanager
def _about(name: str, label: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise field_error(name, label, str(error).removeprefix(f"{label} ").removesuffix(".")) from None


def as_percentage(share: float) -> str:
    """What `Fields.share` reads back as exactly this share."""
    return f"{(Decimal(repr(share)) * 100).normalize():f}"


def flattened(values: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Nested values as a form's fields, under names such as "fit.method"."""
    for key, value in values.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict):
            yield from flattened(value, f"{name}.")
        elif isinstance(value, tuple):
            yield from ((name, item) for item in value)
        elif value is not None:
            yield name, repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


async def _posted(request: Request) -> Fields:
    form = await request.form(max_files=0, max_fields=_MOST_FIELDS)
    return Fields((name, value) for name, value in form.multi_items() if isinstance(value, str))


async def _queried(request: Request) -> Fields:
    return Fields(request.query_params.multi_items())


Posted = Annotated[Fields, Depends(_posted)]
Queried = Annotated[Fields, Depends(_queried)]


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str
    fields: Fields
    form: str
    """Which of the page's forms was sent."""
    faults: tuple[Fault, ...] = ()

    def among(self, labels: Mapping[str, str]) -> tuple[Self, set[str]]:
        """With each field named as its label does and in its units, and the fields that are at fault."""
        named = [(fault, _field_of(fault, labels)) for fault in self.faults]
        if not any(name for _, name in named):
            return self, set()
        sentences = (
            fault.sentence(f"“{labels[name]}”", percent="%" in labels[name]) if name else _unlabelled(fault)
            for fault, name in named
        )
        return replace(self, message=" ".join(sentences)), {name for _, name in named if name}


def _field_of(fault: Fault, labels: Mapping[str, str]) -> str | None:
    """A form names a field by the end of its path: "margin" for "settings.margin"."""
    endings = (".".join(fault.place[start:]) for start in range(len(fault.place)))
    return next((name for name in endings if name in labels), None)


def _unlabelled(fault: Fault) -> str:
    words = next((part for part in reversed(fault.place) if not part.isdigit()), "")
    return fault.sentence(f"The {words.replace('_', ' ')}")


def without_flags(message: str) -> str:
    """The core names a command's option beside a remedy, which is no help on a page."""
    return re.sub(r" \(--[a-z][^()]*\)", "", message)


def refused(error: Exception, fields: Fields, form: str = "") -> Refusal:
    """What no change to the form could mend goes on to the error page."""
    if isinstance(error, ForbiddenError | NotFoundError):
        raise error
    if isinstance(error, ValidationError):
        error = FieldsError(faults_of(error.errors()))
    status, message = explain(error)
    faults = error.faults if isinstance(error, FieldsError) else ()
    if faults and message == str(FieldsError(faults)):
        message = " ".join(map(_unlabelled, faults))
    return Refusal(status, without_flags(message[:1].upper() + message[1:]), fields, form, faults)
