"""What discrete and continuous sets share: the algebra, and comparisons built on it."""

import math
from abc import ABC, abstractmethod
from typing import Any, NoReturn, Self

from cfuzzy._options import choice, real_number
from cfuzzy.sets._formula import COMPLEMENT, INTENSIFY, T_CONORMS, T_NORMS, step
from cfuzzy.sets._operators import HEDGES, t_conorm_step, t_norm_step

ROUNDING = 1e-12  # Degrees this close count as equal.
DEFUZZIFIERS = ("centroid", "bisector", "som", "mom", "lom")
METRICS = ("hamming", "euclidean", "chebyshev")
METRIC_SYNONYMS = {"manhattan": "hamming"}  # its name in clustering and similarity
CLOSENESS = (*METRICS, "min-over-max", "arithmetic-mean-min", "lattice")
HEDGE_STEPS = {name: step("power", power) for name, power in HEDGES.items()}


class SetAlgebra(ABC):
    """An immutable fuzzy set. Wherever it takes a second set, a number is a constant degree."""

    __array_priority__ = 1000  # so that a NumPy scalar on the left leaves the operator to us

    @abstractmethod
    def _combine(self, other: Any, operation: bytes) -> Any: ...

    @abstractmethod
    def _modify(self, operation: bytes, wording: str) -> Any: ...

    @abstractmethod
    def _is_within(self, other: Self) -> bool: ...

    @abstractmethod
    def _is_comparable(self, other: object) -> bool: ...

    @abstractmethod
    def _calculate(self, symbol: str, other: Any, reflected: bool = False) -> Any: ...

    @property
    @abstractmethod
    def height(self) -> float:
        """The least upper bound of the degrees."""

    @abstractmethod
    def cut(self, alpha: float, *, strong: bool = False) -> list[Any]: ...

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"Fuzzy sets are immutable, so {name!r} cannot be changed.")

    __delattr__ = __setattr__

    def intersection(self, other: Any, norm: str = "minimum") -> Any:
        """`self & other` under any t-norm that `t_norm` takes."""
        return self._combine(other, t_norm_step(norm))

    def union(self, other: Any, norm: str = "minimum") -> Any:
        """`self | other` under the conorm that is dual to a t-norm."""
        return self._combine(other, t_conorm_step(norm))

    def __and__(self, other: Any) -> Any:
        return self._combine(other, T_NORMS["minimum"])

    def __or__(self, other: Any) -> Any:
        return self._combine(other, T_CONORMS["minimum"])

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Any:
        return self._modify(COMPLEMENT, "(~{})")

    def __pow__(self, power: float) -> Any:
        """The hedge that raises each degree to a power."""
        power = real_number(power, "A hedge's power", above=0)
        return self._modify(step("power", power), f"({{}} ** {power})")

    def very(self) -> Any:
        """Concentration: each degree squared."""
        return self._modify(HEDGE_STEPS["very"], "{}.very()")

    def extremely(self) -> Any:
        """Each degree cubed."""
        return self._modify(HEDGE_STEPS["extremely"], "{}.extremely()")

    def somewhat(self) -> Any:
        """Dilation: the square root of each degree."""
        return self._modify(HEDGE_STEPS["somewhat"], "{}.somewhat()")

    def intensify(self) -> Any:
        """More contrast: 2μ² up to μ = ½, then 1 - 2(1 - μ)²."""
        return self._modify(INTENSIFY, "{}.intensify()")

    def normalize(self) -> Any:
        """The set with each degree divided by the height."""
        height = self.height
        if height == 0:
            raise ValueError("An empty set cannot be normalized: every degree is 0.")
        return self if height == 1 else self._modify(step("divide", height), "{}.normalize()")

    @property
    def support(self) -> list[Any]:
        """The labels or intervals where the degree is above 0."""
        return self.cut(0, strong=True)

    @property
    def core(self) -> list[Any]:
        """The labels or intervals where the degree is 1."""
        return self.cut(1)

    @property
    def is_normal(self) -> bool:
        """Whether the height is 1."""
        return self.height >= 1 - ROUNDING

    def __le__(self, other: Self) -> bool:
        return self._is_within(other) if isinstance(other, SetAlgebra) else NotImplemented

    def __lt__(self, other: Self) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, SetAlgebra):
            return NotImplemented
        return self._is_comparable(other) and self <= other <= self

    def __add__(self, other: Any) -> Any:
        return self._calculate("+", other)

    def __sub__(self, other: Any) -> Any:
        return self._calculate("-", other)

    def __mul__(self, other: Any) -> Any:
        return self._calculate("*", other)

    def __truediv__(self, other: Any) -> Any:
        return self._calculate("/", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> Any:
        return self._calculate("-", other, reflected=True)

    def __rtruediv__(self, other: Any) -> Any:
        return self._calculate("/", other, reflected=True)

    def __neg__(self) -> Any:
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
