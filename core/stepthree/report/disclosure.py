"""The settings of a run in words. Runs that differ in any setting are never disclosed alike."""

import hashlib
from collections.abc import Iterator

from stepthree.records.declaration import Setting, list_settings
from stepthree.records.roles import Comparison
from stepthree.records.settings import PointsSettings, Settings
from stepthree.records.wording import listed, quoted

_MOST_VALUES, _LONGEST_VALUE = 12, 60


def declaration(settings: Settings | PointsSettings) -> str:
    """What an analysis set out to measure, in one line."""
    parts = ["points trained elsewhere"] if isinstance(settings, PointsSettings) else []
    trains = isinstance(settings, PointsSettings) or settings.roles.outcome is not None
    for setting in list_settings(settings):
        if not setting.is_default or (trains and setting.declared.always_shown):
            label = setting.declared.label
            parts.append(label if setting.value is True else f"{label} {_written(setting)}")
    return "; ".join(parts)


def written_settings(settings: Settings | PointsSettings) -> Iterator[tuple[str, str]]:
    """The label and the value of every setting that has one."""
    for setting in list_settings(settings):
        if setting.value not in (None, (), {}):
            yield setting.declared.label, _written(setting)


def _written(setting: Setting) -> str:
    value = setting.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if setting.declared.written == "share":
        return f"{value * 100:.12g}%"
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    if isinstance(value, str):
        return _values((value,)) if setting.declared.plays else value
    if setting.declared.written == "kinds":
        return ", ".join(f"{_values(columns)} is no {kind}" for kind, columns in value.items())
    if isinstance(value, dict):
        return ", ".join(f"{_values((column,))}: {_values(kept, 'or')}" for column, kept in value.items())
    if value and isinstance(value[0], Comparison):
        return ", ".join(map(_comparison, value))
    return _values(value)


def _comparison(also: Comparison) -> str:
    return (
        f"{_values((also.column,))}: {_values(also.protected, 'or')} against {_values(also.reference, 'or')}"
    )


def _values(values: tuple[str, ...], joint: str = "and") -> str:
    """A list that had to be shortened ends in a hash of the whole."""
    shown = listed((quoted(value, _LONGEST_VALUE) for value in values), joint, _MOST_VALUES)
    if len(values) <= _MOST_VALUES and all(len(value) <= _LONGEST_VALUE for value in values):
        return shown
    return f"{shown} (SHA-256 {hashlib.sha256(repr(values).encode()).hexdigest()[:8]}…)"
