"""From bounds to rates. A sample's bounds share its rows, so they are counted and given no interval."""

import polars as pl

from benchmarks.common import table
from benchmarks.projection.trial import MARGIN, STATED_ROWS

_OVER = pl.col("bound") > pl.col("delta")
_WRONG = pl.col("unchecked") > pl.col("delta")
_RATIO = pl.col("bound") / pl.col("delta")
_MAIN = {
    "Bound exceeds the true δ": _OVER,
    "Backtest fired": pl.col("fired"),
    "Projected": pl.col("projected"),
}
_MISLED = {
    "Over the true δ without the backtest": _WRONG,
    "Backtest fired": pl.col("fired"),
    **{
        f"On the {name}": pl.col("failed").list.contains(name) for name in ("flexibility", "gap", "advantage")
    },
    "Still over": _OVER,
    "Still over, and projected": _OVER & pl.col("projected"),
}


def _rates(trials: pl.DataFrame, keys: dict[str, str], shares: dict[str, pl.Expr], ratio: bool = True) -> str:
    """`keys` maps each heading to the column that the rows go by."""
    rows = []
    for key, own in trials.group_by(*keys.values(), maintain_order=True):
        counts = own.select(**{name: share.sum() for name, share in shares.items()}).row(0)
        median = [f"{own.select(_RATIO.median()).item():.2f}"] * ratio
        rows.append([*key, *median, *(f"{n}/{own.height}, {n / own.height:.1%}" for n in counts)])
    return table([*keys, *["Median of bound ÷ true δ"] * ratio, *shares], rows)


def tables(trials: pl.DataFrame) -> str:
    trials = trials.with_columns(
        pl.col("failed").cast(pl.List(pl.String)),
        everything=pl.lit("All"),
        keeps=pl.format("{}%", (100 * pl.col("kept")).round().cast(int)),
    )
    sound, misled = trials.filter(~pl.col("misleads")), trials.filter("misleads")
    plain_trees = sound.filter(kind="trees", kept=1.0)
    return "\n".join(
        [
            "# The projection through a stated point\n",
            "From `python -m benchmarks.projection`. [Validation](../../docs/validation.md#the-projection) "
            f"gives the method. The margin is {MARGIN:g}, the effort `quick`, and each point is stated from "
            f"{STATED_ROWS:,} rows. Where the backtest fires, the bound counts as 0.\n",
            _rates(sound, {"Samples": "everything"}, _MAIN),
            _rates(sound, {"Rows": "rows"}, _MAIN),
            _rates(sound, {"Contested model": "kind", "Gap kept": "keeps"}, _MAIN),
            _rates(sound, {"Table": "table", "Rows": "rows"}, _MAIN),
            "## Plain boosted trees alone\n",
            _rates(plain_trees, {"Rows": "rows"}, _MAIN),
            _rates(plain_trees, {"Table": "table", "Rows": "rows"}, _MAIN),
            "## Worlds made to mislead it\n",
            _rates(misled, {"World": "table", "Rows": "rows"}, _MISLED, ratio=False),
        ]
    )
