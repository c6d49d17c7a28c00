"""Membership functions that the algebra builds from others."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from cfuzzy._arrays import Floats
from cfuzzy._core.sets import binding
from cfuzzy.sets._continuous import MembershipFunction
from cfuzzy.sets._formula import COMPLEMENT, T_CONORMS, T_NORMS, is_step
from cfuzzy.sets._outline import Bounds, complement, covered, merged

MOST_SHAPES = 2000  # A formula of n shapes needs a stack of at most log2(n) + 1 places.
MOST_NESTING = 100
NORM_OF = {step: name for steps in (T_NORMS, T_CONORMS) for name, step in steps.items()}


def _check_size(n_shapes: int, nesting: int) -> None:
    if n_shapes > MOST_SHAPES or nesting > MOST_NESTING:
        raise ValueError(
            f"This set would have {n_shapes:,} shapes nested {nesting} deep, but the limits are "
            f"{MOST_SHAPES:,} and {MOST_NESTING}. Use piecewise_linear or a FuzzySet for a part."
        )


class Modification(MembershipFunction):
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

    def _extreme(self, core: bool) -> Bounds:
        if self._operation == COMPLEMENT:
            return complement(self._source._extreme(not core))
        if core and is_step(self._operation, "divide"):  # It makes a core where there was none.
            return super()._extreme(core)
        return self._source._extreme(core)


class Combination(MembershipFunction):
    """Sets joined by one t-norm or conorm. A chain of them is kept flat, however long."""

    _operation: bytes
    _operands: tuple[MembershipFunction, ...]

    def __init__(self, operation: bytes, a: MembershipFunction, b: MembershipFunction) -> None:
        operands: tuple[MembershipFunction, ...] = ()
        nesting = 0
        for part in a, b:
            if isinstance(part, Combination) and part._operation == operation:
                operands, nesting = operands + part._operands, max(nesting, part._nesting)
            else:
                operands, nesting = (*operands, part), max(nesting, part._nesting + 1)
        _check_size(a._n_shapes + b._n_shapes, nesting)
        if a._stack_depth < b._stack_depth:  # Norms commute, and the deeper first needs less stack.
            a, b = b, a
        vars(self).update(
            _operation=operation,
            _operands=operands,
            _formula=a._formula + b._formula + operation,
            _n_shapes=a._n_shapes + b._n_shapes,
            _nesting=nesting,
            _stack_depth=max(a._stack_depth, b._stack_depth + 1),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return chain, (self._operation, self._operands)

    @property
    def _is_union(self) -> bool:
        return is_step(self._operation, "t_conorm")

    def __repr__(self) -> str:
        norm, (first, *rest) = NORM_OF[self._operation], map(repr, self._operands)
        if norm == "minimum":
            return f"({(' | ' if self._is_union else ' & ').join([first, *rest])})"
        method = "union" if self._is_union else "intersection"
        return first + "".join(f".{method}({operand}, {norm!r})" for operand in rest)

    def _trace(self) -> Floats:
        norm, half = NORM_OF[self._operation], len(self._operands) // 2
        a = chain(self._operation, self._operands[:half])
        b = chain(self._operation, self._operands[half:])
        if norm in ("minimum", "lukasiewicz"):  # They have a corner where a = b, or a = 1 - b.
            points = a._minus(b, COMPLEMENT if norm == "lukasiewicz" else b"")[1][:, 0].copy()
        else:
            points = merged(a._outline[:, 0], b._outline[:, 0])
        return binding.trace(self._formula, points, 0 if norm == "minimum" else binding.TURNS)

    def _extreme(self, core: bool) -> Bounds:
        # Only these two norms reach 0, and their conorms 1, where no operand does.
        if core == self._is_union and NORM_OF[self._operation] in ("lukasiewicz", "drastic"):
            return super()._extreme(core)
        parts = [operand._extreme(core) for operand in self._operands]
        return covered(parts, 1 if self._is_union else len(parts))


def chain(operation: bytes, operands: Iterable[MembershipFunction]) -> MembershipFunction:
    return reduce(lambda a, b: Combination(operation, a, b), operands)
