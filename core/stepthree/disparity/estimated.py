"""The linear estimate of a disparity between groups that are known only as probabilities."""

import math

from stepthree.inference.contrast import Contrast, LinearContrast, Members
from stepthree.inference.estimate import Z
from stepthree.inference.sampling import Sampling
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.disparity import Disparity, Estimated
from stepthree.sample.rows import Sample

_Linear = tuple[float | None, float | None, float | None, tuple[float, float] | None]
"""The protected and the reference group's rates, their ratio and its interval."""


def both_estimates(
    sample: Sample, chances: Floats, code: int, answer: Ints, weighted: Disparity
) -> Estimated:
    """For the group at `code` against the reference group. `answer` is −1 where it is blank."""
    rows = (answer >= 0) & chances.any(axis=1)
    own, other, ratio, interval = _linear(sample, chances, code, answer, rows, None)
    pooled = pooled_interval = None
    if (pools := sample.pools) is not None:
        *_, pooled, pooled_interval = _linear(
            sample, chances, code, answer, rows & (pools.codes >= 0), pools.codes
        )
    weight = None if sample.weight is None else sample.weight[rows]
    return Estimated(
        weighted_ratio=weighted.impact_ratio,
        weighted_interval=weighted.impact_ratio_interval,
        linear_ratio=ratio,
        linear_interval=interval,
        linear_protected_rate=own,
        linear_reference_rate=other,
        pooled_linear_ratio=pooled,
        pooled_linear_interval=pooled_interval,
        sharpness=-Contrast(Members.by_chance(chances[rows], code), None, weight)
        .gap(chances[rows, code])
        .value,
    )


def _linear(
    sample: Sample, chances: Floats, code: int, answer: Ints, rows: Flags, pool: Ints | None
) -> _Linear:
    """A line can leave the range of rates. There is then no ratio."""
    if not rows.any():
        return None, None, None, None
    weight = None if sample.weight is None else sample.weight[rows]
    contrast = LinearContrast(chances[rows], None if pool is None else pool[rows], weight, code)
    if contrast.is_empty:
        return None, None, None, None
    own, other = contrast.means(answer[rows] * 1.0)
    if not all(0 < rate.value <= 1 + 1e-9 for rate in (own, other)):
        return own.value, other.value, None, None
    ratio, clusters = own.over(other), None if sample.clusters is None else sample.clusters.codes[rows, None]
    sampling = Sampling(answer[rows], sample.person[rows], clusters, weight)
    reach = Z * sampling.error(ratio) / ratio.value
    if reach > 50 or (clusters is not None and not sampling.is_blocked):
        return own.value, other.value, ratio.value, None
    return own.value, other.value, ratio.value, (ratio.value / math.exp(reach), ratio.value * math.exp(reach))
