"""`stepthree verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stepthree_cli.inputs import TextEncoderOption

if TYPE_CHECKING:
    from stepthree.evidence.differences import Difference

_LISTED = 20


def verify(
    bundle: Annotated[Path, typer.Argument(metavar="EVIDENCE", help="The evidence.zip of an analysis.")],
    replay: Annotated[
        bool, typer.Option("--replay", help="Recompute the findings and the report from the stored models.")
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
    from stepthree.evidence.verification import find_alterations, holds_own_source, open_bundle, read_findings
    from stepthree.records.releases import caution_about

    with open_bundle(bundle) as opened:
        _require_none(find_alterations(opened))
        typer.echo("Every file matches the manifest.")
        stored = read_findings(opened)
        if caution := stored and caution_about(stored.method):
            typer.echo(caution)
        elif holds_own_source(opened):
            typer.echo("The source in the bundle is the same as this release's.")
        else:
            typer.echo("The bundle does not hold this release's source. Nothing in the bundle was run.")
        if not (replay or retrain or data):
            return
        from stepthree.evidence.replay import Replay

        replayed = Replay.open(opened, {"data": data, "test": test, "scores": scores}, text_encoder)
        _conclude_replay(replayed.recompute())
        if retrain:
            findings, differences = replayed.retrain()
            if differences and findings.finding == replayed.findings.finding:
                typer.echo(
                    f"Training again gives the same finding, {findings.finding}, but "
                    f"{len(differences):,} figures differ. Training repeats exactly only on the same kind of "
                    "processor with the same libraries."
                )
            else:
                _require_none([difference.text for difference in differences])
                typer.echo("Training again gives the same findings.")


def _conclude_replay(differences: "list[Difference]") -> None:
    _require_none([difference.text for difference in differences if difference.fails])
    if differences:
        lead = "The stored models and the data give the same findings, but these could not be confirmed:"
        typer.echo(_listing(lead, [difference.text for difference in differences]))
    else:
        typer.echo("The stored models and the data give the same findings, and the same report.")


def _require_none(problems: list[str]) -> None:
    if problems:
        typer.echo(_listing("Verification failed.", problems), err=True)
        raise typer.Exit(1)


def _listing(lead: str, lines: list[str]) -> str:
    more = [f"… and {len(lines) - _LISTED:,} more."] if len(lines) > _LISTED else []
    return "\n".join([lead, *lines[:_LISTED], *more])
