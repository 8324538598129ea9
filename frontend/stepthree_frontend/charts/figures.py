"""The figures of each page, under the keys that the report gives its charts."""

from collections.abc import Iterable, Mapping

from stepthree.records.findings import Findings
from stepthree.records.frontier import Projection
from stepthree.report.aspects import fell_short, is_earlier, names_a_model
from stepthree.report.blocks import Chart, ChartKey, Section
from stepthree.report.charts.anchored import main_view
from stepthree.report.charts.frontier import exact_view, live_view
from stepthree.report.charts.plots import describe
from stepthree_frontend.charts.screen import Json, paint


def charts_in(sections: Iterable[Section]) -> dict[ChartKey, Chart]:
    return {block.key: block for section in sections for block in section.blocks if isinstance(block, Chart)}


def opening_chart(findings: Findings, charts: Mapping[ChartKey, Chart]) -> Chart | None:
    """The one in whose terms the finding was tested. The frontier has a place of its own."""
    if "tested" in charts and (names_a_model(findings) or fell_short(findings)):
        return charts["tested"]
    # The rates would show a candidate, which is not to lead where the rows allow no finding.
    shows_rates = findings.finding != "projected" and (findings.alternative is None or is_earlier(findings))
    return charts.get("pools") or (charts.get("rates") if shows_rates else None)


def figures_of(findings: Findings, charts: Iterable[ChartKey]) -> dict[str, Json]:
    """The page shows the trained networks in both views, also where the report has no projection to chart."""
    figures: dict[str, Json] = {key: paint(describe(findings, key)) for key in charts}
    if findings.cells:
        figures |= {"frontier": paint(describe(findings, "frontier")), "exact": paint(exact_view(findings))}
    return figures


def exploratory_figure(findings: Findings, projection: Projection) -> Json:
    return paint(main_view(findings, projection, networks=False), stamp="Exploratory")


def live_figure() -> Json:
    return paint(live_view())
