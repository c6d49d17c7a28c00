"""How near a clustering's clusters come to each other, in Mfuzz's two measures."""

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._validity.comparison import shared_membership
from cfuzzy.cluster._validity.memberships import ClusteringLike, read_assignment, require_fit
from cfuzzy.cluster._validity.partition import partition_of_fit


def min_center_distance(fit: Clustering) -> float:
    """The least distance between two of a fit's centres, as Mfuzz's `Dmin` reports it.

    It drops sharply when c passes the number of real clusters, since one must then be split.
    `select_clusters` has it for each candidate, in the column "min_center_distance".

    Parameters
    ----------
    fit : Clustering
        The result of `fcm`, with at least two clusters.

    Returns
    -------
    float
        In the fit's metric, after any `scale`. Shaped clusters get the Euclidean distance.

    References
    ----------
    Schwämmle, V. and Jensen, O. N. (2010). A simple and fast method to determine the parameters for
    fuzzy c-means cluster analysis. Bioinformatics, 26, 2841-2848.

    Examples
    --------
    >>> cf.min_center_distance(cf.fcm([0, 0, 3, 3, 10, 10], 3))
    3.0
    """
    fit = require_fit(fit)
    if fit.n_clusters < 2:
        raise ValueError("min_center_distance needs at least 2 clusters, but the fit has 1.")
    return partition_of_fit(fit).min_center_distance()


def overlap(fit: ClusteringLike, *, X: ArrayLike | None = None) -> Floats:
    """How much membership each cluster shares with each other one, as Mfuzz's `overlap` gives it.

    Parameters
    ----------
    fit : Clustering or array-like of shape (n, c)
        The result of `fcm`, or a membership matrix.
    X : array-like of shape (n, d), optional
        Rows on which to apply the fit. By default, it gives the memberships that it kept.

    Returns
    -------
    ndarray of shape (c, c)
        Entry [j, k] is Σᵢ uᵢⱼ·uᵢₖ, with each column scaled to sum to 1: the share of cluster k's
        rows that goes to cluster j. Well separated clusters give nearly the identity matrix.

    References
    ----------
    Futschik, M. E. and Carlisle, B. (2005). Noise-robust soft clustering of gene expression
    time-course data. Journal of Bioinformatics and Computational Biology, 3, 965-988.

    Examples
    --------
    >>> cf.overlap([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]]).round(2)
    array([[0.83, 0.17, 0.  ],
           [0.17, 0.83, 0.  ],
           [0.  , 0.  , 1.  ]])
    """
    assignment = read_assignment(fit, "fit", X)
    shared = shared_membership(assignment, assignment)
    return np.divide(shared, shared.sum(axis=0), out=np.zeros_like(shared), where=shared > 0)
