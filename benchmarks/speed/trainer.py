"""The network trainer alone, on a GPU.

    python -m benchmarks.speed.trainer --device cuda

Needs only torch, numpy and scipy.
"""

import argparse

import torch

from benchmarks.common import publish
from benchmarks.speed import frontier, peak
from stepthree.training.sweep import device_name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cuda")
    device = parser.parse_args().device
    source = f"From `python -m benchmarks.speed.trainer --device {device}`, with torch {torch.__version__}.\n"
    sections = [part.measure(device) for part in (peak, frontier)]
    title = f"# The trainer on {device_name(device)}\n"
    publish(f"trainer-{device.type}", "\n".join([title, source, *sections]))


if __name__ == "__main__":
    main()
