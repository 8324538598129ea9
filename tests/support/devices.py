"""Imported by a local worker, so it stays light."""

import os

from stepthree.analysis import local


def run_and_tell(unit, run=local._run):
    """What the worker may see of the GPUs goes back in place of the seconds."""
    result, stored = run(unit)
    return result.model_copy(update={"seconds": os.environ["CUDA_VISIBLE_DEVICES"]}), stored
