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
from cfuzzy.relations._similarity import Comparison, scaled_data


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False, repr=False)
class ClosureTree:
    """The nested classes that cuts of a closure give, from `closure_clustering`.

    `order` lists the rows so that every class of every cut is a run, and `links[p]` is the level
    at which `order[p]` and `order[p + 1]` come into one class. `names` label the rows, if given.
    """

    order: NDArray[np.intp]
    links: Floats
    names: Labels | None = None
    _data: Floats | None = None
    _scale: str = "max"

    @cached_property
    def levels(self) -> Floats:
        """1 and each lower level λ at which classes merge, falling."""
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
        """The number of classes at each of `levels`."""
        rising = np.sort(self.links).astype(np.float64)
        return _frozen(1 + rising.searchsorted(lowest_equal(self.levels, self.links.dtype)))

    def labels(
        self, level: float | None = None, *, n_classes: int | None = None
    ) -> NDArray[np.intp]:
        """Each row's class in the cut at a level, or in the one with so many classes.

        Classes are numbered from 0, in the order of their first rows.
        """
        if (level is None) == (n_classes is None):
            raise TypeError("Pass either a level, as in labels(0.7), or n_classes.")
        if n_classes is not None:
            level = self._level_with(whole_number(n_classes, "n_classes", 1, len(self.order)))
        elif isinstance(level, int) and level > 1:
            raise ValueError(f"level must lie in [0, 1], but got {level}. Try n_classes={level}.")
        floor = lowest_equal(real_number(level, "level", 0, 1), self.links.dtype)
        is_start = np.concatenate([[True], np.asarray(self.links, np.float64) < floor])
        first_rows = np.minimum.reduceat(self.order, is_start.nonzero()[0])
        labels = np.empty_like(self.order)
        labels[self.order] = first_rows.argsort().argsort()[is_start.cumsum() - 1]
        return labels

    def classes(
        self, level: float | None = None, *, n_classes: int | None = None
    ) -> list[list[Hashable]]:
        """The same cut as `labels`, as a list of each class's row names or row numbers."""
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
                f"{self.levels[index]:.6g}. Ask for {nearest}."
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
        """The tree as a SciPy linkage matrix, with heights 1 - λ."""
        first, second, start, _, end = self._merges.T
        heights = 1 - np.sort(self.links)[::-1].astype(np.float64)
        columns = [np.minimum(first, second), np.maximum(first, second), heights, end - start]
        return np.stack(columns, axis=1)

    def f_statistics(self, X: Any = None, scale: str | None = None) -> NDArray[np.float64]:
        """F = (between / (r - 1)) / (within / (n - r)) for the r classes at each of `levels`.

        A tree built from a relation needs the data X, which are scaled as in `similarity_matrix`.
        `scale` defaults to the one that the tree was built with, or else to "max".
        F is NaN for one class and for n, and infinite if every class holds only equal rows.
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
        """The level with the largest F statistic, among cuts with at most `max_classes`.

        The default is 2√n classes: beyond that, F rewards cuts that pair off near-duplicates.
        """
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
        rows, labels = scaled_data(data, self._scale if scale is None else scale), data.axes[0]
        if labels is None or self.names is None:
            return rows
        order = reordering(labels, self.names, "rows of X", "rows of the tree")
        return rows if order is None else rows[order]

    def __repr__(self) -> str:
        cuts = [
            f"{level:.4g}: {count}"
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
    """The classes of a similarity relation's transitive closure, at every level.

    Given a `method` of `similarity_matrix` (and its `scale` and `c`), the first argument is the
    data instead. The relation is then never stored, so memory grows only with the data.
    """
    if choice(method, "method", ("precomputed", *binding.MEASURES)) == "precomputed":
        if scale is not None or c is not None:
            raise ValueError("scale and c apply to data. Pass a similarity method with them.")
        source, data, scale = _similarity_relation(R, n_threads), None, "max"
        order, links = _empty_chain(source.values)
        binding.chain(source.values, order, links)
    else:
        scale = "max" if scale is None else scale
        comparison = Comparison(R, method, scale, c)
        source, data = comparison.data, comparison.data.values.copy()
        order, links = _empty_chain(comparison.rows)
        comparison.check_slope(
            binding.chain_of_data(
                comparison.rows, comparison.measure, comparison.slope, order, links, n_threads
            )
        )
    names = source.axes[0] if data is not None or source.axes[0] is not None else source.axes[1]
    names = None if names is None else tuple(names)
    return ClosureTree(_frozen(order), _frozen(links[1:]), names, data, scale)


def _empty_chain(rows: Floats) -> tuple[NDArray[np.intp], Floats]:
    return np.empty(len(rows), np.intp), np.empty(len(rows), rows.dtype)
