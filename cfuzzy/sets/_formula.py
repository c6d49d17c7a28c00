"""Builds the formulas that the compiled stack machine runs, and runs them on arrays."""

import struct
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, as_floats
from cfuzzy._core.sets import binding


def step(operation: str, *arguments: float) -> bytes:
    """One step of a formula. Steps are joined in postfix order."""
    code = binding.OPERATIONS[operation]
    return struct.pack(f"{2 + len(arguments)}d", code, len(arguments), *arguments)


def run(formula: bytes, x: Floats, y: Floats | None = None) -> Floats:
    """The formula at each cell of x, and of y if it has one, which must be of x's shape."""
    if x.ndim > 1 and x.flags.f_contiguous and not x.flags.c_contiguous:
        return run(formula, x.T, None if y is None else y.T).T
    result = np.empty(x.shape, x.dtype if y is None else np.promote_types(x.dtype, y.dtype))
    if x.ndim == 1:
        binding.evaluate(formula, x, y, result)
    else:
        binding.evaluate(formula, x.reshape(-1), None if y is None else y.ravel(), result.ravel())
    return result


def degrees_at(formula: bytes, x: Any) -> Any:
    """A float for a number, and an array of the same shape for anything array-like."""
    if isinstance(x, float) or type(x) is int:
        return binding.evaluate_one(formula, x)
    result = run(formula, as_floats(x, "x"))
    return result if result.ndim else float(result)
