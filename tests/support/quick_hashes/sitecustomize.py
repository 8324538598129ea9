"""On the PYTHONPATH of the tests' servers, which hash hundreds of passwords. It is still argon2id."""

import gc
from functools import partialmethod

from argon2 import PasswordHasher

gc.set_threshold(100_000)  # As in conftest.py.
PasswordHasher.__init__ = partialmethod(PasswordHasher.__init__, time_cost=1, memory_cost=64, parallelism=1)
