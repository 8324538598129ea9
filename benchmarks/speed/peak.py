"""The stacked trainer against the baseline and the matrix-multiply peak, on the same work."""

import time
from functools import partial

import torch

from benchmarks.common import table
from benchmarks.experiment import CPU, MEMBERS, SETTINGS, TRAINING_ROWS, VALIDATION_ROWS, WIDTHS, Experiment
from benchmarks.speed.baseline import time_plain_model
from stepthree.training.recipe import Recipe, count_parameters
from stepthree.training.sweep import run_sweep, stack_size
from stepthree.training.trainer import train_stack

_TIMED_EPOCHS = 6


def _timed(work, device: torch.device) -> float:
    start = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - start


def peak_flops(device: torch.device) -> float:
    """The best float32 matrix product among a few sizes."""
    rates = []
    for size in (4096, 8192) if device.type == "cuda" else (256, 512, 1024, 2048):
        a, b, out = torch.randn(3, size, size, device=device)
        rates += [2 * size**3 / _timed(partial(torch.mm, a, b, out=out), device) for _ in range(8)]
    return max(rates)


def model_flops(width: int) -> float:
    """Matrix products only, for 30 epochs: forward, both gradients but that of the inputs, and validation."""
    weights = count_parameters(20, width)
    return 30 * ((6 * weights - 2 * 20 * width) * TRAINING_ROWS + 2 * weights * VALIDATION_ROWS)


def _gain_from_graphs(experiment: Experiment, width: int, models: int) -> str:
    train = partial(train_stack, *experiment.parts[:2], width, MEMBERS[:models], Recipe(epochs=5))
    with torch.inference_mode():
        without, graphed = (_timed(partial(train, graphs=g), experiment.device) for g in (False, True))
    return f"{without / graphed:.1f}×"


def measure(device: torch.device = CPU) -> str:
    torch.set_num_threads(1)
    experiment = Experiment(SETTINGS[0], device)
    training, validation, _ = experiment.parts
    on_gpu = device.type == "cuda"
    time_plain_model(training, validation, 16, epochs=1)
    run_sweep(*experiment.parts, 16, MEMBERS[:2], Recipe(epochs=1))
    peak, rows, plain_total, stacked_total = peak_flops(device), [], 0.0, 0.0
    for width in WIDTHS:
        members = MEMBERS if on_gpu else MEMBERS[: stack_size(20, width, 1, Recipe(), device)]
        plain = time_plain_model(training, validation, width, _TIMED_EPOCHS) * 30 / _TIMED_EPOCHS
        each = _timed(partial(run_sweep, *experiment.parts, width, members, Recipe()), device) / len(members)
        plain_total, stacked_total = plain_total + 300 * plain, stacked_total + 300 * each
        speed = (
            f"{plain:.2f}",
            f"{each:.3g}",
            f"{plain / each:.1f}×",
            f"{model_flops(width) / each / peak:.0%}",
        )
        graphs = [_gain_from_graphs(experiment, width, models) for models in (3, 300) if on_gpu]
        rows.append([width, len(members), *speed, *graphs])
    header = ["Width", "Stack", "Baseline, s a model", "Stacked, s a model", "Speed-up", "Share of peak"]
    header += ["Gain from CUDA graphs, 3 models", "300 models"] * on_gpu
    how = "all 1,200 were trained and measured in" if on_gpu else "and scaled likewise, they take"
    return (
        "## The same work: the published recipe, 30 epochs\n\n"
        f"The float32 matrix-multiply peak is {peak / 1e9:,.0f} GFLOP/s.\n\n{table(header, rows)}\n"
        f"One baseline model of each width was timed for {_TIMED_EPOCHS} epochs. Scaled to 1,200 whole "
        f"models that is {plain_total:,.0f} s. "
        f"Stacked, {how} {stacked_total:,.1f} s.\n"
    )
