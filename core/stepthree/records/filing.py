"""What people add to a report: the caption, the expert's own words, and the case's other analyses."""

import datetime
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from stepthree.records.base import Record
from stepthree.records.entered import Entered
from stepthree.records.findings import Finding
from stepthree.records.wording import quoted

SectionKey = Literal["data", "disparity", "alternative", "projection", "limits", "others", "expert"]

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Lines = Annotated[str, StringConstraints(strip_whitespace=True, max_length=400)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]


class ColumnLabels(Entered):
    """What a column and its coded values are called in a report. No file and no finding changes."""

    name: Line = ""
    values: dict[str, Line] = {}
    """By the value as the file or a role spells it: {"1": "Married", ">=40": "40 or older"}."""

    @model_validator(mode="after")
    def _told_apart(self) -> Self:
        _require_distinct(self.values.values(), "values of one column")
        return self


def _require_distinct(labels: Iterable[str], of: str) -> None:
    counts = Counter(label.casefold() for label in labels if label)
    if repeated := next((label for label, count in counts.items() if count > 1), None):
        raise ValueError(f"two {of} are labelled {quoted(repeated)}. Give each a label of its own")


def value_key(text: str) -> str:
    """The same for ">=40" and "≥ 40", and whatever the case."""
    return "".join(text.casefold().replace(">=", "≥").replace("<=", "≤").split())


class ExpertParagraph(Entered):
    section: SectionKey = "expert"
    """The section that it closes. Where a report has no such section, it goes with the expert's statement."""
    text: Passage


class Filing(Entered):
    """Everything here is printed as it was entered, and an empty field is printed as a blank."""

    court: Line = Field("", title="Court")
    """The court or agency, as it heads the caption."""
    plaintiff: Lines = Field("", title="Plaintiff")
    """The party or parties named first in the caption."""
    defendant: Lines = Field("", title="Defendant")
    """The party or parties named second."""
    case_number: Line = Field("", title="Case number")
    """The docket number."""
    date: datetime.date | None = Field(None, title="Date of the report", ge=datetime.date(1970, 1, 1))
    """The date on the cover. Left empty, an issued report bears the day of its issue."""
    legal_standard: Passage = Field("", title="Legal standard")
    """The standard that counsel asks the expert to assume. Step Three does not say what the law is."""
    parameters_source: Passage = Field("", title="Source of the number of parameters")
    """Where the contested model's number of parameters comes from."""
    training_rows_source: Passage = Field("", title="Source of the number of training rows")
    """Where its number of training rows comes from."""
    bates_prefix: str = Field("", title="Bates prefix", max_length=20)
    """Printed before each Bates number, such as PLTF-."""
    bates_start: int | None = Field(None, title="First Bates number", ge=0, le=999_999_999)
    """The lowest number to use; 1 if only a prefix is given. With neither, pages carry no Bates number."""
    legend: Line = Field("", title="Confidentiality legend")
    """Printed at the head of every page."""
    expert: Line = Field("", title="Expert's name")
    """Printed under the signature line, which stays empty."""
    opinions: Passage = Field("", title="Opinions")
    """All opinions that the witness will express, with the basis and reasons for them."""
    facts_considered: Passage = Field("", title="Facts or data considered")
    """What the witness considered, besides the files that the report lists."""
    exhibits: Passage = Field("", title="Further exhibits")
    """Exhibits that will summarize or support the opinions, besides those in the report."""
    qualifications: Passage = Field("", title="Qualifications")
    """The witness's qualifications."""
    publications: Passage = Field("", title="Publications")
    """All publications authored in the previous 10 years."""
    testimony: Passage = Field("", title="Earlier testimony")
    """All other cases of the previous 4 years with testimony as an expert at trial or by deposition."""
    compensation: Passage = Field("", title="Compensation")
    """What is to be paid for the study and testimony in the case."""
    paragraphs: tuple[ExpertParagraph, ...] = Field((), title="The expert's own paragraphs", max_length=50)
    """Each is marked in the report as the expert's."""
    labels: dict[str, ColumnLabels] = Field({}, title="Labels", max_length=2_000)
    """By the column's name in the file."""
    report_number: int | None = Field(None, title="Report number", ge=1, le=999_999)
    """Printed on the cover. The server gives it when a report is issued."""

    @model_validator(mode="after")
    def _columns_told_apart(self) -> Self:
        _require_distinct((column.name for column in self.labels.values()), "columns")
        return self

    def column_label(self, column: str) -> str:
        """The column's own name, where it has no label."""
        return self._labels_of(column).name or column

    def value_label(self, column: str, value: str) -> str:
        """The value itself, where it has no label."""
        labels = self._labels_of(column).values
        alike = (label for named, label in labels.items() if value_key(named) == value_key(value))
        return labels.get(value) or next(alike, "") or value

    def _labels_of(self, column: str) -> ColumnLabels:
        alike = (labels for named, labels in self.labels.items() if value_key(named) == value_key(column))
        return self.labels.get(column) or next(alike, ColumnLabels())

    def bates(self, page: int) -> str | None:
        """The Bates number of a page, counted from 0."""
        if self.bates_start is None and not self.bates_prefix:
            return None
        return f"{self.bates_prefix}{(1 if self.bates_start is None else self.bates_start) + page:06}"

    @property
    def created(self) -> datetime.date:
        """The date in a file's metadata. PDF/A requires one, and the clock's would change the file's hash."""
        return self.date or datetime.date(1970, 1, 1)


NO_FILING = Filing()
OF_ONE_ANALYSIS = ("opinions", "exhibits", "paragraphs", "labels")
"""The fields that speak of one analysis. The others are the same throughout a case."""


class OtherAnalysis(Record):
    """One other analysis in the same case, whatever became of it."""

    name: str
    state: Literal["waiting", "running", "finished", "cancelled", "failed"]
    started: datetime.date | None = None
    table: str = ""
    """The name of its data file."""
    declared: str = ""
    """What it set out to measure: see `stepthree.report.disclosure.declaration`."""
    finding: Finding | None = None
    qualified: bool = False
    """Whether that finding has qualifiers."""
    differs: str = ""
    """How its files and settings differ from those of the analysis that lists it."""
    found: str = ""
    """Its main figures, in a sentence or two."""
    is_named: bool = False
    """Whether a person named it, where no case keeps count. There may then be more."""
