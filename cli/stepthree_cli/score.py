"""`stepthree score`."""

from pathlib import Path
from typing import Annotated

import typer

from stepthree.records.reading import ReadOptions
from stepthree_cli.inputs import TableArgument, TextEncoderOption, with_read_options


@with_read_options
def score(
    reading: ReadOptions,
    exhibit: Annotated[Path, typer.Argument(metavar="EXHIBIT", help="The alternative.json of an analysis.")],
    table: TableArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
    text_encoder: TextEncoderOption = None,
) -> None:
    """Apply an analysis's alternative model to a table, and write each row's score and decision as CSV.

    Example:
    stepthree score result/alternative.json applicants.csv --out decisions.csv
    """
    import polars as pl

    from stepthree.api import writing
    from stepthree.evidence.exhibit import Exhibit

    model = Exhibit.load(exhibit)
    decisions = model.score(model.read(table, reading), text_encoder=text_encoder, warn=_note)
    decisions = decisions.cast({"selected": pl.Int8})
    if not model.passed:
        _note("This model was not demonstrated to be a less discriminatory alternative.")
    if out is None:
        typer.echo(decisions.write_csv(), nl=False)
        return
    with writing(out):
        decisions.write_csv(out)


def _note(sentence: str) -> None:
    typer.echo(f"Note: {sentence}", err=True)
