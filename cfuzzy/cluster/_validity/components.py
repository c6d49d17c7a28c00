"""Principal components, of dense or sparse rows, and of a matrix of dissimilarities."""

from collections.abc import Callable

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy.cluster._validity.space import Points, is_sparse, squared_lengths

EXACT_SIZE = 64  # Larger problems are solved by subspace iteration.
SPARE_VECTORS = 10
ITERATIONS = 3


def _leading(apply: Callable[[Floats], Floats], size: int, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of the symmetric matrix that `apply` multiplies by, and vectors."""
    if size <= EXACT_SIZE:
        basis = np.eye(size)
    else:
        basis = np.random.default_rng(0).standard_normal((size, count + SPARE_VECTORS))
        for _ in range(ITERATIONS):
            basis = np.linalg.qr(apply(basis))[0]
    values, vectors = np.linalg.eigh(basis.T @ apply(basis))
    vectors = basis @ vectors[:, ::-1][:, :count]
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return values[::-1][:count].clip(0), vectors * np.sign(largest)


def principal_axes(points: Points, weights: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """The mean, up to `count` directions as columns, and each one's share of the variance."""
    weights = weights / weights.sum()
    mean = weights @ points
    if is_sparse(points):  # They stay sparse, so their mean is taken off each product instead.
        used = np.union1d(points.indices, np.arange(min(count, len(mean))))
        rows, offset = points[:, used], mean[used]
    else:
        used, rows, offset = np.arange(len(mean)), points - mean, 0 * mean

    def covariance(vectors: Floats) -> Floats:
        return rows.T @ (weights[:, None] * (rows @ vectors - offset @ vectors))

    variances, leading = _leading(covariance, len(used), count)
    directions = np.zeros((len(mean), len(variances)))
    directions[used] = leading
    total = weights @ squared_lengths(rows) - offset @ offset
    return mean, directions, variances / (total or 1)


def principal_coordinates(dissimilarities: Floats, count: int) -> Floats:
    """Classical scaling: points whose distances are near those of a square matrix."""
    squares = np.square(dissimilarities, dtype=np.float64)

    def products(vectors: Floats) -> Floats:
        result = squares @ (vectors - vectors.mean(axis=0))
        return (result.mean(axis=0) - result) / 2

    values, vectors = _leading(products, len(squares), count)
    return vectors * np.sqrt(values)
