"""What a form sent, and why it was refused."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Depends, Request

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
        return read_number(text, label) if (text := self.text(name).strip()) else None

    def count(self, name: str, label: str, least: int = 1) -> int | None:
        return read_count(text, label, least) if (text := self.text(name).strip()) else None

    def share(self, name: str, label: str) -> float | None:
        """Typed as a percentage."""
        if not (text := self.text(name).strip()):
            return None
        if not 0 <= (share := read_share(text, label, in_percent=True)) <= 1:
            raise InputError(f"{label} must be a percentage from 0 to 100.")
        return share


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


def refused(error: Exception, fields: Fields, form: str = "") -> Refusal:
    """What no change to the form could mend goes on to the error page."""
    if isinstance(error, ForbiddenError | NotFoundError):
        raise error
    status, message = explain(error)
    return Refusal(status, message[:1].upper() + message[1:], fields, form)
