"""`stepthree report`."""

from pathlib import Path
from typing import Annotated

import typer

from stepthree.records.errors import InputError
from stepthree_cli import options


def report(
    findings: Annotated[Path, typer.Argument(metavar="FINDINGS", help="The findings.json of an analysis.")],
    out: options.Out,
    overwrite: options.Overwrite = False,
    filing: options.FilingFile = None,
    labels: options.Labels = None,
    others: options.Others = None,
    title: options.Title = None,
) -> None:
    """Make the report again from stored findings, with its tables and charts. Trains nothing.

    Writes report.pdf, its draft for Word report.docx, tables.xlsx, each chart as PNG and SVG, and card.xlsx
    if the search made a points card. It leaves evidence.zip as it is.

    Example:
    stepthree report result/findings.json --filing filing.json --title "Loan approvals" --out filed
    """
    from stepthree.evidence.others import list_others, read_findings_file, read_others
    from stepthree.evidence.outputs import Outputs
    from stepthree.records.releases import caution_about
    from stepthree.report.card_workbook import card_workbook
    from stepthree.report.charts.paper import Drawings
    from stepthree.report.exports import CHART_FILES, chart_images, tables_workbook
    from stepthree.report.pdf import render_report
    from stepthree.report.typesetting import check_printable
    from stepthree.report.word import render_draft

    names = ["report.pdf", "report.docx", "tables.xlsx", "card.xlsx", *CHART_FILES]
    folder = Outputs(out, names, overwrite=overwrite, inputs=[findings, filing])
    found, entered = read_findings_file(findings), options.read_filing(filing, labels)
    listed = list_others(read_others(others or ()), found)
    title = title or (found.data.table.name if found.data else findings.name)
    drawings = Drawings(found)
    outputs = {
        "report.pdf": render_report(found, title=title, filing=entered, others=listed, drawings=drawings),
        "report.docx": render_draft(found, title=title, filing=entered, others=listed, drawings=drawings),
        "tables.xlsx": tables_workbook(found, title=title, filing=entered, others=listed),
        **chart_images(found, title=title, filing=entered),
    }
    if card := card_workbook(found, entered):
        outputs["card.xlsx"] = card
    folder.write(outputs)
    if caution := caution_about(found.method):
        typer.echo(f"Note: {caution}", err=True)
    try:
        check_printable([title, entered.model_dump_json(), found.model_dump_json()])
    except InputError as error:
        typer.echo(f"Note: {error} Until then its code is printed.", err=True)
    typer.echo(f"Wrote {', '.join(outputs)} to {out}")
