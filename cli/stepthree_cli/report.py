"""`stepthree report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError

from stepthree.records.errors import InputError
from stepthree_cli import options

if TYPE_CHECKING:
    from stepthree.records.findings import Findings


def report(
    findings: Annotated[Path, typer.Argument(metavar="FINDINGS", help="The findings.json of an analysis.")],
    out: options.Out,
    overwrite: options.Overwrite = False,
    filing: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The caption and the expert's fields, as JSON.")
    ] = None,
    title: options.Title = None,
) -> None:
    """Make the report again from stored findings, with its tables and charts. Trains nothing.

    Writes report.pdf, tables.xlsx and each chart as PNG and SVG. It leaves evidence.zip as it is.

    Example:
    stepthree report result/findings.json --filing filing.json --title "Loan approvals" --out filed
    """
    from stepthree.evidence.outputs import Outputs
    from stepthree.records.releases import caution_about
    from stepthree.report.exports import CHART_FILES, chart_images, tables_workbook
    from stepthree.report.pdf import render_report
    from stepthree.report.typesetting import check_printable

    names = ["report.pdf", "tables.xlsx", *CHART_FILES]
    folder = Outputs(out, names, overwrite=overwrite, inputs=[findings, filing])
    found, entered = _read_findings(findings), options.read_filing(filing)
    title = title or (found.data.table.name if found.data else findings.name)
    outputs = {
        "report.pdf": render_report(found, title=title, filing=entered, others=None),
        "tables.xlsx": tables_workbook(found, title=title, filing=entered, others=None),
        **chart_images(found),
    }
    folder.write(outputs)
    if caution := caution_about(found.method):
        typer.echo(f"Note: {caution}", err=True)
    try:
        check_printable([title, entered.model_dump_json(), found.model_dump_json()])
    except InputError as error:
        typer.echo(f"Note: {error} Until then its code is printed.", err=True)
    typer.echo(f"Wrote {', '.join(outputs)} to {out}")


def _read_findings(path: Path) -> "Findings":
    from stepthree.records.findings import Findings

    try:
        return Findings.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError:
        raise InputError(
            f"{path} does not hold findings that this release can read. Name the unchanged findings.json of "
            "an analysis, and use the release that made it or a later one."
        ) from None
