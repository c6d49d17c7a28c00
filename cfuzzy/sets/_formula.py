"""Builds the formulas that the compiled stack machine runs, and runs them on arrays."""

import struct

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.sets import binding


def step(operation: str, *arguments: float) -> bytes:
    """One step of a formula. Steps are joined in postfix order."""
    code = binding.OPERATIONS[operation]
    return struct.pack(f"{2 + len(arguments)}d", code, len(arguments), *arguments)


X, Y = step("x"), step("y")
COMPLEMENT, INTENSIFY, DIFFERENCE = step("complement"), step("intensify"), step("difference")
T_NORMS = {name: step("t_norm", code) for name, code in binding.NORMS.items()}
T_CONORMS = {name: step("t_conorm", code) for name, code in binding.NORMS.items()}


class NotDegrees(ValueError):
    """An input of a two-input formula is NaN or outside [0, 1]."""


def run(formula: bytes, x: Floats, y: Floats | None = None) -> Floats:
    """The formula at each cell of x, and of y if it has one, which must be of x's shape."""
    if x.ndim != 1:
        if x.flags.f_contiguous and not x.flags.c_contiguous:
            return run(formula, x.T, None if y is None else y.T).T
        return run(formula, x.reshape(-1), None if y is None else y.reshape(-1)).reshape(x.shape)
    result = np.empty(len(x), x.dtype if y is None or y.dtype is x.dtype else np.result_type(x, y))
    if not binding.evaluate(formula, x, y, result):
        raise NotDegrees
    return result
