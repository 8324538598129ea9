"""The exceptions that callers are expected to handle."""

from typing import Literal

Asked = Literal["code", "decision", "outcome"]


class InputError(ValueError):
    """The user's file or settings cannot be used. The message names the cause and the remedy."""


class ValuesQuestionError(InputError):
    """Some values of a column can be read in two ways, and only the user can say which is meant.

    A "code" may stand for a blank: `Roles.missing` says that it does, and `Roles.not_a` that it does not.
    Values of a "decision" or an "outcome" may mean that there is none: `Roles.not_selected` or
    `Roles.unfavorable` then names all that mean no, of which `others` are the plain ones.
    `asks` is the question without the options that answer it, and "(blank)" stands for an empty cell.
    """

    def __init__(
        self,
        asks: str,
        remedy: str,
        kind: Asked,
        column: str,
        values: tuple[str, ...],
        others: tuple[str, ...] = (),
    ) -> None:
        super().__init__(asks, remedy, kind, column, values, others)
        self.asks, self.remedy = asks, remedy
        self.kind, self.column, self.values, self.others = kind, column, values, others

    def __str__(self) -> str:
        return f"{self.asks} {self.remedy}"


class CancelledError(Exception):
    """Training stopped because its `should_stop` callback said so."""
