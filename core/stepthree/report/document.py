"""The sections of a report, in order. The PDF, the workbook and the dashboard are all made from these."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from string import ascii_uppercase

from stepthree.records.filing import NO_FILING, Filing, OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.report.blocks import Block, Chart, ChartKey, Definitions, Entry, Section, Table
from stepthree.report.discovery import discovery_requests
from stepthree.report.earlier import earlier_reproduction, exhibits_only, stored_figures, stored_words
from stepthree.report.glossary import GLOSSARY, STEP_ONE_TERMS
from stepthree.report.labels import is_earlier, lacks_outcomes, names_a_model
from stepthree.report.sections.alternative import the_alternative
from stepthree.report.sections.challenges import cross_examination
from stepthree.report.sections.data import the_data
from stepthree.report.sections.derivation import the_derivation
from stepthree.report.sections.disparity import the_disparity
from stepthree.report.sections.limits import the_limits, the_others
from stepthree.report.sections.projection import the_projection
from stepthree.report.sections.question import question
from stepthree.report.sections.reproduction import reproduction
from stepthree.report.sections.search_record import search_record
from stepthree.report.sections.unseen import the_unseen
from stepthree.report.sections.witness import certification, expert_statement
from stepthree.report.terms import is_step_one_only

Others = Sequence[OtherAnalysis] | None
_Part = tuple[str, str, Iterable[Block]]
_CERTIFICATION = "Certification under Fed. R. Evid. 902(13) and (14)"
_REPRODUCTION = "How to reproduce this report"


def build_sections(findings: Findings, filing: Filing = NO_FILING, others: Others = ()) -> list[Section]:
    added: dict[str, list[Entry]] = {}
    for paragraph in filing.paragraphs:
        if paragraph.text:
            added.setdefault(paragraph.section, []).append(Entry("Added by the expert", paragraph.text))
    earlier = is_earlier(findings)
    appendices = (_earlier_appendices if earlier else _appendices)(findings)
    body = [
        Section(key, title, [*blocks, *added.pop(key, ())])
        for key, title, blocks in (_earlier_body if earlier else _body)(findings, filing, others)
    ]
    remaining = [entry for entries in added.values() for entry in entries]
    return [
        *body,
        Section("expert", "The expert's statement", list(expert_statement(filing, remaining))),
        *(Section(key, title, list(blocks), appendix=True) for key, title, blocks in appendices),
        Section("certification", _CERTIFICATION, list(certification(findings)), appendix=True),
    ]


def numbered_titles(sections: Sequence[Section]) -> list[str]:
    numbers, letters = count(1), iter(ascii_uppercase)
    return [
        f"{f'Appendix {next(letters)}' if section.appendix else next(numbers)}. {section.title}"
        for section in sections
    ]


def exhibits_of(findings: Findings, others: Others = ()) -> list[Table | Chart]:
    """In the order of their numbers in the PDF."""
    sections = build_sections(findings, others=others)
    return [block for section in sections for block in section.blocks if isinstance(block, Table | Chart)]


def tables_of(findings: Findings, others: Others = ()) -> dict[str, Table]:
    return {block.key: block for block in exhibits_of(findings, others) if isinstance(block, Table)}


def charts_of(findings: Findings) -> dict[ChartKey, Chart]:
    return {block.key: block for block in exhibits_of(findings) if isinstance(block, Chart)}


def _body(findings: Findings, filing: Filing, others: Others) -> Iterator[_Part]:
    yield "question", "The question", question(findings, filing)
    if findings.data:
        yield "data", "The data", the_data(findings.data, simulated=findings.simulated)
        yield "disparity", "Step one: the disparity", the_disparity(findings)
    if lacks_outcomes(findings):
        yield "unseen", "Outcomes for the selected only", the_unseen(findings)
    if findings.search and findings.contested:
        title = "The alternative" if names_a_model(findings) else "The search for an alternative"
        yield "alternative", title, the_alternative(findings, findings.search, findings.contested)
    if findings.cells:
        title = "The projected frontier" if findings.projection else "The measured frontier"
        yield "projection", title, the_projection(findings)
    if blocks := list(cross_examination(findings)):
        yield "challenges", "Cross-examination" if findings.challenges else "About these rows", blocks
    title = "Limits" if is_step_one_only(findings) else "Assumptions, limits and error rates"
    yield "limits", title, the_limits(findings)
    yield "others", "Other analyses in this case", the_others(findings, others)


def _earlier_body(findings: Findings, filing: Filing, others: Others) -> Iterator[_Part]:
    yield "stored", "What the earlier release wrote", stored_words(findings)
    for key, title, blocks in _body(findings, filing, others):
        if key in ("disparity", "others"):
            yield key, title, blocks
        elif key != "challenges" and (exhibits := list(exhibits_only(blocks))):
            yield key, title, exhibits


def _earlier_appendices(findings: Findings) -> Iterator[_Part]:
    yield "figures", "The stored figures", stored_figures(findings)
    yield "reproduction", _REPRODUCTION, earlier_reproduction(findings)


def _appendices(findings: Findings) -> Iterator[_Part]:
    if findings.search and findings.search.tries:
        yield "search", "The record of the search", search_record(findings, findings.search)
    if findings.shape and findings.projection and (anchored := findings.projection.anchored):
        yield (
            "derivation",
            "How the frontier was projected",
            the_derivation(findings, findings.shape, anchored),
        )
    if requests := discovery_requests(findings):
        rows = [(request.what, request.how_many, request.settles) for request in requests]
        table = Table("discovery", "Requests", ("Ask for", "How many", "What it would settle"), rows)
        lead = "These would let the question be answered more firmly. None is certain to change the finding."
        yield "discovery", "What to ask for in discovery", [lead, table]
    yield "reproduction", _REPRODUCTION, reproduction(findings)
    terms = STEP_ONE_TERMS if is_step_one_only(findings) else GLOSSARY
    yield "glossary", "Glossary", [Definitions(list(terms.items()))]
