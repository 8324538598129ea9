"""A table that has been read: clean columns, and the account of how they came about."""

import difflib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from stepthree.reading.spelling import MILLISECONDS_A_DAY, fold, match_key, plain_numbers, spell, spell_shown
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnProfile, Preview
from stepthree.records.wording import listed, quoted

_PREVIEW_KEY = "stepthree.preview"


@dataclass(frozen=True)
class Column:
    """Cells are Float64 or Datetime where all of them are, and otherwise text in one spelling per value."""

    profile: ColumnProfile
    cells: pl.Series

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def is_percent(self) -> bool:
        return self.profile.is_percent

    def numbers(self) -> pl.Series:
        """The cells as numbers, dates as days since 1970; null for blanks and words."""
        if self.cells.dtype == pl.Datetime:
            return self.cells.dt.epoch("ms") / MILLISECONDS_A_DAY
        return self.cells if self.cells.dtype.is_float() else plain_numbers(self.cells.cast(pl.String))

    def shown(self, cells: pl.Series) -> pl.Series:
        """Some of this column's cells, or numbers on its scale, as the user knows them."""
        return spell_shown(cells, self.profile.labels, self.profile.clock_parts)

    def canonical(self) -> pl.Series:
        """Each cell as text that stays the same when the table is sorted or saved in another format."""
        if self.profile.kind == "embedding":
            return _to_six_digits(self.cells.arr.first())
        distinct = self.cells.drop_nulls().unique()
        if distinct.dtype.is_float() and not self.profile.labels:
            keys = _to_six_digits(distinct)
        else:
            keys = match_key(self.shown(distinct))
            keys = (
                _to_six_digits(plain_numbers(keys))
                .zip_with(keys.str.contains(r"^-?\d*\.\d"), keys)
                .fill_null(keys)
            )
        return self.cells.replace_strict(distinct, keys, default=None, return_dtype=pl.String)

    def require_calculated(self) -> None:
        if self.profile.uncalculated:
            self.require_certain()

    def require_certain(self) -> None:
        if self.profile.doubt:
            raise InputError(f"The column {quoted(self.name)} cannot be used yet. {self.profile.doubt}")

    def require_plain(self) -> None:
        if self.profile.kind == "embedding":
            raise InputError(
                f"The column {quoted(self.name)} is an embedding, which can only be a feature as it is. "
                "Choose another column."
            )

    def followed_by(self, other: "Column") -> "Column":
        """This column with a test table's cells below it, respelled to agree with its own."""
        doubt = self.profile.doubt or other.profile.doubt
        uncalculated = self.profile.uncalculated + other.profile.uncalculated
        profile = self.profile.model_copy(update={"doubt": doubt, "uncalculated": uncalculated})
        if self.cells.dtype == other.cells.dtype:
            return Column(profile, pl.concat([self.cells, other.cells]))
        if "embedding" in (self.profile.kind, other.profile.kind):
            raise InputError(
                f"{quoted(self.name)} is not an embedding of the same length in the table and the test "
                "table. Give vectors made in the same way and set the kind in both, or exclude it."
            )
        own, added = spell(self.cells), spell(other.cells)
        if self.profile.kind != "identifier":
            known, new = own.drop_nulls().unique(maintain_order=True), added.drop_nulls().unique()
            spellings = dict(zip(fold(known), known, strict=True))
            added = added.replace(
                new, fold(new).replace_strict(spellings, default=new, return_dtype=pl.String)
            )
        return Column(profile, pl.concat([own, added]))


@dataclass(frozen=True)
class Table:
    """Columns are stored by position, since polars reads some names as patterns."""

    preview: Preview
    frame: pl.LazyFrame
    held: pl.DataFrame | None = None
    """The same columns, if they are in memory. Asking `frame` for one takes longer the more there are."""

    @classmethod
    def of(cls, preview: Preview, columns: list[pl.Series]) -> Self:
        held = pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})
        return cls(preview, held.lazy(), held)

    @property
    def rows(self) -> int:
        return self.preview.source.rows

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.preview.columns]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def find(self, name: str) -> str | None:
        """The table's spelling of a column's name."""
        return name if name in self._places else find_name(name, self.names)

    def resolve(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise missing_column(name, self.names, self.preview.source.name, self.preview.sheets)
        return found

    def column(self, name: str) -> Column:
        place = self._places[self.resolve(name)]
        if self.held is None:
            cells = self.frame.select(str(place)).collect(engine="in-memory").to_series()
        else:
            cells = self.held.to_series(place)
        return Column(self.preview.columns[place], cells)

    def save(self, path: Path) -> None:
        metadata = {_PREVIEW_KEY: self.preview.model_dump_json()}
        self.frame.sink_parquet(path, compression="lz4", statistics=False, metadata=metadata)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads the preview alone. Columns are read when they are asked for, so the file must stay."""
        preview = Preview.model_validate_json(pl.read_parquet_metadata(path)[_PREVIEW_KEY])
        return cls(preview, pl.scan_parquet(path, glob=False, hive_partitioning=False))


def _to_six_digits(numbers: pl.Series) -> pl.Series:
    """Whole numbers stay whole. Others go through 32 bits, which is all that Stata usually keeps."""
    numbers = numbers.cast(pl.Float64)
    rounded = numbers.cast(pl.Float32).cast(pl.Float64).round_sig_figs(6)
    return spell(numbers.zip_with((numbers == numbers.floor()).fill_null(False), rounded))


def find_name(name: str, names: list[str]) -> str | None:
    """The one of `names` that is `name`, give or take case, spaces and underscores."""
    if name in names:
        return name
    wanted, *keys = fold(pl.Series([name, *names]).str.replace_all("_", " "))
    alike = [known for known, key in zip(names, keys, strict=True) if key == wanted]
    return alike[0] if len(alike) == 1 else None


def missing_column(name: str, names: list[str], file: str, sheets: tuple[str, ...]) -> InputError:
    problem = f"{quoted(file)} has no column {quoted(name)}."
    if len(sheets) > 1:
        problem += f" Check which sheet is read, of {listed(map(quoted, sheets))}."
    if names == [str(place + 1) for place in range(len(names))]:
        return InputError(
            f"{problem} It was read as having no header, so its columns are named 1 to {len(names)}. "
            "Name the column by its number, or set the header row."
        )
    close = difflib.get_close_matches(name, names, n=3)
    hint = f" Did you mean {listed(map(quoted, close), 'or')}?" if close else ""
    return InputError(
        f"{problem}{hint} Its columns are {listed(map(quoted, names), most=30)}. "
        "Choose one of them or, if these are not the names, set the header row or the separator."
    )
