"""The user's labels, put in place of the file's names and codes wherever a report shows them."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

from stepthree.records.alternatives import Best
from stepthree.records.base import Record
from stepthree.records.card import Condition, PrintedCard
from stepthree.records.data import Feature
from stepthree.records.declaration import columns_with_roles
from stepthree.records.disparity import WithinPools
from stepthree.records.filing import Filing, value_key
from stepthree.records.findings import Findings
from stepthree.records.reading import Source
from stepthree.records.roles import Comparison, Roles
from stepthree.records.settings import Settings
from stepthree.records.wording import listed, quoted
from stepthree.report.naming import CROSS, whose
from stepthree.report.shortening import LONGEST_LABEL

Part = TypeVar("Part", bound=Record)

_COLUMNS = {"attribute", "feature", "column", "columns", "count", "weight", "score", "pool", "id"}
_COLUMNS |= {"against", "others"}
_VALUES = {"label", "protected", "reference", "favors", "disfavors", "word", "words"}
_SENTENCES = {"description", "reason", "sentence", "statement", "limits", "method", "among"}
_SENTENCES |= {"asks", "detail", "evidence", "meanwhile"}
_UNNAMED = {"cells", "curves", "projection", "shape", "fit", "backtest", "resources", "sensitivity"}


def labelled(findings: Findings, filing: Filing) -> Findings:
    """A copy to show. It names columns that no file has, so it gives no command and is never stored."""
    if findings.data is None or findings.settings is None:
        return findings
    return _Labeller(findings, findings.settings.roles, filing).record(findings, "")


def list_labels(filing: Filing) -> Iterator[tuple[str, str, str]]:
    """The column, the value if it is a value's label, and the label."""
    for column, labels in filing.labels.items():
        yield from [(column, "", labels.name)] * bool(labels.name)
        yield from ((column, value, label) for value, label in labels.values.items() if label)


class _Labeller:
    def __init__(self, findings: Findings, roles: Roles, filing: Filing) -> None:
        self._filing = filing
        names = [*(column for column, _ in columns_with_roles(roles)), *roles.keep, *filing.labels]
        names += [feature.name for feature in findings.data.features] if findings.data else []
        self._columns = {value_key(quoted(name)): name for name in names}
        declared: list[tuple[str, Roles | Comparison]] = [(roles.group or "", roles)]
        declared += [(also.column, also) for also in roles.also]
        self._pooled = {
            (value_key(column), value_key(listed(side, "or"))): side
            for column, pair in declared
            for side in (pair.protected, pair.reference)
        }
        compared = findings.alternative.comparisons if findings.alternative else ()
        attributes = "|".join(sorted({re.escape(each.attribute) for each in compared})) or "(?!)"
        self._mention = re.compile(rf'"(?P<name>[^"]*)"(?: \((?P<of>{attributes})\))?')
        self._harm = re.compile(rf"(?s)(.*) \(({attributes})\)")

    def record(self, record: Part, column: str) -> Part:
        """`column` is the one whose values the record names, unless it names a column itself."""
        if isinstance(record, Source):
            return record
        if isinstance(record, Settings):
            return record.model_copy(update={"roles": self._roles(record.roles)})
        column = getattr(record, "attribute", None) or getattr(record, "feature", None) or column
        if isinstance(record, WithinPools | PrintedCard):
            column = CROSS.join(record.columns if isinstance(record, WithinPools) else record.pool)
        changes = {key: self._field(key, value, column) for key, value in record if key not in _UNNAMED}
        return record.model_copy(update=changes | self._particular(record, column))

    def _field(self, key: str, value: Any, column: str) -> Any:
        if isinstance(value, Record):
            return self.record(value, column)
        if isinstance(value, tuple):
            return tuple(self._field(key, each, column) for each in value)
        if not isinstance(value, str):
            return value
        if key in _COLUMNS:
            return self._column(value)
        if key in _VALUES:
            return self._value(column, value)
        return self._sentence(value) if key in _SENTENCES else value

    def _particular(self, record: Record, column: str) -> dict[str, object]:
        match record:
            case Feature(name=name):
                return {"name": self._column(name)}
            case Best(harms=harms):
                return {"harms": tuple(self._harm.sub(self._harmed, harm) for harm in harms)}
            case Condition(equals=float(code)) if (label := self._value(column, f"{code:.12g}")) != (
                f"{code:.12g}"
            ):
                return {"equals": None, "words": (label,)}
            case PrintedCard(pool_cutoffs=cutoffs, missing=missing):
                renamed = {self._value(column, pool): cutoff for pool, cutoff in cutoffs.items()}
                return {
                    # A label that is another pool's own name must not cost that pool its cutoff.
                    "pool_cutoffs": renamed if len(renamed) == len(cutoffs) else cutoffs,
                    "missing": {self._column(name): codes for name, codes in missing.items()},
                }
        return {}

    def _roles(self, roles: Roles) -> Roles:
        """Those that the report's own sentences name."""
        changes: dict[str, object] = {
            key: self._field("column", getattr(roles, key), "")
            for key in ("outcome", "pool", "id", "date", "cluster", "count", "weight")
        }
        for key in ("favorable", "unfavorable"):
            changes[key] = self._field("label", getattr(roles, key), roles.outcome or "")
        changes["not_a"] = {kind: tuple(map(self._column, names)) for kind, names in roles.not_a.items()}
        return roles.model_copy(update=changes)

    def _parts(self, column: str) -> list[str]:
        return [column] if value_key(quoted(column)) in self._columns else column.split(CROSS)

    def _column(self, column: str) -> str:
        return CROSS.join(map(self._filing.column_label, self._parts(column)))

    def _value(self, column: str, value: str) -> str:
        columns, values = self._parts(column), value.split(CROSS)
        if len(columns) == len(values) > 1:
            return CROSS.join(map(self._value, columns, values))
        side = self._pooled.get((value_key(column), value_key(value)), (value,))
        labels = [self._filing.value_label(column, each) for each in side]
        return value if labels == list(side) else listed(labels, "or")

    def _harmed(self, found: re.Match[str]) -> str:
        return self._people(found[2], found[1])

    def _people(self, column: str, value: str) -> str:
        return f"people {whose(self._column(column), self._value(column, value))}"

    def _sentence(self, text: str) -> str:
        """Stored sentences quote every name. A value is of the column in brackets, or else the last named."""
        column = ""

        def replaced(found: re.Match[str]) -> str:
            nonlocal column
            name = found["name"]
            if found["of"]:
                return self._people(found["of"], name)
            named = self._columns.get(value_key(f'"{name}"'))
            if named and not (column and text.endswith(('" is ', '" is not '), 0, found.start())):
                column, label = named, self._column(named)
                label = name if label == named else label
            else:
                label = self._value(column, name)
            return f'"{name}"' if label == name else quoted(label, LONGEST_LABEL)

        return self._mention.sub(replaced, text)
