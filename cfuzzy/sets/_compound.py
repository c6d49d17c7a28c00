"""What a membership function is made of: a shape, or an operation on other functions.

Each kind's operations make the other kinds, so they share a module. Pickles name `chain` and
`Modification` here.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats
from cfuzzy._core.sets import binding
from cfuzzy._norms import DUALS
from cfuzzy._options import real_number
from cfuzzy.sets import _extension, _geometry, _parameters
from cfuzzy.sets._continuous import MembershipFunction
from cfuzzy.sets._discrete import mixed_kinds_error
from cfuzzy.sets._formula import COMPLEMENT, T_CONORMS, T_NORMS, is_step, step
from cfuzzy.sets._outline import Bounds, complement, covered, merged
from cfuzzy.sets._universe import is_number

MOST_SHOWN = 20  # vertices
MOST_SHAPES = 2000  # A formula of n shapes needs a stack of at most log2(n) + 1 places.
MOST_NESTING = 100
NORM_OF = {step: name for steps in (T_NORMS, T_CONORMS) for name, step in steps.items()}


def _check_size(n_shapes: int, nesting: int) -> None:
    if n_shapes > MOST_SHAPES or nesting > MOST_NESTING:
        raise ValueError(
            f"This set would have {n_shapes:,} shapes nested {nesting} deep, but the limits are "
            f"{MOST_SHAPES:,} and {MOST_NESTING}. Use piecewise_linear or a FuzzySet for a part."
        )


class _Expression(MembershipFunction):
    """The operations that make new sets."""

    def _operand(self, other: Any) -> MembershipFunction:
        if isinstance(other, MembershipFunction):
            return other
        if not is_number(other):
            raise mixed_kinds_error(self, other)
        return Shape("piecewise_linear", (0.0, real_number(other, "A constant degree", 0, 1)))

    def _combine(self, other: Any, operation: bytes) -> MembershipFunction:
        return Combination(operation, self, self._operand(other))

    def _modify(self, operation: bytes, wording: str) -> MembershipFunction:
        return Modification(operation, wording, self)

    def _calculate(self, symbol: str, other: Any, reflected: bool = False) -> MembershipFunction:
        other = make_shape("singleton", [other]) if is_number(other) else self._operand(other)
        a, b = (other, self) if reflected else (self, other)
        exact = _closed_form(symbol, a, b)
        return polyline(*_extension.calculate(symbol, a, b)) if exact is None else exact

    def _image(self, function: Callable[[Floats], ArrayLike]) -> MembershipFunction:
        parts = [polyline(*points) for points in _extension.images(self, function)]
        return chain(T_CONORMS["min"], parts)


class Shape(_Expression):
    """A named membership function, as `triangle`, `gaussian` and the like return.

    Attributes
    ----------
    kind : str
        The name of the function that made it.
    parameters : tuple of float
        That function's arguments in order. Those of `piecewise_linear` are x, degree, x, ...
    code : int
        The kernels' number for the kind.

    Examples
    --------
    >>> warm = cf.gaussian(22, 3)
    >>> warm.kind, warm.parameters
    ('gaussian', (22.0, 3.0))
    """

    kind: str
    code: int
    parameters: tuple[float, ...]

    def __init__(self, kind: str, parameters: tuple[float, ...]) -> None:
        code = binding.SHAPES[kind]
        formula = step("shape", code, *parameters)
        vars(self).update(kind=kind, code=code, parameters=parameters, _formula=formula)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, (self.kind, self.parameters)

    def __repr__(self) -> str:
        p = self.parameters
        if len(p) > 2 * MOST_SHOWN:
            return f"<piecewise_linear with {len(p) // 2:,} vertices from {p[0]:g} to {p[-2]:g}>"
        shown = [repr(value).removesuffix(".0") for value in p]
        if self.kind == "piecewise_linear":
            return f"{self.kind}([{', '.join(shown[::2])}], [{', '.join(shown[1::2])}])"
        return f"{self.kind}({', '.join(shown)})"

    @property
    def vertices(self) -> tuple[tuple[float, float], ...] | None:
        """The (x, degree) corners of a straight-sided shape, or None for a curved one.

        The degree is level beyond the first and last. A vertical edge repeats its x.

        Examples
        --------
        >>> cf.triangle(0, 2, 4).vertices
        ((0.0, 0.0), (2.0, 1.0), (4.0, 0.0))
        """
        return _geometry.vertices(self.kind, self.parameters)

    @property
    def landmarks(self) -> tuple[float, ...]:
        """Points from left to right that include every corner and follow a curve closely.

        Between two neighbours the shape is smooth and hides no narrow feature, so they are good
        places to sample it.

        Examples
        --------
        >>> cf.s_curve(0, 4).landmarks
        (0.0, 2.0, 4.0)
        """
        return _geometry.landmarks(self.kind, self.parameters)

    def _trace(self) -> Floats:
        points = np.array((-np.inf, *self.landmarks, np.inf))
        search = binding.TURNS if self.kind.startswith("sigmoid_") else 0
        return binding.trace(self._formula, points, search)

    def _core_or_support(self, core: bool) -> Bounds:
        known = _geometry.core_or_support(self.kind, self.parameters, core)
        return super()._core_or_support(core) if known is None else known

    def _moved(self, move: Callable[[float], float], scale: float) -> "Shape":
        return make_shape(*_parameters.moved(self.kind, self.parameters, move, scale))


class Modification(_Expression):
    """A monotone function of one set's degrees: its complement, a hedge or its normalisation."""

    _operation: bytes
    _wording: str
    _source: MembershipFunction

    def __init__(self, operation: bytes, wording: str, source: MembershipFunction) -> None:
        _check_size(source._n_shapes, source._nesting + 1)
        vars(self).update(
            _operation=operation,
            _wording=wording,
            _source=source,
            _formula=source._formula + operation,
            _n_shapes=source._n_shapes,
            _nesting=source._nesting + 1,
            _stack_depth=source._stack_depth,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Modification, (self._operation, self._wording, self._source)

    def __repr__(self) -> str:
        return self._wording.format(repr(self._source))

    def _trace(self) -> Floats:
        return binding.trace(self._formula, self._source._outline[:, 0].copy(), 0)

    def _core_or_support(self, core: bool) -> Bounds:
        if self._operation == COMPLEMENT:
            return complement(self._source._core_or_support(not core))
        if core and is_step(self._operation, "divide"):  # It makes a core where there was none.
            return super()._core_or_support(core)
        return self._source._core_or_support(core)

    def _moved(self, move: Callable[[float], float], scale: float) -> MembershipFunction:
        return Modification(self._operation, self._wording, self._source._moved(move, scale))


class Combination(_Expression):
    """Sets joined by one t-norm or conorm. A chain of them is kept flat, however long."""

    _operation: bytes
    _operands: tuple[MembershipFunction, ...]

    def __init__(self, operation: bytes, a: MembershipFunction, b: MembershipFunction) -> None:
        first, rest = _operands_under(operation, a), _operands_under(operation, b)
        nesting = max(a._nesting + (len(first) == 1), b._nesting + (len(rest) == 1))
        _check_size(a._n_shapes + b._n_shapes, nesting)
        # Always from the left, so that the operands alone decide how the degrees are rounded.
        formula, depth = a._formula, a._stack_depth
        for part in rest:
            if depth < part._stack_depth:  # Norms commute, and the deeper first needs less stack.
                formula, depth = part._formula + formula + operation, part._stack_depth
            else:
                formula += part._formula + operation
                depth = max(depth, part._stack_depth + 1)
        vars(self).update(
            _operation=operation,
            _operands=first + rest,
            _formula=formula,
            _n_shapes=a._n_shapes + b._n_shapes,
            _nesting=nesting,
            _stack_depth=depth,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return chain, (self._operation, self._operands)

    @property
    def _is_union(self) -> bool:
        return is_step(self._operation, "t_conorm")

    def __repr__(self) -> str:
        norm, (first, *rest) = NORM_OF[self._operation], map(repr, self._operands)
        if norm == "min":
            return f"({(' | ' if self._is_union else ' & ').join([first, *rest])})"
        method, norm = ("union", DUALS[norm]) if self._is_union else ("intersection", norm)
        return first + "".join(f".{method}({operand}, {norm!r})" for operand in rest)

    def _trace(self) -> Floats:
        norm, half = NORM_OF[self._operation], len(self._operands) // 2
        a = chain(self._operation, self._operands[:half])
        b = chain(self._operation, self._operands[half:])
        if norm in ("min", "lukasiewicz"):  # They have a corner where a = b, or a = 1 - b.
            points = a._minus(b, COMPLEMENT if norm == "lukasiewicz" else b"")[1][:, 0].copy()
        else:
            points = merged(a._outline[:, 0], b._outline[:, 0])
        return binding.trace(self._formula, points, 0 if norm == "min" else binding.TURNS)

    def _core_or_support(self, core: bool) -> Bounds:
        # Only these two norms reach 0, and their conorms 1, where no operand does.
        if core == self._is_union and NORM_OF[self._operation] in ("lukasiewicz", "drastic"):
            return super()._core_or_support(core)
        parts = [operand._core_or_support(core) for operand in self._operands]
        return covered(parts, 1 if self._is_union else len(parts))

    def _moved(self, move: Callable[[float], float], scale: float) -> MembershipFunction:
        return chain(self._operation, [each._moved(move, scale) for each in self._operands])


def _operands_under(operation: bytes, fuzzy: MembershipFunction) -> tuple[MembershipFunction, ...]:
    if isinstance(fuzzy, Combination) and fuzzy._operation == operation:
        return fuzzy._operands
    return (fuzzy,)


def chain(operation: bytes, operands: Iterable[MembershipFunction]) -> MembershipFunction:
    return reduce(lambda a, b: Combination(operation, a, b), operands)


def make_shape(kind: str, parameters: Sequence[float]) -> Shape:
    """The shape with this `kind` and these `parameters`, which are checked."""
    return Shape(kind, _parameters.checked(kind, parameters))


def polyline(x: ArrayLike, degrees: ArrayLike) -> Shape:
    return Shape("piecewise_linear", _parameters.checked_points(x, degrees))


def _closed_form(
    symbol: str, a: MembershipFunction, b: MembershipFunction
) -> MembershipFunction | None:
    """The result of arithmetic, where it is a set of the operands' own form."""
    if symbol == "-":
        return _closed_form("+", a, b._moved(operator.neg, -1))
    if symbol != "/" and _as_number(a) is not None:
        a, b = b, a
    number = _as_number(b)
    if number is not None and symbol == "+":
        return a._moved(lambda x: x + number, 1)
    if number and symbol == "*":
        return a._moved(lambda x: x * number, number)
    if number:
        return a._moved(lambda x: x / number, 1 / number)
    if symbol == "+" and isinstance(a, Shape) and isinstance(b, Shape):
        p, q = a.parameters, b.parameters
        if {a.kind, b.kind} == {"triangle", "trapezoid"}:
            return make_shape("trapezoid", [p[i] + q[i] for i in (0, 1, -2, -1)])
        if a.kind == b.kind and a.kind in _parameters.ADDITIVE:
            return make_shape(a.kind, list(map(operator.add, p, q)))
    return None


def _as_number(fuzzy: MembershipFunction) -> float | None:
    return fuzzy.parameters[0] if isinstance(fuzzy, Shape) and fuzzy.kind == "singleton" else None
