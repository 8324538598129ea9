"""The table argument and the options that say how to read it and what its columns mean.

They are declared once, as the parameters of `_read_options` and `_command_inputs`; the decorators lend them
to a command.
"""

import csv
import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind, ReadOptions
from stepthree.records.roles import RACES, Comparison, Denied, Roles
from stepthree.records.wording import listed
from stepthree_cli.options import number

if TYPE_CHECKING:
    from stepthree.reading.table import Table

Command = Callable[..., Any]


@dataclass(frozen=True)
class CommandInputs:
    table: "Table"
    test: "Table | None"
    scores: "Table | None"
    roles: Roles


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Uncalculated(StrEnum):
    BLANK = "blank"
    STORED = "stored"


def _option(panel: str, metavar: str | None, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False, **more)


_reading = functools.partial(_option, "Reading the file")
_role = functools.partial(_option, "Roles")
_feature = functools.partial(_option, "Features")

TableArgument = Annotated[
    Path,
    typer.Argument(
        metavar="TABLE",
        help="Delimited text, a workbook, Parquet, Stata, SAS, SPSS or R, or an archive of one.",
    ),
]
TextEncoderOption = Annotated[
    str | None, _feature("NAME", "A sentence encoder for the text columns: a hub name or a folder.")
]
Values = list[str] | None


def _read_options(
    sheet: Annotated[str | None, _reading("NAME", "The sheet of a workbook, or the file in a zip.")] = None,
    separator: Annotated[
        str | None, _reading("CHAR", "What separates cells: a character, tab or space.")
    ] = None,
    encoding: Annotated[str | None, _reading("NAME", "The text encoding, such as cp1252.")] = None,
    header_row: Annotated[int | None, _reading("N", "The line with the column names; 0 for none.")] = None,
    decimal: Annotated[str | None, _reading(".|,", "The decimal mark.")] = None,
    date_order: Annotated[DateOrder | None, _reading(None, "How to read 01/02/2024.")] = None,
    kind: Annotated[
        Values, _reading("COL=KIND", f"Read a column as: {', '.join(get_args(ColumnKind))}. Repeatable.")
    ] = None,
    skip_ragged: Annotated[
        bool, _reading(None, "Leave out, and count, rows with the wrong number of cells.", "--skip-ragged")
    ] = False,
    uncalculated: Annotated[
        Uncalculated | None, _reading(None, "What formulas that were never calculated count as.")
    ] = None,
) -> ReadOptions:
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes a point or a comma, not {decimal!r}.")
    kinds = {}
    for entry in kind or ():
        column, _, name = entry.rpartition("=")
        if not column or name.strip().lower() not in get_args(ColumnKind):
            raise InputError(
                f"--kind takes COL=KIND with one of {', '.join(get_args(ColumnKind))}, not {entry!r}."
            )
        kinds[column] = name.strip().lower()
    layout = {"sheet": sheet, "separator": separator, "encoding": encoding, "header_row": header_row}
    cells = {"decimal": decimal, "date_order": date_order and date_order.value, "kinds": kinds}
    return ReadOptions.model_validate(
        {**layout, **cells, "skip_ragged": skip_ragged, "uncalculated": uncalculated and uncalculated.value}
    )


