"""Fuzzy sets on the real line, and what can be measured on them."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, as_floats
from cfuzzy._core.sets import binding
from cfuzzy._core.sets.binding import TURNS, ZEROS, evaluate_one
from cfuzzy._options import choice, flag, real_number
from cfuzzy.sets import _outline
from cfuzzy.sets._algebra import (
    DEFUZZIFIERS,
    METRIC_SYNONYMS,
    METRICS,
    ROUNDING,
    SetAlgebra,
    closeness,
    empty_set_error,
)
from cfuzzy.sets._discrete import FuzzySet, has_one_peak
from cfuzzy.sets._formula import DIFFERENCE, run, step
from cfuzzy.sets._outline import Bounds, Interval


class MembershipFunction(SetAlgebra["MembershipFunction", Interval]):
    """A fuzzy set on the real line. Call it on a number or an array for the degrees.

    Make one with `triangle`, `gaussian` and the like. Combine sets with ``&``, ``|`` and ``~``,
    and calculate with them as fuzzy numbers with ``+``, ``-``, ``*`` and ``/``. A set is held as a
    formula, never as samples, and cannot be changed.

    References
    ----------
    Zadeh, L. A. (1965). Fuzzy sets. Information and Control, 8, 338-353.

    Examples
    --------
    >>> pleasant = cf.triangle(15, 22, 28) & ~cf.trapezoid(24, 30, np.inf, np.inf)
    >>> pleasant(25)
    0.5
    >>> pleasant([10, 22])
    array([0., 1.])
    """

    _formula: bytes
    _n_shapes = 1
    _nesting = 0
    _stack_depth = 1

    @cached_property
    def _outline(self) -> Floats:
        return self._trace()

    @abstractmethod
    def _trace(self) -> Floats: ...

    @abstractmethod
    def _operand(self, other: object) -> "MembershipFunction":
        """The other set of an operation. A number is a constant degree."""

    @abstractmethod
    def _image(self, function: Callable[[Floats], ArrayLike]) -> "MembershipFunction": ...

    @abstractmethod
    def _moved(self, move: Callable[[float], float], scale: float) -> "MembershipFunction":
        """The set under x -> move(x), a straight line of this slope."""

    @overload
    def __call__(self, x: float) -> float: ...

    @overload
    def __call__(self, x: ArrayLike) -> Floats: ...

    def __call__(self, x: ArrayLike) -> float | Floats:
        """The degree of membership of each x.

        Parameters
        ----------
        x : float or array_like
            Positions on the real line.

        Returns
        -------
        float or ndarray
            Degrees from 0 to 1, in the shape of `x`. float32 stays float32, and NaN gives NaN.

        Examples
        --------
        >>> cf.triangle(0, 2, 4)([1, 2, 5])
        array([0.5, 1. , 0. ])
        """
        if isinstance(x, float) or type(x) is int:
            return evaluate_one(self._formula, x)
        result = run(self._formula, as_floats(x, "x"))
        return result if result.ndim else float(result)

    def sample(self, x: Sequence[float] | NDArray[Any]) -> FuzzySet:
        """The discrete set that has this set's degrees at some points.

        Parameters
        ----------
        x : array_like of shape (n,)
            Distinct numbers, which become the labels.

        Returns
        -------
        FuzzySet

        Examples
        --------
        >>> cf.triangle(0, 2, 4).sample([1, 2])
        FuzzySet({1: 0.5, 2: 1.0})
        """
        return FuzzySet(self(x), x)

    def __bool__(self) -> bool:
        raise TypeError(
            "A fuzzy set is neither true nor false. Use &, | and ~ for and, or and not."
        )

    def __hash__(self) -> int:
        # Equal sets can differ in form and by rounding, so only coarse degrees may be hashed.
        x = np.sinh(np.arange(-64, 64) * 0.13)
        return hash(np.round(self(x) * (100 * math.pi)).astype(int).tobytes())

    def extend(self, function: Callable[[Floats], ArrayLike]) -> "MembershipFunction":
        """The image of the set under a function, by the extension principle.

        The degree of y is the largest degree of any x for which ``function(x) == y``.

        Parameters
        ----------
        function : callable
            Takes an array and returns one of the same shape. It must be continuous on the set's
            support, but need not be monotonic.

        Returns
        -------
        MembershipFunction
            A piecewise-linear set, within 1e-6 in degree.

        References
        ----------
        Zadeh, L. A. (1975). The concept of a linguistic variable and its application to approximate
        reasoning, part I. Information Sciences, 8, 199-249.

        Examples
        --------
        >>> squared = cf.triangle(-1, 0, 1).extend(np.square)
        >>> round(squared(0.25), 4)
        0.5
        """
        return self._image(function)

    def _minus(self, other: "MembershipFunction", then: bytes = b"") -> tuple[bytes, Floats]:
        """The formula of self - other, and an outline that has a knot at each change of sign."""
        formula = self._formula + other._formula + then + DIFFERENCE
        points = _outline.merged(self._outline[:, 0], other._outline[:, 0])
        return formula, binding.trace(formula, points, TURNS | ZEROS)

    def _is_comparable(self, other: object) -> bool:
        return isinstance(other, MembershipFunction)

    def _is_within(self, other: "MembershipFunction") -> bool:
        if self._formula == self._operand(other)._formula:
            return True
        return bool(self._minus(other)[1][:, 1:].max() <= ROUNDING)

    def _outline_within(self, universe: Interval | None) -> Floats:
        return _outline.restricted(self._formula, self._outline, universe)

    def _height(self, universe: Interval | None) -> float:
        return float(self._outline_within(universe)[:, 1:].max())

    @cached_property
    def height(self) -> float:
        """The least upper bound of the degrees.

        Examples
        --------
        >>> (cf.triangle(0, 2, 4) & cf.triangle(2, 4, 6)).height
        0.5
        """
        return self._height(None)

    def _bounds(self, alpha: float, strong: bool) -> Bounds:
        return binding.cut(self._formula, self._outline, alpha, alpha * ROUNDING, strong)

    def _core_or_support(self, core: bool) -> Bounds:
        """The core or the support. Subclasses that know them better than rounding does say so."""
        return self._bounds(float(core), not core)

    def cut(self, alpha: float, *, strong: bool = False) -> list[Interval]:
        """The α-cut: where the degree is at least `alpha`.

        Parameters
        ----------
        alpha : float
            A degree from 0 to 1.
        strong : bool, default False
            Whether the degree must be above `alpha`.

        Returns
        -------
        list of (float, float)
            Intervals from left to right. An end may be infinite. To learn whether a finite end
            belongs to the cut, look at its degree.

        Examples
        --------
        >>> cf.triangle(0, 2, 4).cut(0.5)
        [(1.0, 3.0)]
        """
        alpha, strong = real_number(alpha, "alpha", 0, 1), flag(strong, "strong")
        if alpha == (0 if strong else 1):
            return _outline.intervals(self._core_or_support(core=not strong))
        return _outline.intervals(self._bounds(alpha, strong))

    @property
    def is_convex(self) -> bool:
        """Whether the degree never falls and then rises, so that each cut is one interval.

        Examples
        --------
        >>> (cf.triangle(0, 1, 2) | cf.triangle(2, 3, 4)).is_convex
        False
        """
        return has_one_peak(self._outline[:, 1:].ravel(), ROUNDING)

    def cardinality(self, universe: Interval | None = None) -> float:
        """The area under the membership function.

        Parameters
        ----------
        universe : (float, float), optional
            The interval to measure on. By default it is the whole line.

        Returns
        -------
        float

        Examples
        --------
        >>> round(cf.triangle(0, 2, 4).cardinality(), 9)
        2.0
        """
        return _area(self._formula, self._outline_within(universe))

    def distance(
        self, other: "MembershipFunction", metric: str = "hamming", universe: Interval | None = None
    ) -> float:
        """How far apart the degrees a and b of two sets are.

        Parameters
        ----------
        other : MembershipFunction
            The second set.
        metric : {"hamming", "euclidean", "chebyshev"}, default "hamming"
            ``∫|a - b|``, ``√∫(a - b)²`` or ``sup|a - b|``. "manhattan" also means "hamming".
        universe : (float, float), optional
            The interval to measure on. By default it is the whole line.

        Returns
        -------
        float

        Examples
        --------
        >>> cf.triangle(0, 2, 4).distance(cf.triangle(1, 3, 5), "chebyshev")
        0.5
        """
        metric = choice(metric, "metric", METRICS, METRIC_SYNONYMS)
        formula, outline = self._minus(self._operand(other))
        outline = _outline.restricted(formula, outline, universe)
        if metric == "chebyshev":
            return float(abs(outline[:, 1:]).max())
        if metric == "hamming":
            return _area(formula, outline)
        outline[:, 1:] **= 2
        return math.sqrt(_area(formula + step("power", 2), outline))

    def closeness(
        self,
        other: "MembershipFunction",
        method: str = "min-over-max",
        universe: Interval | None = None,
    ) -> float:
        """How alike two sets are, from 0 to 1.

        Parameters
        ----------
        other : MembershipFunction
            The second set.
        method : str, default "min-over-max"
            "min-over-max" is the area of the intersection over that of the union, and
            "arithmetic-mean-min" is that area over the sets' mean area. "lattice" is the smaller of
            the intersection's height and 1 minus the union's lowest degree. A metric of `distance`
            gives 1 minus that distance, as a share of the largest possible on the universe.
        universe : (float, float), optional
            The interval to measure on. By default it is the whole line.

        Returns
        -------
        float

        References
        ----------
        Ross, T. J. (2010). Fuzzy Logic with Engineering Applications, 3rd edition. Wiley.

        Examples
        --------
        >>> round(cf.triangle(0, 2, 4).closeness(cf.triangle(1, 3, 5)), 3)
        0.391
        """
        low, high = (0, 0) if universe is None else _outline.as_universe(universe)
        return closeness(self, other, method, high - low or None, universe=universe)

    def defuzzify(self, method: str = "centroid", universe: Interval | None = None) -> float:
        """One number that stands for the set.

        Parameters
        ----------
        method : {"centroid", "bisector", "som", "mom", "lom"}, default "centroid"
            The centre of gravity, the point that halves the area, or the smallest, mean or largest
            of the points where the degree is highest.
        universe : (float, float), optional
            The interval to measure on. By default it is the whole line.

        Returns
        -------
        float

        References
        ----------
        Ross, T. J. (2010). Fuzzy Logic with Engineering Applications, 3rd edition. Wiley.

        Examples
        --------
        >>> round(cf.triangle(0, 1, 5).defuzzify(), 9)
        2.0
        >>> cf.trapezoid(24, 30, np.inf, np.inf).defuzzify("mom", universe=(0, 40))
        35.0
        """
        choice(method, "method", DEFUZZIFIERS)
        outline = self._outline_within(universe)
        if method.endswith("om"):
            return _of_maxima(method, self._maxima(outline))
        outline = _outline.bounded(self._formula, outline, order=method == "centroid")
        origin = outline.item(outline[:, 2].argmax(), 0)
        area, moment = binding.integrate(self._formula, outline, origin)
        if area == 0:  # Singletons weigh as much as their degrees.
            return FuzzySet(outline[:, 2], outline[:, 0]).defuzzify(method)
        if method == "centroid":
            return origin + moment / area
        return binding.bisector(self._formula, outline)

    def _maxima(self, outline: Floats) -> list[Interval]:
        height = float(outline[:, 1:].max())
        if height == 0:
            raise empty_set_error()
        bounds = []
        if height == 1:
            bounds, low, high = (
                self._core_or_support(core=True),
                outline.item(0, 0),
                outline.item(-1, 0),
            )
            if math.isfinite(low):
                bounds = _outline.covered([bounds, [(low, False), (high, True)]], 2)
        bounds = bounds or binding.cut(self._formula, outline, height, height * ROUNDING, False)
        if bounds:
            return _outline.intervals(bounds)
        # The height is approached beside a vertical edge, but never reached.
        return [(x, x) for x in outline[outline[:, 1:].max(axis=1) == height, 0].tolist()]


def _area(formula: bytes, outline: Floats) -> float:
    return binding.integrate(formula, _outline.bounded(formula, outline, order=0), 0)[0]


def _of_maxima(method: str, maxima: list[Interval]) -> float:
    if method != "mom":
        result = maxima[0][0] if method == "som" else maxima[-1][1]
    else:  # Plateaus weigh as much as their lengths; lone peaks count only if there is none.
        lengths = [high - low if high - low > 8 * math.ulp(low) else 0 for low, high in maxima]
        weights = lengths if any(lengths) else [1.0] * len(maxima)
        total = sum(weights)
        result = sum(
            w / total * (low + high) / 2 for w, (low, high) in zip(weights, maxima, strict=True)
        )
    if not math.isfinite(result):
        raise _outline.unbounded_error("is highest towards infinity")
    return result
