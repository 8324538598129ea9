"""Values of a decision or an outcome that may mean there is none, such as Withdrawn or Pending."""

import re
import shlex
from dataclasses import dataclass
from typing import Literal

from stepthree.reading.table import Column
from stepthree.records.arrays import Flags
from stepthree.records.values import ValuesQuestion, ValuesQuestionError
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.codes import suspected_codes
from stepthree.sample.matching import BLANK_CELL, describe_values, find_rows, value_counts


@dataclass(frozen=True)
class Kind:
    """A decision or an outcome, and the words for its two sides."""

    name: Literal["decision", "outcome"]
    yes: str
    no: str
    flag: str


DECISION = Kind("decision", "selected", "not selected", "--not-selected")
OUTCOME = Kind("outcome", "favorable", "unfavorable", "--unfavorable")

_UNFINISHED = re.compile(
    r"\b(pend(ing|ed)|awaiting|undecided|undetermined|tb[adc]|not yet|too (early|soon|new)|censored|ongoing"
    r"|no (decision|outcome|result|data)|not (decided|reviewed|rated|evaluated|observed|recorded)"
    r"|in (progress|process|review|grace)|under (review|consideration)|on hold|processing"
    r"|incomplete(ness)?)\b"
)
_WALKED_AWAY = re.compile(
    r"(?<!not )\b(withdr[ae]w\w*|wd|cancell?ed|expired|abandoned|lapsed|void|duplicate|deferred|purchased"
    r"|no ?show|did not (show|attend)|not taken up|wait ?list(ed)?|(file|position|requisition) closed"
    r"|(declined|refused|rejected) (the )?offer|offer (declined|refused|rejected)"
    r"|(candidate|applicant) declined|(declined|rejected) by (the )?(candidate|applicant|customer|borrower)"
    r")\b|^(open|current|active|absent)$"
)
"""Where one of these is the only other outcome, it is the unfavorable one: "Graduated" or "Withdrew"."""
_NEVER_JUDGED = re.compile(
    r"\b(no(t| longer) interested|self ?select\w*|(dropp?(ed)?|opt(ed)?) ?out|retracted|rescinded"
    r"|(approved|offered) (but )?not accepted|offer not accepted|(accepted|took) (an)?other"
    r"|(unable to|could not|cannot) (contact|reach)|unreachable|(un|non ?)responsive|no (response|reply)"
    r"|did not (complete|finish|respond|appear)|failed to (respond|appear|show)|not completed?"
    r"|(job|posting|position|req|requisition) (filled|closed))\b"
    r"|^(new|applied|submitted|received|draft|pend|w d|interviewing|(in )?(screening|underwriting))$"
)
"""Of decisions alone: as an outcome, "Dropped out" is plainly the unfavorable one."""
_REFUSAL = re.compile(r"^(no?|false|0)$|\b(reject|den[iy]|declin|fail|default|charged|not )")
_HMDA_COLUMN = re.compile(r"(?<![a-z])action[ _]?(taken)?[ _]?(type|code)?$")
_HMDA_UNDECIDED = {"4": "withdrawn", "5": "closed as incomplete", "6": "a purchased loan"}
_MOST_VALUES, _MOST_READ = 50, 5_000