def _command_inputs(
    options: ReadOptions,
    table: TableArgument,
    group: Annotated[str | None, _role("COL", "The column of the protected attribute.")] = None,
    protected: Annotated[
        Values, _role("VALUE", "The protected group: a value or a cut such as '>=40'. Repeat to pool.")
    ] = None,
    reference: Annotated[Values, _role("VALUE", "The reference group, likewise.")] = None,
    protected_probability: Annotated[
        str | None, _role("COL", "In place of --group: the probability of being in the protected group.")
    ] = None,
    reference_probability: Annotated[str | None, _role("COL", "The same for the reference group.")] = None,
    surname: Annotated[
        str | None, _role("COL", f"In place of --group: estimate race. The groups are {listed(RACES, 'or')}.")
    ] = None,
    zip_code: Annotated[str | None, _role("COL", "The ZIP code, to go with --surname.", "--zip")] = None,
    also: Annotated[
        Values, _role("COL:PROTECTED:REFERENCE", "A further comparison; A|B pools values. Repeatable.")
    ] = None,
    outcome: Annotated[str | None, _role("COL", "What really happened, such as repayment.")] = None,
    favorable: Annotated[Values, _role("VALUE", "The favorable outcome. Repeat to pool.")] = None,
    unfavorable: Annotated[
        Values, _role("VALUE", "The unfavorable outcome; any other is then left out. May be (blank).")
    ] = None,
    score: Annotated[str | None, _role("COL", "The contested model's score.")] = None,
    lower_is_favorable: Annotated[
        bool, _role(None, "Lower scores are better.", "--lower-is-favorable")
    ] = False,
    cutoff: Annotated[
        float | None,
        _role("X", "Selected is a score of X or better. Default: better than the median.", parser=number),
    ] = None,
    decision: Annotated[str | None, _role("COL", "The contested model's decision.")] = None,
    selected: Annotated[Values, _role("VALUE", "The decision that means selected. Repeat to pool.")] = None,
    not_selected: Annotated[
        Values,
        _role("VALUE", "The decision that means rejected; any other is then left out. May be (blank)."),
    ] = None,
    candidate_score: Annotated[
        Values, _role("COL", "Scores made elsewhere, to be tested in place of the search. Repeatable.")
    ] = None,
    person: Annotated[str | None, _role("COL", "The column that identifies a person.", "--id")] = None,
    count: Annotated[str | None, _role("COL", "How many people each row stands for.")] = None,
    selected_count: Annotated[
        str | None, _role("COL", "How many of them were selected, in place of --decision.")
    ] = None,
    weight: Annotated[str | None, _role("COL", "The sampling weight, if the rows are a sample.")] = None,
    pool: Annotated[Values, _role("COL", "People competed only within its values. Repeat to cross.")] = None,
    cluster: Annotated[str | None, _role("COL", "The branch, manager or store of each row.")] = None,
    date: Annotated[str | None, _role("COL", "When each decision was made.")] = None,
    missing: Annotated[Values, _role("COL=V1,V2", "Values that stand for a blank. Repeatable.")] = None,
    not_a: Annotated[
        Values, _role("KIND:COL", f"Answer a question with no. KIND is {listed(get_args(Denied), 'or')}.")
    ] = None,
    keep: Annotated[
        Values, _role("COL=V1,V2", "Use only rows with these values; COL!=V leaves V out. Repeatable.")
    ] = None,
    test: Annotated[Path | None, _role("TABLE", "A separate table of test rows.")] = None,
    test_sheet: Annotated[str | None, _role("NAME", "Its sheet.")] = None,
    scores: Annotated[Path | None, _role("TABLE", "A table of scores or decisions, joined on --id.")] = None,
    scores_sheet: Annotated[str | None, _role("NAME", "Its sheet. Default: the one with the score.")] = None,
    scores_id: Annotated[str | None, _role("COL", "The id in that table, if it is named otherwise.")] = None,
    features: Annotated[
        Values, _feature("A,B", "The columns that models may read. Default: all others.")
    ] = None,
    exclude: Annotated[Values, _feature("A,B", "Columns that models may not read.")] = None,
    categorical: Annotated[Values, _feature("A,B", "Columns whose numbers are codes.")] = None,
    text: Annotated[Values, _feature("COL", "A column of free text for models to read. Repeatable.")] = None,
    put_back: Annotated[Values, _feature("A,B", "Features to use although a guard leaves them out.")] = None,
    features_known_at_decision: Annotated[
        bool,
        _feature(
            None,
            "Confirm that every feature, and whatever a candidate score read, was known at decision time.",
            "--features-known-at-decision",
        ),
    ] = False,
) -> CommandInputs:
    from stepthree.reading.files import read_beside, read_table

    if (test_sheet and not test) or (scores_sheet and not scores):
        raise InputError(
            "--test-sheet needs --test, and --scores-sheet needs --scores. It may be TABLE again."
        )
    roles = Roles(
        group=group,
        protected=tuple(protected or ()),
        reference=tuple(reference or ()),
        protected_probability=protected_probability,
        reference_probability=reference_probability,
        surname=surname,
        zip=zip_code,
        also=_comparisons(also),
        outcome=outcome,
        favorable=tuple(favorable or ()),
        unfavorable=tuple(unfavorable or ()),
        score=score,
        lower_is_favorable=lower_is_favorable,
        cutoff=cutoff,
        decision=decision,
        selected=tuple(selected or ()),
        not_selected=tuple(not_selected or ()),
        candidate_score=tuple(candidate_score or ()),
        features=_names(features),
        exclude=_names(exclude),
        categorical=_names(categorical),
        text=_names(text),
        put_back=_names(put_back),
        features_known_at_decision=features_known_at_decision,
        id=person,
        scores_id=scores_id,
        count=count,
        selected_count=selected_count,
        weight=weight,
        pool=tuple(pool or ()),
        cluster=cluster,
        date=date,
        keep=_by_column(keep, "--keep", "action=1,2 or 'age=>=18'"),
        missing=_by_column(missing, "--missing", "score=8888,-1"),
        not_a=_denials(not_a),
    )
    main = read_table(table, options)
    test_table = read_beside(test, main, same_layout=True, sheet=test_sheet) if test else None
    holding = score or decision or next(iter(roles.candidate_score), None)
    score_table = (
        read_beside(scores, main, same_layout=False, sheet=scores_sheet, holding=holding) if scores else None
    )
    return CommandInputs(main, test_table, score_table, roles)


