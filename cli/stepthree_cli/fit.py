"""`stepthree fit`."""

from pathlib import Path
from typing import Annotated

import typer

from stepthree.records.reading import ReadOptions
from stepthree_cli import options
from stepthree_cli.inputs import with_read_options


@with_read_options
def fit(
    reading: ReadOptions,
    points: Annotated[
        Path, typer.Argument(metavar="POINTS", help="A table of parameters, rows, gap and loss.")
    ],
    out: options.Out,
    overwrite: options.Overwrite = False,
    contested_loss: options.Loss = None,
    contested_gap: options.Gap = None,
    contested_rows: options.Rows = None,
    contested_parameters: options.Parameters = None,
    contested_training_rows: options.TrainingRows = None,
    base_rate: Annotated[
        float | None,
        options.analysis(
            "SHARE", "The share of favorable outcomes. Without it there is no margin.", parser=options.share
        ),
    ] = None,
    margin: options.Margin = 0.02,
    fit: options.Fit = options.Method.LEAST_SQUARES,
    c3: options.C3 = None,
    c4: options.C4 = None,
    title: options.Title = None,
    filing: options.FilingFile = None,
    others: options.Others = None,
) -> None:
    """Fit the scaling law to models trained elsewhere, and project it.

    Writes findings.json, report.pdf, report.docx and evidence.zip.

    Example:
    stepthree fit points.csv --contested-loss 0.5 --contested-gap 0.2 --contested-parameters 1e6
    --contested-training-rows 1e6 --out result
    """
    from stepthree.analysis.points import fit_points
    from stepthree.evidence.others import list_others, read_others
    from stepthree.evidence.outputs import result_folder
    from stepthree.evidence.results import write_result
    from stepthree.reading.files import read_table
    from stepthree.records.settings import PointsSettings
    from stepthree.report.typesetting import check_printable

    folder = result_folder(out, overwrite=overwrite, inputs=[points, filing])
    caption, earlier = options.read_filing(filing), read_others(others or ())
    check_printable([title or points.name, caption.model_dump_json()])
    contested = options.contested_model(
        contested_loss, contested_gap, contested_rows, contested_parameters, contested_training_rows
    )
    settings = PointsSettings.model_validate(
        {
            "contested": contested,
            "fit": options.fit_settings(fit, c3, c4),
            "base_rate": base_rate,
            "margin": margin,
        }
    )
    findings = fit_points(read_table(points, reading), settings)
    write_result(
        folder,
        findings,
        {f"data/{points.name}": points},
        title=title or points.name,
        filing=caption,
        others=list_others(earlier, findings),
    )
    if findings.fit is not None:
        constants = ", ".join(f"{name} = {value:.4g}" for name, value in findings.fit.constants)
        typer.echo("\n".join([f"{constants} (RMSE {findings.fit.rmse:.4f})", *findings.fit.warnings]))
    typer.echo(f"Finding: {findings.finding}. {findings.reason}\nThe report is {out / 'report.pdf'}")
