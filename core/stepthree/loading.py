"""Starting quickly: libraries take longer to import than a small table takes to analyze."""

import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """For imports in a process of the product's own.

    Modules are never garbage, yet the collector would search them over and over, and again at the exit.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def forks() -> bool:
    """Windows cannot, and on a Mac the system's own libraries do not survive it."""
    return hasattr(os, "fork") and platform.system() != "Darwin"


def start_fork_server(module: str) -> None:
    """It imports `module` once, while this process goes on. Nothing happens if it runs already."""
    if forks():
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload([module])
        forkserver.ensure_running()
