"""`stepthree simulate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stepthree.records.errors import InputError
from stepthree_cli import options


def simulate(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table to write: .csv or .parquet.")],
    rows: Annotated[int, typer.Option(metavar="N", parser=options.count, help="Up to 5,000,000.")] = 10_000,
    protected_share: Annotated[
        float,
        typer.Option(metavar="SHARE", parser=options.share, help="π, the share of the protected group."),
    ] = 0.2,
    disadvantage: Annotated[
        float,
        typer.Option(metavar="X", parser=options.number, help="ζ, by which that group's log odds are lower."),
    ] = 0.5,
    features: Annotated[int, typer.Option(min=2, max=200)] = 20,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the population.")] = 0,
    sample: Annotated[
        int, typer.Option(min=0, help="Another number draws other rows of that population.")
    ] = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Write simulated data as in the published experiment, and beside it the true frontier.

    The columns are x1…xn, the group a (1 is protected), the outcome y (1 is favorable), and
    contested_score, a noisy and biased model. The frontier goes to FILE's name with .frontier.json.

    Example:
    stepthree simulate --out simulated.csv --protected-share 0.4 --disadvantage 2
    """
    import numpy as np

    from stepthree.analysis.example import simulated_table
    from stepthree.analysis.simulation import Simulation
    from stepthree.evidence.outputs import Outputs

    if not 1 <= rows <= 5_000_000:
        raise InputError(f"--rows takes a number from 1 to 5,000,000, not {rows:,}.")
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"Cannot tell what to write to {out}. End its name with .csv or .parquet.")
    beside = out.with_suffix(".frontier.json")
    folder = Outputs(out.parent, [out.name, beside.name], overwrite=overwrite)
    simulation = Simulation(protected_share, disadvantage, features, seed)
    table = simulated_table(simulation, rows, sample)
    gaps = np.arange(61) / 100
    losses = simulation.frontier(gaps)
    gaps, losses = gaps[np.isfinite(losses)], losses[np.isfinite(losses)]
    truth = {
        "gap": gaps.tolist(),
        "loss": np.minimum.accumulate(losses).tolist(),
        "exact_loss": losses.tolist(),
    }
    write_table = table.write_csv if out.suffix.lower() == ".csv" else table.write_parquet
    frontier = json.dumps({"simulation": vars(simulation), **truth}, indent=1)
    folder.write({out.name: write_table, beside.name: frontier.encode()})
    typer.echo(f"Wrote {rows:,} simulated rows to {out}, and their true frontier to {beside}")
