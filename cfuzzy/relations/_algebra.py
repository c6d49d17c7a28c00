"""Composition of relations, and what is built directly on it."""

from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._core.relations import binding
from cfuzzy._options import choice
from cfuzzy.relations._operands import Operand, labelled, refuse, square


def composition(method: str) -> int:
    return binding.COMPOSITIONS[choice(method, "method", binding.COMPOSITIONS)]


def product(
    left: Floats, right: Floats, method: int, n_threads: int | None, *sources: Operand
) -> Floats:
    """left ∘ right for arrays whose shapes agree. A bad degree is looked for in `sources`."""
    if left.itemsize != right.itemsize:
        left, right = np.asarray(left, np.float64), np.asarray(right, np.float64)
    shape = left.shape[:-1] + right.shape[1:]
    check_fits_memory(shape, left.itemsize, "The result")
    out = np.empty(shape, left.dtype)
    if not binding.compose(left, right, method, out, n_threads):
        refuse(*sources)
    return out


def compose(A: Any, B: Any, method: str = "max-min", *, n_threads: int | None = None) -> Any:
    """The composition A ∘ B: C[i, j] = max over k of min(A[i, k], B[k, j]), by default.

    `method` names the two operations: "max-min", "max-product", "max-lukasiewicz", "min-max", or
    the sums bounded at 1, "sum-min" and "sum-product". Either side may be a vector or a fuzzy set,
    as with `@`. Labelled arguments are matched by label, and their outer labels carry through.
    """
    left, right = Operand(A, "A"), Operand(B, "B")
    right.align(0, left, -1)
    out = product(left.values, right.values, composition(method), n_threads, left, right)
    return labelled(out, left.axes[:-1] + right.axes[1:], left, right) if out.ndim else out[()]


def close(relation: Operand, n_threads: int | None) -> Floats:
    values = relation.values
    check_fits_memory(values.shape, values.itemsize, "The closure")
    out = np.empty(values.shape, values.dtype)
    if not binding.closure(values, out, n_threads):
        refuse(relation)
    return out


def transitive_closure(R: Any, *, n_threads: int | None = None) -> Any:
    """The smallest max-min transitive relation that contains R: R ∪ R² ∪ R³ ∪ ...

    Takes O(n²) time if R is symmetric, and O(n³) otherwise. R need not be reflexive.
    """
    relation = square(R, "R")
    return labelled(close(relation, n_threads), relation.axes, relation)
