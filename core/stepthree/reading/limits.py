"""The most that one file may hold. Anything larger is refused before it is parsed in full."""

from stepthree.records.errors import InputError

MAX_BYTES = 4 * 10**9
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
"""Rows times columns. Packed formats hold far more cells than their size suggests."""
MAX_DIMENSIONS = 8_192


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 10**9:g} GB. "
            "Remove columns that are not needed, or save it as Parquet."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 10**9:g} GB. "
            "Remove columns that are not needed, or use a random sample of the rows."
        )


def check_vectors(rows: int, dimensions: int) -> None:
    if dimensions > MAX_DIMENSIONS or rows * dimensions > MAX_CELLS:
        raise InputError(
            f"An embedding has {dimensions:,} numbers in each of {rows:,} rows, and the limits are "
            f"{MAX_DIMENSIONS:,} in a row and {MAX_CELLS:,} in all. Use shorter vectors or fewer rows."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Remove columns that are not needed."
        )
    if rows > MAX_ROWS:
        raise InputError(
            f"The table has more than the limit of {MAX_ROWS:,} rows. Use a random sample of the rows."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has more than the limit of {MAX_CELLS:,} cells (rows times columns). "
            "Remove columns that are not needed, or use a random sample of the rows."
        )
