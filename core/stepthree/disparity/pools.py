"""Step one within pools, and the table by pool."""

import numpy as np
from scipy.special import ndtr

from stepthree.disparity.pair import Pair
from stepthree.disparity.strata import Strata
from stepthree.records.arrays import Flags, Ints
from stepthree.records.disparity import PoolRates, WithinPools
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.sample.discretion import cover_for

MOST_REPORTED, MOST_PRINTED = 200, 5_000
"""The pools that an analysis lists, and that step one alone does."""


def within_pools(pair: Pair, pool: Ints, columns: tuple[str, ...]) -> WithinPools:
    """`pool` is -1 where it is blank."""
    placed = pair.among(pool >= 0)
    every = placed.tally(pool[pool >= 0])
    compared, stratum = placed.informative(pool[pool >= 0])
    strata, has_counts = every.among(every.informative), not pair.is_weighted
    ratio, odds, z = strata.impact_ratio(), strata.odds_ratio(), compared.z(stratum)
    rows, in_pools, everyone = (round(each.heads.sum()) for each in (compared, placed, pair))
    return WithinPools(
        columns=columns,
        pools=len(strata.a),
        rows=rows,
        one_group_pools=int(((every.rows > 0) & ~every.has_both_groups).sum()),
        one_decision_pools=int((every.has_both_groups & ~every.informative).sum()),
        silent_rows=in_pools - rows,
        blank_rows=everyone - in_pools,
        impact_ratio=ratio.value if ratio else None,
        impact_ratio_interval=compared.interval(ratio, stratum),
        odds_ratio=odds.value if odds else None,
        odds_ratio_interval=compared.interval(odds, stratum),
        z=z,
        p=None if z is None else float(2 * ndtr(-abs(z))),
        exact_p=strata.exact_p() if len(stratum) and has_counts else None,
        shortfall=strata.shortfall() if len(stratum) else None,
        homogeneity_p=strata.homogeneity_p(odds.value) if odds and has_counts else None,
        sparse=has_counts and strata.is_sparse(),
        too_few=compared.least_effective < LEAST_GROUP,
    )


def exposed_rows(pair: Pair, pool: Ints, least: int) -> Flags:
    """The rows that the figures within pools must leave out, where too few pools are compared to hide a few.

    Those figures can then be solved for each pool's counts. So a few people of one group in a pool go, and
    whoever is outside the compared pools gets cover from the largest.
    """
    code, size = np.where(pool < 0, pool.max(initial=0) + 1, pool), int(pool.max(initial=0)) + 2
    gone = np.zeros(len(pool), dtype=bool)

    def compared() -> Flags:
        left = ~gone & (pool >= 0)
        return left & pair.among(left).tally(code[left], size).informative[code]

    if len(np.unique(code[compared()])) >= least:
        return gone
    while True:
        before = int(gone.sum())
        for side in (pair.protected, ~pair.protected):
            inside = side & compared()
            people = pair.people_by(code, inside, size)
            if (few := inside & (people[code] < least)).any():
                gone |= few
            else:
                largest = inside & (code == people.argmax())
                gone |= cover_for(side & ~inside, largest, pair.person, least, pair.count)
        if gone.sum() == before:
            return gone


def list_pools(pair: Pair, pool: Ints, labels: tuple[str, ...], least: int) -> tuple[PoolRates, ...]:
    """Neither a line nor what the lines leave of a group has fewer than `least` people, bar none at all."""
    code = np.where(pool < 0, len(labels), pool)
    every, weighted = (Strata.count(code, pair.cells, len(labels) + 1, m) for m in (pair.heads, pair.mass))
    sides = (pair.protected, ~pair.protected)
    people = np.array([pair.people_by(code, side, len(labels) + 1) for side in sides])
    shown = (every.rows > 0) & ((people == 0) | (people >= least)).all(0)
    shown[-1] = False
    by_size = [place for place in np.argsort(-every.rows, kind="stable") if shown[place]]
    shown[by_size[MOST_REPORTED if least > 1 else MOST_PRINTED :]] = False
    for side, held in zip(sides * 2, [*people] * 2, strict=True):
        if 0 < pair.people_in(side & ~shown[code]) < least:
            shown[[place for place in by_size if shown[place] and held[place]][-1:]] = False
    # The last line's own ratio and shortfall could be solved for the counts of a few pools.
    if ((people > 0) & (people < least)).any():
        telling = [place for place in reversed(by_size) if shown[place] and every.informative[place]]
        hidden = int((every.informative & ~shown)[:-1].sum())
        shown[telling[: max(0, least - hidden) if hidden else 0]] = False
    every = every.at_rates_of(weighted) if pair.is_weighted else every
    lines = [_line(labels[own[0]], weighted.among(own), every.among(own)) for own in np.argwhere(shown)]
    rest: Flags = (every.rows > 0) & ~shown
    if rest.any():
        lines.append(_line(None, weighted.among(np.flatnonzero(rest[:-1])), every.among(rest)))
    return tuple(lines)


def _line(label: str | None, pools: Strata, counts: Strata) -> PoolRates:
    compared = pools.among(pools.informative)
    ratio = compared.impact_ratio()
    return PoolRates(
        label=label,
        pools=len(pools.a),
        impact_ratio=ratio.value if ratio else None,
        shortfall=compared.shortfall() if len(compared.a) else None,
        protected_selected=round(counts.a.sum()),
        protected_rows=round(counts.protected.sum()),
        reference_selected=round(counts.c.sum()),
        reference_rows=round(counts.reference.sum()),
    )
