"""How far two clusterings of the same rows agree, and which of their clusters correspond."""

import dataclasses
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, Labels, check_fits_memory
from cfuzzy._core.validity import binding
from cfuzzy.cluster._frames import check_row_order
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._validity.matching import best_matching
from cfuzzy.cluster._validity.memberships import (
    Assignment,
    ClusteringLike,
    read_assignment,
    unwrap,
)
from cfuzzy.cluster._validity.partition import permuted
from cfuzzy.cluster._validity.printing import aligned
from cfuzzy.cluster._validity.space import slices

MOST_PAIRS = 200_000_000  # all the pairs of 20,000 rows
MOST_PAIRED_ROWS = 1_000_000
MOST_CLUSTERS = 10_000
MOST_PRINTED = 30


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`.

    Attributes
    ----------
    fuzzy_rand : float
        From 0 to 1: how far the two agree on which pairs of rows belong together, reading the
        memberships. It is 1 for equal clusterings, and Rand's index for two sets of labels.
    adjusted_rand : float
        The adjusted Rand index of the labels: 1 for equal labels, and about 0 for unrelated ones.
    matching : ndarray of shape (c_a,)
        For each cluster of `a`, the number of its partner in `b`, or -1 if `b` has too few.
    jaccard : ndarray of shape (c_a,)
        For each cluster of `a`, the rows that it shares with its partner over the rows in either.
    contingency : ndarray of shape (c_a, c_b)
        How many rows have each pair of labels.
    names : tuple of two tuples
        What the clusters of `a` and of `b` are called. Labels are numbered in sorted order.
    is_exact : bool
        False if `fuzzy_rand` comes from a sample of the pairs.

    Examples
    --------
    >>> cf.compare(["cat", "cat", "dog", "dog", "dog"], [1, 1, 1, 0, 0])
    Comparison: fuzzy Rand 0.6000, adjusted Rand 0.1667
      a  b  shared rows  Jaccard
    cat  1            2     0.67
    dog  0            2     0.67
    """

    fuzzy_rand: float
    adjusted_rand: float
    matching: NDArray[np.intp]
    jaccard: Floats
    contingency: NDArray[np.intp]
    names: tuple[Labels, Labels]
    is_exact: bool

    def __repr__(self) -> str:
        title = f"fuzzy Rand {self.fuzzy_rand:.4f}, adjusted Rand {self.adjusted_rand:.4f}"
        lines = [["a", "b", "shared rows", "Jaccard"]]
        for j, k in enumerate(self.matching[:MOST_PRINTED]):
            partner, shared = (self.names[1][k], self.contingency[j, k]) if k >= 0 else ("-", 0)
            lines += [
                [f"{self.names[0][j]}", f"{partner}", f"{shared:,}", f"{self.jaccard[j]:.2f}"]
            ]
        more = "\n..." if len(self.matching) > MOST_PRINTED else ""
        return f"Comparison: {title}\n{aligned(lines)}{more}"


def compare(
    a: ClusteringLike,
    b: ClusteringLike,
    *,
    X: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Comparison:
    """Measure how far two clusterings of the same rows agree, and pair up their clusters.

    The two may have different numbers of clusters. The pairing shares as much membership as
    possible. Outliers (label -1) count as one more group in the indices, and get no partner.

    Parameters
    ----------
    a, b : Clustering, array-like of shape (n, c), or array-like of shape (n,)
        Each is the result of `fcm`, a membership matrix, or labels of any type.
    X : array-like of shape (n, d), optional
        Rows on which to apply the fits. Needed for fits of different rows, or without memberships.
    n_threads : int, optional
        All cores by default. The result does not depend on it.

    Returns
    -------
    Comparison

    Notes
    -----
    In a clustering u, rows i and j belong together to the degree E = 1 - ½·Σₖ|uᵢₖ - uⱼₖ|.
    `fuzzy_rand` is 1 less the mean difference in E between `a` and `b`. It is exact up to 20,000
    rows. Above, it comes from 200 million random pairs, and is good to about 0.0002.

    References
    ----------
    Hüllermeier, E., Rifqi, M., Henzgen, S. and Senge, R. (2012). Comparing fuzzy partitions: a
    generalization of the Rand index and related measures. IEEE Transactions on Fuzzy Systems, 20,
    546-556.

    Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification, 2, 193-218.

    Examples
    --------
    >>> fit = cf.fcm([0, 1, 2, 10, 11, 12], 2)
    >>> found = cf.compare(fit, ["low", "low", "low", "high", "high", "high"])
    >>> found.adjusted_rand, round(found.fuzzy_rand, 2)
    (1.0, 0.99)
    >>> found.matching, found.names[1]
    (array([1, 0]), ('high', 'low'))
    """
    first, second = _read_pair(a, b, ("a", "b"), X)
    table = contingency(first.labels, second.labels, first.n_clusters, second.n_clusters)
    rand, adjusted = _rand_indices(table)
    is_exact = True
    if first.memberships is not None or second.memberships is not None:
        rand, is_exact = _fuzzy_rand(first, second, n_threads)
    matching = _match(first, second)
    jaccard = np.where(matching >= 0, jaccard_indices(table)[np.arange(len(matching)), matching], 0)
    names = first.names, second.names
    return Comparison(rand, adjusted, matching, jaccard, table[1:, 1:], names, is_exact)


@overload
def renumber(fit: Clustering, like: ClusteringLike, *, X: ArrayLike | None = ...) -> Clustering: ...
@overload
def renumber(
    fit: ArrayLike, like: ClusteringLike, *, X: ArrayLike | None = ...
) -> NDArray[Any]: ...
def renumber(
    fit: ClusteringLike, like: ClusteringLike, *, X: ArrayLike | None = None
) -> Clustering | NDArray[Any]:
    """Give a clustering's clusters the numbers of their partners in another.

    Partners are those of `compare`. If `fit` has more clusters, those without a partner come last.
    If it has fewer, they keep their partners' order and are numbered without gaps.

    Parameters
    ----------
    fit : Clustering, array-like of shape (n, c), or array-like of shape (n,)
        The result of `fcm`, a membership matrix or labels. It is not changed.
    like : Clustering, array-like of shape (n, c), or array-like of shape (n,)
        The clustering whose numbers to follow.
    X : array-like of shape (n, d), optional
        Rows on which to apply the fits. Needed for fits of different rows, or without memberships.

    Returns
    -------
    Clustering or ndarray
        A fit, a membership matrix or whole-number labels, as `fit` was. A fit also predicts with
        the new numbers.

    References
    ----------
    Kuhn, H. W. (1955). The Hungarian method for the assignment problem. Naval Research Logistics
    Quarterly, 2, 83-97.

    Examples
    --------
    >>> may = cf.fcm([[0, 0], [0, 1], [1, 8], [1, 9]], 2)
    >>> rows = [[1, 0], [1, 1], [0, 8], [0, 9]]
    >>> june = cf.fcm(rows, 2)
    >>> june.labels
    array([1, 1, 0, 0])
    >>> cf.renumber(june, like=may, X=rows).labels
    array([0, 0, 1, 1])
    """
    model, given = _read_pair(like, fit, ("like", "fit"), X)
    partners = _match(model, given)
    partners = partners[partners >= 0]
    order = np.append(partners, np.setdiff1d(np.arange(given.n_clusters), partners))
    if isinstance(fit := unwrap(fit), Clustering):
        return permuted(fit, order)
    if given.memberships is not None:
        return given.memberships[:, order]
    return np.append(np.argsort(order), -1)[given.labels]


def _read_pair(a: Any, b: Any, names: tuple[str, str], X: Any) -> tuple[Assignment, Assignment]:
    first, second = read_assignment(a, names[0], X), read_assignment(b, names[1], X)
    sources = [unwrap(each) for each in (a, b)]
    a, b = (X if X is not None and isinstance(s, Clustering) else s for s in sources)
    check_row_order(a, b, names)
    if len(first.labels) != len(second.labels):
        raise ValueError(
            f"{names[0]} has {len(first.labels):,} rows and {names[1]} has {len(second.labels):,}, "
            "but they must be the same rows. For fits of different rows, pass some rows as X."
        )
    for name, each in zip(names, (first, second), strict=True):
        if not 0 < each.n_clusters <= MOST_CLUSTERS:
            raise ValueError(
                f"{name} must have from 1 to {MOST_CLUSTERS:,} clusters, "
                f"but has {each.n_clusters:,}."
            )
    return first, second


def contingency(
    a: NDArray[np.intp], b: NDArray[np.intp], n_a: int, n_b: int, weights: Floats | None = None
) -> NDArray[Any]:
    """The rows with each pair of labels. Label -1 has the first row and column."""
    cells = np.bincount((a + 1) * (n_b + 1) + b + 1, weights, (n_a + 1) * (n_b + 1))
    return cells.reshape(n_a + 1, n_b + 1)


def jaccard_indices(table: NDArray[Any]) -> Floats:
    """From `contingency`, |A ∩ B| / |A ∪ B| for each pair of clusters."""
    either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return np.divide(table, either, out=np.zeros(table.shape), where=table > 0)[1:, 1:]


def _rand_indices(table: NDArray[np.intp]) -> tuple[float, float]:
    def pairs(counts: NDArray[np.intp]) -> int:
        return int((counts * (counts - 1) // 2).sum())

    both, in_a, in_b = pairs(table), pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    total, discordant = pairs(table.sum(keepdims=True)), in_a + in_b - 2 * both
    if discordant == 0:
        return 1.0, 1.0
    by_chance = in_a * (total - in_b) + in_b * (total - in_a)  # discordant pairs, times total
    return 1 - discordant / total, 1 - discordant * total / by_chance


def _fuzzy_rand(a: Assignment, b: Assignment, n_threads: int | None) -> tuple[float, bool]:
    """Row i is paired with rows i + 1 to i + s, round a circle. s = n / 2 gives every pair."""
    n = len(a.labels)
    if n == 1:
        return 1.0, True
    is_exact = n * (n // 2) <= MOST_PAIRS
    rows: Any = slice(None)
    shares = np.ones(n // 2)
    if not is_exact:
        rows = np.random.default_rng(0).choice(n, min(n, MOST_PAIRED_ROWS), replace=False)
        n, shares = len(rows), shares[: MOST_PAIRS // len(rows)]
    elif n % 2 == 0:
        shares[-1] = 0.5  # Opposite rows are paired from both sides.
    check_fits_memory((n, a.n_clusters + b.n_clusters), 24, "Copies of the memberships")
    total = binding.discordance(_positions(a, rows), _positions(b, rows), shares, n_threads)
    return 1 - total / (n * float(shares.sum())), is_exact


def _positions(assignment: Assignment, rows: Any) -> Floats:
    if assignment.memberships is None:  # Different labels lie at least as far apart as any rows.
        return 2.0 * assignment.labels[None, rows]
    columns = assignment.columns(rows)
    noise = 1 - columns.sum(axis=0)
    return np.vstack([columns, noise]) if noise.max() > 1e-5 else columns


def _match(a: Assignment, b: Assignment) -> NDArray[np.intp]:
    if a.memberships is None and b.memberships is None:
        return best_matching(contingency(a.labels, b.labels, a.n_clusters, b.n_clusters)[1:, 1:])
    return best_matching(shared_membership(a, b))


def shared_membership(a: Assignment, b: Assignment) -> Floats:
    """Σᵢ aᵢⱼ·bᵢₖ for each cluster j of `a` and k of `b`."""
    total = np.zeros((a.n_clusters, b.n_clusters))
    for part in slices(len(a.labels), max(total.shape)):
        total += a.columns(part) @ b.columns(part).T
    return total
