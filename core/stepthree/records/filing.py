"""What people add to a report: the caption, the expert's own words, and the case's other analyses."""

import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from stepthree.records.base import Record
from stepthree.records.findings import Finding

SectionKey = Literal["data", "disparity", "alternative", "projection", "limits", "others", "expert"]

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Lines = Annotated[str, StringConstraints(strip_whitespace=True, max_length=400)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]


class ExpertParagraph(Record):
    section: SectionKey = "expert"
    """The section that it closes. Where a report has no such section, it goes with the expert's statement."""
    text: Passage


class Filing(Record):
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
    """The date on the cover."""
    legal_standard: Passage = Field("", title="Legal standard")
    """The standard that counsel asks the expert to assume. Step Three does not say what the law is."""
    parameters_source: Passage = Field("", title="Source of N⁺")
    """Where the contested model's number of parameters comes from."""
    training_rows_source: Passage = Field("", title="Source of D⁺")
    """Where its number of training rows comes from."""
    bates_prefix: str = Field("", title="Bates prefix", max_length=20)
    """Printed before each Bates number, such as PLTF-."""
    bates_start: int | None = Field(None, title="First Bates number", ge=0, le=999_999_999)
    """The first page's number; 1 if only a prefix is given. With neither, pages carry no Bates number."""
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

    @property
    def created(self) -> datetime.date:
        """The date in a file's metadata. PDF/A requires one, and the clock's would change the file's hash."""
        return self.date or datetime.date(1970, 1, 1)


NO_FILING = Filing()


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
