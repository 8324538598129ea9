"""The sections of a report, in order. The PDF, the draft, the workbook and the page are all made from these.

The body holds what the finding rests on, in plain words. The appendices are the expert's part.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from string import ascii_uppercase

from stepthree.records.filing import NO_FILING, Filing, OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.report.aspects import is_earlier, lacks_outcomes, names_a_model
from stepthree.report.blocks import Block, Chart, ChartKey, Definitions, Entry, Section, Table
from stepthree.report.discovery import discovery_requests
from stepthree.report.earlier import earlier_reproduction, exhibits_only, stored_figures, stored_words
from stepthree.report.glossary import GLOSSARY, STEP_ONE_TERMS
from stepthree.report.relabelling import labelled
from stepthree.report.sections.adoption import for_adoption
from stepthree.report.sections.alternative import the_alternative
from stepthree.report.sections.challenges import cross_examination
from stepthree.report.sections.comparison import the_comparison
from stepthree.report.sections.data import every_row, the_data, the_points
from stepthree.report.sections.delta import the_frontier_in_full
from stepthree.report.sections.disparity import every_group, the_disparity
from stepthree.report.sections.limits import the_error_rates, the_limits, the_others
from stepthree.report.sections.projection import the_projection
from stepthree.report.sections.question import question, technical_choices
from stepthree.report.sections.reproduction import reproduction
from stepthree.report.sections.search_record import search_record
from stepthree.report.sections.unseen import the_unseen
from stepthree.report.sections.witness import certification, expert_statement
from stepthree.report.terms import is_step_one_only

Others = Sequence[OtherAnalysis] | None
_Part = tuple[str, str, Iterable[Block]]
_CERTIFICATION = "Certification under Fed. R. Evid. 902(13) and (14)"
_OTHERS, _REPRODUCTION = "Other analyses in this case", "How to reproduce this report"


def build_sections(findings: Findings, filing: Filing = NO_FILING, others: Others = ()) -> list[Section]:
    """The user's labels stand everywhere but in what must match the file: commands and stored words."""
    added: dict[str, list[Entry]] = {}
    for paragraph in filing.paragraphs:
        if paragraph.text:
            added.setdefault(paragraph.section, []).append(Entry("Added by the expert", paragraph.text))

    def sections(parts: Iterable[_Part], *, appendix: bool) -> list[Section]:
        whole = (
            Section(key, title, [*blocks, *added.pop(key, ())], appendix) for key, title, blocks in parts
        )
        return [section for section in whole if section.blocks]

    shown = labelled(findings, filing)
    if is_earlier(findings):
        body = sections(_earlier_body(findings, shown, filing), appendix=False)
        appendices = sections(_earlier_appendices(findings, others), appendix=True)
    else:
        body = sections(_body(shown, filing), appendix=False)
        appendices = sections(_appendices(findings, shown, filing, others), appendix=True)
    remaining = [entry for entries in added.values() for entry in entries]
    return [
        *body,
        Section("expert", "The expert's statement", list(expert_statement(filing, remaining))),
        *appendices,
        Section("certification", _CERTIFICATION, list(certification(findings)), appendix=True),
    ]


def numbered_titles(sections: Sequence[Section]) -> list[str]:
    numbers, letters = count(1), iter(ascii_uppercase)
    return [
        f"{f'Appendix {next(letters)}' if section.appendix else next(numbers)}. {section.title}"
        for section in sections
    ]


def starts_a_page(section: Section, sections: Sequence[Section]) -> bool:
    """What is signed stands on pages of its own."""
    return section.key in ("expert", "certification") or section is next(s for s in sections if s.appendix)


def exhibits_of(findings: Findings, others: Others = (), filing: Filing = NO_FILING) -> list[Table | Chart]:
    """In the order of their numbers in the PDF."""
    sections = build_sections(findings, filing, others)
    return [block for section in sections for block in section.blocks if isinstance(block, Table | Chart)]


