"""The two half-steps of the textbook iteration."""

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats, as_floats, check_degrees, column_names
from cfuzzy._core.cluster import binding
from cfuzzy.cluster._data.inputs import as_centers, as_table
from cfuzzy.cluster._data.opening import open_array, open_rows
from cfuzzy.cluster._model import Model
from cfuzzy.cluster._settings import check_m


def update_memberships(
    X: ArrayLike, centers: ArrayLike, m: float = 2.0, *, n_threads: int | None = None
) -> Floats:
    """Find the memberships that are best for these centres: one half of the textbook iteration.

    u[i, k] is proportional to ‖X[i] - centers[k]‖^(-2 / (m - 1)), and each row sums to 1.
    A row that lies on one or more centres is shared equally among them.

    Parameters
    ----------
    X : array-like of shape (n, d)
        A row for each sample.
    centers : array-like of shape (c, d)
        A row for each cluster.
    m : float, default 2
        The fuzzifier, above 1.
    n_threads : int, optional
        All cores by default. The result does not depend on it.

    Returns
    -------
    ndarray of shape (n, c)

    References
    ----------
    Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. Plenum.

    Examples
    --------
    >>> cf.update_memberships([[0], [1], [2]], centers=[[0], [4]]).round(2)
    array([[1. , 0. ],
           [0.9, 0.1],
           [0.5, 0.5]])
    """
    rows = open_rows(X)
    given = as_centers(centers, "centers", rows.n_features, rows.names)
    model = model_around(given, check_m(m), n_threads)
    return rows.assign(model, model.prototypes_at(given), {"memberships": None})["memberships"]


def model_around(centers: Floats, m: float, n_threads: int | None) -> Model:
    """Plain c-means, in a frame that suits these centres."""
    model = Model(len(centers), centers.shape[1], m, single=True, n_threads=n_threads)
    bounds = np.array([centers.min(axis=0), centers.max(axis=0)], dtype=np.float64)
    model = binding.framed(model, bounds, 1)
    return model if model.origin is None else model.replace(single=False)  # It may be no float32.


def update_centers(
    X: ArrayLike,
    memberships: ArrayLike,
    m: float = 2.0,
    *,
    sample_weight: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Floats:
    """Find the centres that are best for these memberships: the means of X, weighted by w·uᵐ.

    Parameters
    ----------
    X : array-like of shape (n, d)
        A row for each sample.
    memberships : array-like of shape (n, c)
        Degrees from 0 to 1, with a column for each cluster.
    m : float, default 2
        The fuzzifier, above 1.
    sample_weight : array-like of shape (n,), optional
        The weights w. A whole weight acts as that many repeats of the row.
    n_threads : int, optional
        All cores by default. The result does not depend on it.

    Returns
    -------
    ndarray of shape (c, d)

    References
    ----------
    Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. Plenum.

    Examples
    --------
    >>> cf.update_centers([[0], [5], [10]], [[1, 0], [0.5, 0.5], [0, 1]]).round(2)
    array([[1.],
           [9.]])
    """
    rows = open_array(X, sample_weight)
    given = as_floats(as_table(memberships, "memberships"), "memberships")
    if len(given) != rows.n_rows:
        raise ValueError(
            f"memberships must have a row for each of the {rows.n_rows} rows of X and a column "
            f"for each cluster, but has shape {given.shape}."
        )
    model = Model(given.shape[1], rows.n_features, check_m(m), n_threads=n_threads)
    bounds, heaviest = rows.scan(model)
    model = binding.framed(model.replace(single=given.dtype == np.float32), bounds, heaviest or 1)
    prototypes = np.full((model.n_clusters, rows.n_features), np.nan)
    if not binding.weighted_means(rows, model, given, prototypes):
        check_degrees(given, "memberships", column_names(memberships))
    if np.isnan(prototypes[:, 0]).any():
        raise ValueError(
            f"Cluster {np.argmax(np.isnan(prototypes[:, 0]))} has no centre: every row has zero "
            "in that column of memberships, or zero sample_weight."
        )
    return model.centers_of(prototypes).astype(rows.dtype, copy=False)
