"""The baseline: the published recipe in plain PyTorch, one model after another."""

import time

import torch
from torch import nn

from stepthree.records.arrays import PROTECTED, REFERENCE
from stepthree.training.batches import DeviceRows


def time_plain_model(training: DeviceRows, validation: DeviceRows, width: int, epochs: int = 30) -> float:
    """The seconds that one model takes."""
    device = training.features.device
    layers = nn.Linear(training.features.shape[1], width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
    model = nn.Sequential(*layers, nn.Linear(width, 1)).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)

    def objective(data: DeviceRows, rows: torch.Tensor | slice) -> torch.Tensor:
        logits, group = model(data.features[rows])[:, 0], data.group[rows]
        scores = logits.sigmoid()
        gap = scores[group == REFERENCE].mean() - scores[group == PROTECTED].mean()
        return nn.functional.binary_cross_entropy_with_logits(logits, data.outcome[rows]) + 0.1 * gap.abs()

    start, best = time.perf_counter(), (float("inf"), {})
    for _ in range(epochs):
        for rows in torch.randperm(len(training), device=device).split(256):
            optimizer.zero_grad()
            objective(training, rows).backward()
            optimizer.step()
        with torch.no_grad():
            if (value := objective(validation, slice(None)).item()) < best[0]:
                best = value, {name: weights.clone() for name, weights in model.state_dict().items()}
    return time.perf_counter() - start