def _split(entry: str, separator: str) -> list[str]:
    """A part that holds the separator goes between double quotes."""
    return next(csv.reader([" ".join(entry.splitlines())], delimiter=separator, skipinitialspace=True), [])


def _names(entries: Values) -> tuple[str, ...]:
    return tuple(name.strip() for entry in entries or () for name in _split(entry, ",") if name.strip())


def _comparisons(entries: Values) -> tuple[Comparison, ...]:
    comparisons = []
    for entry in entries or ():
        parts = _split(entry, ":")
        if len(parts) != 3 or not all(parts):
            raise InputError(f"--also takes COL:PROTECTED:REFERENCE, such as sex:Female:Male, not {entry!r}.")
        protected, reference = (tuple(_split(part, "|")) for part in parts[1:])
        comparisons.append(Comparison(column=parts[0], protected=protected, reference=reference))
    return tuple(comparisons)


def _denials(entries: Values) -> dict[Denied, tuple[str, ...]]:
    denials: dict[Denied, tuple[str, ...]] = {}
    for entry in entries or ():
        name, _, column = entry.partition(":")
        kind = next((kind for kind in get_args(Denied) if kind == name.strip().lower()), None)
        if kind is None or not column:
            raise InputError(
                f"--not-a takes KIND:COL, where KIND is {listed(get_args(Denied), 'or')}, not {entry!r}."
            )
        denials[kind] = (*denials.get(kind, ()), column)
    return denials


def _by_column(entries: Values, flag: str, example: str) -> dict[str, tuple[str, ...]]:
    filters: dict[str, tuple[str, ...]] = {}
    for entry in entries or ():
        column, _, values = entry.partition("=")
        sign = "!=" if flag == "--keep" and column.endswith("!") else ""
        column = column[:-1] if sign else column
        if not column or not values or column.endswith(("<", ">", "!")):
            raise InputError(f"{flag} takes COL=V1,V2, such as {example}, not {entry!r}.")
        filters[column] = (*filters.get(column, ()), *(sign + value for value in _values(values)))
    return filters


def _values(entry: str) -> list[str]:
    """The commas of a cut such as >=50,000 part no values."""
    values: list[str] = []
    for part in _split(entry, ","):
        if (
            values
            and re.search(r"[<>≤≥][^\d]*\d{1,3}(,\d{3})*$", values[-1])
            and re.match(r"\d{3}(?!\d)", part)
        ):
            values[-1] += f",{part}"
        else:
            values.append(part)
    return values


def _supplied_by(supplier: Command, command: Command) -> Command:
    """`command`, with its first parameter replaced by the parameters of the function that builds it."""
    lent = inspect.signature(supplier).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]

    @functools.wraps(command)
    def wrapper(**values: Any) -> Any:
        supplied = supplier(**{name: values.pop(name) for name in lent})
        return command(supplied, **values)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *lent.values())]
    vars(wrapper)["__signature__"] = inspect.Signature(parameters)
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def with_read_options(command: Command) -> Command:
    """For a command whose first parameter is `options: ReadOptions`."""
    return _supplied_by(_read_options, command)


def with_inputs(command: Command) -> Command:
    """For a command whose first parameter is `inputs: CommandInputs`: adds TABLE, the roles and the rest."""
    return _supplied_by(with_read_options(_command_inputs), command)
