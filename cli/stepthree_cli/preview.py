"""`stepthree preview`."""

from typing import Annotated

import typer

from stepthree.records.reading import ColumnProfile, ReadOptions
from stepthree.records.wording import counted, listed, quoted
from stepthree_cli.inputs import TableArgument, with_read_options


@with_read_options
def preview(
    options: ReadOptions,
    table: TableArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print the preview as JSON.")] = False,
) -> None:
    """Show how a table is read: each column's kind, blanks and values, and whatever was skipped.

    Example:
    stepthree preview applicants.xlsx --sheet 2024 --kind branch=category
    """
    from stepthree.reading.files import read_table

    found = read_table(table, options).preview
    if as_json:
        typer.echo(found.model_dump_json(indent=2))
        return
    source = found.source
    typer.echo(f"{quoted(source.name)}: {counted(source.rows)}, {counted(len(found.columns), 'column')}")
    typer.echo(f"SHA-256 {source.sha256}")
    for note in source.notes:
        typer.echo(note)
    for wording in found.skipped:
        typer.echo(f"    {wording}")
    width = min(32, max(len(quoted(column.name)) for column in found.columns))
    typer.echo(f"\n{'column':<{width}}  {'kind':<10}  {'blank':>9}  {'distinct':>9}  values")
    for column in found.columns:
        distinct = f"{'~' if column.distinct_is_estimate else ''}{column.distinct:,}"
        counts = f"{column.blank:>9,}  {distinct:>9}"
        typer.echo(f"{quoted(column.name, 200):<{width}}  {column.kind:<10}  {counts}  {_values(column)}")
        if column.note:
            typer.echo(f"    {column.note}")


def _values(column: ColumnProfile) -> str:
    if column.kind == "embedding":
        return ""
    if column.minimum is not None and column.distinct > 4 and not column.clock_parts:
        return f"{column.minimum:.12g} to {column.maximum:.12g}"
    shown = [f"{quoted(entry.value, 24)} ({entry.rows:,})" for entry in column.common[:4]]
    return listed([*shown, f"{column.distinct - 4:,} more"] if column.distinct > 4 else shown)
