"""The marks of each chart, and that both painters draw them."""

import pytest

from stepthree.report.charts.marks import Plot
from stepthree.report.charts.paper import draw_chart
from stepthree.report.charts.plots import describe
from stepthree.report.document import charts_of
from stepthree_frontend.charts.screen import paint


def test_the_page_and_the_print_name_every_mark(shapes):
    findings = shapes["demonstrated"]
    for key in charts_of(findings):
        chart = describe(findings, key, sparse=True)
        names = {mark.name for mark in (chart.series if isinstance(chart, Plot) else chart.groups)}
        assert names == {trace["name"] for trace in paint(chart)["data"]} - {""}
        printed = draw_chart(findings, key, "svg").decode()
        names = [label.text.split("\n")[0] for label in getattr(chart, "labels", ())] or names
        assert all(printed.count(f"<!-- {name} -->") == 1 for name in names)


def test_the_main_chart_names_four_things_on_itself_and_keeps_the_small_models_apart(shapes):
    findings = shapes["demonstrated"]
    main, behind = (paint(describe(findings, key)) for key in ("frontier", "behind"))
    assert (main["layout"]["showlegend"], len(main["layout"]["annotations"])) == (False, 4)
    drawn = {trace["name"]: trace for trace in main["data"]}
    assert drawn["δ"]["x"] == [
        findings.contested.gap - findings.projection.delta_lower,
        findings.contested.gap,
    ]
    apart = {trace["name"] for trace in behind["data"]} - drawn.keys()
    assert {"Trained networks", "Measured on the contested scores", "Fitted law"} <= apart


def test_the_chart_of_the_test_has_the_bars_inside_the_shading_just_when_the_checks_pass(shapes):
    for shape in ("demonstrated", "decision", "stated"):
        findings = shapes[shape]
        chart, tested = describe(findings, "tested"), findings.alternative
        area, _, contested, model = chart.series
        (narrowest, widest), heights = model.intervals
        low, high = sorted((area.y[0], area.shaded_to[0]))
        assert {check.name: check.passed for check in tested.checks} == {
            "performance": all(low < height < high for height in heights),
            "disparity": widest < area.x[1],
            "reversal": narrowest > area.x[0],
        }
        scale = 100 if findings.performance == "accuracy" else 1
        for point, figures in ((contested, findings.contested), (model, tested)):
            assert point.y[0] == pytest.approx(scale * getattr(figures, findings.performance))
            gap = figures.gap if findings.contested.decision_gap is None else 100 * figures.decision_gap
            assert abs(point.x[0]) == pytest.approx(abs(gap))
        assert len(chart.labels) == 4


def test_the_frame_holds_every_single_point_with_its_bars(shapes):
    charts = [describe(findings, key) for findings in shapes.values() for key in charts_of(findings)]
    points = [(c, each) for c in charts if isinstance(c, Plot) for each in c.series if len(each.x) == 1]
    assert len(points) > 20
    for chart, point in points:
        across, up = point.intervals or ((0,), ())
        assert max(*point.x, *across) < chart.x.span[1]
        assert all(chart.y.span[0] < y < chart.y.span[1] for y in (*point.y, *up))


def test_marks_differ_without_their_color(shapes):
    findings = shapes["demonstrated"]
    for key in set(charts_of(findings)) - {"rates"}:
        styles = {each.name: each.style for each in describe(findings, key, sparse=True).series}
        assert len({(style.dash, style.width, style.marker) for style in styles.values()}) == len(styles)
