"""Gives a term as a format's word and numbers."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from cfuzzy import sets
from cfuzzy.inference._cells import find_rise
from cfuzzy.inference._formats.dialects import FAINTEST
from cfuzzy.inference._formats.export import Inexpressible
from cfuzzy.inference._formats.terms import FAR, INF, adjacent_number, without_negative_part
from cfuzzy.inference._formats.vocabulary import Shapes
from cfuzzy.inference._rules import Clause
from cfuzzy.inference._variables import Linear, Variable
from cfuzzy.sets import Shape
from cfuzzy.sets._compound import Combination
from cfuzzy.sets._formula import T_NORMS

CORNERED = ("triangle", "trapezoid", "pi_curve", "s_curve", "z_curve")
INVERTIBLE = ("sigmoid", "s_curve", "z_curve", "concave")  # by fuzzylite, beside its ramps


class ToolTraits(NamedTuple):
    """What a tool's shapes can do."""

    shapes: Shapes
    needs_slopes: bool = False  # No two corners may be equal.
    drops_negatives: bool = False  # A difference of sigmoids is not an absolute one.
    crosses_sides: bool = False  # A trapezoid may have b > c.
    has_heights: bool = False


def spell(variable: Variable, name: str, traits: ToolTraits) -> tuple[str, list[float]]:
    term = variable[name]
    kinds = {kind for kind, _ in traits.shapes.values()}
    if isinstance(term, float):
        return _word_and_numbers("constant", [term], traits.shapes)
    if isinstance(term, Linear):
        return _word_and_numbers("linear", [*term.coefficients, term.constant], traits.shapes)
    shape, height = _plain(term, variable.range, traits)
    kind, p = ("", []) if shape is None else _numbers(shape, kinds, traits)
    if kind not in kinds:
        raise Inexpressible(f"term {name!r} of {variable.name!r}, which is {term!r:.80}")
    if kind in CORNERED:
        p = _corners(kind, p, variable, traits.needs_slopes)
    word, p = _word_and_numbers(kind, p, traits.shapes)
    if word == "COSINE":
        p[0] /= 2
    return word, p + [height] * (height != 1)


def spell_invertible(variable: Variable, name: str, traits: ToolTraits) -> tuple[str, list[float]]:
    """A Tsukamoto conclusion. fuzzylite inverts few shapes, and ignores the output's range."""
    start, end, lowest, highest, is_straight = find_rise(variable, Clause(variable.name, name))
    what = f"the Tsukamoto term {name!r} of {variable.name!r}, which"
    if lowest > 2 * FAINTEST or highest < 1 - 2 * FAINTEST:
        raise Inexpressible(f"{what} does not go from 0 to 1 within its range", "Widen the range.")
    if is_straight:
        return _word_and_numbers("ramp", [start, end], traits.shapes)
    if getattr(variable[name], "kind", None) not in INVERTIBLE:
        raise Inexpressible(f"{what} is not a ramp, sigmoid, concave, S or Z curve")
    return spell(variable, name, traits)


def points(vertices: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The same line with no repeated x. A vertical edge keeps its top, and its feet step aside."""
    result: list[tuple[float, float]] = []
    for x, run in groupby(vertices, lambda vertex: vertex[0]):
        degrees = [degree for _, degree in run]
        top = max(degrees)
        result += [(adjacent_number(x, -1), degrees[0])] * (degrees[0] < top) + [(x, top)]
        result += [(adjacent_number(x, 1), degrees[-1])] * (degrees[-1] < top)
    return result


def _word_and_numbers(kind: str, p: list[float], shapes: Shapes) -> tuple[str, list[float]]:
    word, places = next((w, places) for w, (ours, places) in shapes.items() if ours == kind)
    return word, [p[places.index(place)] for place in range(len(places))] or p


def _plain(term: Any, span: tuple[float, float], traits: ToolTraits) -> tuple[Shape | None, float]:
    """The one shape, and its height, from which the tool would make this term."""
    first, *rest = term._operands if isinstance(term, Combination) else [term]
    if not isinstance(first, Shape):
        return None, 1
    if traits.drops_negatives and first.kind == "sigmoid_difference":
        p = first.parameters
        for shape in first, sets.sigmoid_difference(*p[2:], *p[:2]):
            made: Any = without_negative_part(shape, span)
            if (made is shape and not rest) or made._formula == term._formula:
                return shape, 1
        return None, 1
    if not rest:
        return first, 1
    level = getattr(rest[0], "vertices", None) or ()
    is_scaled = term._operation == T_NORMS["product"] and len(rest) == len(level) == 1
    return (first, rest[0].height) if is_scaled and traits.has_heights else (None, 1)


def _numbers(shape: Shape, kinds: set[str], traits: ToolTraits) -> tuple[str, list[float]]:
    if not (vertices := shape.vertices):
        return shape.kind, list(shape.parameters)
    runs = [(degree, [x for x, _ in run]) for degree, run in groupby(vertices, lambda v: v[1])]
    degrees, xs = [degree for degree, _ in runs], [x for _, x in runs]
    if degrees in ([0, 1, 0], [0, 1], [1, 0], [1]):
        a, b = (xs[0][-1], xs[1][0]) if degrees[0] == 0 else (-INF, -INF)
        c, d = (xs[-2][-1], xs[-1][0]) if degrees[-1] == 0 else (INF, INF)
        if "ramp" in kinds and len(degrees) == 2 and (a < b or c < d):
            return "ramp", [a, b] if a < b else [d, c]
        is_triangle = b == c and shape.kind != "trapezoid"
        return ("triangle", [a, b, d]) if is_triangle else ("trapezoid", [a, b, c, d])
    if traits.crosses_sides and len(vertices) == len(degrees) == 3 and degrees[::2] == [0, 0]:
        (a, _), (peak, height), (d, _) = vertices
        return "trapezoid", [a, a + (peak - a) / height, d - (d - peak) / height, d]
    return "piecewise_linear", [value for point in points(vertices) for value in point]


def _corners(kind: str, p: list[float], variable: Variable, needs_slopes: bool) -> list[float]:
    """Finite corners, and distinct ones if need be, that give the same degrees."""
    if not all(map(math.isfinite, p)) and max(map(abs, variable.range)) >= FAR:
        raise Inexpressible(f"a shoulder in {variable.name!r}, whose range passes {FAR:g}")
    if p[0] == -INF:
        p[:2] = -2 * FAR, -FAR
    if p[-1] == INF:
        p[-2:] = FAR, 2 * FAR
    if needs_slopes and p[0] == p[1] and kind != "z_curve":
        p[0] = adjacent_number(p[1], -1)
    if needs_slopes and p[-1] == p[-2]:
        p[-1] = adjacent_number(p[-2], 1)
    return p
