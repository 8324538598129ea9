"""Which entries of a log are damaged, whether they come from the database or from a copy."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from pydantic import ValidationError

from stepthree_backend.audit.schemas import Event
from stepthree_backend.models.cases import EMPTY_LOG


@dataclass(frozen=True)
class Written:
    """An entry as it was found, which may be anything."""

    number: int
    hash: str
    text: str

    @cached_property
    def event(self) -> Event | None:
        try:
            return Event.model_validate_json(self.text)
        except ValidationError:
            return None

    @cached_property
    def is_whole(self) -> bool:
        """Taken alone. A forger who hashes it anew shows only in the next entry."""
        return bool(self.event and self.event.number == self.number and hash_of(self.text) == self.hash)


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def find_damage(
    entries: Mapping[int, Written], numbers: Iterable[int], case_id: UUID, length: int, head: str
) -> Iterator[int]:
    """Those among `numbers` that are missing, or are not what the next entry or the head vouches for."""
    for number in numbers:
        entry, following = entries.get(number), entries.get(number + 1)
        if not (entry and entry.event and entry.is_whole and entry.event.case_id == case_id):
            yield number
            continue
        vouched = entry.hash
        if number == length:
            vouched = head
        elif following and following.event and following.is_whole:
            vouched = following.event.previous
        if entry.hash != vouched or (number == 1 and entry.event.previous != EMPTY_LOG):
            yield number


def name_entries(numbers: Sequence[int]) -> str:
    """Such as "entries 2, 5 to 9"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    listed = ", ".join(" to ".join(map(str, run)) for run in runs)
    return f"{'entry' if len(numbers) == 1 else 'entries'} {listed}"
