"""Similarity relations from data: scaling the columns, and preparing the rows for each method."""

import math
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, check_finite, check_fits_memory, column_names, first_cell, place
from cfuzzy._core.relations import binding
from cfuzzy._options import choice, real_number
from cfuzzy.relations._operands import Operand, labelled
from cfuzzy.relations._ratings import Table
from cfuzzy.relations._rounding import tolerance

SCALES = ("none", "z-score", "range", "max")
_RATIOS = ("min-over-max", "arithmetic-mean-min", "geometric-mean-min")
_DISTANCES = ("euclidean", "manhattan", "chebyshev")


def _divide(values: Floats, by: Floats) -> Floats:
    """Where the divisor is 0, so are the values, and they stay so."""
    return values / (by + (by == 0))


def _near_one(values: Floats, largest: Any) -> Floats:
    """Divides by powers of two, which is exact, so that squares neither overflow nor vanish."""
    return np.ldexp(values, -np.frexp(largest)[1])


def _centered(values: Floats, axis: int) -> Floats:
    """Subtracting one member first leaves a constant line exactly 0, which its mean may not."""
    values = _near_one(values, np.abs(values).max(axis, keepdims=True))
    values -= values.take([0], axis)
    return values - values.mean(axis, np.float64, keepdims=True).astype(values.dtype)


def _standardized(values: Floats) -> Floats:
    values = _centered(values, 0)
    return _divide(values, np.sqrt(np.square(values).mean(0, np.float64)).astype(values.dtype))


def _directions(rows: Floats) -> Floats:
    """Rows of unit length. Rows of zeros share a direction of their own, in an added column."""
    rows = _near_one(rows, np.abs(rows).max(1, keepdims=True))
    lengths = np.sqrt(np.square(rows).sum(1, keepdims=True))
    return rows / lengths if lengths.all() else np.hstack([_divide(rows, lengths), lengths == 0])


def scaled_data(data: Operand, scale: str) -> Floats:
    """The rows of the data, finite, with each column scaled. May be the caller's own array."""
    choice(scale, "scale", SCALES)
    values = data.values.reshape(len(data.values), -1)
    check_finite(values, data.name, column_names(data.given), advice="Drop or fill such rows.")
    if scale == "none":
        return values
    if scale == "z-score":
        return _standardized(values)
    values = np.asfortranarray(values)  # NumPy reduces narrow columns far faster this way.
    largest = np.abs(values).max(0)
    if scale == "max":
        return _divide(values, largest)
    values = _near_one(values, largest)
    values -= values.min(0)
    return _divide(values, values.max(0))


class Similarity:
    """The rows of X and a measure between them, in the form that the kernels take."""

    def __init__(self, X: Any, method: str, scale: str, c: float | None) -> None:
        self.data = Operand(X, "X")
        self.measure = binding.MEASURES[choice(method, "method", binding.MEASURES)]
        if c is not None and method not in _DISTANCES:
            raise ValueError(f"c applies to the distance methods only, but method is {method!r}.")
        self.c = None if c is None else real_number(c, "c", above=0)
        rows = scaled_data(self.data, scale)
        self.slope = 0.0
        if method == "cosine":
            self.rows = _directions(rows)
        elif method == "correlation":
            self.rows = _directions(_centered(rows, 1))
        elif method == "exponential":  # exp(-¾ z²) = 2^-(z √(¾ log₂ e))²
            self.rows = _standardized(rows) * math.sqrt(0.75 * math.log2(math.e))
        else:
            lowest = rows.min()
            if method in _RATIOS and lowest < 0:
                where = place(first_cell(rows < 0), column_names(X))
                raise ValueError(
                    f"method={method!r} needs data that are not negative, but with "
                    f"scale={scale!r} X is negative at {where}. Pass scale='range', or choose a "
                    "method such as 'euclidean'."
                )
            self.rows = self._within_range(rows, float(max(rows.max(), -lowest)))

    def _within_range(self, rows: Floats, largest: float) -> Floats:
        exponent = 0 if 2**-10 < largest < 2**20 else math.frexp(largest)[1]
        if self.c is not None:
            limits = np.finfo(rows.dtype)
            with np.errstate(over="ignore"):
                slope = float(np.ldexp(self.c, exponent))
            self.slope = min(max(slope, float(limits.tiny)), float(limits.max))
        return np.ldexp(rows, -exponent) if exponent else rows

    def check_slope(self, lowest_score: float) -> None:
        """Refuse a c that took some degree below 0."""
        drop = self.slope * -lowest_score
        if self.c is not None and drop > 1 + tolerance(self.rows.dtype):
            raise ValueError(
                f"c = {self.c:g} makes 1 - c·distance negative: it must be at most 1 / the "
                f"largest distance, about {self.c / drop:.6g}. Leave c out to use that bound."
            )


def similarity_matrix(
    X: Any,
    method: str = "min-over-max",
    scale: str = "max",
    *,
    c: float | None = None,
    n_threads: int | None = None,
) -> Table:
    """Measure how alike each two rows of X are.

    Parameters
    ----------
    X : array_like of shape (n, features)
        The data.
    method : str
        "min-over-max", "arithmetic-mean-min" or "geometric-mean-min", for data that are not
        negative; "cosine" or "correlation", all mapped to (1 + r) / 2 if any r is negative;
        "exponential"; or "euclidean", "manhattan" or "chebyshev", which give 1 - c · distance.
    scale : {"max", "range", "z-score", "none"}
        How each column is scaled first.
    c : float, optional
        For the distances. By default, 1 over the largest distance.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray or DataFrame of shape (n, n)
        A reflexive and symmetric relation, under X's row labels.

    References
    ----------
    Ross, T. J. (2010). Fuzzy Logic with Engineering Applications, 3rd edition. Wiley.

    Examples
    --------
    >>> cf.similarity_matrix([[1, 4], [2, 4]])
    array([[1.  , 0.75],
           [0.75, 1.  ]])
    """
    similarity = Similarity(X, method, scale, c)
    rows, labels = similarity.rows, similarity.data.axes[0]
    shape = (len(rows), len(rows))
    advice = "closure_clustering(X, method=...) needs no such matrix."
    check_fits_memory(shape, rows.itemsize, "The similarity matrix", advice)
    out = np.empty(shape, rows.dtype)
    lowest_score = binding.similarity(rows, similarity.measure, similarity.slope, out, n_threads)
    similarity.check_slope(lowest_score)
    return labelled(out, (labels, labels), similarity.data)
