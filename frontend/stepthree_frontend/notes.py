"""No form is answered with a page, which a reload or Back would send again.

Its answer is a note, which the page that it leads to shows. Notes stay in memory, since some hold a secret.
"""

import secrets
import time
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import UUID

from fastapi import Request
from fastapi.responses import RedirectResponse

from stepthree_frontend.forms import Fields, Refusal

LIFE_SECONDS = 900
_MOST_OF_A_USER, _MOST_OF_VISITORS, _MOST_FROM_A_VISITOR = 20, 1000, 2000


@dataclass(frozen=True)
class Note:
    key: str
    path: str
    expires: float
    refusal: Refusal | None
    shown: dict[str, Any]


class Notes:
    """Each user has their own, so that nobody can crowd out another's. Visitors share theirs."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._of: dict[UUID | None, deque[Note]] = defaultdict(lambda: deque(maxlen=_MOST_OF_A_USER))
        self._of[None] = deque(maxlen=_MOST_OF_VISITORS)

    def add(self, owner: UUID | None, note: Note) -> None:
        with self._lock:
            self._forget()
            self._of[owner].append(note)

    def find(self, owner: UUID | None, key: str, path: str) -> Note | None:
        with self._lock:
            self._forget()
            notes = (*self._of[owner], *self._of[None])
        return next((note for note in notes if (note.key, note.path) == (key, path)), None)

    def _forget(self) -> None:
        for notes in self._of.values():
            while notes and notes[0].expires < time.monotonic():
                notes.popleft()


def come_back(
    request: Request, page: str, refusal: Refusal | None = None, /, **shown: Any
) -> RedirectResponse:
    """Go to a page, which then shows the refusal with all that was typed, and has `shown` in its context."""
    owner, address = _owner(request), urlsplit(page)
    if refusal:
        pairs = [
            pair for pair in refusal.fields.pairs if "password" not in pair[0] and "token" not in pair[0]
        ]
        is_too_much = owner is None and len(repr(pairs)) > _MOST_FROM_A_VISITOR
        refusal = replace(refusal, fields=Fields(() if is_too_much else pairs))
    note = Note(secrets.token_urlsafe(16), address.path, time.monotonic() + LIFE_SECONDS, refusal, shown)
    request.app.state.notes.add(owner, note)
    query = urlencode(dict(parse_qsl(address.query)) | {"note": note.key})
    return RedirectResponse(address._replace(query=query).geturl(), 303)


def find_note(request: Request) -> Note | None:
    notes: Notes = request.app.state.notes
    key = request.query_params.get("note")
    return notes.find(_owner(request), key, request.scope["path"]) if key else None


def _owner(request: Request) -> UUID | None:
    actor = getattr(request.state, "actor", None)
    return actor.user.id if actor else None
