"""What discrete and continuous sets share: the algebra, and comparisons built on it."""

import math
from abc import ABC, abstractmethod
from typing import Any, Generic, NoReturn, Self, TypeVar, cast

from cfuzzy._options import choice, real_number
from cfuzzy.sets._formula import COMPLEMENT, INTENSIFY, T_CONORMS, T_NORMS, step
from cfuzzy.sets._operators import HEDGES, t_conorm_step, t_norm_step

ROUNDING = 1e-12  # Degrees this close count as equal.
DEFUZZIFIERS = ("centroid", "bisector", "som", "mom", "lom")
METRICS = ("hamming", "euclidean", "chebyshev")
METRIC_SYNONYMS = {"manhattan": "hamming"}  # its name in clustering and similarity
CLOSENESS = (*METRICS, "min-over-max", "arithmetic-mean-min", "lattice")
HEDGE_STEPS = {name: step("power", power) for name, power in HEDGES.items()}

SetType = TypeVar("SetType")
Member = TypeVar("Member")  # of a cut: a label or an interval


class SetAlgebra(ABC, Generic[SetType, Member]):
    """An immutable fuzzy set. Wherever it takes a second set, a number is a constant degree."""

    __array_priority__ = 1000  # so that a NumPy scalar on the left leaves the operator to us

    @abstractmethod
    def _combine(self, other: Any, operation: bytes) -> SetType: ...

    @abstractmethod
    def _modify(self, operation: bytes, wording: str) -> SetType: ...

    @abstractmethod
    def _is_within(self, other: Self) -> bool: ...

    @abstractmethod
    def _is_comparable(self, other: object) -> bool: ...

    @abstractmethod
    def _calculate(self, symbol: str, other: Any, reflected: bool = False) -> SetType: ...

    @property
    @abstractmethod
    def height(self) -> float:
        """The least upper bound of the degrees."""

    @abstractmethod
    def cut(self, alpha: float, *, strong: bool = False) -> list[Member]: ...

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"Fuzzy sets are immutable, so {name!r} cannot be changed.")

    __delattr__ = __setattr__

    def intersection(self, other: SetType | float, norm: str = "min") -> SetType:
        """The fuzzy "and" of two sets. ``self & other`` uses the default norm.

        Parameters
        ----------
        other : MembershipFunction, FuzzySet or float
            A set of the same kind, or a constant degree.
        norm : str, default "min"
            Any that `t_norm` takes.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        References
        ----------
        Klement, E. P., Mesiar, R. and Pap, E. (2000). Triangular Norms. Kluwer.

        Examples
        --------
        >>> cf.triangle(0, 2, 4).intersection(cf.triangle(2, 4, 6), "product")(3)
        0.25
        """
        return self._combine(other, t_norm_step(norm))

    def union(self, other: SetType | float, norm: str = "max") -> SetType:
        """The fuzzy "or" of two sets. ``self | other`` uses the default norm.

        Parameters
        ----------
        other : MembershipFunction, FuzzySet or float
            A set of the same kind, or a constant degree.
        norm : str, default "max"
            Any that `t_conorm` takes.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        References
        ----------
        Klement, E. P., Mesiar, R. and Pap, E. (2000). Triangular Norms. Kluwer.

        Examples
        --------
        >>> cf.triangle(0, 2, 4).union(cf.triangle(2, 4, 6), "probor")(3)
        0.75
        """
        return self._combine(other, t_conorm_step(norm))

    def __and__(self, other: SetType | float) -> SetType:
        return self._combine(other, T_NORMS["min"])

    def __or__(self, other: SetType | float) -> SetType:
        return self._combine(other, T_CONORMS["min"])

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> SetType:
        return self._modify(COMPLEMENT, "(~{})")

    def __pow__(self, power: float) -> SetType:
        """The hedge that raises each degree to a power."""
        power = real_number(power, "A hedge's power", above=0)
        return self._modify(step("power", power), f"({{}} ** {power})")

    def very(self) -> SetType:
        """The hedge "very", or concentration: each degree squared.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        References
        ----------
        Zadeh, L. A. (1972). A fuzzy-set-theoretic interpretation of linguistic hedges. Journal of
        Cybernetics, 2, 4-34.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).very()
        FuzzySet({'a': 0.0625, 'b': 1.0})
        """
        return self._modify(HEDGE_STEPS["very"], "{}.very()")

    def extremely(self) -> SetType:
        """The hedge "extremely": each degree cubed.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).extremely()
        FuzzySet({'a': 0.015625, 'b': 1.0})
        """
        return self._modify(HEDGE_STEPS["extremely"], "{}.extremely()")

    def somewhat(self) -> SetType:
        """The hedge "somewhat", or dilation: the square root of each degree.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        References
        ----------
        Zadeh, L. A. (1972). A fuzzy-set-theoretic interpretation of linguistic hedges. Journal of
        Cybernetics, 2, 4-34.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).somewhat()
        FuzzySet({'a': 0.5, 'b': 1.0})
        """
        return self._modify(HEDGE_STEPS["somewhat"], "{}.somewhat()")

    def intensify(self) -> SetType:
        """The set with more contrast: a degree μ becomes 2μ² up to ½, and 1 - 2(1 - μ)² above.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        References
        ----------
        Zadeh, L. A. (1972). A fuzzy-set-theoretic interpretation of linguistic hedges. Journal of
        Cybernetics, 2, 4-34.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 1}).intensify()
        FuzzySet({'a': 0.125, 'b': 1.0})
        """
        return self._modify(INTENSIFY, "{}.intensify()")

    def normalize(self) -> SetType:
        """The set with each degree divided by the height, so that its height is 1.

        Returns
        -------
        MembershipFunction or FuzzySet
            A set of the same kind.

        Examples
        --------
        >>> cf.FuzzySet({"a": 0.25, "b": 0.5}).normalize()
        FuzzySet({'a': 0.5, 'b': 1.0})
        """
        height = self.height
        if height == 0:
            raise ValueError("An empty set cannot be normalized: every degree is 0.")
        if height == 1:
            return cast(SetType, self)
        return self._modify(step("divide", height), "{}.normalize()")

    @property
    def support(self) -> list[Member]:
        """The labels or intervals where the degree is above 0.

        Examples
        --------
        >>> cf.trapezoid(0, 1, 2, 4).support
        [(0.0, 4.0)]
        """
        return self.cut(0, strong=True)

    @property
    def core(self) -> list[Member]:
        """The labels or intervals where the degree is 1.

        Examples
        --------
        >>> cf.trapezoid(0, 1, 2, 4).core
        [(1.0, 2.0)]
        """
        return self.cut(1)

    @property
    def is_normal(self) -> bool:
        """Whether the height is 1.

        Examples
        --------
        >>> (cf.triangle(0, 1, 2) & 0.5).is_normal
        False
        """
        return self.height >= 1 - ROUNDING

    def __le__(self, other: Self) -> bool:
        return self._is_within(other) if isinstance(other, SetAlgebra) else NotImplemented

    def __lt__(self, other: Self) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, SetAlgebra):
            return NotImplemented
        return self._is_comparable(other) and self <= other <= self

    def __add__(self, other: SetType | float) -> SetType:
        return self._calculate("+", other)

    def __sub__(self, other: SetType | float) -> SetType:
        return self._calculate("-", other)

    def __mul__(self, other: SetType | float) -> SetType:
        return self._calculate("*", other)

    def __truediv__(self, other: SetType | float) -> SetType:
        return self._calculate("/", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: SetType | float) -> SetType:
        return self._calculate("-", other, reflected=True)

    def __rtruediv__(self, other: SetType | float) -> SetType:
        return self._calculate("/", other, reflected=True)

    def __neg__(self) -> SetType:
        return self * -1


def closeness(a: Any, b: Any, method: str, size: float | None, **universe: Any) -> float:
    """How alike two sets are, in [0, 1], on a universe of `size` labels or of that length."""
    method = choice(method, "method", CLOSENESS, METRIC_SYNONYMS)
    if method == "lattice":  # inner product ∧ (1 - outer product)
        return min((a & b)._height(**universe), (~(a | b))._height(**universe))
    if method == "chebyshev":
        return 1 - a.distance(b, method, **universe)
    if method in METRICS:
        if size is None:
            raise ValueError(
                f"{method!r} closeness is a mean over the universe. Pass universe=(low, high)."
            )
        scale = size if method == "hamming" else math.sqrt(size)
        return max(0.0, 1 - a.distance(b, method, **universe) / scale)
    shared, either = (a & b).cardinality(**universe), (a | b).cardinality(**universe)
    if either == 0:
        return float(a.distance(b, "chebyshev", **universe) == 0)
    return min(1.0, shared / either if method == "min-over-max" else 2 * shared / (shared + either))


def empty_set_error() -> ValueError:
    return ValueError("An empty set cannot be defuzzified: every degree in its universe is 0.")
