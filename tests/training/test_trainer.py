"""These tests import nothing but torch, numpy and scipy, like the trainer itself."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from stepthree.analysis.simulation import Simulation
from stepthree.records.errors import CancelledError
from stepthree.records.thresholds import PILOT_PENALTIES
from stepthree.training import sweep as sweep_module
from stepthree.training.batches import DeviceRows, row_order
from stepthree.training.penalties import place_penalties
from stepthree.training.recipe import Member, Recipe, Rows, count_parameters, sweep_recipe
from stepthree.training.stack import initial_weights
from stepthree.training.sweep import run_sweep, stack_size
from stepthree.training.trainer import train_stack

CPU, CUDA = torch.device("cpu"), torch.device("cuda")
WORLD = Simulation(0.4, 2, features=6, seed=3)
MEMBERS = [Member(0, (0.0,)), Member(0, (0.3,)), Member(1, (-0.2,)), Member(2, (1.0,))]


def needs_gpu(test):
    return pytest.mark.cuda(pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")(test))


def parts(device=CPU, training=700):
    drawn = [WORLD.draw(rows, sample) for sample, rows in enumerate((training, 400, 600))]
    for rows in drawn:
        rows.group[::9] = -1
    return [DeviceRows.of(rows, device) for rows in drawn]


def plain_objective(model, data, rows, member, recipe):
    logits, group = model(data.features[rows]), data.group[rows]
    outcome = data.outcome[rows, None].expand_as(logits)
    loss = nn.functional.binary_cross_entropy_with_logits(logits, outcome, reduction="none").mean(0)
    gap = logits.sigmoid()[group == 0].mean(0) - logits.sigmoid()[group == 1].mean(0)
    return (loss + torch.tensor(member.penalties) * (gap if recipe.signed else gap.abs())).sum()


def train_plainly(training, validation, width, member, recipe):
    """One model with autograd and torch.optim, from the same start and through the same batches."""
    linears = [nn.Linear(6, width), nn.Linear(width, width), nn.Linear(width, len(member.penalties))]
    model = nn.Sequential(linears[0], nn.ReLU(), linears[1], nn.ReLU(), linears[2])
    for parameter, start in zip(
        model.parameters(), initial_weights([member], 6, width, CPU).layers, strict=True
    ):
        parameter.data = start[0].reshape(parameter.shape).clone()
    groups = [
        {"params": [layer.weight for layer in linears], "weight_decay": recipe.weight_decay},
        {"params": [layer.bias for layer in linears], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=recipe.learning_rate)
    history = []
    for epoch in range(1, recipe.epochs + 1):
        order = row_order(member.seed, epoch, recipe.rows or len(training), len(training))
        for rows in torch.as_tensor(order).split(recipe.batch):
            optimizer.zero_grad()
            plain_objective(model, training, rows, member, recipe).backward()
            optimizer.step()
        objective = plain_objective(model, validation, slice(None), member, recipe).item()
        history.append((objective, epoch, model(validation.features).detach().T))
    return min(history, key=lambda entry: entry[0])[1:]


@pytest.mark.parametrize(
    ("members", "recipe"),
    [
        (MEMBERS, Recipe(epochs=8, learning_rate=0.01)),
        (
            [Member(4, (-0.3, 0.0, 0.5)), Member(5, (0.0, 0.1, 0.2))],
            Recipe(epochs=6, learning_rate=0.01, weight_decay=0.5, signed=True, rows=450, batch=100),
        ),
    ],
    ids=["published recipe", "shared hidden layers"],
)
def test_a_stack_agrees_with_plain_pytorch_one_model_at_a_time(members, recipe):
    training, validation, _ = parts()
    stack = train_stack(training, validation, 12, members, recipe)
    for place, member in enumerate(members):
        epoch, logits = train_plainly(training, validation, 12, member, recipe)
        assert stack.best_epochs[place] == epoch
        torch.testing.assert_close(
            stack.weights.logits(validation.features)[place], logits, atol=2e-4, rtol=0
        )


def test_members_stop_one_by_one_and_end_as_they_would_alone():
    recipe = Recipe(epochs=60, learning_rate=0.02, patience=2, averaging=0.5)
    training, validation, _ = parts()
    together = train_stack(training, validation, 16, MEMBERS, recipe)
    assert len(set(together.epochs_run)) > 1
    assert (together.epochs_run == together.best_epochs + 2).all()
    for place, member in enumerate(MEMBERS):
        alone = train_stack(training, validation, 16, [member], recipe)
        assert alone.best_epochs[0] == together.best_epochs[place]
        torch.testing.assert_close(
            alone.weights.layers[2][0], together.weights.layers[2][place], atol=1e-3, rtol=0
        )


def test_the_reported_figures_are_those_of_the_stored_networks():
    data = parts()
    sweep = run_sweep(*data, 8, MEMBERS, Recipe(epochs=2), size=3)
    scores = 1 / (1 + np.exp(-sweep.networks.logits(data[2].features.numpy()).astype(float)))
    outcome, group = data[2].outcome.numpy(), data[2].group.numpy()
    assert sweep.loss == pytest.approx(-np.log(np.where(outcome, scores, 1 - scores)).mean(2), abs=1e-6)
    assert sweep.gap == pytest.approx(
        scores[..., group == 0].mean(2) - scores[..., group == 1].mean(2), abs=1e-6
    )


def test_a_sweep_comes_close_to_the_true_frontier_and_never_beats_it():
    data = [DeviceRows.of(WORLD.draw(rows, sample), CPU) for sample, rows in enumerate((8000, 2000, 60_000))]
    recipe = sweep_recipe(32, 8000)
    pilot = run_sweep(*data, 32, [Member(0, PILOT_PENALTIES)], recipe)
    sweep = run_sweep(*data, 32, [Member(1, place_penalties(pilot.validation_gap[0].tolist(), 12))], recipe)
    gap, loss = sweep.gap[0], sweep.loss[0]
    assert gap.min() < 0 < gap[3] < gap[0]
    assert np.abs(np.diff(gap)).max() < 0.3 * gap[3]
    excess = (loss - WORLD.frontier(gap))[gap > 0]
    assert (excess > -0.003).all()
    assert (excess < 0.025).all()


def test_a_batch_without_one_group_is_not_penalized():
    rows = WORLD.draw(300)
    one_group = DeviceRows.of(Rows(rows.features, rows.outcome, np.zeros(300, np.int8)), CPU)
    stack = train_stack(one_group, one_group, 8, [Member(0, (0.0,)), Member(0, (5.0,))], Recipe(epochs=2))
    torch.testing.assert_close(stack.weights.layers[0][0], stack.weights.layers[0][1])


def test_training_stops_when_asked():
    with pytest.raises(CancelledError):
        run_sweep(*parts(), 8, MEMBERS, Recipe(), should_stop=iter([False, True]).__next__)


def test_running_out_of_memory_halves_the_stack(monkeypatch):
    sizes = []

    def scarce(training, validation, width, members, recipe, **options):
        sizes.append(len(members))
        if len(members) > 1:
            raise torch.OutOfMemoryError
        return train_stack(training, validation, width, members, recipe, **options)

    expected = run_sweep(*parts(), 8, MEMBERS, Recipe(epochs=2))
    monkeypatch.setattr(sweep_module, "train_stack", scarce)
    assert run_sweep(*parts(), 8, MEMBERS, Recipe(epochs=2)).loss == pytest.approx(expected.loss, abs=1e-5)
    assert sizes == [4, 2, 1, 1, 1, 1]


def test_parameters_are_counted_as_in_the_paper():
    assert [count_parameters(20, width) for width in (80, 160, 320, 640)] == [8080, 28_960, 109_120, 423_040]


def test_the_trainer_and_its_benchmark_load_none_of_the_other_libraries():
    others = "{'pydantic', 'polars', 'lightgbm', 'safetensors', 'threadpoolctl'}"
    code = f"import sys, benchmarks.speed.trainer; sys.exit(str({others} & set(sys.modules) or '') or 0)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""


@needs_gpu
@pytest.mark.parametrize("recipe", [Recipe(epochs=5), replace(sweep_recipe(16, 700), patience=1)])
def test_the_gpu_agrees_with_the_processor(recipe):
    on_cpu, on_gpu = (run_sweep(*parts(device), 16, MEMBERS, recipe) for device in (CPU, CUDA))
    assert on_gpu.epochs.tolist() == on_cpu.epochs.tolist()
    assert on_gpu.loss == pytest.approx(on_cpu.loss, abs=1e-3)
    assert on_gpu.gap == pytest.approx(on_cpu.gap, abs=1e-3)


@needs_gpu
def test_replaying_a_graph_takes_the_same_steps():
    training, validation, _ = parts(CUDA)
    plain, graphed = (
        train_stack(training, validation, 16, MEMBERS, Recipe(epochs=3), graphs=g) for g in (False, True)
    )
    torch.testing.assert_close(graphed.weights.flat, plain.weights.flat, atol=1e-5, rtol=0)


@needs_gpu
def test_the_host_waits_no_more_often_for_more_steps():
    def waits(rows):
        training, validation, _ = parts(CUDA, training=rows)
        torch.cuda.set_sync_debug_mode("warn")
        try:
            with pytest.warns(UserWarning, match="synchroniz") as caught:
                train_stack(training, validation, 16, MEMBERS, Recipe(epochs=1))
        finally:
            torch.cuda.set_sync_debug_mode("default")
        return len(caught)

    waits(1000)
    assert waits(50_000) == waits(1000)


@needs_gpu
def test_a_stack_too_large_for_the_gpu_is_trained_in_smaller_ones():
    members, recipe = [Member(0, (penalty,)) for penalty in np.linspace(0, 1, 64).tolist()], Recipe(epochs=1)
    assert stack_size(6, 1024, 1, recipe, CUDA) >= 64
    expected = run_sweep(*parts(CUDA), 1024, members, recipe)
    torch.cuda.empty_cache()
    before = torch.cuda.memory_stats()["num_ooms"]
    torch.cuda.set_per_process_memory_fraction(1.2e9 / torch.cuda.mem_get_info()[1])
    try:
        assert run_sweep(*parts(CUDA), 1024, members, recipe).loss == pytest.approx(expected.loss, abs=1e-3)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > before
