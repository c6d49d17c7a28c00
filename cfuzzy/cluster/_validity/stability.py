"""Whether each cluster comes back when the rows are resampled."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats
from cfuzzy._options import whole_number
from cfuzzy.cluster._cmeans import QUICK_FIT, fcm_quietly
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._progress import progress_bar
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._settings import seed_from
from cfuzzy.cluster._validity.comparison import contingency, jaccard_indices
from cfuzzy.cluster._validity.indices import ROWS_PER_CLUSTER
from cfuzzy.cluster._validity.memberships import require_fit
from cfuzzy.cluster._validity.parallel import in_threads
from cfuzzy.cluster._validity.partition import (
    NO_MEMBERS,
    Partition,
    open_fit,
    refit_options,
)
from cfuzzy.cluster._validity.printing import aligned
from cfuzzy.cluster._validity.sampling import count_distinct, count_repeats
from cfuzzy.cluster._validity.space import Points

# Hennig's readings of the Jaccard index.
STABLE, DOUBTFUL, DISSOLVED = 0.75, 0.6, 0.5
MAX_RESAMPLES = 100_000


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The result of `stability`.

    Attributes
    ----------
    jaccard : ndarray of shape (c,)
        Each cluster's mean Jaccard index. From 0.75 it is stable, and below 0.6 not to be trusted.
    dissolved : ndarray of shape (c,)
        The share of resamples in which its index was 0.5 or less.
    resamples : ndarray of shape (n_resamples, c)
        The index in each resample. It is NaN where none of the cluster's rows was drawn.
    sizes : ndarray of shape (c,)
        The rows, or the weight, that each cluster owns.
    sample_size : int or None
        The number of rows that were resampled, if those were a sample of X.

    Examples
    --------
    >>> X = np.repeat([0.0, 10.0], 20) + np.linspace(0, 1, 40)
    >>> cf.stability(X, cf.fcm(X, 2))
    Stability: 2 of 2 clusters are stable over 100 resamples
    cluster  rows  Jaccard  dissolved
          0    20     1.00         0%  stable
          1    20     1.00         0%  stable
    """

    jaccard: Floats
    dissolved: Floats
    resamples: Floats
    sizes: Floats
    sample_size: int | None

    def __repr__(self) -> str:
        title = (
            f"Stability: {(self.jaccard >= STABLE).sum()} of {len(self.jaccard)} clusters are "
            f"stable over {len(self.resamples):,} resamples"
        )
        if self.sample_size:
            title += f" of a sample of {self.sample_size:,} rows"
        lines, notes = [["cluster", "rows", "Jaccard", "dissolved"]], [""]
        for k, mean in enumerate(self.jaccard):
            lines.append(
                [f"{k}", f"{self.sizes[k]:,.0f}", f"{mean:.2f}", f"{self.dissolved[k]:.0%}"]
            )
            notes.append(
                "stable" if mean >= STABLE else "doubtful" if mean >= DOUBTFUL else "unstable"
            )
        return f"{title}\n{aligned(lines, notes)}"


