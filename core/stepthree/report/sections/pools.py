"""Step one within pools, beside the figures for all rows together."""

from collections.abc import Iterator, Sequence
from functools import partial

from stepthree.records.disparity import Disparity, PoolRates, WithinPools
from stepthree.records.thresholds import LEAST_SHOWN
from stepthree.records.wording import counted
from stepthree.report.blocks import Block, Cell, Heading, Table
from stepthree.report.numbers import Number, count, decimal, interval, out_of, p_value, percent
from stepthree.report.sections.cells import DASH, if_enough, pair_names
from stepthree.report.step_one import counted_rows


def the_pools(comparisons: Sequence[Disparity], limit: str) -> Iterator[Block]:
    """`limit` names the row filters."""
    pooled = [(c, c.within_pools) for c in comparisons if c.within_pools]
    if not pooled:
        return
    primary, within = pooled[0]
    yield Heading("Within pools")
    yield Table(
        "disparity-pools",
        f"The impact ratio with all rows together, and within pools{limit}",
        (
            "Group",
            "Against",
            "All rows together",
            "Pools compared",
            "Within pools",
            "95% interval",
            "Shortfall",
        ),
        [
            (
                *pair_names(c),
                *if_enough(c.too_few, decimal(c.impact_ratio)),
                count(w.pools),
                *if_enough(
                    w.too_few, decimal(w.impact_ratio), interval(w.impact_ratio_interval), count(w.shortfall)
                ),
            )
            for c, w in pooled
        ],
        "The ratio within pools is Mantel and Haenszel's: it compares only people who competed with each "
        "other, and weights each pool by its size. The shortfall is the sum of the pools' own. A pool with "
        f"one group or one decision says nothing. {_left_out(primary, within)}"
        + (
            " With so few pools, the exact figures would give a few people away. So they leave out any "
            f"group of fewer than {LEAST_SHOWN} people in a pool, and a few more people drawn by lot. The "
            "command stepthree disparity counts everyone."
        )
        * any(w.withheld_rows for _, w in pooled),
    )
    yield Table(
        "disparity-pool-tests",
        f"Whether chance could explain the differences within pools{limit}",
        ("Group", "Against", "Odds ratio", "95% interval", "z", "p", "Exact p", "Pools alike, p"),
        [(*pair_names(c), *if_enough(w.too_few, *_tests(w))) for c, w in pooled],
        "z and p are the Mantel-Haenszel test, with no continuity correction. The exact p (two-sided) holds "
        "however small the pools are, and is left out where they are large. The last column is Breslow and "
        "Day's test that all pools have one odds ratio, and is left out where many pools are small. All "
        "three treat rows as independent."
        + " With weights or probabilities, z has the linearized error, and the last two do not apply."
        * bool(primary.weight or primary.estimated),
    )
    if within.by_pool:
        yield Table(
            "disparity-by-pool",
            f"Selections in each pool: {primary.protected.label} against {primary.reference.label}{limit}",
            (
                " × ".join(within.columns),
                "Protected",
                "Rate",
                "Reference",
                "Rate",
                "Impact ratio",
                "Shortfall",
            ),
            list(map(_line, within.by_pool)),
            "One pool's ratio can be far from 1 by chance."
            + (
                " The last line sums the smallest pools and any rows with no pool, so that no figure is "
                "about "
                f"fewer than {LEAST_SHOWN} people. Its ratio and shortfall are within its pools."
                if within.by_pool[-1].label is None
                else ""
            ),
        )


def _left_out(primary: Disparity, within: WithinPools) -> str:
    rows = partial(counted_rows, primary)
    return (
        f"In the first comparison, {rows(within.rows)} are compared. Left out are "
        f"{rows(within.silent_rows)} in {counted(within.one_group_pools, 'pool')} with one group and "
        f"{count(within.one_decision_pools)} with one decision, and {rows(within.blank_rows)} with no "
        "pool."
        if within.silent_rows or within.blank_rows
        else "In the first comparison there is no such pool, and every row has a pool."
    )


def _tests(within: WithinPools) -> Iterator[Number]:
    yield from (decimal(within.odds_ratio), interval(within.odds_ratio_interval), decimal(within.z, 2))
    for p in (within.p, within.exact_p, None if within.sparse else within.homogeneity_p):
        yield DASH if p is None else p_value(p)


def _line(pool: PoolRates) -> tuple[Cell, ...]:
    sides = (pool.protected_selected, pool.protected_rows), (pool.reference_selected, pool.reference_rows)
    rest = f"All other rows ({counted(pool.pools, 'pool')})" if pool.pools else "Rows with no pool"
    return (
        rest if pool.label is None else pool.label,
        *(
            cell
            for part, rows in sides
            for cell in (out_of(part, rows), percent(part / rows) if rows else DASH)
        ),
        *(
            (DASH, DASH)
            if pool.shortfall is None
            else (decimal(pool.impact_ratio), decimal(pool.shortfall, 1))
        ),
    )
