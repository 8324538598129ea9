"""Names for the array types that the method passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

PROTECTED, REFERENCE, OTHER = 1, 0, -1
"""A row's place in a comparison. Other rows count in the loss, not in the gap."""

TRAINING, VALIDATION, TEST, UNUSED = 0, 1, 2, -1
"""A row's part of the split. Unused rows count in step one at most."""
