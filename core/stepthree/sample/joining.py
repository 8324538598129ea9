"""A second file's column, set beside the table's rows by their ids."""

from dataclasses import dataclass

import polars as pl

from stepthree.reading.spelling import match_key
from stepthree.records.wording import counted


@dataclass(frozen=True)
class JoinCounts:
    matched: int
    unmatched: int
    without_zeros: int
    """Of the matched rows, those whose id has leading zeros in one file alone."""
    near: int
    """Of the unmatched rows, those whose id differs from a spare one only in its spelling."""
    spare: int
    without_id: int
    repeated: int
    conflicting: int

    @property
    def hint(self) -> str:
        return f" {counted(self.near)} would match but for letter case or leading zeros." if self.near else ""

    def __str__(self) -> str:
        zeros = (
            f" Of those matched, {self.without_zeros:,} differ in leading zeros."
            if self.without_zeros
            else ""
        )
        return (
            f"{counted(self.matched)} matched and {self.unmatched:,} did not.{zeros}{self.hint} "
            f"That file has {counted(self.spare, 'id')} not in the table, "
            f"{counted(self.without_id)} with no id and {counted(self.repeated, 'repeated id')}, "
            f"of which {self.conflicting:,} had conflicting values and were treated as blank."
        )


def join_on_ids(ids: pl.Series, their_ids: pl.Series, cells: pl.Series) -> tuple[pl.Series, JoinCounts]:
    """One of `cells` for each of `ids`."""
    given = pl.DataFrame({"id": their_ids, "cell": cells}).drop_nulls("id")
    by_id = given.group_by("id").agg(pl.first("cell"), rows=pl.len(), versions=pl.n_unique("cell"))
    respelled = _as_they_spell(ids, by_id["id"])
    joined = respelled.to_frame("id").join(by_id, on="id", how="left", maintain_order="left")
    unmatched = joined["id"].filter(joined["rows"].is_null())
    spare = by_id["id"].filter(~by_id["id"].is_in(respelled.implode()).fill_null(False))
    counts = JoinCounts(
        matched=len(ids) - len(unmatched),
        unmatched=len(unmatched),
        without_zeros=int((respelled != ids).sum()),
        near=int(match_key(unmatched).is_in(match_key(spare).implode()).sum()),
        spare=len(spare),
        without_id=len(their_ids) - given.height,
        repeated=int((by_id["rows"] > 1).sum()),
        conflicting=int((by_id["versions"] > 1).sum()),
    )
    return joined.select(pl.when(pl.col("versions") == 1).then("cell")).to_series(), counts


def _as_they_spell(ids: pl.Series, theirs: pl.Series) -> pl.Series:
    """A spreadsheet saves 00042 as 42. They are one id, unless either file has both."""
    if not (ids.str.starts_with("0").any() or theirs.str.starts_with("0").any()):
        return ids
    ours, others = (
        side.to_frame("id")
        .with_columns(key=pl.col("id").str.replace(r"^0+([0-9]+)$", "${1}"))
        .filter(pl.col("key").is_unique())
        for side in (ids.drop_nulls().unique(), theirs)
    )
    pairs = ours.join(others, on="key")
    return ids.replace(pairs["id"], pairs["id_right"])
