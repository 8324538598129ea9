"""Running one unit. Importing this module imports torch."""

import time
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from stepthree.alternatives.choice import Search
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.trained import pack_networks, pack_shortlist
from stepthree.inference.part import Part
from stepthree.records.units import NetworkUnit, Point, SearchUnit, Unit, UnitResult
from stepthree.training.batches import DeviceRows
from stepthree.training.recipe import Member, Rows, sweep_recipe
from stepthree.training.sweep import best_device, device_name, run_sweep

# isort: split
# LightGBM needs an OpenMP runtime and ships none. Imported after torch, it finds the one that torch ships:
# on Linux by itself, and on a Mac through `trainer_variables`.
from stepthree.alternatives.families import search_family

_threads = cache(ThreadpoolController)


def run_unit(
    prepared: Prepared, unit: Unit, *, should_stop: Callable[[], bool] = lambda: False
) -> tuple[UnitResult, bytes]:
    """The unit's result, and the safetensors file of its models."""
    return train_unit(prepared.search, prepared.parts["test"], unit, should_stop)


def train_unit(
    search: Search, test: Part, unit: Unit, should_stop: Callable[[], bool] = lambda: False
) -> tuple[UnitResult, bytes]:
    start = time.perf_counter()
    points: tuple[Point, ...] = ()
    if isinstance(unit, SearchUnit):
        device = torch.device("cpu")
        with _threads().limit(limits=1):
            stored = pack_shortlist(search_family(search, unit, should_stop))
    else:
        device = best_device()
        points, stored = _train_networks(search, test, unit, device, should_stop)
    seconds = time.perf_counter() - start
    return UnitResult(unit=unit, points=points, device=device_name(device), seconds=seconds), stored


def _train_networks(
    search: Search, test: Part, unit: NetworkUnit, device: torch.device, should_stop: Callable[[], bool]
) -> tuple[tuple[Point, ...], bytes]:
    training, validation, measured_on = (
        DeviceRows.of(Rows(part.features, part.outcome, part.group, part.weight), device)
        for part in (search.training, search.validation, test)
    )
    members = [Member(seed, unit.penalties) for seed in unit.seeds]
    cell = unit.cell
    sweep = run_sweep(
        training,
        validation,
        measured_on,
        cell.width,
        members,
        sweep_recipe(cell.width, cell.rows),
        should_stop=should_stop,
    )
    points = tuple(
        Point(
            parameters=cell.parameters,
            rows=cell.rows,
            penalty=unit.penalties[head],
            seed=unit.seeds[member],
            epochs=int(sweep.epochs[member]),
            validation_loss=sweep.validation_loss[member, head],
            validation_gap=sweep.validation_gap[member, head],
            loss=sweep.loss[member, head],
            gap=abs(sweep.gap[member, head]),
        )
        for member, head in np.ndindex(sweep.loss.shape)
    )
    return points, pack_networks(sweep.networks)
