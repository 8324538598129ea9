"""A file is written under `incoming/`, sealed, and only then moved to its place by a transaction.

So a crash or a full disk never leaves a partial file under a name that the database knows.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self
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
    """An open file, which may lose its name on disk while it is sent. Whoever sends it closes it."""

    file: BinaryIO
    size: int
    filename: str
    media_type: str

    @classmethod
    def of(cls, path: Path, filename: str, media_type: str) -> Self:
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
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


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
            shutil.rmtree(folder, ignore_errors=True)

    def keep(self, db: Session, case_id: UUID, file: Sealed) -> str:
        """Make the file part of a case, whose lock the caller holds. Safe to repeat. Returns its hash."""
        target = self.path(case_id, file.sha256)
        if file.path.exists() or not target.exists():
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.path.chmod(0o400)
            file.path.replace(target)
            sync(target.parent)
        db.merge(StoredFile(case_id=case_id, sha256=file.sha256, size=file.size))
        return file.sha256

    def erase(self, case_id: UUID) -> None:
        for folder in self.incoming.glob(f"{case_id}.*"):
            shutil.rmtree(folder, ignore_errors=True)  # Its job may be writing, and then removes it itself.
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / str(case_id))

    def clear_scratch(self, idle_seconds: float) -> None:
        """Remove what killed processes left: the folders in which nothing was written for so long."""
        for folder in self.incoming.glob("*"):
            with suppress(FileNotFoundError):
                written = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
                if time.time() - written > idle_seconds:
                    shutil.rmtree(folder)