def tables_of(findings: Findings, others: Others = (), filing: Filing = NO_FILING) -> dict[str, Table]:
    return {block.key: block for block in exhibits_of(findings, others, filing) if isinstance(block, Table)}


def charts_of(findings: Findings, filing: Filing = NO_FILING) -> dict[ChartKey, Chart]:
    return {block.key: block for block in exhibits_of(findings, (), filing) if isinstance(block, Chart)}


def _body(findings: Findings, filing: Filing) -> Iterator[_Part]:
    yield "question", "The question", question(findings, filing)
    if findings.data:
        yield "data", "The data", the_data(findings.data, simulated=findings.simulated)
        tables = every_group(findings) if _is_all_in_the_body(findings) else ()
        yield "disparity", "Step one: the disparity", [*the_disparity(findings), *tables]
    else:
        yield "data", "The data", the_points(findings.points_table)
    if findings.search and findings.contested:
        title = "The alternative" if names_a_model(findings) else "The search for an alternative"
        yield "alternative", title, the_alternative(findings, findings.search)
    if lacks_outcomes(findings):
        yield "unseen", "Outcomes for the selected only", the_unseen(findings)
    if names_a_model(findings):
        yield "adoption", "What could be adopted", for_adoption(findings)
    if findings.cells:
        title = "The projected frontier" if findings.projection else "The measured frontier"
        yield "projection", title, the_projection(findings)
    title = "Cross-examination" if findings.challenges else "About these rows"
    yield "challenges", title, cross_examination(findings)
    yield "limits", "Limits", the_limits(findings)


def _is_all_in_the_body(findings: Findings) -> bool:
    """Whether step one needs no appendix."""
    return is_step_one_only(findings) or is_earlier(findings)


def _workings(findings: Findings, filing: Filing) -> Iterator[_Part]:
    if findings.data:
        yield "rows", "Every row and column", every_row(findings.data, filing)
        if not _is_all_in_the_body(findings):
            yield "groups", "Step one for every group", every_group(findings)
    if findings.search and findings.contested:
        yield "comparison", "The test in full", the_comparison(findings, findings.search, findings.contested)
    if findings.search and findings.search.tries:
        yield "search", "The record of the search", search_record(findings, findings.search)
    if findings.cells:
        title = "How the frontier was " + ("projected" if findings.projection else "measured")
        yield "derivation", title, the_frontier_in_full(findings)
    if not is_step_one_only(findings):
        blocks = [*technical_choices(findings, filing), *the_error_rates(findings)]
        yield "error-rates", "Technical settings and error rates", blocks


def _appendices(findings: Findings, shown: Findings, filing: Filing, others: Others) -> Iterator[_Part]:
    if requests := discovery_requests(shown):
        rows = [(request.what, request.how_many, request.settles) for request in requests]
        table = Table("discovery", "Requests", ("Ask for", "How many", "What it would settle"), rows)
        lead = "These would let the question be answered more firmly. None is certain to change the finding."
        yield "discovery", "What to ask for in discovery", [lead, table]
    yield "others", _OTHERS, the_others(findings, others)
    yield from _workings(shown, filing)
    yield "reproduction", _REPRODUCTION, reproduction(findings)
    terms = STEP_ONE_TERMS if is_step_one_only(findings) else GLOSSARY
    yield "glossary", "Glossary", [Definitions(list(terms.items()))]


def _earlier_body(findings: Findings, shown: Findings, filing: Filing) -> Iterator[_Part]:
    yield "stored", "What the earlier release wrote", stored_words(findings)
    for key, title, blocks in (*_body(shown, filing), *_workings(shown, filing)):
        if key != "challenges":
            yield key, title, blocks if key == "disparity" else exhibits_only(blocks)


def _earlier_appendices(findings: Findings, others: Others) -> Iterator[_Part]:
    yield "others", _OTHERS, the_others(findings, others)
    yield "figures", "The stored figures", stored_figures(findings)
    yield "reproduction", _REPRODUCTION, earlier_reproduction(findings)
