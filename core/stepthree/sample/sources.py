"""The main table, a test table below it and a table of scores beside it, seen as one set of columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.spelling import match_key, spell
from stepthree.reading.table import Column, Table
from stepthree.records.arrays import Flags
from stepthree.records.errors import InputError
from stepthree.records.wording import counted, quoted


@dataclass(frozen=True)
class Sources:
    table: Table
    test: Table | None
    scores: Table | None
    id: str | None

    @property
    def rows(self) -> int:
        return self.table.rows + (self.test.rows if self.test else 0)

    @property
    def places(self) -> NDArray[np.int64]:
        return np.concatenate([np.arange(table.rows) + 1 for table in (self.table, self.test) if table])

    @property
    def in_test_table(self) -> Flags | None:
        return np.arange(self.rows) >= self.table.rows if self.test else None

    @property
    def ragged(self) -> Flags:
        ragged = np.zeros(self.rows, dtype=bool)
        for table, offset in ((self.table, 0), (self.test, self.table.rows)):
            if table:
                ragged[[offset + place - 1 for place in table.preview.source.ragged_rows]] = True
        return ragged

    def column(self, name: str) -> Column:
        column = self.table.column(name)
        return column.followed_by(self.test.column(column.name)) if self.test else column

    @cached_property
    def ids(self) -> pl.Series | None:
        if self.id is None:
            return None
        ids = spell(self.table.column(self.id).cells)
        if ids.null_count() == len(ids):
            raise InputError(
                f"The id column {quoted(self.id)} is blank in every row. Choose another, or none."
            )
        if self.test is None:
            return ids
        test_ids = spell(self.test.column(self.id).cells)
        shared = test_ids.filter(test_ids.is_in(ids.implode())).unique(maintain_order=True)
        if len(shared):
            raise InputError(
                f"The table and the test table share {counted(len(shared), 'id')}, such as "
                f"{quoted(shared[0])}, so models would be tested on people they were trained on. Remove "
                f"those people from one table or, if {quoted(self.id)} only numbers the rows, name no id."
            )
        return pl.concat([ids, test_ids])

    def contested(self, name: str) -> tuple[Column, str | None]:
        """A score or decision column, and the account of its join if it comes from the table of scores."""
        if self.scores is None or (self.scores.find(name) is None and self.table.find(name) is not None):
            return self.column(name), None
        if self.id is None or self.ids is None:
            raise InputError(
                "Scores from a second file are joined on an id, never by position. "
                "Name the id column that both files have."
            )
        column = self.scores.column(name)
        given = pl.DataFrame({"id": spell(self.scores.column(self.id).cells), "cell": column.cells})
        given = given.drop_nulls("id")
        by_id = given.group_by("id").agg(pl.first("cell"), rows=pl.len(), versions=pl.n_unique("cell"))
        joined = self.ids.to_frame("id").join(by_id, on="id", how="left", maintain_order="left")
        file = quoted(self.scores.preview.source.name)
        unmatched = joined["id"].filter(joined["rows"].is_null())
        spare = by_id["id"].filter(~by_id["id"].is_in(self.ids.implode()).fill_null(False))
        near = int(match_key(unmatched).is_in(match_key(spare).implode()).sum())
        hint = f" {counted(near)} would match but for letter case or leading zeros." if near else ""
        if len(unmatched) == self.rows:
            raise InputError(
                f"No {quoted(self.id)} in {file} matches one in the table.{hint} "
                "Check that both files spell the same ids in that column."
            )
        account = (
            f"{quoted(column.name)} comes from {file}, joined on {quoted(self.id)}: "
            f"{counted(self.rows - len(unmatched))} matched and {len(unmatched):,} did not.{hint} "
            f"That file has {counted(len(spare), 'id')} not in the table, "
            f"{counted(self.scores.rows - given.height)} with no id and "
            f"{counted(int((by_id['rows'] > 1).sum()), 'repeated id')}, of which "
            f"{(by_id['versions'] > 1).sum():,} had conflicting values and were treated as blank."
        )
        cells = joined.select(pl.when(pl.col("versions") == 1).then("cell")).to_series()
        return Column(column.profile, cells), account
