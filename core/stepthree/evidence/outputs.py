"""Writing a command's files, so that none replaces an earlier file unasked and none is left half written."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from stepthree.records.errors import InputError

Content = bytes | Callable[[Path], object]
"""The bytes, or a function that writes them to the path that it is given."""


class Outputs:
    """The files that a command may write in `folder`. Make this before the work starts, since it refuses.

    `inputs` are the files that the command reads.
    """

    def __init__(
        self, folder: Path, names: Sequence[str], *, overwrite: bool, inputs: Iterable[Path | None] = ()
    ) -> None:
        self.folder, self._names, self._overwrite = folder, names, overwrite
        with _writing(folder):
            for path in (folder / name for name in names):
                if path.is_dir():
                    raise InputError(f"Cannot write to {path}: it is a folder. Choose another place.")
            if taken := self._taken():
                read = [path for path in inputs if path and path.is_file()]
                own = next((path for path in taken if any(map(path.samefile, read))), None)
                problem = f"{own} is an input of this command" if own else f"{taken[0]} exists already"
                raise InputError(
                    f"{problem}. Choose another place, or replace it with --overwrite (in Python, "
                    "overwrite=True)."
                )
            if not all(_is_stream(folder / name) for name in names):
                nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
                tempfile.TemporaryFile(dir=nearest).close()

    def write(self, files: Mapping[str, Content]) -> None:
        """Earlier files go only once all the new ones are whole, and those with no successor go too."""
        with _writing(self.folder), ExitStack() as cleanup:
            self.folder.mkdir(parents=True, exist_ok=True)
            staged = {}
            for name, content in files.items():
                path = self.folder / name
                if not _is_stream(path):
                    beside = tempfile.TemporaryDirectory(prefix=".partial-", dir=path.resolve().parent)
                    path = staged[name] = Path(cleanup.enter_context(beside), name)
                if isinstance(content, bytes):
                    path.write_bytes(content)
                else:
                    content(path)
            if taken := self._taken():
                aside = Path(tempfile.mkdtemp(prefix="result-", dir=self.folder))
                for name, path in staged.items():
                    path.replace(aside / name)
                raise InputError(
                    f"{taken[0]} appeared during the run and was kept. This result is in {aside}."
                )
            for name in self._names:
                if name in staged:
                    staged[name].replace((self.folder / name).resolve())
                elif name not in files:
                    (self.folder / name).unlink(missing_ok=True)

    def _taken(self) -> list[Path]:
        paths = (self.folder / name for name in self._names)
        return [] if self._overwrite else [path for path in paths if path.is_file()]


def result_folder(folder: Path, *, overwrite: bool, inputs: Iterable[Path | None] = ()) -> Outputs:
    """For `analyze` and `fit`."""
    names = ("findings.json", "report.pdf", "report.docx", "evidence.zip", "alternative.json", "card.xlsx")
    return Outputs(folder, names, overwrite=overwrite, inputs=inputs)


def _is_stream(path: Path) -> bool:
    """A pipe or a device holds nothing to lose, and cannot be renamed over."""
    return path.exists() and not path.is_file()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror or error}. Choose another place, or make room."
        ) from None
