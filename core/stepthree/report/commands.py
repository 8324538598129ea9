"""The command lines that repeat an analysis, quoted for a POSIX shell."""

import csv
import io
import shlex
from collections.abc import Iterable, Iterator
from math import log, log1p

from stepthree.records.data import DataSummary
from stepthree.records.findings import Findings
from stepthree.records.reading import ReadOptions, Source
from stepthree.records.roles import Roles
from stepthree.records.settings import ContestedModel, FitSettings, Settings

Option = tuple[str, object]
_WIDTH = 86


def analyze_command(settings: Settings, data: DataSummary, text_encoder: str | None = None) -> str:
    declared = ("performance", "margin", "least_reduction", "effort", "time_budget", "seed")
    options = [
        *_reading(data.table.options),
        *_companions(data),
        *_roles(settings.roles),
        *_contested(settings.contested),
        *((name, getattr(settings, name)) for name in declared),
        *_fit(settings.fit),
        ("text_encoder", text_encoder),
        ("out", "result"),
    ]
    return _command(["analyze", _path(data.table)], options)


def fit_command(findings: Findings) -> str:
    options = [*_contested(findings.contested_model), *(_fit(findings.fit.settings) if findings.fit else ())]
    if findings.chance_loss is not None:
        options += [("base_rate", _base_rate(findings.chance_loss)), ("margin", findings.margin)]
    return _command(["fit", "POINTS"], [*options, ("out", "result")])


def replay_command(data: DataSummary, text_encoder: str | None) -> str:
    options = [("replay", True), ("data", _path(data.table)), *_companions(data)]
    return _command(["verify", "evidence.zip"], [*options, ("text_encoder", text_encoder)])


def score_command(data: DataSummary, text_encoder: str | None) -> str:
    options = [*_reading(data.table.options), ("text_encoder", text_encoder)]
    return _command(["score", "alternative.json", _path(data.table)], options)


def _command(arguments: list[str], options: Iterable[Option]) -> str:
    lines = [shlex.join(["stepthree", *arguments])]
    for name, value in options:
        if value is None or value is False:
            continue
        words = shlex.join([f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])])
        if len(lines[-1]) + len(words) > _WIDTH:
            lines.append(" ")
        lines[-1] += f" {words}"
    return " \\\n".join(lines)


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


def _roles(roles: Roles) -> Iterator[Option]:
    for name, value in roles:
        if name in ("protected", "reference", "favorable", "selected"):
            yield from ((name, each) for each in value)
        elif name == "also":
            for also in roles.also:
                sides = (_joined(side, "|") or "" for side in (also.protected, also.reference))
                yield name, _joined((also.column, *sides), ":")
        elif name == "keep":
            yield from ((name, f"{column}={_joined(kept)}") for column, kept in value.items())
        else:
            yield name, _joined(value) if isinstance(value, tuple) else value


def _contested(model: ContestedModel) -> list[Option]:
    return [(f"contested_{name}", value) for name, value in model]


def _fit(fit: FitSettings) -> list[Option]:
    return [("fit", fit.method), ("c3", fit.c3), ("c4", fit.c4)]


def _base_rate(chance_loss: float) -> float:
    """The rate under one half with this loss. The findings keep only the loss, which 1 − rate shares."""
    low, high = 0.0, 0.5
    for _ in range(60):
        rate = (low + high) / 2
        low, high = (
            (rate, high) if -rate * log(rate) - (1 - rate) * log1p(-rate) < chance_loss else (low, rate)
        )
    return float(f"{high:.7g}")
