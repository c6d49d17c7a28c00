"""Whether rows form clusters at all: a gap test against a single cloud.

The null is one cloud with the rows' covariance, and with their tails as far as those lie between a
uniform and a normal distribution's. The rows beat it if, for some c, c-means leaves a smaller share
of their variance unexplained, by three standard errors.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy.cluster._cmeans import QUICK_FIT, fcm_quietly
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._validity.components import principal_axes, principal_coordinates
from cfuzzy.cluster._validity.sampling import count_distinct, count_repeats
from cfuzzy.cluster._validity.space import Points, Space, squared_lengths

STANDARD_ERRORS = 3
MOST_CLOUDS = 8
COMPONENTS = 10  # Centres spread along the first few, and the rest only add noise.
MOST_REPEATS = 1000
MOST_DISSIMILAR = 3000  # rows of a precomputed matrix, which is copied
NEARLY_HARD = 1.1
UNIFORM_KURTOSIS = -1.2


class _Trial(NamedTuple):
    n_clusters: int
    share: float  # of the rows' variance, left unexplained
    nulls: list[tuple[float, float]]  # the same for each cloud, and its sampling variance

    def lead(self) -> float:
        """In standard errors. Were the rows such a cloud, their share would vary as a cloud's."""
        share, variance = np.mean(self.nulls, axis=0)
        error = math.sqrt(variance * (1 + 1 / len(self.nulls)))
        return float(share - self.share) / error if error else 0.0


def has_structure(
    space: Space, points: Points, weights: Floats, steps: Floats, counts: Iterable[int], seed: int
) -> bool:
    """`steps` are the columns' rounding steps. Put the likeliest of `counts` first."""
    rng = np.random.default_rng(seed)
    rows, weights = _coordinates(space, points, weights, steps, rng)
    if not weights @ squared_lengths(rows) > 0:
        return False
    cloud, trials = _one_cluster_like(rows, weights, rng), []
    for c in counts:
        if 2 * c <= len(rows):
            share = _unexplained(rows, weights, c, rng)[0]
            trials.append(_Trial(c, share, [_unexplained(cloud, weights, c, rng)]))
            if trials[-1].lead() > STANDARD_ERRORS:
                return True
    if not trials:
        return False
    # More clouds lessen the error, which can settle the nearest miss.
    nearest = max(trials, key=_Trial.lead)
    while 1 < nearest.lead() <= STANDARD_ERRORS and len(nearest.nulls) < MOST_CLOUDS:
        cloud = _one_cluster_like(rows, weights, rng)
        nearest.nulls.append(_unexplained(cloud, weights, nearest.n_clusters, rng))
    return nearest.lead() > STANDARD_ERRORS


def _coordinates(
    space: Space, points: Points, weights: Floats, steps: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A row for each observation, on the principal axes, and weights that sum to 1."""
    repeats = count_repeats(weights, MOST_REPEATS)
    numbers = np.repeat(np.arange(len(weights)), repeats)
    weights = weights[numbers] / repeats[numbers]
    weights /= weights.sum()
    if space.metric == "precomputed":
        kept = rng.permutation(len(numbers))[:MOST_DISSIMILAR]
        numbers, weights = numbers[kept], weights[kept] / weights[kept].sum()
        rows = principal_coordinates(points[np.ix_(numbers, numbers)], COMPONENTS)
        return rows - weights @ rows, weights
    points = points[numbers]
    if space.missing and not space.sparse:
        # Values drawn from the column add no pattern, as its mean would.
        for column in points.T:
            if (gaps := np.isnan(column)).any():
                column[gaps] = 0 if gaps.all() else rng.choice(column[~gaps], gaps.sum())
    mean, directions, _ = principal_axes(points, weights, COMPONENTS)
    rows = points @ directions - mean @ directions
    if (rounded := np.flatnonzero(steps)).size:  # Each goes back to somewhere in its interval.
        rows += (rng.random((len(rows), len(rounded))) - 0.5) @ (directions.T * steps).T[rounded]
    return rows, weights


def _one_cluster_like(rows: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    variances, squares = weights @ rows**2, squared_lengths(rows)
    # Along independent axes of excess kurtosis κ, the variance of ‖x‖² is (2 + κ)·Σσ⁴.
    terms = (squares - variances.sum()) ** 2 / (variances @ variances) - 2
    # The flatter cloud is harder to beat, so doubt about κ counts toward it.
    kurtosis = weights @ terms - np.linalg.norm(weights * (terms - weights @ terms))
    uniform_share = math.sqrt(np.clip(kurtosis / UNIFORM_KURTOSIS, 0, 1))  # of the variance
    null = math.sqrt(12 * uniform_share) * rng.random(rows.shape)
    null += math.sqrt(1 - uniform_share) * rng.standard_normal(rows.shape)
    null -= weights @ null
    # Whitening gives it exactly the rows' covariance, so that chance in that cannot count.
    values, vectors = np.linalg.eigh(null.T * weights @ null)
    null = null @ (vectors / np.sqrt(np.maximum(values, 1e-12)) @ vectors.T)
    return null * np.sqrt(variances)


def _unexplained(
    rows: Floats, weights: Floats, c: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The share of the variance that c centres leave, and that share's sampling variance."""
    c = count_distinct(ArrayRows(rows), "euclidean", c)
    options: dict[str, Any] = QUICK_FIT | {"memberships": False, "random_state": rng}
    fit = fcm_quietly(rows, c, NEARLY_HARD, sample_weight=weights, **options)
    within = Space("euclidean", False, 1).distances(rows, fit.centers).min(axis=0)
    total = squared_lengths(rows)
    share = (weights @ within) / (weights @ total)
    errors = weights * (within - share * total) / (weights @ total)
    return float(share), float(errors @ errors)
