"""The loss and the signed gap of every network in a stack."""

import torch
from torch import Tensor

from stepthree.training.batches import DeviceRows, gap_weights
from stepthree.training.stack import Weights

_ACTIVATIONS_AT_ONCE = {"cpu": 2**17, "cuda": 2**27}


def evaluate(weights: Weights, data: DeviceRows) -> tuple[Tensor, Tensor]:
    """Return the mean cross-entropy and the signed gap, each as float64 of [members, heads]."""
    members, (_, width, heads) = len(weights.layers[0]), weights.dimensions
    device = data.features.device
    size = max(256, _ACTIVATIONS_AT_ONCE[device.type] // (members * max(width, heads)))
    loss, gap = torch.zeros(2, members, heads, dtype=torch.float64, device=device)
    gap_weight = gap_weights(data.group, data.mass)
    toward = 2 * data.outcome - 1
    for start in range(0, len(data), size):
        rows = slice(start, start + size)
        logits = weights.logits(data.features[rows])
        gap += logits.sigmoid() @ gap_weight[rows]
        loss -= torch.nn.functional.logsigmoid(logits.mul_(toward[rows])).mul_(data.mass[rows]).sum(2)
    return loss / len(data), gap
