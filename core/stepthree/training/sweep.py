"""Training any number of members, in stacks that suit the device."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch

from stepthree.records.arrays import Floats, Ints
from stepthree.training.batches import DeviceRows
from stepthree.training.evaluation import evaluate
from stepthree.training.networks import Networks
from stepthree.training.recipe import Member, Recipe, count_parameters
from stepthree.training.trainer import train_stack

_CPU_CACHE_BYTES = 6 * 2**20
_SHARE_OF_FREE_GPU_MEMORY = 0.5


@dataclass(frozen=True)
class Sweep:
    """The measurements are [members, heads], and the gaps are signed: reference less protected."""

    networks: Networks
    epochs: Ints
    validation_loss: Floats
    validation_gap: Floats
    loss: Floats
    gap: Floats


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_name(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def stack_size(inputs: int, width: int, heads: int, recipe: Recipe, device: torch.device) -> int:
    """As many members as fit a processor's cache, or half of a GPU's free memory."""
    numbers = 6 * count_parameters(inputs, width) + recipe.batch * (inputs + 3 * width + 2 * heads)
    room = _CPU_CACHE_BYTES
    if device.type == "cuda":
        room = int(torch.cuda.mem_get_info(device)[0] * _SHARE_OF_FREE_GPU_MEMORY)
    return max(1, room // (4 * numbers))


def run_sweep(
    training: DeviceRows,
    validation: DeviceRows,
    test: DeviceRows,
    width: int,
    members: Sequence[Member],
    recipe: Recipe,
    *,
    should_stop: Callable[[], bool] = lambda: False,
    size: int | None = None,
) -> Sweep:
    """Train and measure every member. A stack that runs out of GPU memory is tried again at half the size."""
    device = training.features.device
    size = size or stack_size(training.features.shape[1], width, len(members[0].penalties), recipe, device)

    def train(some: Sequence[Member]) -> list[np.ndarray]:
        trained = train_stack(training, validation, width, some, recipe, should_stop=should_stop)
        tensors = [*evaluate(trained.weights, validation), *evaluate(trained.weights, test)]
        return [trained.best_epochs, *(tensor.cpu().numpy() for tensor in tensors + trained.weights.layers)]

    stacks = []
    with _one_thread(), torch.inference_mode():
        while members:
            try:
                stacks.append(train(members[:size]))
                members = members[size:]
                continue
            except torch.OutOfMemoryError:
                size = min(size, len(members)) // 2
                if not size:
                    raise
            # Only here, past the handler, has the traceback let go of the failed stack's tensors.
            torch.cuda.empty_cache()
    epochs, *arrays = stacks[0] if len(stacks) == 1 else map(np.concatenate, zip(*stacks, strict=True))
    return Sweep(Networks(*arrays[4:]), epochs, *arrays[:4])


@contextmanager
def _one_thread() -> Iterator[None]:
    """Results depend on the number of threads, and processes side by side are faster than threads anyway."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    # Adam's moments for a dead unit decay through the denormal numbers, which many processors are slow at.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
