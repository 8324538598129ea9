"""The log as a file, one entry to a line, and checking that file with nothing but a hash."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from stepthree.records.errors import InputError
from stepthree_backend.audit.checking import Written, find_damage, name_entries

_MOST_MISSING = 1_000_000


@dataclass(frozen=True)
class CopyCheck:
    case_id: UUID
    entries: int
    faults: list[str]


def write_copy(entries: Iterable[Written]) -> bytes:
    return "".join(f"{json.dumps(asdict(entry), ensure_ascii=False)}\n" for entry in entries).encode()


def check_copy(content: bytes, head: str, length: int | None = None) -> CopyCheck:
    """`head` is a hash that was kept elsewhere, and `length` the number of its entry, where that is known."""
    entries, strays = _read(content)
    whole = [(entry, entry.event) for entry in entries.values() if entry.event and entry.is_whole]
    if not whole:
        raise InputError("This file holds no entry of a log. Name the file that the case's Log page gives.")
    [(case_id, _)] = Counter(event.case_id for _, event in whole).most_common(1)
    last = max(entry.number for entry, _ in whole)
    while last + 1 in entries:
        last += 1
    faults = [f"Line {line} is no entry, or repeats one." for line in strays]
    if beyond := sorted(number for number in entries if number > last):
        faults.append(f"No part of the chain: {name_entries(beyond)}.")

    vouched = next((entry for entry in entries.values() if entry.hash == head), None)
    if vouched is None:
        faults.append(
            f"The copy ends at entry {last:,} of {length:,}. It was taken earlier, or was cut short."
            if length and last < length
            else "No entry has that hash. The copy is of another case, was taken earlier, or was rewritten."
        )
    elif vouched.number < last:
        faults.append(f"That hash is entry {vouched.number:,}'s, and vouches for none of the later ones.")
    end = entries[last].hash if last in entries else head
    if damaged := list(find_damage(entries, range(1, last + 1), case_id, last, end)):
        faults.append(f"Altered or missing: {name_entries(damaged)}.")
    return CopyCheck(case_id, last, faults)


def _read(content: bytes) -> tuple[dict[int, Written], list[int]]:
    entries: dict[int, Written] = {}
    strays = []
    for place, entry in _lines(content):
        if entry and entry.number not in entries and 0 < entry.number <= place + _MOST_MISSING:
            entries[entry.number] = entry
        else:
            strays.append(place)
    return entries, strays


def _lines(content: bytes) -> Iterator[tuple[int, Written | None]]:
    parse = TypeAdapter(Written).validate_json
    for place, line in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if line.strip():
            entry = None
            with suppress(ValidationError):
                entry = parse(line)
            yield place, entry
