"""Clustering by the cuts of a similarity relation's transitive closure."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats, Labels, first_cell, place
from cfuzzy._core import threads
from cfuzzy._core.relations import binding
from cfuzzy._options import choice, real_number, whole_number
from cfuzzy.relations._operands import Operand, reordering, square
from cfuzzy.relations._properties import reflexive, symmetric
from cfuzzy.relations._rounding import lowest_equal
from cfuzzy.relations._similarity import SCALES, Similarity, scaled_data

_PRINTED = 5e-7  # the most that printing six decimals moves a level


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False, repr=False)
class ClosureTree:
    """The nested classes that cuts of a closure give, from `closure_clustering`.

    Attributes
    ----------
    order : ndarray of shape (n,)
        The rows, listed so that every class of every cut is a run.
    links : ndarray of shape (n - 1,)
        ``links[p]`` is the level at which ``order[p]`` and ``order[p + 1]`` come into one class.
    names : tuple or None
        The rows' labels.

    Examples
    --------
    >>> cf.closure_clustering([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]])
    ClosureTree(3 rows; classes by level: 1: 3, 0.8: 2, 0.5: 1)
    """

    order: NDArray[np.intp]
    links: Floats
    names: Labels | None = None
    _data: Floats | None = None
    _scale: str = "max"  # It applies only to a tree that has its data.

    @cached_property
    def levels(self) -> Floats:
        """1 and each lower level λ at which classes merge, falling.

        Examples
        --------
        >>> cf.closure_clustering([[1, 0.8], [0.8, 1]]).levels
        array([1. , 0.8])
        """
        levels, floor = [1.0], lowest_equal(1.0, self.links.dtype)
        falling = np.sort(self.links)[::-1].astype(np.float64)
        floors = lowest_equal(falling, self.links.dtype)
        for link, its_floor in zip(falling.tolist(), floors.tolist(), strict=True):
            if link < floor:
                levels.append(link)
                floor = its_floor
        return _frozen(np.array(levels))

    @cached_property
    def n_classes(self) -> NDArray[np.intp]:
        """The number of classes at each of `levels`.

        Examples
        --------
        >>> cf.closure_clustering([[1, 0.8], [0.8, 1]]).n_classes
        array([2, 1])
        """
        rising = np.sort(self.links).astype(np.float64)
        return _frozen(1 + rising.searchsorted(lowest_equal(self.levels, self.links.dtype)))

    def labels(
        self, level: float | None = None, *, n_classes: int | None = None
    ) -> NDArray[np.intp]:
        """Give each row's class in one cut.

        Parameters
        ----------
        level : float, optional
            The level λ of the cut. One of `levels`, rounded to six decimals or more, means that
            level itself.
        n_classes : int, optional
            In place of `level`, the number of classes wanted.

        Returns
        -------
        ndarray of shape (n,)
            Classes numbered from 0, in the order of their first rows.

        Examples
        --------
        >>> cf.closure_clustering([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]]).labels(0.6)
        array([0, 0, 1])
        """
        if (level is None) == (n_classes is None):
            raise TypeError("Pass either a level, as in labels(0.7), or n_classes.")
        if n_classes is not None:
            level = self._level_with(whole_number(n_classes, "n_classes", 1, len(self.order)))
        elif isinstance(level, int) and level > 1:
            raise ValueError(f"level must lie in [0, 1], but got {level}. Try n_classes={level}.")
        is_start = np.concatenate([[True], self._broken_links(real_number(level, "level", 0, 1))])
        first_rows = np.minimum.reduceat(self.order, is_start.nonzero()[0])
        labels = np.empty_like(self.order)
        labels[self.order] = first_rows.argsort().argsort()[is_start.cumsum() - 1]
        return labels

    def _broken_links(self, level: float) -> NDArray[np.bool_]:
        """The links that the cut at a level breaks."""
        links = np.append(self.links.astype(np.float64, copy=False), 1.0)
        nearest = float(links[abs(links - level).argmin()])
        if abs(nearest - level) <= min(_PRINTED, level / 1000):
            level = min(level, nearest)
        return links[:-1] < lowest_equal(level, self.links.dtype)

    def _printed(self, level: float) -> str:
        """The level with as few digits, from four, as still give its cut."""
        count = self._broken_links(level).sum()
        texts = (f"{level:.{digits}g}" for digits in range(4, 18))
        return next(text for text in texts if self._broken_links(float(text)).sum() == count)

    def classes(
        self, level: float | None = None, *, n_classes: int | None = None
    ) -> list[list[Hashable]]:
        """List the members of each class in one cut.

        Parameters
        ----------
        level, n_classes
            As in `labels`.

        Returns
        -------
        list of lists
            Each class's row names, or row numbers.

        Examples
        --------
        >>> tree = cf.closure_clustering([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]])
        >>> tree.classes(n_classes=2)
        [[0, 1], [2]]
        """
        labels = self.labels(level, n_classes=n_classes).tolist()
        classes: list[list[Hashable]] = [[] for _ in range(max(labels) + 1)]
        for name, label in zip(self.names or range(len(labels)), labels, strict=True):
            classes[label].append(name)
        return classes

    def _level_with(self, n_classes: int) -> float:
        counts = self.n_classes
        index = int((counts > n_classes).sum())
        if counts[index] != n_classes:
            nearest = " or ".join(map(str, counts[max(index - 1, 0) : index + 1][::-1]))
            raise ValueError(
                f"No cut gives {n_classes} classes, because several merge at the level "
                f"{self._printed(self.levels[index])}. Ask for {nearest}."
            )
        return float(self.levels[index])

    @cached_property
    def _merges(self) -> NDArray[np.intp]:
        """A row for each merge, strongest first: its two nodes, and their runs' three bounds."""
        n = len(self.order)
        node_at, start_of, end_of = self.order.tolist(), list(range(-1, n)), list(range(1, n + 1))
        merges: list[int] = []
        for node, middle in enumerate(((-self.links).argsort(kind="stable") + 1).tolist(), n):
            start, end = start_of[middle], end_of[middle]
            merges += node_at[start], node_at[middle], start, middle, end
            node_at[start], start_of[end], end_of[start] = node, start, end
        return np.array(merges, np.intp).reshape(-1, 5)

    @property
    def linkage(self) -> NDArray[np.float64]:
        """The tree as a SciPy linkage matrix, with heights 1 - λ.

        Examples
        --------
        >>> cf.closure_clustering([[1, 0.75], [0.75, 1]]).linkage
        array([[0.  , 1.  , 0.25, 2.  ]])
        """
        first, second, start, _, end = self._merges.T
        heights = 1 - np.sort(self.links)[::-1].astype(np.float64)
        columns = [np.minimum(first, second), np.maximum(first, second), heights, end - start]
        return np.stack(columns, axis=1)

    def f_statistics(self, X: Any = None, scale: str | None = None) -> NDArray[np.float64]:
        """Say how well each cut separates the data.

        F = (between / (r - 1)) / (within / (n - r)), from the sums of squares of r classes.

        Parameters
        ----------
        X : array_like of shape (n, features), optional
            The data. A tree built from data has its own.
        scale : {"max", "range", "z-score", "none"}, optional
            How to scale X, as in `similarity_matrix`. A tree built from data has its own. A tree
            built from a relation needs the one that the relation was made with.

        Returns
        -------
        ndarray
            F at each of `levels`. It is NaN for one class and for n, and infinite if every class
            holds only equal rows.

        Examples
        --------
        >>> cf.closure_clustering([0, 2, 9, 10], "euclidean").f_statistics().round()
        array([nan, 74., 58., nan])
        """
        rows = self._rows(X, scale)[self.order].astype(np.float64)
        rows = np.ldexp(rows, -np.frexp(np.abs(rows).max())[1])
        rows -= rows.mean(0)
        sums = np.concatenate([np.zeros_like(rows[:1]), rows.cumsum(0)])
        # A merge adds n₁n₂ / (n₁ + n₂) · |mean₁ - mean₂|² to the sum of squares within classes.
        start, middle, end = self._merges.T[2:, :, None]
        gaps = (sums[middle[:, 0]] - sums[start[:, 0]]) / (middle - start)
        gaps -= (sums[end[:, 0]] - sums[middle[:, 0]]) / (end - middle)
        costs = (np.square(gaps) * ((middle - start) * (end - middle) / (end - start))).sum(1)
        cumulative = np.concatenate([[0], costs.cumsum()])
        n, r, total = len(rows), self.n_classes, cumulative[-1]
        within = cumulative[n - r]
        within[within < 1e-24 * total] = 0
        with np.errstate(divide="ignore", invalid="ignore"):
            return ((total - within) / (r - 1)) / (within / (n - r))

    def best_level(
        self, X: Any = None, scale: str | None = None, *, max_classes: int | None = None
    ) -> float:
        """Choose the level with the largest F statistic.

        Parameters
        ----------
        X, scale
            As in `f_statistics`. `scale` may be left out if every scale gives the same level.
        max_classes : int, optional
            The most classes to consider. The default is 2√n: beyond that, F rewards cuts that
            pair off near-duplicates.

        Returns
        -------
        float
            One of `levels`.

        Examples
        --------
        >>> tree = cf.closure_clustering([0, 1, 2, 8, 9, 10], "euclidean")
        >>> tree.labels(tree.best_level())
        array([0, 0, 0, 1, 1, 1])
        """
        if scale is None and self._data is None:
            choices = {self.best_level(X, each, max_classes=max_classes) for each in SCALES}
            if len(choices) == 1:
                return choices.pop()
        statistics = self.f_statistics(X, scale)
        defined = ~np.isnan(statistics)
        if not defined.any():
            raise ValueError("No level is best: every cut gives one class, or one for each row.")
        fewest = int(self.n_classes[defined].min())
        if max_classes is None:
            max_classes = max(math.isqrt(4 * len(self.order)), fewest)
        allowed = defined & (self.n_classes <= whole_number(max_classes, "max_classes", fewest))
        return float(self.levels[allowed][statistics[allowed].argmax()])

    def _rows(self, X: Any, scale: str | None) -> Floats:
        if X is None:
            if self._data is None:
                raise TypeError("This tree was built from a relation. Pass the data X behind it.")
            X = self._data
        data, n = Operand(X, "X"), len(self.order)
        if len(data.values) != n:
            raise ValueError(f"X must have the tree's {n} rows, but has {len(data.values)}.")
        if scale is None and self._data is None:
            raise TypeError(
                "This tree was built from a relation, and the answer depends on how X is scaled. "
                "Pass the scale that the relation was made with; similarity_matrix uses "
                "scale='max' by default."
            )
        rows, labels = scaled_data(data, self._scale if scale is None else scale), data.axes[0]
        if labels is None or self.names is None:
            return rows
        order = reordering(labels, self.names, "rows of X", "rows of the tree")
        return rows if order is None else rows[order]

    def __repr__(self) -> str:
        cuts = [
            f"{self._printed(level)}: {count}"
            for level, count in zip(self.levels[-8:], self.n_classes[-8:], strict=True)
        ]
        listed = ", ".join(["..."] * (len(self.levels) > 8) + cuts)
        return f"ClosureTree({len(self.order)} rows; classes by level: {listed})"


