"""The charts that a finding is read from, each named on itself and in the terms that were tested."""

from stepthree.records.disparity import Disparity, WithinPools
from stepthree.records.findings import Findings
from stepthree.report.aspects import within_pools
from stepthree.report.charts.marks import BLACK, BLUE, GRAY, ORANGE, Axis, Label, Plot, Series, Style
from stepthree.report.margins import SHORT_NAMES, is_a_rate, level
from stepthree.report.naming import capitalized
from stepthree.report.numbers import decimal
from stepthree.report.terms import tested_model
from stepthree.report.trial import trial_of

_DOT, _DIAMOND = Style(BLACK, marker="circle"), Style(BLUE, marker="diamond")


def tested_view(findings: Findings) -> Plot:
    """The two models by gap and performance. The bars reach the bounds that the test held to its limits."""
    if (trial := trial_of(findings)) is None:
        raise ValueError("These findings have no tested model.")
    name, measure = tested_model(findings).capitalize(), SHORT_NAMES[trial.measure]
    across, up = (100 if is_share else 1 for is_share in (trial.of_decisions, is_a_rate(trial.measure)))
    before, after = across * trial.gap_before, across * trial.gap_after
    bar = min(across * trial.narrowest, after), max(across * trial.widest, after)
    width = max(bar[1], before) - min(bar[0], 0)
    left, right = min(bar[0] - 0.05 * width, 0), max(bar[1], before) + 0.6 * width

    def height(cost: float) -> float:
        return up * trial.level(cost)

    least, most = min(trial.cost, 0), max(trial.most_cost, trial.allowance)
    room = max(most - least, 1e-4)
    best, worst, limit = height(least - 0.9 * room), height(most + 0.4 * room), height(trial.allowance)
    better = -1 if trial.lower_is_better else 1
    cautious = height(trial.cost), height(trial.most_cost)

    def point(title: str, gap: float, cost: float, shift: tuple[int, int]) -> Label:
        figures = f"gap {trial.gap(gap / across, '')}, {level(trial.measure, trial.level(cost))}"
        return Label(f"{title}\n{figures}", gap, height(cost), shift)

    is_leftward = after - left > 0.3 * (right - left)
    is_beside = not is_leftward and before - after < 0.4 * (right - left) and abs(trial.cost) < 0.45 * room
    gap = f"Gap in selection rates{within_pools(findings)}, in points" if trial.of_decisions else "Score gap"
    return Plot(
        Axis(f"{gap} (left is less)", (left, right)),
        Axis(
            f"{capitalized(measure)}{', %' * (up > 1)} ({'up' if better > 0 else 'down'} is better)",
            (min(best, worst), max(best, worst)),
        ),
        [
            Series(
                "Less disparity", [-before, before], [limit] * 2, Style(BLUE, "dot", 0), shaded_to=[best] * 2
            ),
            Series("Margin", [left, right], [limit] * 2, Style(ORANGE, "solid", 1.5)),
            Series("Contested model", [before], [height(0)], _DOT),
            Series(name, [after], [height(trial.cost)], _DIAMOND, (bar, (min(cautious), max(cautious)))),
        ],
        [
            Label(
                "Less disparity, within the margin", max(left, -before), height(least - 0.78 * room), (4, 0)
            ),
            Label(
                f"Margin's limit: {level(trial.measure, trial.level(trial.allowance))}",
                right,
                limit,
                (-4, -16 * better),
            ),
            point("Contested model", before, 0, (16, (-30 if is_beside else 26) * better)),
            point(name, after, trial.cost, (-20 if is_leftward else 20, 32 * better)),
        ],
        "gap {x:.3~f}, performance {y:.4~f}",
    )


def pools_view(findings: Findings) -> Plot:
    """The impact ratio with all rows together and within pools, each with its interval."""
    if (together := findings.disparity) is None or (within := together.within_pools) is None:
        raise ValueError("These findings have no pools.")
    rows: dict[str, tuple[Disparity | WithinPools, int, Style]] = {
        "All rows together": (together, 2, _DOT),
        "Within pools": (within, 1, _DIAMOND),
    }
    series, labels, ends = [], [], [1.0]
    for name, (figures, height, style) in rows.items():
        if (ratio := figures.impact_ratio) is not None:
            bounds = figures.impact_ratio_interval or (ratio, ratio)
            series.append(Series(name, [ratio], [height], style, (bounds, (height, height))))
            labels.append(Label(f"{name}: {decimal(ratio)}", ratio, height, (12, 30)))
            ends += bounds
    width = max(max(ends) - min(ends), 0.1)
    return Plot(
        Axis(
            "Impact ratio, with its 95% interval", (max(min(ends) - 0.1 * width, 0), max(ends) + 0.4 * width)
        ),
        Axis("", (0.2, 2.8)),
        [Series("Equal rates", [1, 1], [0.2, 2.8], Style(GRAY, "dash", 1.3)), *series],
        [*labels, Label("Equal rates", 1, 0.4, (4, 0))],
        "{x:.3f}",
    )


def volumes_view(findings: Findings) -> Plot:
    if findings.alternative is None or (volumes := findings.alternative.volumes) is None:
        raise ValueError("These findings have no other volumes.")
    name, shares = tested_model(findings).capitalize(), [100 * volume.share for volume in volumes.curve]
    theirs, ours = [each.contested_ratio for each in volumes.curve], [each.ratio for each in volumes.curve]
    known = [ratio for ratio in (*theirs, *ours) if ratio is not None]
    low, high = min([*known, 1]), min(max([*known, 1]), 2)
    span = max(low - 0.05 * (high - low) - 0.01, 0), high + 0.12 * (high - low) + 0.01
    own, wanted = 100 * volumes.own, 35 if volumes.own > 0.5 else 65
    labels = [
        Label("Share really selected", own, span[1] - 0.06 * (span[1] - span[0]), (5 if own < 60 else -5, 0))
    ]
    both = [
        (x, a, b) for x, a, b in zip(shares, theirs, ours, strict=True) if a is not None and b is not None
    ]
    if both:
        x, before, after = min(both, key=lambda each: abs(each[0] - wanted))
        side = 1 if after >= before else -1
        labels += [
            Label("Contested model", x, min(before, high), (24 * side, -24 * side)),
            Label(name, x, min(after, high), (-24 * side, 24 * side)),
        ]
    return Plot(
        Axis("Percent of people selected", (0, 100)),
        Axis("Impact ratio (1 is equal rates)", span),
        [
            Series("Share really selected", [own] * 2, span, Style(GRAY, "dot", 1.3)),
            Series("Contested model", shares, theirs, Style(BLACK, "dash")),
            Series(name, shares, ours, Style(BLUE, "solid", 2.5)),
        ],
        labels,
        "{x:.0f}% selected: {y:.3f}",
    )
