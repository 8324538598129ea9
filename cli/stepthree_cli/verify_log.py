"""`stepthree verify-log`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from stepthree.records.errors import InputError


def verify_log(
    copy: Annotated[Path, typer.Argument(help="The log, as it was downloaded.", metavar="LOG")],
    record: Annotated[
        Path | None, typer.Option(help="The record of destruction, as it was downloaded.", metavar="FILE")
    ] = None,
    head: Annotated[
        str | None,
        typer.Option("--hash", help="The last entry's hash, in place of the record.", metavar="HASH"),
    ] = None,
) -> None:
    """Check a copy of a case's log against the hash in its record of destruction. It needs no server.

    Exits with 1 unless the copy is whole and unaltered.

    Example:
    stepthree verify-log log.jsonl --record destruction.json
    """
    from stepthree_backend.audit.copies import check_copy
    from stepthree_backend.records import DestructionRecord

    if (record is None) == (head is None):
        raise InputError("Give either --record or --hash, which is what the copy is checked against.")
    length = None
    if record:
        try:
            destroyed = DestructionRecord.model_validate_json(_read(record).removeprefix(b"\xef\xbb\xbf"))
        except ValidationError:
            raise InputError(f"{record} is no record of destruction. Download it again.") from None
        head, length = destroyed.log_head, destroyed.log_length
    head = "".join((head or "").lower().split())  # On paper it may run over two lines.
    if not re.fullmatch("[0-9a-f]{64}", head):
        raise InputError(
            f"A hash has 64 digits and letters from a to f, and this has {len(head)} characters."
        )

    check = check_copy(_read(copy), head, length)
    for fault in check.faults:
        typer.echo(f"FAIL  {fault}")
    if check.faults:
        raise typer.Exit(1)
    typer.echo(f"The log of case {check.case_id} is whole and unaltered. Entries: {check.entries:,}.")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
