"""`stepthree score`."""

from pathlib import Path
from typing import Annotated

import typer

from stepthree.records.reading import ReadOptions
from stepthree_cli import options
from stepthree_cli.inputs import TableArgument, TextEncoderOption, with_read_options


@with_read_options
def score(
    reading: ReadOptions,
    exhibit: Annotated[Path, typer.Argument(metavar="EXHIBIT", help="The alternative.json of an analysis.")],
    table: TableArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
    person: Annotated[
        str | None,
        typer.Option("--id", metavar="COL", help="The column to copy beside each decision. Default: the id."),
    ] = None,
    overwrite: options.Overwrite = False,
    text_encoder: TextEncoderOption = None,
) -> None:
    """Apply an analysis's alternative model to a table, and write each row's score, decision and id as CSV.

    Example:
    stepthree score result/alternative.json applicants.csv --out decisions.csv
    """
    import polars as pl

    from stepthree.evidence.exhibit import Exhibit
    from stepthree.evidence.identities import as_csv
    from stepthree.evidence.outputs import Outputs

    folder = out and Outputs(out.parent, [out.name], overwrite=overwrite, inputs=[exhibit, table])
    model = Exhibit.load(exhibit)
    model = model.model_copy(update={"id": person or model.id})
    rows = model.read(table, reading)
    if person:
        rows.resolve(person)
    decisions = model.score(rows, text_encoder=text_encoder, warn=_note)
    written = as_csv(decisions.cast({"selected": pl.Int8}))
    if not model.passed:
        _note("This model was not demonstrated to be a less discriminatory alternative.")
    elif model.unseen_odds is not None:
        _note(f"This model passed only under the assumption of --unseen-odds {model.unseen_odds:g}.")
    if out and folder:
        folder.write({out.name: written})
    else:
        typer.echo(written, nl=False)


def _note(sentence: str) -> None:
    typer.echo(f"Note: {sentence}", err=True)
