"""Both models at other cutoffs than the declared one."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.inference.logistic import level_shift
from stepthree.inference.measures.measure import known
from stepthree.inference.part import Part
from stepthree.records.alternatives import Volume, Volumes
from stepthree.records.arrays import Floats
from stepthree.records.thresholds import LEAST_GROUP

_SHARES = np.r_[0.02, np.arange(1, 20) / 20, 0.98]
_NEARBY = 1.0
"""How far to each side a gain should hold, in the log odds of the share selected."""
_PENALTY = 0.5
"""A gain that is gone there counts for about 60% of one that holds."""


def _volume(rows: Part) -> float:
    return rows.mean(known(rows.selected)).value


def _at(rows: Part, share: float) -> Part:
    """The rows with this share to be selected. Each pool's odds of selection change by one factor."""
    pool = np.zeros(len(rows), dtype=np.int64) if rows.pool is None else rows.pool
    rates = np.bincount(pool, known(rows.selected) * rows.mass) / np.bincount(pool, rows.mass).clip(min=1e-12)
    odds = logit(rates.clip(1e-3, 1 - 1e-3))[pool]
    shares = (
        np.full(len(rows), share)
        if rows.pool is None
        else expit(odds + level_shift(odds, share, rows.weight))
    )
    return replace(rows, selected=shares)


def narrowness(rows: Part, logits: Floats, direction: int) -> float:
    """What to take from the logarithm of a reduction, as far as it fades to both sides of the cutoff."""
    if rows.score is None or rows.selected is None or not 0 < (own := _volume(rows)) < 1:
        return 0.0

    def gain(shift: float) -> float:
        there = _at(rows, float(expit(logit(own) + shift)))
        before, after = (known(there.select(ranks)).share for ranks in (known(rows.score), logits))
        spread = float(np.mean(before) * (1 - np.mean(before)))
        return direction * float(rows.contrast.weights @ (before - after)) / max(spread, 1e-9)

    if (here := gain(0)) <= 0:
        return 0.0
    return _PENALTY * (
        1 - float(np.mean([np.clip(gain(side) / here, -1, 1) for side in (-_NEARBY, _NEARBY)]))
    )


def describe_volumes(confirming: ConfirmingTest, logits: Floats) -> Volumes | None:
    """None unless the contested model ranks the rows too."""
    rows, direction = confirming.rows, confirming.criteria.direction
    if rows.score is None or rows.selected is None:
        return None
    own, curve, wider = _volume(rows), [], []
    shares = [s for s in _SHARES if abs(s - own) > 0.01 and min(s, 1 - s) * len(rows) >= LEAST_GROUP]
    for share in sorted([own, *shares]):
        there = rows if share == own else _at(rows, share)
        before = rows.selection(rows.selected) if share == own else known(there.select(rows.score))
        after = known(there.select(logits))
        theirs, ours = (selection.gap(rows.contrast) for selection in (before, after))
        theirs, ours = (gap * (1 if gap.value >= 0 else -1) for gap in (theirs, ours))
        ratios = [rows.contrast.ratio(selection.share) for selection in (before, after)]
        is_behind = direction * before.gap(rows.contrast).value > 0
        narrower = is_behind and confirming.is_clear(theirs - ours)
        curve.append(Volume(share=share, contested_ratio=ratios[0], ratio=ratios[1], is_narrower=narrower))
        wider += [share] * confirming.is_clear(ours - theirs)
    breaks = [volume.share for volume in curve if not volume.is_narrower]
    low, high = (
        max((s for s in breaks if s <= own), default=0),
        min((s for s in breaks if s >= own), default=1),
    )
    held = [volume.share for volume in curve if low < volume.share < high]
    return Volumes(
        own=own, curve=tuple(curve), holds=(held[0], held[-1]) if held else None, widens_at=tuple(wider)
    )
