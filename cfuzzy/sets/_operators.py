"""Operations on degrees: t-norms, their conorms, and hedges. See _core/sets/norms.pxd."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats, as_floats, check_degrees, check_fits_memory
from cfuzzy._norms import dual_t_norm_name, t_norm_name
from cfuzzy.sets._formula import T_CONORMS, T_NORMS, X, Y, run
from cfuzzy.sets._universe import Universe

HEDGES = {"somewhat": 0.5, "very": 2.0, "extremely": 3.0}  # the power that each applies


def t_norm_step(norm: str) -> bytes:
    return T_NORMS[t_norm_name(norm)]


def t_conorm_step(norm: str) -> bytes:
    return T_CONORMS[dual_t_norm_name(norm)]


def t_norm(a: ArrayLike, b: ArrayLike, norm: str = "min") -> float | Floats:
    """The fuzzy "and" of degrees.

    Parameters
    ----------
    a, b : float or array_like
        Degrees from 0 to 1, in shapes that broadcast. Two FuzzySets, Series or DataFrames are
        matched by label, in the order of the first.
    norm : {"min", "product", "lukasiewicz", "drastic", "einstein", "hamacher"}, default "min"
        The t-norm. Other spellings, such as "minimum" and "prod", also work.

    Returns
    -------
    float or ndarray

    References
    ----------
    Klement, E. P., Mesiar, R. and Pap, E. (2000). Triangular Norms. Kluwer.

    Examples
    --------
    >>> cf.t_norm([0.25, 1], 0.5)
    array([0.25, 0.5 ])
    >>> cf.t_norm(0.75, 0.5, "lukasiewicz")
    0.25
    """
    return _combine(a, b, t_norm_step(norm))


def t_conorm(a: ArrayLike, b: ArrayLike, norm: str = "max") -> float | Floats:
    """The fuzzy "or" of degrees.

    Parameters
    ----------
    a, b : float or array_like
        Degrees, as for `t_norm`.
    norm : {"max", "probor", "lukasiewicz", "drastic", "einstein", "hamacher"}, default "max"
        The t-conorm. Other spellings, such as "maximum" and "bounded_sum", also work. The name of
        a t-norm stands for its dual, ``1 - t_norm(1 - a, 1 - b)``.

    Returns
    -------
    float or ndarray

    References
    ----------
    Klement, E. P., Mesiar, R. and Pap, E. (2000). Triangular Norms. Kluwer.

    Examples
    --------
    >>> cf.t_conorm(0.25, 0.5)
    0.5
    >>> cf.t_conorm(0.5, 0.5, "probor")
    0.75
    """
    return _combine(a, b, t_conorm_step(norm))


def _axes(degrees: Any) -> list[Any]:
    return [tuple(degrees)] if isinstance(degrees, Mapping) else getattr(degrees, "axes", [])


def _combine(a: ArrayLike, b: ArrayLike, operation: bytes) -> float | Floats:
    first, second = x, y = as_floats(a, "a"), as_floats(b, "b")
    if a is not x and b is not y and x.ndim and y.ndim:
        for axis, (ours, theirs) in enumerate(zip(_axes(a)[::-1], _axes(b)[::-1], strict=False)):
            if not (ours.equals(theirs) if hasattr(ours, "equals") else ours == tuple(theirs)):
                y = y[..., Universe(ours).index_in(Universe(theirs)), *[slice(None)] * axis]
    if x.shape != y.shape:
        try:
            x, y = np.broadcast_arrays(x, y)
        except ValueError:
            raise ValueError(
                f"a and b must have shapes that broadcast, but have {x.shape} and {y.shape}."
            ) from None
        check_fits_memory(x.shape, 8, "The result")
    try:
        result = run(X + Y + operation, x, y)
    except ValueError:
        check_degrees(first, "a")
        check_degrees(second, "b")
        raise
    if not (first.ndim and second.ndim):  # A lone number does not widen a float32 array.
        result = result.astype(first.dtype if first.ndim else second.dtype, copy=False)
    return result if result.ndim else float(result)
