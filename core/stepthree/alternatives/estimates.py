"""What a teacher knows of each row that the search has seen: its likely outcome, and its likely group."""

import numpy as np
from scipy.special import expit

from stepthree.alternatives import boosting
from stepthree.alternatives.choice import Search
from stepthree.inference import scoring
from stepthree.inference.contrast import expected_weights
from stepthree.inference.logistic import fit_linear, fit_logistic, level_shift, linear_logits
from stepthree.inference.luck import level_offsets
from stepthree.records.arrays import OTHER, PROTECTED, Flags, Floats, Ints

_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)


def estimate_outcome(search: Search, inputs: Floats, contested: Floats | None) -> Floats:
    """Log odds of the favorable outcome. `contested` are those that a correction starts from."""
    seen, criteria = search.seen, search.criteria
    if contested is not None and not criteria.spends_credit:
        return contested
    known = seen.representative
    if contested is None and seen.selected is not None and not (criteria.spends_credit and known.all()):
        # The contested decisions are all that may be learned from, or all that speaks of the rejected.
        imitation = _fit(search, inputs, seen.selected.astype(np.int8), np.ones_like(known))
        slope, level = fit_logistic(np.vander(imitation[known], 2), seen.outcome[known])
        contested = max(float(slope), 0.1) * imitation + float(level)
        if not criteria.spends_credit:
            return contested
    ways = [*(() if seen.blocks is None else seen.blocks.T), *(() if seen.pool is None else (seen.pool,))]
    return _fit(search, inputs, seen.outcome, known, contested, ways)


def estimate_gap_weights(search: Search, inputs: Floats) -> tuple[Floats, float]:
    """Each seen row's expected weight in the gap, and the AUC with which its inputs tell the groups apart."""
    group, pool = search.seen.group, search.seen.pool
    training, compared = np.arange(len(group)) < len(search.training), group != OTHER
    held_out, labels = compared & ~training, (group == PROTECTED).astype(np.int8)
    protected = expit(_fit(search, inputs, labels, compared, None, [] if pool is None else [pool]))
    weights = expected_weights(protected, group)
    if not compared.all():
        weights *= expit(
            linear_logits(fit_linear(inputs[training], compared[training].astype(np.int8)), inputs)
        )
    if pool is not None:
        # Raising a whole pool changes no decision in it, and would only spoil the scores.
        weights -= (np.bincount(pool, weights) / np.bincount(pool).clip(min=1))[pool]
    return search.criteria.direction * weights, scoring.auc(protected[held_out], labels[held_out]).value


def _fit(
    search: Search,
    inputs: Floats,
    labels: Ints,
    rows: Flags,
    offset: Floats | None = None,
    ways: list[Ints] | None = None,
) -> Floats:
    """Learns from `rows` what holds within the levels of `ways`, and nothing of how those levels differ."""
    is_training = np.arange(len(inputs)) < len(search.training)
    training, validation = rows & is_training, rows & ~is_training
    if not ways:
        return _blend(inputs, labels, training, validation, offset)
    start, luck = np.zeros(len(inputs)) if offset is None else offset, np.zeros(len(inputs))
    # The line sees only differences within levels, or a column that goes with them would take up their luck.
    within = inputs[rows]
    for way in ways:
        _, places, sizes = np.unique(way[rows], return_inverse=True, return_counts=True)
        sums = np.add.reduceat(
            within[np.argsort(places, kind="stable")], np.cumsum(sizes) - sizes, dtype=float
        )
        within = within - (sums / sizes[:, None]).astype(inputs.dtype)[places]
    line = linear_logits(fit_linear(within, labels[rows], offset=start[rows]), inputs[rows]) + start[rows]
    line += level_shift(line, float(labels[rows].mean()))
    luck[rows] = level_offsets((way[rows] for way in ways), labels[rows], line)
    level = level_shift((start + luck)[rows], float(labels[rows].mean()))
    logits = _blend(inputs, labels, training, validation, start + luck + level) - luck
    return logits if offset is None else logits + level_shift(logits, float(expit(offset).mean()))


def _blend(inputs: Floats, labels: Ints, training: Flags, validation: Flags, offset: Floats | None) -> Floats:
    """The blend of boosted trees and a linear model, on top of `offset`, that suits the validation rows."""
    start = np.zeros(len(inputs)) if offset is None else offset
    booster = boosting.learn(
        (inputs[training], inputs[validation]),
        (labels[training], labels[validation]),
        None if offset is None else (offset[training], offset[validation]),
    )
    trees = boosting.predict(booster, inputs)
    line = linear_logits(fit_linear(inputs[training], labels[training], offset=start[training]), inputs)
    # On top of an offset, doing nothing comes first, and wins unless a blend gains more than chance would.
    sizes = (1.0,) if offset is None else (0.0, 0.5, 1.0)
    blends = [
        (size, start + size * (share * trees + (1 - share) * line)) for size in sizes for share in _SHARES
    ]
    return min(
        blends,
        key=lambda blend: scoring.row_losses(blend[1][validation], labels[validation]).sum() + 2 * blend[0],
    )[1]
