"""When two degrees count as equal, although rounding has left them apart."""

from typing import Any

import numpy as np


def tolerance(dtype: np.dtype[Any]) -> float:
    return 1e-6 if dtype.itemsize == 4 else 1e-12


def lowest_equal(degree: Any, dtype: np.dtype[Any]) -> Any:
    """The lowest value that counts as reaching a degree. Tiny degrees stay apart from 0."""
    larger = max if isinstance(degree, float) else np.maximum
    return larger(degree - tolerance(dtype), degree * 0.999)
