"""What a teacher knows of each row that the search has seen: its likely outcome, and its likely group."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from stepthree.alternatives import boosting
from stepthree.alternatives.choice import Search
from stepthree.alternatives.screening import screen
from stepthree.inference import scoring
from stepthree.inference.logistic import fit_linear, fit_logistic, level_shift, linear_logits
from stepthree.inference.luck import level_offsets
from stepthree.records.arrays import Flags, Floats, Ints

_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)


def estimate_outcome(search: Search, inputs: Floats, contested: Floats | None) -> Floats:
    """Log odds of the favorable outcome. `contested` are those that a correction starts from."""
    seen, criteria = search.seen, search.criteria
    if contested is not None and not criteria.spends_credit:
        return contested
    known = seen.representative
    if contested is None and seen.selected is not None and not (criteria.spends_credit and known.all()):
        # The contested decisions are all that may be learned from, or all that speaks of the rejected.
        imitation = _fit(search, inputs, seen.selected, seen.mass)
        slope, level = fit_logistic(np.vander(imitation[known], 2), seen.outcome[known], seen.mass[known])
        contested = max(float(slope), 0.1) * imitation + float(level)
        if not criteria.spends_credit:
            return contested
    ways = [*(() if seen.blocks is None else seen.blocks.T), *(() if seen.pool is None else (seen.pool,))]
    return _fit(search, inputs, seen.outcome, seen.mass * known, contested, ways)


def estimate_gap_weights(search: Search, inputs: Floats) -> tuple[Floats, float]:
    """Each seen row's expected `Contrast.leaning`, and the AUC with which its inputs tell the group."""
    seen, compared = search.seen, search.seen.members.compared
    training, mass, pool = np.arange(len(seen)) < len(search.training), seen.mass * compared, seen.pool
    labels = (seen.members.protected / compared.clip(min=1e-12)).clip(max=1)
    protected = expit(_fit(search, inputs, labels, mass, None, [] if pool is None else [pool]))
    weights = seen.members.expected_weights(protected, seen.weight)
    if compared.min() < 0.98:
        line = fit_linear(inputs[training], compared[training], weight=seen.mass[training])
        weights *= expit(linear_logits(line, inputs))
    if pool is not None:
        # Raising a whole pool changes no decision in it, and would only spoil the scores.
        weights -= (np.bincount(pool, weights * seen.mass) / np.bincount(pool, seen.mass).clip(1e-12))[pool]
    held_out = (mass > 0) & ~training
    told = scoring.auc(protected[held_out], labels[held_out], mass[held_out])
    return search.criteria.direction * weights, told.value


def _fit(
    search: Search,
    inputs: Floats,
    labels: Ints | Floats,
    mass: Floats,
    offset: Floats | None = None,
    ways: list[Ints] | None = None,
) -> Floats:
    """Learns from the rows with `mass` what holds within the levels of `ways`, and not how those differ."""
    is_training, rows = np.arange(len(inputs)) < len(search.training), mass > 0
    parts, own = (rows & is_training, rows & ~is_training), mass[rows]
    mass = mass / own.mean()
    if not ways:
        return _blend(inputs, labels, mass, parts, offset)
    start, luck = np.zeros(len(inputs)) if offset is None else offset, np.zeros(len(inputs))
    # The line sees only differences within levels, or a column that goes with them would take up their luck.
    within = inputs[rows]
    for way in ways:
        places = np.unique(way[rows], return_inverse=True)[1]
        averaging = csr_array((own / np.bincount(places, own)[places], (places, np.arange(len(own)))))
        within = within - (averaging @ within).astype(inputs.dtype)[places]
    slopes = fit_linear(within, labels[rows], offset=start[rows], weight=own)
    line = linear_logits(slopes, inputs[rows]) + start[rows]
    rate = float(np.average(labels[rows], weights=own))
    line += level_shift(line, rate, own)
    weight = None if search.seen.weight is None else own
    luck[rows] = level_offsets((way[rows] for way in ways), labels[rows], line, weight)
    level = level_shift((start + luck)[rows], rate, own)
    logits = _blend(inputs, labels, mass, parts, start + luck + level) - luck
    if offset is None:
        return logits
    return logits + level_shift(logits, search.seen.mean(expit(offset)).value, search.seen.weight)


def _blend(
    inputs: Floats, labels: Ints | Floats, mass: Floats, parts: tuple[Flags, Flags], offset: Floats | None
) -> Floats:
    """The blend of boosted trees and a linear model, on top of `offset`, that suits the validation rows."""
    start, (training, validation) = np.zeros(len(inputs)) if offset is None else offset, parts
    places = screen(inputs[training], (labels - expit(start))[training], mass[training])
    read = inputs if places is None else inputs[:, places]
    booster = boosting.learn(
        (read[training], read[validation]),
        (labels[training], labels[validation]),
        None if offset is None else (offset[training], offset[validation]),
        (mass[training], mass[validation]),
    )
    trees = boosting.predict(booster, read)
    slopes = fit_linear(inputs[training], labels[training], offset=start[training], weight=mass[training])
    line = linear_logits(slopes, inputs)
    # On top of an offset, doing nothing comes first, and wins unless a blend gains more than chance would.
    sizes = (1.0,) if offset is None else (0.0, 0.5, 1.0)
    blends = [
        (size, start + size * (share * trees + (1 - share) * line)) for size in sizes for share in _SHARES
    ]
    judged = mass[validation] * mass[validation].sum() / (mass[validation] @ mass[validation])
    return min(
        blends,
        key=lambda blend: (
            scoring.row_losses(blend[1][validation], labels[validation]) @ judged + 2 * blend[0]
        ),
    )[1]
