"""Options that several commands share, and how an option's number is read."""

import functools
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stepthree.records.entered import FieldsError
from stepthree.records.errors import InputError
from stepthree.records.numerals import read_count, read_number, read_share

if TYPE_CHECKING:
    from stepthree.records.filing import Filing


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
FilingFile = Annotated[
    Path | None,
    typer.Option("--filing", metavar="FILE", help="The caption and the expert's fields, as JSON."),
]
Labels = Annotated[
    list[str] | None,
    typer.Option(
        "--label", metavar="COL[:VALUE]=TEXT", help="What the report calls a column or a value. Repeatable."
    ),
]
Others = Annotated[
    list[Path] | None,
    typer.Option("--other", metavar="DIR", help="Another run's result, for the report to list. Repeatable."),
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
) -> dict[str, object]:
    return {"loss": loss, "gap": gap, "rows": rows, "parameters": parameters, "training_rows": training_rows}


def fit_settings(method: Method, c3: float | None, c4: float | None) -> dict[str, object]:
    return {"method": method.value, "c3": c3, "c4": c4}


def flag_of(place: tuple[str, ...]) -> str:
    """The option that sets a field."""
    words = [part for part in place if not part.isdigit()]
    return "--" + "-".join(words if words[0] == "contested" else words[-1:]).replace("_", "-")


def read_filing(path: Path | None, labels: list[str] | None = None) -> "Filing":
    """`labels` are those of --label, which overrule the file's."""
    from stepthree.records.filing import Filing

    try:
        filing = (
            Filing() if path is None else Filing.model_validate_json(path.read_text(encoding="utf-8-sig"))
        )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it in that encoding.") from None
    except FieldsError as error:
        raise InputError(f"In the filing {path}: {error} Mend it and run again.") from None
    values = filing.model_dump()
    for entry in map(_as_text, labels or ()):
        # A value may be a cut such as >=40, so the label begins after the last sign.
        named, _, label = entry.rpartition("=")
        column, colon, value = named.partition(":")
        if not column or (colon and not value):
            raise InputError(
                f"--label takes COL=LABEL or COL:VALUE=LABEL, such as sex:2=Women, not {entry!r}."
            )
        own = values["labels"].setdefault(column, {"values": {}})
        (own["values"] if colon else own)[value or "name"] = label
    try:
        return Filing.model_validate(values)
    except FieldsError as error:
        raise InputError(error.naming(lambda _: "A --label")) from None
