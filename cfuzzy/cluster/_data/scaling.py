"""Learns an offset and a factor for each column, from rows of any kind, a few rows at a time.

A weight counts as that many repeats of its row, and missing cells do not count.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.inputs import is_sparse
from cfuzzy.cluster._data.rows import ArrayRows, Rows
from cfuzzy.cluster._model import Model

SCALES = ("z-score", "range", "robust", "rows")
QUARTILES = np.array([0.25, 0.5, 0.75])
CELLS_PER_STEP = 65_536  # stay in cache
NARROW = 32  # Below this many columns, NumPy sums faster down a column than across rows.
MOST_SORTED_ROWS = 1_000_000  # Quartiles of more rows come from this many.
MOST_GATHERED_CELLS = 1_500_000  # likewise, for rows that are read block by block
LEAST_GATHERED_ROWS = 500


class Scaling(NamedTuple):
    """Rows are measured as (x - offsets) * factors."""

    offsets: Floats
    factors: Floats


def learn_scaling(
    rows: Rows, scale: str | None, indicators: Sequence[slice], model: Model
) -> Scaling:
    """`indicators` are the runs of columns that encode categories. `model` has no scaling yet."""
    low, high = rows.map_reduce(_bounds, partial(reduce, _widest), model)
    low, high = np.where(low <= high, [low, high], 0)  # The fit names a column that has no values.
    half_range = np.where(high > low, high / 2 - low / 2, 0)
    offsets: Floats = np.zeros(rows.n_features)
    spreads: Floats = np.ones(rows.n_features)
    if scale == "range":
        offsets, spreads = low, 2 * np.minimum(half_range, np.finfo(float).max / 2)
    elif scale == "robust":
        lower, offsets, upper = _quartiles(rows, model)
        spreads = upper - lower
    # Where the middle half of a column is one value, the standard deviation stands in.
    if indicators or scale == "z-score" or (half_range[spreads == 0] > 0).any():
        means, deviations = _moments(rows, low + half_range, half_range, model)
        if scale == "z-score":
            offsets, spreads = means, deviations
        spreads = np.where(spreads > 0, spreads, deviations)
    factors = 1 / np.where(spreads >= np.finfo(float).tiny, spreads, 1)
    if indicators:
        _weigh_categories(Scaling(offsets, factors), deviations, indicators)
    return Scaling(np.ascontiguousarray(offsets), factors)


def _weigh_categories(scaling: Scaling, deviations: Floats, indicators: Sequence[slice]) -> None:
    """Two different categories lie as far apart as the average column of numbers deviates.

    So every mismatch costs the same, as in Huang's k-prototypes, however rare the categories.
    """
    numeric = np.ones(len(deviations), bool)
    for span in indicators:
        numeric[span] = False
    varying = (deviations * scaling.factors)[numeric & (deviations > 0)]
    typical = np.hypot.reduce(varying) / np.sqrt(len(varying)) if len(varying) else 1
    scaling.offsets[~numeric] = 0
    scaling.factors[~numeric] = typical / np.sqrt(2)  # A mismatch shows in two indicators.


def _steps(block: ArrayRows) -> Iterator[tuple[Any, Floats]]:
    """The rows that carry weight, a few at a time, and their weights."""
    X: Any = block.X
    if is_sparse(X):
        step = max(16 * CELLS_PER_STEP * block.n_rows // max(X.nnz, 1), 1)
    else:
        step = max(CELLS_PER_STEP // block.n_features, 16)
    for start in range(0, block.n_rows, step):
        cells = X[start : start + step]
        if block.weights is None:
            yield cells, np.ones(cells.shape[0])
        elif (weights := block.weights[start : start + step]).all():
            yield cells, weights.astype(np.float64)
        elif weights.any():
            yield cells[weights > 0], weights[weights > 0].astype(np.float64)


def _bounds(block: ArrayRows, model: Model) -> Floats:
    bounds = _scanned(block, model)  # raises for a bad cell
    if block.weights is None or block.weights.all():
        return bounds
    nothing = np.full_like(bounds, np.inf) * [[1], [-1]]
    parts = (_scanned(ArrayRows(cells), model) for cells, _ in _steps(block))
    return reduce(_widest, parts, nothing)


def _scanned(block: ArrayRows, model: Model) -> Floats:
    bounds, X = block.scan(model).bounds, cast(Any, block.X)
    if is_sparse(X):  # A scan takes it that every column has a 0.
        full = np.flatnonzero(np.bincount(X.indices) == block.n_rows)
        cells = X[:, full].toarray()
        bounds[:, full] = cells.min(axis=0), cells.max(axis=0)
    return bounds


def _widest(a: Floats, b: Floats) -> Floats:
    return np.array([np.minimum(a[0], b[0]), np.maximum(a[1], b[1])])


def _moments(rows: Rows, middle: Floats, half_range: Floats, model: Model) -> tuple[Floats, Floats]:
    """Means and standard deviations. Cells are brought into [-1, 1], so no square overflows."""
    unit = np.where(half_range > 0, half_range, 1)
    sums = rows.map_reduce(partial(_sums, middle, unit), partial(reduce, _pooled), model)
    deviations = np.sqrt(sums[2] / np.where(sums[0] > 0, sums[0], 1))
    return middle + sums[1] * half_range, deviations * half_range


def _sums(middle: Floats, unit: Floats, block: ArrayRows, model: Model) -> Floats:
    """Each column's weight, mean, and sum of squares about the mean."""
    total: Floats = np.zeros((3, block.n_features))
    for cells, weights in _steps(block):
        if is_sparse(cells):
            total = _pooled(total, _sparse_sums(cells, weights, middle, unit))
        else:
            total = _pooled(total, _dense_sums(cells, weights, middle, unit, model.missing))
    return total