def stability(
    X: ArrayLike,
    fit: Clustering,
    n_resamples: int = 100,
    *,
    sample_weight: ArrayLike | None = None,
    max_rows: int = 30_000,
    random_state: Any = 0,
    n_threads: int | None = None,
    progress: bool = False,
) -> Stability:
    """Find out which clusters come back when the rows are resampled, as fpc's `clusterboot` does.

    Each bootstrap resample is clustered afresh, with the fit's m and other options and a short
    search (`effort=0.3`). Every cluster of the fit is then scored by its Jaccard index,
    ``|A ∩ B| / |A ∪ B|``, with the most similar new one.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The rows that were fitted, in any form that `fcm` takes.
    fit : Clustering
        The result of `fcm`.
    n_resamples : int, default 100
        How many resamples to cluster.
    sample_weight : array-like of shape (n,), optional
        A fit does not keep its weights, so pass them again. A whole weight acts as repeats.
    max_rows : int, default 30,000
        Above this many rows, a weighted sample of about a third as many is resampled. Clusters are
        less stable in fewer rows, so the verdict errs on the side of caution.
    random_state : int, numpy.random.Generator or None, default 0
        The same seed gives the same result. None takes a fresh one.
    n_threads : int, optional
        All cores by default. The result does not depend on it.
    progress : bool, default False
        Show a tqdm bar once the work has taken half a second.

    Returns
    -------
    Stability

    References
    ----------
    Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics and
    Data Analysis, 52, 258-271.

    Examples
    --------
    Two groups, cut into three clusters. The group that stays whole is the stable one.

    >>> rng = np.random.default_rng(0)
    >>> X = np.vstack([rng.normal(0, 2, (100, 5)), rng.normal(20, 1, (100, 5))])
    >>> cf.stability(X, cf.fcm(X, 3)).jaccard > 0.9
    array([False, False,  True])
    """
    fit = require_fit(fit)
    n_resamples = whole_number(n_resamples, "n_resamples", 1, MAX_RESAMPLES)
    capacity = max(whole_number(max_rows, "max_rows", 1), ROWS_PER_CLUSTER * fit.n_clusters)
    seed = seed_from(random_state)
    all_rows, partition = open_fit(X, fit, sample_weight, n_threads)
    _, rows, is_sample = partition.sample(all_rows, capacity, seed)
    if fit.metric == "precomputed" and rows.n_rows != rows.n_features:
        raise ValueError(
            f"X must be the square matrix that was fitted, but has shape {rows.X.shape}."
        )
    labels = np.concatenate(list(partition.over_blocks(rows, lambda block: block.labels)))
    weights = np.ones(rows.n_rows) if rows.weights is None else rows.weights.astype(np.float64)
    sizes = np.bincount(labels + 1, weights, fit.n_clusters + 1)[1:].astype(np.float64)
    if not sizes.any():
        raise ValueError(NO_MEMBERS)

    points = _points(rows, partition, fit)
    repeats = count_repeats(weights, max(capacity // 3, rows.n_rows))
    options = refit_options(fit, partition.space) | QUICK_FIT
    resample = functools.partial(_resample, points, labels, weights, repeats, options)
    generators = np.random.default_rng(seed).spawn(n_resamples)
    with progress_bar(progress, " resamples", n_resamples) as report:
        resamples = np.array(in_threads(resample, generators, n_threads, report))
    n_drawn = np.maximum((resamples >= 0).sum(axis=0), 1)
    means = np.nansum(resamples, axis=0) / n_drawn
    dissolved = 1 - (resamples > DISSOLVED).sum(axis=0) / n_drawn
    return Stability(means, dissolved, resamples, sizes, rows.n_rows if is_sample else None)


def _points(rows: ArrayRows, partition: Partition, fit: Clustering) -> Points:
    """The rows in their cheapest form: float32, if that keeps four digits of a usual distance."""
    space = partition.space
    points = space.points(rows.X)
    if fit.metric == "euclidean" and not space.sparse:
        points = points - partition.centers.mean(axis=0)
        if rows.n_features > 2 * rows.n_rows and not space.missing:
            # n rows span n dimensions at most, and a rotation changes no distance.
            squares, vectors = np.linalg.eigh(points @ points.T)
            points = vectors * np.sqrt(squares.clip(0))
        if np.nanmax(np.abs(points)) < 1000 * math.ldexp(fit.radius, -space.exponent):
            return points.astype(np.float32)
    return points.astype(rows.dtype, copy=False)


def _resample(
    points: Points,
    labels: NDArray[np.intp],
    weights: Floats,
    repeats: NDArray[np.intp],
    options: dict[str, Any],
    rng: np.random.Generator,
) -> Floats:
    """Each cluster's Jaccard index in one resample."""
    owners = np.repeat(np.arange(len(repeats)), repeats)
    # An observation drawn twice counts once, or among many features it would win its own centre.
    is_drawn = np.zeros(len(owners), bool)
    is_drawn[rng.integers(len(owners), size=len(owners))] = True
    draws = np.bincount(owners[is_drawn])
    drawn = np.flatnonzero(draws)
    weights = weights[drawn] * draws[drawn] / repeats[drawn]
    rows = points[np.ix_(drawn, drawn)] if options["metric"] == "precomputed" else points[drawn]
    c = options["n_clusters"]
    n_distinct = count_distinct(ArrayRows(rows), options["metric"], c)
    options = options | {"n_clusters": n_distinct, "sample_weight": weights}
    fit = fcm_quietly(rows, memberships=False, random_state=rng, **options)
    table = contingency(labels[drawn], fit.predict(rows), c, n_distinct, weights)
    return np.where(table[1:].any(axis=1), jaccard_indices(table).max(axis=1), np.nan)
