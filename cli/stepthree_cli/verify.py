"""`stepthree verify`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from stepthree_cli.inputs import TextEncoderOption

_LISTED = 20


def verify(
    bundle: Annotated[Path, typer.Argument(metavar="EVIDENCE", help="The evidence.zip of an analysis.")],
    replay: Annotated[
        bool, typer.Option("--replay", help="Recompute the findings from the stored models.")
    ] = False,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Replay, and also train every model again.")
    ] = False,
    data: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="The table, unless it is in the bundle.")
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="The test table, if one was used.")
    ] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="The table of scores, likewise.")
    ] = None,
    text_encoder: TextEncoderOption = None,
) -> None:
    """Check that no file in an evidence bundle was altered, and optionally recompute its findings.

    Exits with 1 if a check fails.

    Example:
    stepthree verify evidence.zip --replay --data loans.csv
    """
    from stepthree.evidence.replay import Replay
    from stepthree.evidence.verification import find_alterations, open_bundle

    with open_bundle(bundle) as opened, tempfile.TemporaryDirectory(prefix="stepthree-") as scratch:
        _require_none(find_alterations(opened), "Every file matches the manifest.")
        if not (replay or retrain or data):
            return
        replayed = Replay.open(
            opened, {"data": data, "test": test, "scores": scores}, Path(scratch), text_encoder
        )
        _require_none(replayed.recompute(), "The stored models and the data give the same findings.")
        if retrain:
            findings, differences = replayed.retrain()
            if differences and findings.finding == replayed.findings.finding:
                typer.echo(
                    f"Training again gives the same finding, {findings.finding}, but "
                    f"{len(differences):,} figures differ. Training repeats exactly only on the same kind of "
                    "processor with the same libraries."
                )
            else:
                _require_none(differences, "Training again gives the same findings.")


def _require_none(problems: list[str], success: str) -> None:
    if problems:
        more = [f"… and {len(problems) - _LISTED:,} more."] if len(problems) > _LISTED else []
        typer.echo("\n".join(["Verification failed.", *problems[:_LISTED], *more]), err=True)
        raise typer.Exit(1)
    typer.echo(success)
