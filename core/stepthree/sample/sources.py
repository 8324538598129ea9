"""The main table, a test table below it and a table of scores beside it, seen as one set of columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.spelling import spell
from stepthree.reading.table import Column, Table
from stepthree.records.arrays import Flags, Ints
from stepthree.records.errors import InputError
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.joining import join_on_ids
from stepthree.sample.missing import without_codes


@dataclass(frozen=True)
class Sources:
    table: Table
    test: Table | None
    scores: Table | None
    id: str | None
    scores_id: str | None = None
    """The id in the table of scores, if the user named one apart."""
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, the values that are read as blank."""
    picked: Ints | None = None
    """For a table of counts, which has no ids: the rows of the files that these rows repeat."""

    @property
    def rows(self) -> int:
        return len(self.origin)

    @cached_property
    def origin(self) -> Ints:
        """Each row's place among those of the table and then the test table, from 0."""
        return np.arange(sum(table.rows for table in self._files)) if self.picked is None else self.picked

    def picking(self, rows: Ints) -> Self:
        return replace(self, picked=self.origin[rows])

    @property
    def places(self) -> NDArray[np.int64]:
        return np.concatenate([np.arange(table.rows) + 1 for table in self._files])[self.origin]

    @property
    def in_test_table(self) -> Flags | None:
        return self.origin >= self.table.rows if self.test else None

    @property
    def ragged(self) -> Flags:
        places = [
            offset + place - 1
            for table, offset in zip(self._files, (0, self.table.rows), strict=False)
            for place in table.preview.source.ragged_rows
        ]
        return np.isin(self.origin, places)

    def column(self, name: str) -> Column:
        return without_codes(self.as_written(name), self.missing)

    def as_written(self, name: str) -> Column:
        """Before any code is read as a blank."""
        column = self.table.column(name)
        column = column.followed_by(self.test.column(column.name)) if self.test else column
        return column if self.picked is None else Column(column.profile, column.cells.gather(self.picked))

    @property
    def _files(self) -> list[Table]:
        return [table for table in (self.table, self.test) if table]

    @cached_property
    def ids(self) -> pl.Series | None:
        if self.id is None:
            return None
        ids = self._ids(self.table, self.id)
        if ids.null_count() == len(ids):
            raise InputError(
                f"The id column {quoted(self.id)} is blank in every row. Choose another, or none."
            )
        if self.test is None:
            return ids
        test_ids = self._ids(self.test, self.id)
        shared = test_ids.filter(test_ids.is_in(ids.implode())).unique(maintain_order=True)
        if len(shared):
            raise InputError(
                f"The table and the test table share {counted(len(shared), 'id')}, such as "
                f"{quoted(shared[0])}, so models would be tested on people they were trained on. Give "
                f"other people as the test table or, if {quoted(self.id)} only numbers the rows, name no id."
            )
        return pl.concat([ids, test_ids])

    def is_joined(self, name: str) -> bool:
        """Whether a score or decision comes from the table of scores, whatever namesake the table has."""
        return self.scores is not None and (
            self.scores.find(name) is not None or self.table.find(name) is None
        )

    def contested(self, name: str) -> tuple[Column, str | None]:
        """A score or decision column, and the account of its join if it comes from the table of scores."""
        if self.scores is None or not self.is_joined(name):
            return self.column(name), None
        if self.id is None or self.ids is None:
            raise InputError(
                "Scores from a second file are joined on an id, never by position. "
                "Name the id column that both files have."
            )
        column, file = without_codes(self.scores.column(name), self.missing), self.scores.preview.source.name
        theirs = self._scores_id(self.scores, self.id, column.name)
        cells, counts = join_on_ids(self.ids, self._ids(self.scores, theirs), column.cells)
        if not counts.matched:
            raise InputError(
                f"No {quoted(theirs)} in {quoted(file)} matches one in the table.{counts.hint} "
                "Check that both files spell the same ids, or name that file's id column (--scores-id)."
            )
        named = "" if theirs == self.scores.find(self.id) else f" (there {quoted(theirs)})"
        sheet = self.scores.preview.source.sheet
        place = f"the sheet {quoted(sheet)} of " if sheet and len(self.scores.preview.sheets) > 1 else ""
        origin = f"{quoted(column.name)} comes from {place}{quoted(file)}"
        account = f"{origin}, joined on {quoted(self.id)}{named}: {counts}"
        if self.table.find(name):
            account += " The table's own column of that name is another column, with no role."
        return Column(column.profile, cells), account

    def _ids(self, table: Table, name: str) -> pl.Series:
        column = without_codes(table.column(name), self.missing)
        column.require_calculated()
        return spell(column.cells)

    def _scores_id(self, scores: Table, name: str, joined: str) -> str:
        """Another name is never guessed: a column that only numbers the rows would match, wrongly."""
        if self.scores_id is not None:
            return scores.resolve(self.scores_id)
        if (found := scores.find(name)) is None:
            others = listed((quoted(other) for other in scores.names if other != joined), "or")
            raise InputError(
                f"{quoted(scores.preview.source.name)} has no column {quoted(name)} to be joined on. "
                f"Name its own id column (--scores-id): {others}."
            )
        return found