def ask_about_undecided(column: Column, kind: Kind, yes: Flags, no: Flags, ask_codes: bool) -> None:
    """`no` are the rows that would count as a no for want of being named."""
    values = [value for value, _ in value_counts(column, no)[:_MOST_READ]]
    doubted = [value for value in values if _is_undecided(value, kind, len(values))]
    note = ""
    if _is_hmda(column, yes, no):
        doubted = [value for value in values if value in _HMDA_UNDECIDED]
        meanings = listed(f"{code} is {_HMDA_UNDECIDED[code]}" for code in sorted(doubted))
        note = f" In HMDA's codes, {meanings}."
        note += "".join(f" {code} is an approval, which you did not name." for code in "28" if code in values)
    elif ask_codes and len(values) > 1:
        doubted += [value for value, _ in value_counts(column, no & suspected_codes(column))]
    if not doubted:
        return
    others = tuple(value for value in values if value not in doubted)
    asks = (
        f"In {quoted(column.name)}, {describe_values(column, no & find_rows(column, tuple(doubted)))} may "
        f"mean that there is no {kind.name}.{note} Should those rows be left out, or count as {kind.no}?"
    )
    leave = _options(kind, others) if others else "a row filter (--keep) without them"
    remedy = (
        f"To leave them out, give {leave}. "
        f"To count them as {kind.no}, give {_options(kind, (*others, *doubted))}."
    )
    raise _question(column, kind, tuple(doubted), others, asks, remedy)


def ask_about_marks(column: Column, blank: int) -> ValuesQuestionError:
    """Where only the selected are marked, leaving out the blanks would show two groups at 100%."""
    asks = (
        f"No row of {quoted(column.name)} says not selected: it is blank in {counted(blank)} and selected in "
        "the rest. Does a blank mean not selected?"
    )
    remedy = (
        f"If so, give {_options(DECISION, (BLANK_CELL,))}. If those people had no decision, leave them out "
        "with a row filter (--keep)."
    )
    return _question(column, DECISION, (BLANK_CELL,), (), asks, remedy)


def ask_about_refusals(
    column: Column, kind: Kind, named: tuple[str, ...], no: Flags, left_out: Flags
) -> None:
    """Naming "Withdrawn" alone as a no would leave out everyone who was rejected."""
    is_hmda = _HMDA_COLUMN.search(column.name.lower()) is not None
    refusals = tuple(
        value
        for value, _ in value_counts(column, left_out)
        if (_REFUSAL.search(value.lower()) or (is_hmda and value == "3"))
        and not _is_undecided(value, kind, 2)
    )
    said = [value for value, _ in value_counts(column, no)]
    if refusals and all(_is_undecided(v, kind, 2) or (is_hmda and v in _HMDA_UNDECIDED) for v in said):
        asks = (
            f"In {quoted(column.name)}, {listed(map(quoted, refusals))} would be left out, as is every value "
            f"that is named neither {kind.yes} nor {kind.no}. Should those rows count as {kind.no}?"
        )
        remedy = (
            f"If so, give {_options(kind, (*named, *refusals))}. If not, leave them out with a row filter "
            "(--keep)."
        )
        raise _question(column, kind, refusals, named, asks, remedy)


def _is_undecided(value: str, kind: Kind, unnamed: int) -> bool:
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value[:200])).lower().strip()
    if _UNFINISHED.search(words) or (kind is DECISION and unnamed > 1 and _NEVER_JUDGED.search(words)):
        return True
    return (kind is DECISION or unnamed > 1) and _WALKED_AWAY.search(words) is not None


def _is_hmda(column: Column, yes: Flags, no: Flags) -> bool:
    """Whether this is "action taken" of a loan register, by its name or by the codes for an approval."""
    if column.profile.distinct > 12:
        return False
    approved, others = ({value for value, _ in value_counts(column, rows)} for rows in (yes, no))
    named = _HMDA_COLUMN.search(column.name.lower()) is not None and "1" in approved
    return approved | others <= set("12345678") and (named or approved == {"1", "2", "8"})


def _options(kind: Kind, values: tuple[str, ...]) -> str:
    more = f" and {len(values) - _MOST_VALUES:,} more" if len(values) > _MOST_VALUES else ""
    return " ".join(f"{kind.flag} {shlex.quote(value[:200])}" for value in values[:_MOST_VALUES]) + more


def _question(
    column: Column, kind: Kind, values: tuple[str, ...], others: tuple[str, ...], asks: str, remedy: str
) -> ValuesQuestionError:
    question = ValuesQuestion(kind=kind.name, column=column.name, values=values, others=others, asks=asks)
    return ValuesQuestionError(question, remedy)
