"""How a setting is declared, once: beside its field.

From that follow its exclusion from the features, its place in the disclosure and the comparison of runs, and
the command that repeats it. A field with no declaration raises as soon as any of those is asked for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from stepthree.records.base import Record


@dataclass(frozen=True)
class Declared:
    label: str
    """What the setting is called wherever runs are listed."""
    plays: str | None = None
    """For a setting that names columns which no model may read: what such a column is, as "the outcome"."""
    flag: str | None = None
    """Its option on the command line, if that is not its own name. Empty if another option implies it."""
    written: Literal["plain", "share", "names", "kinds"] = "plain"
    """A share is shown as a percentage, names are joined by commas, and kinds are written KIND:COL."""
    always_shown: bool = False
    """Whether a disclosure states it even at its default."""


@dataclass(frozen=True)
class Setting:
    flag: str
    declared: Declared
    value: Any
    is_default: bool


def list_settings(record: Record) -> Iterator[Setting]:
    """Every setting of the record and of the records in it, in the order of their fields."""
    for name, field in type(record).model_fields.items():
        value = getattr(record, name)
        if isinstance(value, Record):
            yield from list_settings(value)
            continue
        (declared,) = (entry for entry in field.metadata if isinstance(entry, Declared))
        flag = name.replace("_", "-") if declared.flag is None else declared.flag
        yield Setting(flag, declared, value, value == field.default)


def columns_with_roles(record: Record) -> Iterator[tuple[str, str]]:
    """Each column that no model may read, as the user spelled it, and what it is."""
    for setting in list_settings(record):
        if setting.declared.plays and setting.value:
            for named in setting.value if isinstance(setting.value, tuple) else (setting.value,):
                yield named if isinstance(named, str) else named.column, setting.declared.plays
