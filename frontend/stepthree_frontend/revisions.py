"""What the review's buttons do to the form: features are left out or put back, and questions answered."""

from stepthree.records.values import ValuesQuestion
from stepthree_frontend.declaration import KNOWN
from stepthree_frontend.forms import Fields

_FEATURE_BUTTONS = {"do.exclude": "exclude", "do.put_back": "put_back", "do.text": "text", "do.restore": None}
_SINGLE_ROLES = ("id", "cluster", "date", "count", "weight")


def after_button(fields: Fields) -> Fields:
    for button, listed_in in _FEATURE_BUTTONS.items():
        if feature := fields.text(button):
            return _with_feature(fields, feature, listed_in)
    for kind in (*_SINGLE_ROLES, "pool", "code"):
        for answer, listed_in in (("yes", kind), ("no", f"not_a.{kind}"), ("unsure", None)):
            if column := fields.text(f"do.{answer}.{kind}"):
                return _with_answer(fields, kind, column, listed_in)
    return fields


def answers_to(question: ValuesQuestion, fields: Fields) -> dict[str, Fields]:
    """Each answer in words, and the form that gives it."""

    def adding(name: str, *values: str, to: Fields = fields) -> Fields:
        return Fields([*to.pairs, *((name, value) for value in values)])

    if question.kind in ("count", "weight"):
        what = "a count of people" if question.kind == "count" else "a sampling weight"
        return {
            f"Yes, it is {what}": _with_answer(fields, question.kind, question.column, question.kind),
            "No, each row counts once": adding(f"not_a.{question.kind}", question.column),
        }
    if question.kind == "code":
        *rows, blank = fields.rows_and_blank("missing", "column")
        row = next((row for row in rows if fields.text(f"{row}.column") == question.column), blank)
        named = adding(f"{row}.column", question.column)
        return {
            "A code for missing": adding(f"{row}.values", *question.values, to=named),
            "Real, and no code": adding("not_a.code", question.column),
        }
    no = "not_selected" if question.kind == "decision" else "unfavorable"
    answers = {"Leave those rows out": adding(no, *question.others)} if question.others else {}
    return answers | {f"Count them as {no.replace('_', ' ')}": adding(no, *question.others, *question.values)}


def _with_feature(fields: Fields, feature: str, listed_in: str | None) -> Fields:
    """Excluded, put back or, with None, left to the guards."""
    return _moved(fields, feature, listed_in, [("exclude", feature), ("put_back", feature)])


def _with_answer(fields: Fields, kind: str, column: str, listed_in: str | None) -> Fields:
    earlier = [(kind, column), (f"not_a.{kind}", column)]
    if listed_in in _SINGLE_ROLES:
        earlier.append((kind, fields.text(kind)))
    return _moved(fields, column, listed_in, earlier)


def _moved(fields: Fields, column: str, listed_in: str | None, dropped: list[tuple[str, str]]) -> Fields:
    """A confirmation was about the features as they were, so it is asked for again."""
    pairs = [pair for pair in fields.pairs if pair not in (*dropped, (KNOWN, "True"))]
    return Fields([*pairs, (listed_in, column)] if listed_in else pairs)
