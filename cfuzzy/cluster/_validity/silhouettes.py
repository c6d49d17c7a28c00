"""The silhouette: with a a row's mean distance to the other rows of its cluster, and b its least
mean distance to another cluster, s = (b - a) / max(a, b). A row alone in its cluster has s = 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy._core.validity import binding
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._validity.compactness import NO_MEMBERS
from cfuzzy.cluster._validity.judged import CELLS_PER_PIECE, Judged, pieces

# In the order of the kernels' Measure enum. Between unit rows, a squared gap is 2·(1 - cosine).
MEASURES = ("euclidean", "manhattan", "cosine")


class Silhouettes(NamedTuple):
    silhouette: float  # Σ w·s / Σ w
    fuzzy_silhouette: float  # Σ w·(u₁ - u₂)·s / Σ w·(u₁ - u₂), for a row's two largest u


def silhouettes(judged: Judged, rows: ArrayRows) -> Silhouettes:
    parts = [_describe(judged, piece) for piece in pieces(rows, judged.model.n_clusters)]
    labels, weights, margins = map(np.concatenate, zip(*parts, strict=True))
    order = np.flatnonzero(weights)
    if not len(order):
        raise ValueError(NO_MEMBERS)
    order = order[np.argsort(labels[order], kind="stable")]
    sizes = np.bincount(labels[order])
    weights, margins = weights[order], margins[order]
    find = _look_up if judged.model.metric == "precomputed" else _measure
    own_distance, own_weight, b = find(judged, rows.X, order, weights, sizes[sizes > 0])

    # A whole weight stands for repeats, and only one of them is the row itself.
    companions = own_weight - np.minimum(weights, judged.model.weight_scale)
    with np.errstate(divide="ignore", invalid="ignore"):
        a = own_distance / companions
        s = np.where((companions > 0) & (b < np.inf) & (a != b), (b - a) / np.maximum(a, b), 0)
    return Silhouettes(_mean(s, weights), _mean(s, weights * margins))


def _mean(values: Floats, weights: Floats) -> float:
    return float((values * weights).sum() / weights.sum()) if weights.any() else 0.0


def _describe(judged: Judged, rows: ArrayRows) -> tuple[NDArray[Any], ...]:
    memberships, labels, weights = judged.members(rows)
    own = labels, np.arange(len(labels))
    largest = memberships[own]
    memberships[own] = 0
    return labels, weights, np.abs(largest - memberships.max(axis=0))


def _measure(
    judged: Judged, X: NDArray[Any], numbers: NDArray[np.intp], weights: Floats, sizes: NDArray[Any]
) -> Floats:
    ruler, points = judged.ruler, np.empty((len(numbers), X.shape[1]))
    step = max(CELLS_PER_PIECE // X.shape[1], 1)
    for start in range(0, len(numbers), step):
        part = slice(start, start + step)
        ruler.place_centers(points[part], X[numbers[part]])
        ruler.project(points[part])
    missing = ruler.missing and bool(np.isnan(points).any())
    measure = MEASURES.index(ruler.metric)
    found = binding.neighborhoods(points, weights, sizes, measure, missing, ruler.n_threads)
    if not np.isfinite(found[0]).all():
        raise ValueError("The rows of X lie so far apart that their distances overflow.")
    return found


def _look_up(
    judged: Judged, X: NDArray[Any], numbers: NDArray[np.intp], weights: Floats, sizes: NDArray[Any]
) -> Floats:
    if X.shape[0] != X.shape[1]:
        raise ValueError(
            'With metric="precomputed", a silhouette needs the square matrix that was fitted, but '
            f'X has shape {X.shape}. Other indices, such as "xie_beni", take new rows.'
        )
    labels = np.repeat(np.arange(len(sizes)), sizes)
    members = np.zeros((len(X), len(sizes)))
    members[numbers, labels] = weights * judged.model.scale
    totals = np.concatenate([piece.X @ members for piece in pieces(ArrayRows(X), len(X))])[numbers]
    cluster_weights, own = np.bincount(labels, weights), (np.arange(len(labels)), labels)
    means = totals / cluster_weights
    means[own] = np.inf
    return np.array([totals[own], cluster_weights[labels], means.min(axis=1)])
