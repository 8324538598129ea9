"""The settings of a run in words. Runs that differ in any setting are never disclosed alike."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from stepthree.records.declaration import Setting, list_settings
from stepthree.records.findings import METHOD, Findings
from stepthree.records.reading import ReadOptions
from stepthree.records.roles import Comparison
from stepthree.records.settings import PointsSettings, Settings
from stepthree.records.wording import listed, quoted
from stepthree.report.numbers import decimal

_MOST_VALUES, _LONGEST_VALUE = 12, 60
_TABLES = ("file", "test table", "scores table")


class NamedTable(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def sha256(self) -> str: ...
    @property
    def options(self) -> ReadOptions: ...


def declaration(settings: Settings | PointsSettings) -> str:
    """What an analysis set out to measure, in one line."""
    parts = ["points trained elsewhere"] if isinstance(settings, PointsSettings) else []
    trains = isinstance(settings, PointsSettings) or settings.roles.outcome is not None
    for setting in list_settings(settings):
        if not setting.is_default or (trains and setting.declared.always_shown):
            label = setting.declared.label
            parts.append(label if setting.value is True else f"{label} {_written(setting)}")
    return "; ".join(parts)


def described_table(table: NamedTable, *facts: str) -> str:
    """An edited copy often keeps its name, so the hash tells the files apart."""
    options = table.options.model_dump(exclude_defaults=True)
    kinds = [f"{column} as {kind}" for column, kind in options.pop("kinds", {}).items()]
    read = [f"{name.replace('_', ' ')} {value}" for name, value in options.items()] + kinds
    return f"{table.name} ({', '.join([*facts, f'SHA-256 {table.sha256[:8]}…', *read])})"


@dataclass(frozen=True)
class Setup:
    """All that a run was made from."""

    method: int
    tables: Sequence[NamedTable | None]
    """The main table, the test table and the table of scores."""
    settings: Settings | PointsSettings

    def table_beside(self, own: "Setup") -> str:
        if not (theirs := self.tables[0]):
            return "Points trained elsewhere"
        is_same = own.tables[0] is not None and own.tables[0].sha256 == theirs.sha256
        return described_table(theirs, "the same file" if is_same else "another file")

    def declared(self) -> str:
        earlier = [f"by the earlier method {self.method}"] * (self.method != METHOD)
        beside = zip(_TABLES[1:], self.tables[1:], strict=True)
        tables = (f"{use} {described_table(table)}" for use, table in beside if table)
        return "; ".join([*earlier, declaration(self.settings), *tables])

    def differences_from(self, own: "Setup") -> str:
        parts = [f"method: {self.method} instead of {own.method}"] * (self.method != own.method)
        for use, *pair in zip(_TABLES, self.tables, own.tables, strict=True):
            theirs, ours = (described_table(table) if table else "none" for table in pair)
            parts += [f"{use}: {theirs} instead of {ours}"] * (theirs != ours)
        text = "; ".join(parts + _differences(self.settings, own.settings))
        return text[:1].upper() + text[1:] or "Nothing: the same files and settings"


def _differences(theirs: Settings | PointsSettings, own: Settings | PointsSettings) -> list[str]:
    """Each setting in which one run differs from another, as "seed: 1 instead of 0"."""
    if type(theirs) is not type(own):
        return [declaration(theirs)]
    return [
        f"{other.declared.label}: {_or_none(other)} instead of {_or_none(setting)}"
        for other, setting in zip(list_settings(theirs), list_settings(own), strict=True)
        if other.value != setting.value
    ]


def _or_none(setting: Setting) -> str:
    return "none" if setting.value in (None, (), {}) else _written(setting)


def main_figures(findings: Findings) -> str:
    """What a list of runs says that one found, beside its finding."""
    sentences = []
    if (disparity := findings.disparity) and disparity.impact_ratio is not None:
        pools = disparity.within_pools
        within = f", and {decimal(pools.impact_ratio)} within pools" if pools and pools.impact_ratio else ""
        sentences.append(f"Impact ratio {decimal(disparity.impact_ratio)} in all rows{within}.")
    if (tested := findings.alternative) and (contested := findings.contested):
        by_ratio = findings.basis != "score_gap" and None not in (tested.impact_ratio, contested.impact_ratio)
        what, figure = ("impact ratio", "impact_ratio") if by_ratio else ("score gap", "gap")
        sentences.append(
            f"On the test rows the tested model's {what} is {decimal(getattr(tested, figure))}, and the "
            f"contested model's {decimal(getattr(contested, figure))}."
        )
    return " ".join(sentences)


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
