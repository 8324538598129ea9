"""The account of rows: each row read is used, or excluded for exactly one reason."""

from dataclasses import dataclass

import numpy as np

from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats, Ints
from stepthree.records.data import Exclusion, Ledger, RowCount


@dataclass(frozen=True)
class Census:
    """Whom the rows stand for. With counts it counts people, and with probabilities those expected."""

    group: Ints
    count: Ints | None = None
    chances: Floats | None = None

    def of(self, rows: Flags) -> RowCount:
        count = np.ones(int(rows.sum()), np.int8) if self.count is None else self.count[rows]
        total = int(count.sum())
        if self.chances is None:
            protected, reference = (int(count[self.group[rows] == g].sum()) for g in (PROTECTED, REFERENCE))
        else:
            own, other = self.chances[rows][:, [PROTECTED, REFERENCE]].sum(axis=0)
            protected, reference = round(own), min(round(other), total - round(own))
        other = total - protected - reference
        return RowCount(total=total, protected=protected, reference=reference, other=other)

    def account(self, reasons: list[tuple[str, Flags]]) -> tuple[Ledger, Flags]:
        """The ledger and the rows used. A row is charged to the first reason that applies to it."""
        used = np.ones(len(self.group), dtype=bool)
        read = left = self.of(used)
        excluded = []
        for reason, rows in reasons:
            if (rows & used).any():
                used &= ~rows
                before, left = left, self.of(used)
                excluded.append(Exclusion(reason=reason, rows=less(before, left)))
        return Ledger(read=read, used=left, excluded=tuple(excluded)), used


def less(rows: RowCount, others: RowCount) -> RowCount:
    return RowCount(**{name: count - getattr(others, name) for name, count in rows})
