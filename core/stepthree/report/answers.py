"""What the user has said about the shape of the rows, in the same words on the review and in the report."""

from dataclasses import dataclass

from stepthree.records.roles import Denied, Roles
from stepthree.records.wording import quoted

_YES: dict[Denied, str] = {
    "pool": "People competed only with those who have the same {}.",
    "id": "Rows with the same {} are the same person.",
    "date": "{} says when each decision was made.",
    "cluster": "{} is a branch, manager or the like, whose people may share their luck.",
    "count": "Each row stands for as many people as {} says.",
    "weight": "The rows are a sample, with {} as its weight.",
}
_NO: dict[Denied, str] = {
    "pool": "People did not compete separately within each {}.",
    "id": "Rows with the same {} are different people.",
    "date": "{} does not say when the decision was made.",
    "cluster": "The values of {} are lasting kinds, and not branches, managers or the like.",
    "count": "{} is no count of people.",
    "weight": "{} is no sampling weight.",
    "code": "The unusual values of {} are real, and not codes for missing.",
}


@dataclass(frozen=True)
class GivenAnswer:
    kind: Denied
    column: str
    yes: bool

    @property
    def sentence(self) -> str:
        return answer_in_words(self.kind, self.column, self.yes)


def answer_in_words(kind: Denied, column: str, yes: bool) -> str:
    return (_YES if yes else _NO)[kind].format(quoted(column))


def list_answers(roles: Roles) -> list[GivenAnswer]:
    named: list[tuple[Denied, str | None]] = [("pool", column) for column in roles.pool]
    named += [("id", roles.id), ("date", roles.date), ("cluster", roles.cluster)]
    named += [("count", roles.count), ("weight", roles.weight)]
    return [
        *(GivenAnswer(kind, column, True) for kind, column in named if column is not None),
        *(GivenAnswer(kind, column, False) for kind, columns in roles.not_a.items() for column in columns),
    ]
