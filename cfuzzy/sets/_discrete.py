"""Fuzzy sets on a finite universe."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, Labels, as_floats, first_cell
from cfuzzy._core.sets.binding import evaluate
from cfuzzy._options import choice, flag, real_number
from cfuzzy.sets._algebra import (
    DEFUZZIFIERS,
    METRIC_SYNONYMS,
    METRICS,
    ROUNDING,
    SetAlgebra,
    closeness,
    empty_set_error,
)
from cfuzzy.sets._discrete_extension import arithmetic, image
from cfuzzy.sets._formula import X, Y
from cfuzzy.sets._universe import Universe, is_number

NOTATIONS = {  # one element, what joins two, and what encloses all
    "zadeh": ("{1:g}/{0}", " + ", "{}"),
    "pairs": ("({0}, {1:g})", ", ", "{{{}}}"),
    "vector": ("{1:g}", ", ", "({})"),
}
USAGE = "The forms are FuzzySet({label: degree}) and FuzzySet(degrees, labels)."
MOST_SHOWN = 50


class FuzzySet(SetAlgebra["FuzzySet", Hashable], Mapping[Any, float]):
    """A fuzzy set on a finite universe: a read-only mapping from labels to degrees.

    Combine sets with ``&``, ``|`` and ``~``. Two sets must have the same labels, in any order.

    Parameters
    ----------
    degrees : mapping, pandas.Series or array_like of shape (n,)
        Degrees from 0 to 1. A mapping or Series brings its own labels.
    labels : iterable of hashable, optional
        A distinct label for each degree. By default they are 0, 1, 2, ...

    Attributes
    ----------
    degrees : ndarray of shape (n,)
        The degrees in the order of `labels`, which `np.asarray` also gives.

    References
    ----------
    Zadeh, L. A. (1965). Fuzzy sets. Information and Control, 8, 338-353.

    Examples
    --------
    >>> cheap = cf.FuzzySet({"bus": 1.0, "taxi": 0.1})
    >>> quick = cf.FuzzySet([0.9, 0.3], labels=["taxi", "bus"])
    >>> print(cheap & quick)
    0.3/bus + 0.1/taxi
    """

    degrees: Floats
    _universe: Universe

    def __init__(self, degrees: Any, labels: Iterable[Hashable] | None = None) -> None:
        if isinstance(degrees, Mapping):
            if labels is not None:
                raise TypeError("A mapping has its own labels. Pass either it or two vectors.")
            labels, degrees = tuple(degrees), list(degrees.values())
        elif labels is None and hasattr(degrees, "items"):
            labels = getattr(degrees, "index", None)
        try:
            values = as_floats(degrees, "degrees").copy()
        except (TypeError, ValueError) as error:
            raise type(error)(f"{error} {USAGE}") from None
        if values.ndim != 1 or not values.size:
            raise ValueError(
                f"degrees must be a vector of at least one number, but has shape {values.shape}. "
                + USAGE
            )
        universe = Universe(range(len(values)) if labels is None else labels)
        if len(universe.values) != len(values):
            raise ValueError(
                f"Each label needs one degree, but there are {len(universe.values)} labels "
                f"and {len(values)} degrees."
            )
        if not (values.min() >= 0 and values.max() <= 1):
            (row,) = first_cell(~((values >= 0) & (values <= 1)))
            raise ValueError(
                f"The degree of {universe.labels[row]!r:.60} is {values[row]}, "
                f"but degrees must lie in [0, 1]. {USAGE}"
            )
        values.setflags(write=False)
        vars(self).update(degrees=values, _universe=universe)

    def _with(self, degrees: Floats) -> "FuzzySet":
        result = object.__new__(FuzzySet)
        degrees.setflags(write=False)
        fields = result.__dict__
        fields["degrees"], fields["_universe"] = degrees, self._universe
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return FuzzySet, (self.degrees, self._universe.values)

    @property
    def labels(self) -> Labels:
        """The universe, as a tuple.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).labels
        ('a', 'b')
        """
        return self._universe.labels

    def __getitem__(self, label: Hashable) -> float:
        return self.degrees.item(self._universe.position(label))

    def __call__(self, label: Hashable) -> float:
        """The degree of a label. Unlike ``self[label]``, it is 0 outside the universe.

        Parameters
        ----------
        label : hashable
            The element to look up.

        Returns
        -------
        float

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1})("c")
        0.0
        """
        return self.get(label, 0.0)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.degrees)

    def __hash__(self) -> int:
        return hash(frozenset(self.labels))  # Equality forgives rounding in the degrees.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.degrees, dtype) if copy else np.asarray(self.degrees, dtype)

    def _as_text(self, element: str, joint: str, most: int | None) -> str:
        pairs = zip(self._universe.values[:most], self.degrees[:most], strict=True)
        parts = [element.format(_plain(label), degree) for label, degree in pairs]
        return joint.join(parts if len(parts) == len(self) else [*parts, "..."])

    def __format__(self, notation: str) -> str:
        """The whole set in "zadeh", "pairs" or "vector" notation."""
        if not notation:
            return str(self)
        element, joint, whole = NOTATIONS[choice(notation, "The notation", NOTATIONS)]
        return whole.format(self._as_text(element, joint, None))

    def __str__(self) -> str:
        return self._as_text(*NOTATIONS["zadeh"][:2], MOST_SHOWN)

    def __repr__(self) -> str:
        return f"FuzzySet({{{self._as_text('{0!r}: {1!s}', ', ', MOST_SHOWN)}}})"

    def _aligned(self, other: Any) -> Floats:
        """Another set's degrees in the order of these labels."""
        if isinstance(other, FuzzySet):
            if other._universe.order is self._universe.order:
                return other.degrees
            return other.degrees[self._universe.index_in(other._universe)]
        if not is_number(other):
            raise mixed_kinds_error(self, other)
        return np.full_like(self.degrees, real_number(other, "A constant degree", 0, 1))

    def _combine(self, other: Any, operation: bytes) -> "FuzzySet":
        return self._with(evaluate(X + Y + operation, self.degrees, self._aligned(other)))

    def _modify(self, operation: bytes, wording: str) -> "FuzzySet":
        return self._with(evaluate(X + operation, self.degrees))

    @property
    def _rounding(self) -> float:
        return ROUNDING if self.degrees.itemsize == 8 else 3e-7

    def _is_comparable(self, other: object) -> bool:
        return isinstance(other, FuzzySet) and self._universe.has_same_labels(other._universe)

    def _is_within(self, other: "FuzzySet") -> bool:
        excess = (self.degrees - self._aligned(other)).max()
        return bool(excess <= max(self._rounding, other._rounding))

    def _height(self) -> float:
        return self.height

    @cached_property
    def height(self) -> float:
        """The largest degree.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).height
        1.0
        """
        return float(self.degrees.max())

    def _reaching(self, alpha: float, strong: bool = False) -> Any:
        slack = alpha * self._rounding
        return self.degrees > alpha + slack if strong else self.degrees >= alpha - slack

    def cut(self, alpha: float, *, strong: bool = False) -> list[Hashable]:
        """The α-cut: the labels whose degree is at least `alpha`.

        Parameters
        ----------
        alpha : float
            A degree from 0 to 1.
        strong : bool, default False
            Whether the degree must be above `alpha`.

        Returns
        -------
        list
            Labels, in the set's order.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).cut(0.5)
        ['b']
        """
        alpha, strong = real_number(alpha, "alpha", 0, 1), flag(strong, "strong")
        return self._universe.select(self._reaching(alpha, strong))

    def cardinality(self) -> float:
        """The size of the set: the sum of its degrees.

        Returns
        -------
        float

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).cardinality()
        1.25
        """
        return float(self.degrees.sum(dtype=np.float64))

    @property
    def is_convex(self) -> bool:
        """Whether the degrees never fall and then rise. Numeric labels are taken in order.

        Examples
        --------
        >>> cf.FuzzySet([1, 0.2, 0.6]).is_convex
        False
        """
        return has_one_peak(self.degrees[self._universe.rising], self._rounding)

    def distance(self, other: "FuzzySet", metric: str = "hamming") -> float:
        """How far apart the degrees a and b of two sets are.

        Parameters
        ----------
        other : FuzzySet
            A set with the same labels.
        metric : {"hamming", "euclidean", "chebyshev"}, default "hamming"
            ``Σ|a - b|``, ``√Σ(a - b)²`` or ``max|a - b|``. "manhattan" also means "hamming".

        Returns
        -------
        float

        Examples
        --------
        >>> cf.FuzzySet([0.25, 1]).distance(cf.FuzzySet([0.5, 0.5]))
        0.75
        """
        gaps = np.subtract(self.degrees, self._aligned(other), dtype=np.float64)
        metric = choice(metric, "metric", METRICS, METRIC_SYNONYMS)
        if metric == "euclidean":
            return math.sqrt(gaps.dot(gaps))
        np.abs(gaps, out=gaps)
        return float(gaps.sum() if metric == "hamming" else gaps.max())

    def closeness(self, other: "FuzzySet", method: str = "min-over-max") -> float:
        """How alike two sets are, from 0 to 1.

        Parameters
        ----------
        other : FuzzySet
            A set with the same labels.
        method : str, default "min-over-max"
            For degrees a and b, "min-over-max" is ``Σ min(a, b) / Σ max(a, b)``,
            "arithmetic-mean-min" is ``2 Σ min(a, b) / Σ (a + b)``, and "lattice" is
            ``min(max min(a, b), 1 - min max(a, b))``. A metric of `distance` gives 1 minus that
            distance, as a share of the largest possible.

        Returns
        -------
        float

        References
        ----------
        Ross, T. J. (2010). Fuzzy Logic with Engineering Applications, 3rd edition. Wiley.

        Examples
        --------
        >>> cf.FuzzySet([0.25, 1]).closeness(cf.FuzzySet([0.5, 0.5]))
        0.5
        """
        return closeness(self, other, method, len(self))

    def defuzzify(self, method: str = "centroid") -> float:
        """One number that stands for a set whose labels are numbers.

        Parameters
        ----------
        method : {"centroid", "bisector", "som", "mom", "lom"}, default "centroid"
            The weighted mean, the weighted median, or the smallest, mean or largest of the labels
            whose degree is highest.

        Returns
        -------
        float

        References
        ----------
        Ross, T. J. (2010). Fuzzy Logic with Engineering Applications, 3rd edition. Wiley.

        Examples
        --------
        >>> cf.FuzzySet({10: 0.25, 20: 1}).defuzzify()
        18.0
        """
        choice(method, "method", DEFUZZIFIERS)
        x = self._universe.numbers_for("Defuzzification")
        if self.height == 0:
            raise empty_set_error()
        if method == "centroid":
            return float(x.dot(self.degrees)) / self.cardinality()
        if method == "bisector":
            order = self._universe.rising
            x, running = x[order], self.degrees[order].cumsum(dtype=np.float64)
            half, slack = running[-1] / 2, running[-1] * ROUNDING
            first, last = running.searchsorted((half - slack, half + slack))
            return float(x[first] + x[last]) / 2
        maxima = x[self._reaching(self.height)]
        if method == "mom":
            return float(maxima.sum()) / len(maxima)
        return float(maxima.min() if method == "som" else maxima.max())

    def extend(self, function: Callable[..., Hashable], *others: "FuzzySet") -> "FuzzySet":
        """The image of one or more sets under a function, by the extension principle.

        The degree of y is the largest ``min(A(a), B(b), ...)`` with ``function(a, b, ...) == y``.

        Parameters
        ----------
        function : callable
            Takes one label from this set and one from each other, and returns a label.
        *others : FuzzySet
            The sets of the function's further arguments.

        Returns
        -------
        FuzzySet

        References
        ----------
        Zadeh, L. A. (1975). The concept of a linguistic variable and its application to approximate
        reasoning, part I. Information Sciences, 8, 199-249.

        Examples
        --------
        >>> cf.FuzzySet({-1: 0.25, 1: 0.5, 2: 1}).extend(abs)
        FuzzySet({1: 0.5, 2: 1.0})
        """
        sets = (self, *others)
        for other in others:
            if not isinstance(other, FuzzySet):
                raise mixed_kinds_error(self, other)
        universes, degrees = [each._universe for each in sets], [each.degrees for each in sets]
        return FuzzySet(*image(function, universes, degrees))

    def _calculate(self, symbol: str, other: Any, reflected: bool = False) -> "FuzzySet":
        if is_number(other):
            other = FuzzySet(np.ones(1, self.degrees.dtype), [other])
        if not isinstance(other, FuzzySet):
            raise mixed_kinds_error(self, other)
        a, b = (other, self) if reflected else (self, other)
        x, y = (each._universe.numbers_for("Arithmetic") for each in (a, b))
        if symbol == "/" and b(0) > 0:
            raise ZeroDivisionError(f"The divisor holds 0 with degree {b(0)}.")
        return FuzzySet(*arithmetic(symbol, x, a.degrees, y, b.degrees))


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.number) else label


def has_one_peak(degrees: Floats, rounding: float) -> bool:
    """Whether no degree lies in a dip, by more than this share of the height."""
    peak = degrees.argmax()
    slack = rounding * degrees[peak]
    for flank in degrees[: peak + 1], degrees[peak:][::-1]:
        fall = (flank[:-1] - flank[1:]).max(initial=0)
        if fall > slack or (fall > 0 and (np.maximum.accumulate(flank) - flank).max() > slack):
            return False
    return True


def mixed_kinds_error(one: object, other: object) -> TypeError:
    if isinstance(other, SetAlgebra):
        return TypeError(
            "A FuzzySet and a membership function have different universes. "
            "Make the function discrete with function.sample(fuzzy_set.labels)."
        )
    kind = "FuzzySet" if isinstance(one, FuzzySet) else "membership function"
    return TypeError(f"Expected another {kind}, but got {other!r:.60}.")
