"""The experiment of Cen et al. (arXiv:2509.05627) in both settings, with its figure redrawn.

    python -m benchmarks.paper

Trains 2,400 networks by the published recipe, and keeps each width once it is trained: under a minute on a
GPU, and hours on a processor. Writes paper.md and paper.png in benchmarks/results.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.common import RESULTS, publish, table
from benchmarks.experiment import SETTINGS, TRAINING_ROWS, WIDTHS, Experiment, Measured
from stepthree import FitSettings
from stepthree.frontier.cells import sort_into_cells
from stepthree.frontier.fit import Points, fit_law
from stepthree.frontier.hull import lower_hull
from stepthree.inference.scoring import chance_loss
from stepthree.records.frontier import Fit
from stepthree.training.recipe import count_parameters
from stepthree.training.sweep import best_device

_COLORS = ("#0072b2", "#009e73", "#e69f00", "#cc79a7")
_LARGE = 1e8, 1e6
_FORMS = {
    "Least squares": FitSettings(),
    "The same, exponents 0.5": FitSettings(c3=0.5, c4=0.5),
    "Under every point": FitSettings(method="under"),
}


def fits(experiment: Experiment, models: dict[int, Measured]) -> dict[str, Fit]:
    """As published, the hulls are taken on the test rows. Models worse than chance would swamp the fit."""
    chance = chance_loss(experiment.parts[2].outcome.cpu().numpy()).value
    columns = [
        np.array(np.broadcast_arrays(count_parameters(20, w), TRAINING_ROWS, m.gap, m.loss))[
            :, m.loss < chance
        ]
        for w, m in models.items()
    ]
    points = Points(*np.concatenate(columns, axis=1))
    vertices = sort_into_cells(points, points)[1]
    return {name: fit_law(points, vertices, form) for name, form in _FORMS.items()}


def draw(axes: Axes, experiment: Experiment, models: dict[int, Measured], fit: Fit) -> None:
    gaps = np.linspace(0, max(m.gap.max() for m in models.values()), 100)
    for color, marker, (width, m) in zip(_COLORS, "os^D", models.items(), strict=True):
        size, hull = count_parameters(20, width), lower_hull(m.gap, m.loss)
        axes.scatter(m.gap, m.loss, s=4, color=color, alpha=0.3, linewidths=0)
        axes.plot(m.gap[hull], m.loss[hull], color=color, marker=marker, ms=3, lw=1, label=f"N = {size:,}")
        axes.plot(gaps, fit.constants.loss(gaps, size, TRAINING_ROWS), color=color, lw=1, ls="--")
    axes.plot([], [], color="gray", lw=1, ls="--", label="Fitted law")
    truth = experiment.simulation.frontier(gaps)
    axes.plot(gaps, truth, color="black", lw=2, label="True frontier")
    axes.set(title=experiment.name, xlabel="Score gap", ylabel="Loss on 2,000 test rows (nats)")
    axes.set_ylim(np.nanmin(truth) - 0.03, np.nanmin(truth) + 0.22)
    axes.set_xlim(-0.02, 0.72)
    axes.legend(loc="upper left", fontsize=8, frameon=False)


def describe(experiment: Experiment, models: dict[int, Measured], fitted: dict[str, Fit]) -> str:
    gaps = np.arange(0, 0.8, 0.005)
    truth = experiment.simulation.frontier(gaps)
    best = int(np.nanargmin(truth))
    places = [best // 4, best // 2, best, best + 20]
    at = [f"Δ = {gaps[place]:.2f}" for place in places]

    def above_truth(losses: np.ndarray) -> list[str]:
        return [f"{excess:+.3f}" for excess in (losses - truth)[places]]

    sizes = [[f"{count_parameters(20, w):,}", *above_truth(m.frontier(gaps))] for w, m in models.items()]
    laws = [
        [
            name,
            ", ".join(f"{value:.3g}" for _, value in fit.constants),
            f"{fit.rmse:.4f}",
            *above_truth(fit.constants.loss(gaps, *_LARGE)),
        ]
        for name, fit in fitted.items()
    ]
    return (
        f"\n## {experiment.name}\n\nEach size's frontier less the true one, in nats on 50,000 fresh rows:\n\n"
        f"{table(['N', *at], sizes)}\nThe law fitted to the models of all sizes that beat chance, and "
        f"its projection to N = 10⁸ and D = 10⁶ less the true frontier:\n\n"
        f"{table(['Fit', 'C1…C7', 'RMSE', *at], laws)}"
    )


def main() -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    text = "# The published experiment\n\nFrom `python -m benchmarks.paper`.\n\n"
    text += "![Measured frontiers, the fitted law and the true frontier](paper.png)\n"
    for axes, setting in zip(figure.subplots(1, 2), SETTINGS, strict=True):
        experiment = Experiment(setting, best_device())
        models = {width: experiment.full_recipe(width) for width in WIDTHS}
        fitted = fits(experiment, models)
        draw(axes, experiment, models, fitted["Least squares"])
        text += describe(experiment, models, fitted)
    figure.savefig(RESULTS / "paper.png", dpi=110)
    publish("paper", text)


if __name__ == "__main__":
    main()
