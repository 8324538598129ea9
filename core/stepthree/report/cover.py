"""What heads a report, in the PDF and in Word alike."""

from dataclasses import dataclass

from stepthree.records.filing import Filing
from stepthree.records.findings import Findings
from stepthree.report.aspects import is_earlier
from stepthree.report.headline import legends
from stepthree.report.shortening import LONGEST_LABEL, one_line, shortened
from stepthree.report.terms import is_step_one_only


@dataclass(frozen=True)
class Cover:
    title: str
    running_title: str
    heading: str
    provenance: str
    date: str
    """Empty if none was entered."""
    legends: list[str]


def cover_of(findings: Findings, title: str, filing: Filing) -> Cover:
    name, created = shortened(one_line(title), LONGEST_LABEL), filing.created
    source = "and stored text" if is_earlier(findings) else "and text"
    return Cover(
        name,
        name if len(name) <= 42 else f"{name[:27]}…{name[-14:]}",
        "Report on Disparity" + " and Less Discriminatory Alternatives" * (not is_step_one_only(findings)),
        f"Measurements {source} by Step Three {findings.version}, except where marked as a person's. It is "
        "no one's testimony until the expert signs it.",
        f"{created:%B} {created.day}, {created.year}" if filing.date else "",
        legends(findings, filing),
    )
