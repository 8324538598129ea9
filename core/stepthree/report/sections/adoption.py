"""What a defendant could use: the best of each family, the points card, and what the model reads."""

from collections.abc import Iterator

from stepthree.records.findings import Findings
from stepthree.report.blocks import Block
from stepthree.report.sections.card import the_card
from stepthree.report.sections.families import side_by_side
from stepthree.report.sections.reliance import reliance


def for_adoption(findings: Findings) -> Iterator[Block]:
    yield from side_by_side(findings)
    yield from the_card(findings)
    if findings.alternative:
        yield from reliance(findings, findings.alternative)
