"""Keeping the data folder, and what the service puts in it, to its owner."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_FOLDERS = ("files", "incoming")


def create_private(database: Path) -> None:
    """Before SQLite does, which would go by the umask. Its log takes the same permissions."""
    with suppress(FileExistsError):
        database.touch(mode=0o600, exist_ok=False)


def make_private(data: Path) -> None:
    """As far as this user may. `open_to_others` tells what is left."""
    for name in _FOLDERS:
        (data / name).mkdir(mode=0o700, exist_ok=True)
    for path in open_to_others(data):
        if path != data:
            for part in (*path.rglob("*"), path):
                _close(part)
        elif not data.stat().st_mode & stat.S_ISVTX:  # Closing a folder like /tmp would break the machine.
            _close(data)


def has_permission_bits() -> bool:
    """Windows has access lists instead. There a folder takes its parent's, or its owner's if made here."""
    return hasattr(os, "getuid")


def open_to_others(data: Path) -> list[Path]:
    if not has_permission_bits():
        return []
    own = (data, *sorted(data.glob("*.sqlite3*")), *(data / name for name in _FOLDERS))
    return [path for path in own if _mode(path) & _OTHERS]


def _mode(path: Path) -> int:
    try:
        return stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:  # SQLite's log comes and goes.
        return 0


def _close(path: Path) -> None:
    with suppress(PermissionError, FileNotFoundError):
        path.chmod(_mode(path) & ~_OTHERS)
