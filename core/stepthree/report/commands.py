"""The command lines that repeat an analysis, as a POSIX shell takes them."""

import csv
import io
from collections.abc import Iterable, Iterator
from math import log, log1p

from stepthree.records.base import Record
from stepthree.records.data import DataSummary
from stepthree.records.declaration import Setting, list_settings
from stepthree.records.findings import Findings
from stepthree.records.reading import ReadOptions, Source
from stepthree.records.roles import Comparison
from stepthree.records.settings import Settings
from stepthree.records.shells import for_posix, for_windows
from stepthree.report.blocks import Block, Command

Option = tuple[str, object]


def analyze_command(settings: Settings, data: DataSummary, text_encoder: str | None = None) -> str:
    options = [
        *_reading(data.table.options),
        *_companions(data),
        ("test_sheet", data.test_table and data.test_table.options.sheet),
        ("scores_sheet", data.score_table and data.score_table.options.sheet),
        *_settings(settings),
        ("text_encoder", text_encoder),
        ("out", "result"),
    ]
    return _command(["analyze", _path(data.table)], options)


def fit_command(findings: Findings) -> str:
    table = findings.points_table
    options = [
        *(_reading(table.options) if table else ()),
        *_settings(findings.contested_model),
        *(_settings(findings.fit.settings) if findings.fit else ()),
    ]
    if findings.chance_loss is not None:
        options += [("base_rate", _base_rate(findings.chance_loss)), ("margin", findings.margin)]
    return _command(["fit", _path(table) if table else "POINTS"], [*options, ("out", "result")])


def replay_command(data: DataSummary, text_encoder: str | None) -> str:
    options = [("replay", True), ("data", _path(data.table)), *_companions(data)]
    return _command(["verify", "evidence.zip"], [*options, ("text_encoder", text_encoder)])


def score_command(data: DataSummary, text_encoder: str | None) -> str:
    options = [*_reading(data.table.options), ("text_encoder", text_encoder)]
    return _command(["score", "alternative.json", _path(data.table)], options)


def for_each_shell(posix: str) -> Iterator[Block]:
    yield Command(posix)
    if (windows := for_windows(posix)) != posix:
        yield "The same, for the Command Prompt on Windows:"
        yield Command(windows)


def _command(arguments: list[str], options: Iterable[Option]) -> str:
    given = [
        [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        for name, value in options
        if value is not None and value is not False
    ]
    return for_posix([["stepthree", *arguments], *given])


def _path(source: Source) -> str:
    return f"./{source.name}" if source.name.startswith("-") else source.name


def _joined(values: Iterable[str], separator: str = ",") -> str | None:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="").writerow(values)
    return line.getvalue() or None


def _companions(data: DataSummary) -> list[Option]:
    return [
        (name, _path(source))
        for name, source in (("test", data.test_table), ("scores", data.score_table))
        if source
    ]


def _reading(options: ReadOptions) -> Iterator[Option]:
    for name, value in options:
        if name == "kinds":
            yield from (("kind", f"{column}={kind}") for column, kind in value.items())
        else:
            yield name, "tab" if value == "\t" else value


def _settings(record: Record) -> Iterator[Option]:
    for setting in list_settings(record):
        if setting.flag:
            yield from ((setting.flag, word) for word in _words(setting))


def _words(setting: Setting) -> Iterable[object]:
    """What follows the flag, each time that it is given."""
    value, written = setting.value, setting.declared.written
    if written == "kinds":
        return (f"{kind}:{column}" for kind, columns in value.items() for column in columns)
    if written == "names":
        return [_joined(value)]
    if isinstance(value, dict):
        return (f"{column}={_joined(values)}" for column, values in value.items())
    if isinstance(value, tuple):
        return (_comparison(each) if isinstance(each, Comparison) else each for each in value)
    return [value]


def _comparison(also: Comparison) -> str | None:
    sides = (_joined(side, "|") or "" for side in (also.protected, also.reference))
    return _joined((also.column, *sides), ":")


def _base_rate(chance_loss: float) -> float:
    """The rate under one half with this loss. The findings keep only the loss, which 1 − rate shares."""
    from scipy.optimize import brentq

    def excess(rate: float) -> float:
        return -rate * log(rate) - (1 - rate) * log1p(-rate) - chance_loss

    return 0.5 if excess(0.5) <= 0 else float(f"{brentq(excess, 1e-300, 0.5, xtol=1e-300):.7g}")
