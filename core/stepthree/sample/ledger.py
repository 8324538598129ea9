"""The account of rows: each row read is used, or excluded for exactly one reason."""

import numpy as np

from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Ints
from stepthree.records.data import Exclusion, Ledger, RowCount


def count_rows(group: Ints) -> RowCount:
    protected, reference = int((group == PROTECTED).sum()), int((group == REFERENCE).sum())
    other = len(group) - protected - reference
    return RowCount(total=len(group), protected=protected, reference=reference, other=other)


def account(group: Ints, reasons: list[tuple[str, Flags]]) -> tuple[Ledger, Flags]:
    """The ledger and the rows used. A row is charged to the first reason that applies to it."""
    used = np.ones(len(group), dtype=bool)
    excluded = []
    for reason, rows in reasons:
        if (rows & used).any():
            excluded.append(Exclusion(reason=reason, rows=count_rows(group[rows & used])))
            used &= ~rows
    return Ledger(read=count_rows(group), used=count_rows(group[used]), excluded=tuple(excluded)), used
