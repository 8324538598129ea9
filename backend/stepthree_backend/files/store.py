"""A file is written under `incoming/`, sealed, and only then moved to its place by a transaction.

So a crash or a full disk never leaves a partial file under a name that the database knows.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self
from uuid import UUID, uuid4

from sqlalchemy.orm import Session

from stepthree_backend.models.files import StoredFile


@dataclass(frozen=True)
class Sealed:
    """A complete file that is safely on disk, but not yet part of its case."""

    path: Path
    sha256: str
    size: int


@dataclass(frozen=True)
class Download:
    """An open file. Whoever sends it closes it."""

    file: IO[bytes]
    size: int
    filename: str
    media_type: str

    @classmethod
    def of(cls, path: Path, filename: str, media_type: str) -> Self:
        """For a file that is kept. One that is about to be moved or removed needs `hand_over`."""
        size = path.stat().st_size
        return cls(path.open("rb"), size, filename, media_type)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seal(path: Path, sha256: str | None = None) -> Sealed:
    """Give `sha256` where it was computed while writing, which saves reading the file again."""
    sync(path)
    return Sealed(path, sha256 or sha256_of(path), path.stat().st_size)


def sync(path: Path) -> None:
    """Before the file is made read-only, since Windows flushes only what is open for writing."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if hasattr(os, "O_DIRECTORY"):  # Windows cannot open a folder, and journals a rename itself.
        descriptor = os.open(folder, os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: Path) -> None:
    """A file, or a folder with all that it holds. Windows deletes nothing that is read-only."""
    with suppress(FileNotFoundError):
        if path.is_dir() and not path.is_symlink():
            for part in list(path.iterdir()):
                remove(part)
            path.rmdir()
            return
        try:
            path.unlink()
        except PermissionError:
            path.chmod(0o600)
            path.unlink()


class FileStore:
    def __init__(self, data: Path) -> None:
        self.root = data / "files"
        self.incoming = data / "incoming"

    def path(self, case_id: UUID, sha256: str) -> Path:
        return self.root / str(case_id) / sha256

    @contextmanager
    def scratch(self, case_id: UUID) -> Iterator[Path]:
        """A folder for files in the making, removed afterwards with whatever was not kept."""
        folder = self.incoming / f"{case_id}.{uuid4().hex}"
        folder.mkdir(mode=0o700, parents=True)
        try:
            yield folder
        finally:
            with suppress(OSError):
                remove(folder)

    def hand_over(self, path: Path, filename: str, media_type: str) -> Download:
        """A copy that ends when it is closed, since Windows neither moves nor deletes an open file."""
        with ExitStack() as unless_done, path.open("rb") as original:
            copy = unless_done.enter_context(TemporaryFile(dir=self.incoming))
            shutil.copyfileobj(original, copy)
            copy.seek(0)
            unless_done.pop_all()
        return Download(copy, path.stat().st_size, filename, media_type)

    def keep(self, db: Session, case_id: UUID, file: Sealed) -> str:
        """Make the file part of a case, whose lock the caller holds. Safe to repeat. Returns its hash."""
        target = self.path(case_id, file.sha256)
        if file.path.exists() or not target.exists():
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.path.chmod(0o400)
            try:
                file.path.replace(target)
            except PermissionError:
                if not target.exists():  # Windows will not replace the same content, kept earlier.
                    raise
            _sync_folder(target.parent)
        db.merge(StoredFile(case_id=case_id, sha256=file.sha256, size=file.size))
        return file.sha256

    def erase(self, case_id: UUID) -> None:
        """On Windows it raises PermissionError for as long as one of the files is open."""
        for folder in self.incoming.glob(f"{case_id}.*"):
            with suppress(OSError):  # Its job may be writing, and then removes it itself.
                remove(folder)
        remove(self.root / str(case_id))

    def clear_scratch(self, idle_seconds: float) -> None:
        """Remove what killed processes left: the folders in which nothing was written for so long."""
        for folder in filter(Path.is_dir, self.incoming.glob("*")):
            with suppress(FileNotFoundError):
                written = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
                if time.time() - written > idle_seconds:
                    remove(folder)
