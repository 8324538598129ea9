"""Options that several commands share, and how an option's number is read."""

import functools
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from stepthree.records.errors import InputError
from stepthree.records.filing import Filing
from stepthree.records.numerals import read_count, read_number, read_share
from stepthree.records.settings import ContestedModel, FitSettings


class Method(StrEnum):
    LEAST_SQUARES = "least-squares"
    UNDER = "under"


def option(panel: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, **more)


def _parser(read: Callable[[str, str], float]) -> Callable[[object], float]:
    def parse(value: object) -> float:
        try:
            return read(str(value), "It")
        except InputError as error:
            raise typer.BadParameter(str(error)) from None

    return parse


number, count, share = _parser(read_number), _parser(read_count), _parser(read_share)
"""Give one as the `parser` of every option that takes a number."""


def _as_text(argument: str) -> str:
    """An argument may hold bytes that are not text in this locale."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


_contested = functools.partial(option, "The contested model")
analysis = functools.partial(option, "The analysis")

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the files that are there already.")]
Title = Annotated[
    str | None,
    typer.Option(metavar="TEXT", parser=_as_text, help="The report's title. Default: the file's name."),
]
Loss = Annotated[
    float | None, _contested("L", "Its stated loss in nats, where no scores are known.", parser=number)
]
Gap = Annotated[float | None, _contested("G", "Its stated score gap.", parser=number)]
Rows = Annotated[int | None, _contested("N", "The rows that the stated point was measured on.", parser=count)]
Parameters = Annotated[int | None, _contested("N", "Its number of parameters.", parser=count)]
TrainingRows = Annotated[int | None, _contested("D", "The rows that it was trained on.", parser=count)]
Margin = Annotated[
    float, analysis("SHARE", "The share of the advantage over chance that may be given up.", parser=share)
]
Fit = Annotated[Method, analysis(None, "Fit the law by least squares, or under every point.")]
C3 = Annotated[float | None, analysis("X", "Fix the exponent of N.", parser=number)]
C4 = Annotated[float | None, analysis("X", "Fix the exponent of D.", parser=number)]


def contested_model(
    loss: float | None, gap: float | None, rows: int | None, parameters: int | None, training_rows: int | None
) -> ContestedModel:
    return ContestedModel(loss=loss, gap=gap, rows=rows, parameters=parameters, training_rows=training_rows)


def fit_settings(method: Method, c3: float | None, c4: float | None) -> FitSettings:
    return FitSettings.model_validate({"method": method.value, "c3": c3, "c4": c4})


def read_filing(path: Path | None) -> Filing:
    try:
        return Filing() if path is None else Filing.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"Cannot read {path} as UTF-8 text ({error}). Check the path and the encoding."
        ) from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"In the filing {path}, {where}: {problem['msg']}. Mend it and run again.") from None