def _dense_sums(X: Any, weights: Floats, middle: Floats, unit: Floats, missing: bool) -> Floats:
    cells = np.subtract(X, middle, order="F" if X.shape[1] < NARROW else "C")
    cells /= unit
    mass = np.full(X.shape[1], weights.sum())
    if missing:
        gaps = np.isnan(cells)
        cells[gaps] = 0
        mass = np.einsum("i,ij->j", weights, ~gaps)
    means = np.einsum("i,ij->j", weights, cells) / np.where(mass > 0, mass, 1)
    cells -= means
    if missing:
        cells[gaps] = 0
    cells *= cells
    return np.array([mass, means, np.einsum("i,ij->j", weights, cells)])


def _sparse_sums(X: Any, weights: Floats, middle: Floats, unit: Floats) -> Floats:
    by_column = partial(np.bincount, X.indices, minlength=X.shape[1])
    mass, cell_weights = np.full(X.shape[1], weights.sum()), np.repeat(weights, np.diff(X.indptr))
    cells, zero = (X.data - middle[X.indices]) / unit[X.indices], -middle / unit
    zeros_weight = np.where(by_column() < X.shape[0], mass - by_column(cell_weights), 0)
    means = (by_column(cell_weights * cells) + zeros_weight * zero) / mass
    squares = by_column(cell_weights * (cells - means[X.indices]) ** 2)
    return np.array([mass, means, squares + zeros_weight * (zero - means) ** 2])


def _pooled(a: Floats, b: Floats) -> Floats:
    mass, shift = a[0] + b[0], b[1] - a[1]
    share = b[0] / np.where(mass > 0, mass, 1)
    return np.array([mass, a[1] + share * shift, a[2] + b[2] + a[0] * share * shift**2])


def _quartiles(rows: Rows, model: Model) -> Floats:
    """(3, d): each column's lower quartile, median and upper quartile."""
    most = max(MOST_GATHERED_CELLS // rows.n_features, LEAST_GATHERED_ROWS)
    held = rows.whole
    if held is None:
        held = ArrayRows(*rows.map_reduce(partial(_gathered, most / rows.n_rows), _joined, model))
    X, chosen = held.X, _chosen(held, max(most, MOST_SORTED_ROWS) / held.n_rows)
    weights = None if held.weights is None else held.weights[chosen]
    if is_sparse(X):
        return _sparse_quartiles(X[chosen], weights)
    step = max(2 * CELLS_PER_STEP // held.n_rows, 1)
    strips = (X[chosen, start : start + step] for start in range(0, held.n_features, step))
    return np.hstack([_dense_quartiles(strip, weights) for strip in strips])


def _chosen(block: ArrayRows, share: float) -> Any:
    """A share of the rows, spread by the golden ratio over their places in all of X."""
    if share >= 1:
        return slice(None)
    limit, parts = np.uint64(share * 2**63), []
    for start in range(0, block.n_rows, CELLS_PER_STEP):
        places = np.arange(start, min(start + CELLS_PER_STEP, block.n_rows))
        turns = (places + block.first_row).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        parts.append(places[turns >> np.uint64(1) < limit])
    return np.concatenate(parts)


def _gathered(share: float, block: ArrayRows, model: Model) -> tuple[NDArray[Any], Floats]:
    chosen = _chosen(block, share)
    cells = block.X[chosen]
    weights = np.ones(cells.shape[0]) if block.weights is None else block.weights[chosen]
    return cells, weights


def _joined(parts: Iterable[tuple[NDArray[Any], Floats]]) -> tuple[NDArray[Any], Floats]:
    cells, weights = zip(*parts, strict=True)
    return np.concatenate(cells), np.concatenate(weights)


def _sparse_quartiles(X: Any, weights: Floats | None) -> Floats:
    quartiles, columns = np.zeros((3, X.shape[1])), X.tocsc()
    counts = np.ones(X.shape[0]) if weights is None else weights
    stored = np.bincount(X.indices, np.repeat(counts, np.diff(X.indptr)), X.shape[1])
    for column in np.flatnonzero(stored >= counts.sum() / 8):  # The others' quartiles are 0.
        quartiles[:, [column]] = _dense_quartiles(columns[:, [column]].toarray(), weights)
    return quartiles


def _dense_quartiles(X: NDArray[Any], weights: Floats | None) -> Floats:
    """Interpolated as numpy.quantile does. One sort of many columns is far faster than it is."""
    columns = np.array(X.T, np.float64, order="C")
    if weights is not None:
        return np.array([_weighted_quartiles(column, weights) for column in columns]).T
    columns.sort()  # Gaps come last.
    ranks = QUARTILES[:, None] * np.maximum(np.count_nonzero(columns == columns, axis=1) - 1, 0)
    each = np.arange(len(columns))
    below, above = columns[each, ranks.astype(int)], columns[each, np.ceil(ranks).astype(int)]
    return np.nan_to_num(below + ranks % 1 * (above - below))


def _weighted_quartiles(values: Floats, weights: Floats) -> Floats:
    """The lightest row counts at least once."""
    counts = ~np.isnan(values) & (weights > 0)
    if not counts.any():
        return np.zeros(3)
    order = np.argsort(values[counts])
    values, weights = values[counts][order], weights[counts][order].astype(np.float64)
    lightest = max(min(weights.min(), 1), weights.max() * 1e-9)
    ends = np.cumsum(np.maximum(weights / lightest, 1))
    # Each value holds from its first repeat to its last.
    ranks = np.column_stack([np.append(0, ends[:-1]), ends - 1]).ravel()
    return np.interp(QUARTILES * ranks[-1], ranks, np.repeat(values, 2))
