"""A form's draft: its fields by name, whatever they are, so that a new field is kept like the rest."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode
from uuid import UUID

from stepthree_backend.actor import Actor
from stepthree_backend.cases import drafts
from stepthree_frontend.forms import Fields


@dataclass(frozen=True)
class Kept:
    fields: Fields
    saved_at: datetime


@dataclass(frozen=True)
class Draft:
    actor: Actor
    place: str
    """The address that it is kept under."""
    case_id: UUID | None = None
    """The case that it is destroyed with."""
    shown_at: str | None = None
    """The page that shows it, if that is not its place."""
    is_recalled: bool = True
    """False on a page that fills the form from elsewhere, and replaces the draft at the first change."""

    @property
    def page(self) -> str:
        return self.shown_at or self.place

    @property
    def address(self) -> str:
        return "/drafts?" + urlencode(
            {"place": self.place} | ({"case": self.case_id} if self.case_id else {})
        )

    @property
    def discard_address(self) -> str:
        return "/drafts/discard?" + urlencode({"place": self.place})

    def recall(self) -> Kept | None:
        found = drafts.find_draft(self.actor, self.place) if self.is_recalled else None
        return Kept(Fields(found.form.pairs), found.saved_at) if found else None

    def keep(self, fields: Fields) -> None:
        """Less the button that was pressed, and any password."""
        pairs = [pair for pair in fields.without("do", "then").pairs if "password" not in pair[0].split("_")]
        drafts.keep_draft(self.actor, self.place, self.case_id, pairs)

    def discard(self) -> None:
        drafts.discard_draft(self.actor, self.place)
