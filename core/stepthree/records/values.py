"""A question about some of a column's values, which must be answered before any figure is given."""

from typing import Literal

from stepthree.records.base import Record
from stepthree.records.errors import InputError


class ValuesQuestion(Record):
    """Some values of a column can be read in two ways, and only the user can say which is meant."""

    kind: Literal["code", "decision", "outcome", "count", "weight"]
    """A code may stand for a blank: `Roles.missing` says that it does, and `Roles.not_a` that it does not.
    A decision or an outcome may be none: `Roles.not_selected` or `Roles.unfavorable` names all that is no.
    A column may be a count or a weight: that role says that it is, and `Roles.not_a` that it is not."""
    column: str
    values: tuple[str, ...]
    """Those in doubt, as a role would name them. "(blank)" stands for an empty cell."""
    others: tuple[str, ...] = ()
    """The values of a decision or an outcome that plainly mean no."""
    asks: str
    """The question, without the options that answer it."""


class ValuesQuestionError(InputError):
    def __init__(self, question: ValuesQuestion, remedy: str) -> None:
        super().__init__(question, remedy)
        self.question, self.remedy = question, remedy

    def __str__(self) -> str:
        return f"{self.question.asks} {self.remedy}"
