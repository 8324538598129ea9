"""A report as plain data. Every string in it is text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from stepthree.report.numbers import Number

Cell = str | Number
ChartKey = Literal[
    "tested",
    "pools",
    "rates",
    "volumes",
    "break-even",
    "frontier",
    "behind",
    "cells",
    "backtest",
    "resources",
]


@dataclass(frozen=True)
class Table:
    key: str
    """Unique in a report, and short enough to name a worksheet."""
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True)
class Chart:
    key: ChartKey
    caption: str
    note: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Definitions:
    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Facts:
    """A few named figures under a title. It is no exhibit, and has no number."""

    title: str
    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Entry:
    """A person's own words, set apart from the software's. Empty text leaves a blank to fill in."""

    label: str
    text: str


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Formula:
    """The scaling law, which the PDF sets as mathematics."""

    text: str = (
        "loss = C1 + C2/N^C3 + C2/D^C4 + C5·C6·(v/2u − ln u) + C5·(1 − C6)·(u/2v − ln v), "
        "where u = 1 − C7 + Δ and v = C7 − Δ"
    )


@dataclass(frozen=True)
class Signature:
    """Empty lines, each over its label."""

    labels: Sequence[str]


Block = str | Table | Chart | Heading | Bullets | Definitions | Facts | Entry | Command | Formula | Signature
"""A bare string is a paragraph."""


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]
    appendix: bool = False
