"""The `stepthree` command: its subcommands, and what bad input looks like."""

import sys
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

import typer
from pydantic import ValidationError

from stepthree.records.entered import FieldsError, faults_of
from stepthree.records.errors import InputError
from stepthree_cli.analyze import analyze
from stepthree_cli.disparity import disparity
from stepthree_cli.doctor import doctor
from stepthree_cli.fit import fit
from stepthree_cli.maintenance import accept_passwords, backup, migrate, reset_password, restore
from stepthree_cli.options import flag_of
from stepthree_cli.preview import preview
from stepthree_cli.report import report
from stepthree_cli.score import score
from stepthree_cli.serve import serve
from stepthree_cli.simulate import simulate
from stepthree_cli.verify import verify
from stepthree_cli.verify_log import verify_log
from stepthree_cli.worker import worker

# A traceback with locals could print rows of a case.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for _command in (preview, disparity, analyze, fit, simulate, report, score, verify):
    app.command(rich_help_panel="Analysis")(_command)
for _service_command in (
    serve,
    worker,
    doctor,
    backup,
    restore,
    migrate,
    reset_password,
    accept_passwords,
    verify_log,
):
    app.command(rich_help_panel="Service")(_service_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(version("stepthree"))
        raise typer.Exit


@app.callback()
def _overview(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Measure whether a less discriminatory alternative to a contested model is within reach."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Into a file or a pipe, Windows would write its own code page, which lacks most characters.
        if isinstance(stream, TextIOWrapper) and stream.encoding.startswith("cp"):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        app(prog_name="stepthree", windows_expand_args=False)  # A value such as * or ~ is no file's name.
    except (InputError, ValidationError) as error:
        typer.echo(f"Error: {_describe(error)}", err=True)
        sys.exit(2)


def _describe(error: InputError | ValidationError) -> str:
    if isinstance(error, ValidationError):
        error = FieldsError(faults_of(error.errors()))
    return error.naming(flag_of) if isinstance(error, FieldsError) else str(error)
