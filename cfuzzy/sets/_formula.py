"""Builds the formulas that the compiled stack machine runs, and runs them on arrays."""

import struct

from cfuzzy._arrays import Floats
from cfuzzy._core.sets import binding


def step(operation: str, *arguments: float) -> bytes:
    """One step of a formula. Steps are joined in postfix order."""
    code = binding.OPERATIONS[operation]
    return struct.pack(f"{2 + len(arguments)}d", code, len(arguments), *arguments)


def is_step(formula: bytes, operation: str) -> bool:
    """Whether a formula starts with this operation."""
    return formula.startswith(step(operation)[:8])


X, Y = step("x"), step("y")
COMPLEMENT, INTENSIFY, DIFFERENCE = step("complement"), step("intensify"), step("difference")
T_NORMS = {name: step("t_norm", code) for name, code in binding.NORMS.items()}
T_CONORMS = {name: step("t_conorm", code) for name, code in binding.NORMS.items()}


def run(formula: bytes, x: Floats, y: Floats | None = None) -> Floats:
    """The formula at each cell of x, and of y if it has one, which must be of x's shape."""
    if x.ndim == 1:
        return binding.evaluate(formula, x, y)
    if x.flags.f_contiguous and not x.flags.c_contiguous:
        return run(formula, x.T, None if y is None else y.T).T
    return run(formula, x.reshape(-1), None if y is None else y.reshape(-1)).reshape(x.shape)
