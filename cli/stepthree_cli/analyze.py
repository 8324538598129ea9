"""`stepthree analyze`."""

import functools
import sys
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

from stepthree.loading import loading, start_fork_server
from stepthree.machine import room_for_workers, trainer_variables
from stepthree.records.settings import Settings
from stepthree.records.wording import listed, quoted
from stepthree_cli import options
from stepthree_cli.inputs import Command, CommandInputs, TextEncoderOption, with_inputs
from stepthree_cli.options import analysis


class Measure(StrEnum):
    LOSS = "loss"
    AUC = "auc"
    ACCURACY = "accuracy"


class Effort(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    THOROUGH = "thorough"


def _with_head_start(command: Command) -> Command:
    """The workers' libraries load while the table is read and prepared."""

    @functools.wraps(command)
    def wrapper(**values: Any) -> Any:
        if values["outcome"] is not None and (values["workers"] or room_for_workers()) > 1:
            start_fork_server("stepthree.analysis.preload")
        with loading():
            import_module("stepthree.api")
        return command(**values)

    return wrapper


@_with_head_start
@with_inputs
def analyze(
    inputs: CommandInputs,
    context: typer.Context,
    out: options.Out,
    overwrite: options.Overwrite = False,
    contested_loss: options.Loss = None,
    contested_gap: options.Gap = None,
    contested_rows: options.Rows = None,
    contested_base_rate: Annotated[
        float | None,
        options.option(
            "The contested model",
            "SHARE",
            "The share of favorable outcomes in those rows.",
            parser=options.share,
        ),
    ] = None,
    contested_parameters: options.Parameters = None,
    contested_training_rows: options.TrainingRows = None,
    performance: Annotated[
        Measure | None,
        analysis(None, "The measure. Default: loss, or accuracy with a --decision column."),
    ] = None,
    margin: options.Margin = 0.02,
    margin_points: Annotated[
        float | None,
        analysis("P", "The margin in percentage points. Takes the place of --margin.", parser=options.number),
    ] = None,
    unseen_odds: Annotated[
        float | None,
        analysis(
            "G",
            "Assume that unseen outcomes have at most G times the odds of going badly.",
            parser=options.number,
        ),
    ] = None,
    least_reduction: Annotated[
        float, analysis("SHARE", "The least share of the gap worth reporting.", parser=options.share)
    ] = 0.1,
    effort: Annotated[Effort, analysis(None, "How much to train.")] = Effort.STANDARD,
    time_budget: Annotated[
        float | None,
        analysis("SECONDS", "Training time on one core. Takes the place of --effort.", parser=options.number),
    ] = None,
    seed: Annotated[
        int, analysis("N", "Seeds the training. It never changes the split.", parser=options.count)
    ] = 0,
    fit: options.Fit = options.Method.LEAST_SQUARES,
    c3: options.C3 = None,
    c4: options.C4 = None,
    text_encoder: TextEncoderOption = None,
    vectors: Annotated[
        Path | None,
        options.option(
            "Features", "DIR", "Where that encoder's vectors are kept. Default: vectors in --out."
        ),
    ] = None,
    title: options.Title = None,
    filing: options.FilingFile = None,
    labels: options.Labels = None,
    others: options.Others = None,
    include_rows: Annotated[
        bool, typer.Option("--include-rows", help="Put the tables in evidence.zip.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes. Default: one per core. Each GPU takes one.")
    ] = None,
) -> None:
    """Train small models, look for an alternative, project the frontier, and write the report.

    Writes findings.json, report.pdf, report.docx, evidence.zip and, if a candidate was tested,
    alternative.json. If the search made a points card, card.xlsx applies it.

    Example:
    stepthree analyze loans.csv --outcome repaid --favorable yes --group sex --protected F --reference M
    --score model_score --cutoff 0.5 --contested-parameters 9600 --contested-training-rows 32561 --out result
    """
    settings = Settings.model_validate(
        {
            "roles": inputs.roles,
            "contested": options.contested_model(
                contested_loss, contested_gap, contested_rows, contested_parameters, contested_training_rows
            )
            | {"base_rate": contested_base_rate},
            "performance": performance and performance.value,
            "margin": margin,
            "margin_points": margin_points,
            "unseen_odds": unseen_odds,
            "least_reduction": least_reduction,
            "effort": effort.value,
            "time_budget": time_budget,
            "seed": seed,
            "fit": options.fit_settings(fit, c3, c4),
            "text_encoding": "words" if text_encoder is None else "sentences",
        }
    )
    from stepthree.analysis.local import default_workers, warm_up
    from stepthree.evidence.outputs import result_folder

    tables = {role: Path(path) for role in ("table", "test", "scores") if (path := context.params[role])}
    folder = result_folder(out, overwrite=overwrite, inputs=[*tables.values(), filing])
    workers = workers or default_workers()
    if inputs.roles.outcome is not None:
        warm_up(workers)

    from rich.console import Console
    from rich.progress import Progress

    from stepthree.analysis.prepared import prepare
    from stepthree.analysis.questions.asking import state_question
    from stepthree.analysis.review import Inputs
    from stepthree.analysis.timing import estimate_seconds
    from stepthree.api import run_prepared
    from stepthree.evidence.others import read_others
    from stepthree.features.sentences import SentenceEncoder

    caption, earlier = options.read_filing(filing, labels), read_others(others or ())
    sentences = SentenceEncoder(text_encoder, vectors or out / "vectors") if text_encoder else None
    prepared = prepare(Inputs(inputs.table, inputs.test, inputs.scores), settings, sentences)
    with loading():  # While the workers are still starting.
        import_module("stepthree.evidence.report_files")
        if workers == 1 and prepared.review.grid and not trainer_variables():
            import_module("stepthree.analysis.execution")
    review = prepared.review
    unasked = {c.name for c in inputs.table.preview.columns if c.kind == "text" or c.doubt}
    left_out = [
        f"Left out “{f.name}”: {f.reason}"
        for f in review.data.features
        if f.status == "left_out" and (f.guarded or f.name in unasked)
    ]
    asked = [
        f"{state_question(q)} Answer with --{q.kind} {quote(q.column)} or --not-a "
        f"{quote(f'{q.kind}:{q.column}')}."
        for q in review.data.questions
    ]
    if review.data.additions:
        adding = listed(quoted(addition.feature) for addition in review.data.additions)
        asked.append(f"The features that add most to the contested model are {adding}.")
    with Progress(console=Console(stderr=True), disable=not sys.stderr.isatty()) as progress:
        units = review.grid.units + 1 if review.grid else 1
        seconds = estimate_seconds(review, workers)
        bar = progress.add_task(f"Training (about {seconds:.0f} s)", total=units)
        findings = run_prepared(
            prepared,
            folder,
            workers,
            title=title,
            filing=caption,
            others=earlier,
            tested=(inputs.test or inputs.table) if include_rows else None,
            attachments={f"data/{role}/{path.name}": path for role, path in tables.items() if include_rows},
            on_start=lambda: typer.echo(
                "\n".join([*review.data.statement, *left_out, *asked, *review.notes, ""])
            ),
            on_result=lambda _: progress.advance(bar),
        )
        progress.advance(bar)
    typer.echo(f"Finding: {findings.finding}. {findings.reason}\nThe report is {out / 'report.pdf'}")
