"""The report of an analysis by an earlier method: all that it stored, and none of today's account."""

from collections.abc import Iterable, Iterator
from typing import Any

from stepthree.records.findings import Findings
from stepthree.records.releases import release_of
from stepthree.report.blocks import Block, Chart, Command, Entry, Heading, Table
from stepthree.report.disclosure import declaration
from stepthree.report.numbers import Number

UNCHECKED = (
    "Whether people competed only within pools, such as requisitions, where the disparity may differ.",
    "Whether a result holds in a later period, in other branches, or with each person counted once.",
    "Whether it holds for those who were turned down, if their outcomes are missing.",
    "Whether a model reads a protected attribute, a stand-in for one, or a column recorded too late.",
    "Whether a stated loss and gap come from people like these.",
    "Whether a code for missing was read as a number, or a value such as Withdrawn as a rejection.",
)
_SHOWN_ELSEWHERE = ("settings", "curves", "data.step_one", "data.modelling")


def exhibits_only(blocks: Iterable[Block]) -> Iterator[Block]:
    """The tables, the charts and people's own words, each under its heading."""
    heading = None
    for block in blocks:
        if isinstance(block, Heading):
            heading = block
        elif isinstance(block, Table | Chart | Entry):
            yield from (heading, block) if heading else (block,)
            heading = None


def stored_words(findings: Findings) -> Iterator[Block]:
    rows = [(name, value) for name, value in _stored(findings) if isinstance(value, str)]
    if findings.data:
        used = [feature.name for feature in findings.data.features if feature.status != "left_out"]
        rows += [("data.features, in use", ", ".join(used))] * bool(used)
    if findings.settings:
        rows.append(("settings", declaration(findings.settings)))
    yield Table("stored-words", "What the release wrote", ("In findings.json", "Its words"), rows)


def stored_figures(findings: Findings) -> Iterator[Block]:
    yield Table(
        "stored-figures",
        "The figures that the release stored",
        ("In findings.json", "Value"),
        [(name, value) for name, value in _stored(findings) if isinstance(value, Number)],
        "Lists of figures are in the tables and charts above. findings.json has each at full precision.",
    )


def earlier_reproduction(findings: Findings) -> Iterator[Block]:
    yield "This names any file in evidence.zip that was altered:"
    yield Command("stepthree verify evidence.zip")
    yield f"Only {release_of(findings.method)} can compute these figures again."


def _stored(findings: Findings) -> Iterator[tuple[str, str | Number]]:
    """A field that a later release added was never stored, so its default is not shown."""
    return _leaves("", findings.model_dump(exclude_unset=True))


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str | Number]]:
    if value is None or name in _SHOWN_ELSEWHERE:
        return
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(f"{name}.{key}".lstrip("."), part)
    elif isinstance(value, tuple):
        if all(isinstance(item, str) for item in value):
            yield from ((name, item) for item in value)
        elif len(value) == 2 and not isinstance(value[0], dict):
            yield name, Number(" to ".join(str(_figure(end)) for end in value))
    else:
        yield name, value if isinstance(value, str) else _figure(value)


def _figure(value: float | None) -> Number:
    if value is None:
        return Number("none")
    if isinstance(value, bool):
        return Number("yes" if value else "no")
    return Number(f"{value:,}" if isinstance(value, int) else f"{value:,.6g}".replace("-", "−"), value)