def _similarity_relation(R: Any, n_threads: int | None) -> Operand:
    threads.resolve(n_threads)  # first, since the advice below is about R
    try:
        relation = square(R, "R")
        values = relation.values
        if not symmetric(relation, n_threads):
            gaps = np.abs(values - values.T)
            i, j = first_cell(gaps == gaps.max())
            raise ValueError(
                f"R must be symmetric, but has {values[i, j]} at {place((i, j))} "
                f"and {values[j, i]} at {place((j, i))}."
            )
        if not reflexive(relation):
            i = int(values.diagonal().argmin())
            raise ValueError(
                f"R must be a similarity, with 1 on its diagonal, but has {values[i, i]} at "
                f"{place((i, i))}. For distances D, pass 1 - D / D.max()."
            )
    except ValueError as error:
        raise ValueError(f"{error} To cluster rows of data, pass a similarity method.") from None
    return relation


def closure_clustering(
    R: Any,
    method: str = "precomputed",
    scale: str | None = None,
    *,
    c: float | None = None,
    n_threads: int | None = None,
) -> ClosureTree:
    """Find the classes of a similarity relation's transitive closure, at every level.

    Parameters
    ----------
    R : array_like of shape (n, n), or (n, features) with a `method`
        A reflexive and symmetric relation, or else the data.
    method : str
        "precomputed", or a method of `similarity_matrix`. The relation is then never stored, so
        memory grows only with the data.
    scale, c
        With a `method`, as in `similarity_matrix`.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ClosureTree

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> cf.closure_clustering([[1, 2], [1, 3], [8, 9]], "euclidean").classes(n_classes=2)
    [[0, 1], [2]]
    """
    if choice(method, "method", ("precomputed", *binding.MEASURES)) == "precomputed":
        if scale is not None or c is not None:
            raise ValueError("scale and c apply to data. Pass a similarity method with them.")
        source, data, scale = _similarity_relation(R, n_threads), None, "max"
        order, links = _empty_chain(source.values)
        binding.chain(source.values, order, links)
    else:
        scale = "max" if scale is None else scale
        similarity = Similarity(R, method, scale, c)
        source, data = similarity.data, similarity.data.values.copy()
        order, links = _empty_chain(similarity.rows)
        similarity.check_slope(
            binding.chain_of_data(
                similarity.rows, similarity.measure, similarity.slope, order, links, n_threads
            )
        )
    names = source.axes[0] if data is not None or source.axes[0] is not None else source.axes[1]
    names = None if names is None else tuple(names)
    return ClosureTree(_frozen(order), _frozen(links[1:]), names, data, scale)


def _empty_chain(rows: Floats) -> tuple[NDArray[np.intp], Floats]:
    return np.empty(len(rows), np.intp), np.empty(len(rows), rows.dtype)
