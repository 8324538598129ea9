"""From trials to rates, with intervals clustered by world."""

import polars as pl
from scipy import stats

from benchmarks.common import table
from stepthree.records.validity import METHOD_VERSION, ErrorRates, Rate

NOMINAL = 0.05


def rate(trials: pl.DataFrame, column: str) -> Rate | None:
    """Trials of one world share its training runs, so worlds are the independent draws."""
    by_world = trials.drop_nulls(column).group_by("world").agg(hits=pl.col(column).sum(), trials=pl.len())
    if by_world.is_empty():
        return None
    hits, counts = by_world["hits"].to_numpy(), by_world["trials"].to_numpy()
    value, worlds = hits.sum() / counts.sum(), len(counts)
    reach = 0.0
    if worlds > 1:
        variance = ((hits - value * counts) ** 2).sum() * worlds / (worlds - 1) / counts.sum() ** 2
        reach = stats.t.ppf(0.975, worlds - 1) * variance**0.5
    # With no events the clustered interval is a point, so it is never narrower than the exact binomial one.
    exact = stats.binomtest(int(hits.sum()), int(counts.sum())).proportion_ci()
    interval = max(min(value - reach, exact.low), 0), min(max(value + reach, exact.high), 1)
    return Rate(
        value=round(value, 5), interval=tuple(round(end, 5) for end in interval), trials=int(counts.sum())
    )


def error_rates(trials: pl.DataFrame) -> ErrorRates:
    def worst(key: str) -> float:
        return round(trials.group_by(key).agg(pl.col("false").mean())["false"].max(), 5)

    return ErrorRates(
        method_version=METHOD_VERSION,
        worlds=trials["world"].n_unique(),
        false_findings=rate(trials, "false"),
        worst_world=worst("world"),
        worst_scenario=worst("scenario"),
        band_covers_truth=rate(trials, "covers_truth"),
        band_covers_trained=rate(trials, "covers_trained"),
        plain_false_findings=rate(trials, "plain_false"),
    )


def _shown(trials: pl.DataFrame, column: str, interval: bool = True) -> str:
    found = rate(trials, column)
    if found is None:
        return ""
    return f"{found.value:.1%}" + (f" ({found.interval[0]:.1%}–{found.interval[1]:.1%})" if interval else "")


def _by(trials: pl.DataFrame, key: str, columns: dict[str, str], interval: bool) -> str:
    rows = [
        [name, f"{own.height:,}", *(_shown(own, column, interval) for column in columns.values())]
        for (name,), own in trials.sort(key).group_by(key, maintain_order=True)
    ]
    return table([key.replace("_", " ").capitalize(), "Trials", *columns], rows)


def _worst(trials: pl.DataFrame, *keys: str) -> str:
    counts = trials.group_by(keys).agg(hits=pl.col("false").sum(), trials=pl.len()).sort(keys).rows()
    p, *names, hits, count = min(
        (stats.binomtest(*row[-2:], NOMINAL, "greater").pvalue, *row) for row in counts
    )
    return (
        f"By {' and '.join(keys)}, the strongest sign of a false rate above 5% is {hits} of {count:,} "
        f"({'; '.join(names)}). Its one-sided p-value times the {len(counts)} compared: "
        f"{min(p * len(counts), 1):.2g}.\n"
    )


def tables(trials: pl.DataFrame) -> str:
    trials = trials.with_columns(
        demonstrated=pl.col("finding") == "demonstrated",
        projected=pl.col("finding") == "projected",
        found=pl.col("finding") != "not_shown",
    )
    wrong = {"False finding": "false", "Plain procedure": "plain_false"}
    covered = {"Band covers truth": "covers_truth", "Band covers 8× networks": "covers_trained"}
    found = {"Demonstrated": "demonstrated", "Projected": "projected"}
    overall = (
        wrong
        | covered
        | found
        | {"Paired band covers truth": "paired_covers_truth"}
        | {"Paired band covers 8× networks": "paired_covers_trained"}
        | {"δ's lower bound above zero and the truth": "overstated"}
        | {"Plain δ above zero and the truth": "plain_overstated", "Supported": "supported"}
    )
    powered = trials.filter(
        pl.col("true_delta_share") >= 0.5, scenario="improvable, probabilities", test_rows=8000
    )
    large = trials.filter(test_rows=20_000)
    shares = large.group_by("world").agg(
        pl.col("recovered", "recovered_paired", "credited").mean() / pl.col("distance").mean()
    )
    targets = [
        [
            "A finding, with scores, 8,000 + 8,000 rows and a true δ of half the gap or more "
            f"({powered['world'].n_unique()} worlds)",
            _shown(powered, "found"),
        ],
        [
            "Distance from the small to the 8× frontier, 20,000 test rows (median, nats)",
            f"{large['distance'].median():.4f}",
        ],
        ["Share of it that the band recovers (median over worlds)", f"{shares['recovered'].median():.2f}"],
        ["The same for the paired band", f"{shares['recovered_paired'].median():.2f}"],
        ["Share of it by which projecting lowers the band", f"{shares['credited'].median():.2f}"],
        [
            "Error of the point curve at 8× (median of its size, nats)",
            f"{large['point_error'].abs().median():.4f}",
        ],
    ]
    return "\n".join(
        [
            f"# Validity of method version {METHOD_VERSION}\n",
            "From `python -m benchmarks.validity`. Intervals are 95%, clustered by world.\n",
            table(
                ["All worlds", "Rate", "Trials"],
                [[label, _shown(trials, c), f"{rate(trials, c).trials:,}"] for label, c in overall.items()],
            ),
            _worst(trials, "world"),
            _worst(trials, "world", "scenario"),
            table(["Power and sharpness", "Figure"], targets),
            _by(trials, "scenario", wrong | found, interval=True),
            _by(trials, "test_rows", wrong | covered, interval=True),
            _by(trials, "world", wrong | covered, interval=False),
        ]
    )
