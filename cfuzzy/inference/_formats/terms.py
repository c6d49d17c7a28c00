"""Makes a term from a file's word and numbers, as the file's own tool would."""

import math
from collections.abc import Callable
from typing import Any

from cfuzzy import sets
from cfuzzy._names import suggestion
from cfuzzy.inference._formats.draft import Draft, DraftVariable
from cfuzzy.inference._formats.text import LineError, at
from cfuzzy.inference._formats.vocabulary import FUZZYLITE, Shapes
from cfuzzy.inference._variables import Term, linear
from cfuzzy.sets import MembershipFunction, Shape
from cfuzzy.sets._compound import make_shape
from cfuzzy.sets._geometry import sigmoids_meet

FAR = 1e30  # A corner this far away stands for a shoulder, in tools that need finite corners.
INF = math.inf


def adjacent_number(x: float, side: int) -> float:
    """The next number to the left (-1) or right (1), for tools that need distinct corners."""
    return x + side * max(math.ulp(x), 1 / FAR)


def read_term(draft: Draft, line: int, word: str, p: list[float], shapes: Shapes) -> Term:
    spelling = next((key for key in shapes if key.lower() == word.lower()), None)
    if spelling is None:
        advice = suggestion(word, shapes)
        raise LineError(line, f"the membership function {word!r:.60} is not supported. {advice}")
    kind, places = shapes[spelling]
    is_fuzzylite, n_inputs = draft.dialect == FUZZYLITE, len(draft.inputs)
    if kind == "linear" and is_fuzzylite and len(p) == n_inputs:
        p = [*p, 0.0]
    count = {"linear": n_inputs + 1, "piecewise_linear": max(2, len(p) // 2 * 2)}.get(kind)
    count = count or len(places)
    if len(p) < count:
        raise LineError(line, f"{spelling} needs {count} parameters, but has {len(p)}.")
    has_height = is_fuzzylite and len(p) == count + 1 and kind not in ("constant", "linear")
    if any(p[count:]) and not has_height:  # Old versions of MATLAB pad with zeros.
        ignored = " ".join(f"{value:g}" for value in p[count:])
        note = f"{spelling} takes {count} of its {len(p)} numbers, so {ignored:.60} is ignored."
        draft.notes.append((line, note))
    with at(line):
        if kind in ("constant", "linear"):
            function = linear(p[: count - 1], p[count - 1])
            return function if kind == "linear" else function.constant
        ordered = [p[place] for place in places] or p[:count]
        if spelling == "COSINE":
            ordered[1] *= 2
        shape = _shape(kind, ordered, is_fuzzylite)
        return _scaled(shape, p[count]) if has_height else shape


def _shape(kind: str, p: list[float], is_fuzzylite: bool) -> MembershipFunction:
    if kind in _MADE_OF_OTHERS:
        return _MADE_OF_OTHERS[kind](*p)
    # Training leaves parameters that the tools' formulas accept, though they are out of order.
    if kind.endswith("gaussian"):
        p[1::2] = map(abs, p[1::2])
    elif kind == "bell":
        shape = sets.bell(p[0], abs(p[1]), abs(p[2]))
        return shape if p[2] > 0 else ~shape
    elif kind in ("s_curve", "z_curve") and p[0] > p[1]:
        p = [p[0] if is_fuzzylite else (p[0] + p[1]) / 2] * 2
    elif kind == "pi_curve" and p != sorted(p):
        rise, fall = _shape("s_curve", p[:2], is_fuzzylite), _shape("z_curve", p[2:], is_fuzzylite)
        return rise.intersection(fall, "product")
    elif kind == "trapezoid" and p[0] <= p[1] > p[2] <= p[3] and not is_fuzzylite:
        return _crossed_trapezoid(*p)
    if kind in ("triangle", "trapezoid", "pi_curve", "s_curve", "z_curve"):
        p = _restored(p)
    return make_shape(kind, p)


def _restored(corners: list[float]) -> list[float]:
    """Undoes what a writer does for tools that need finite, distinct corners."""
    p = list(corners)
    if len(p) == 4 and p[0] <= p[1] <= -FAR < p[2]:
        p[:2] = -INF, -INF
    if len(p) == 4 and p[3] >= p[2] >= FAR > p[1]:
        p[2:] = INF, INF
    if p[0] == adjacent_number(p[1], -1):
        p[0] = p[1]
    if p[-1] == adjacent_number(p[-2], 1):
        p[-1] = p[-2]
    return p


def _crossed_trapezoid(a: float, b: float, c: float, d: float) -> MembershipFunction:
    """MATLAB's trapezoid whose sides cross below 1: the lower of the two."""
    if a >= d:
        return sets.piecewise_linear([a], [0])
    if math.isinf(a) or math.isinf(d):
        return sets.trapezoid(a, b, INF, INF) & sets.trapezoid(-INF, -INF, c, d)
    height = min(1, (d - a) / ((b - a) + (d - c)))
    return sets.piecewise_linear([a, min(d, a + height * (b - a)), d], [0, height, 0])


def _scaled(shape: MembershipFunction, height: float) -> MembershipFunction:
    if not 0 <= height <= 1:
        raise ValueError(f"a term's last number is its height, from 0 to 1, but is {height:g}.")
    if height == 1:
        return shape
    if isinstance(shape, Shape) and shape.vertices:
        x, degrees = zip(*shape.vertices, strict=True)
        return sets.piecewise_linear(x, [height * degree for degree in degrees])
    return shape.intersection(height, "product")


def _rise(a: float, b: float) -> Shape:
    return sets.trapezoid(a, b, INF, INF)


def _fall(a: float, b: float) -> Shape:
    if a == b:  # MATLAB's is 0 at the step itself.
        a = b = adjacent_number(a, -1)
    return sets.trapezoid(-INF, -INF, a, b)


def _ramp(start: float, end: float) -> Shape:
    if start == end:
        return sets.piecewise_linear([start], [0])
    return _rise(start, end) if start < end else _fall(end, start)


def _binary(start: float, direction: float) -> Shape:
    return _rise(start, start) if direction > start else sets.trapezoid(-INF, -INF, start, start)


def _rounded(straight: MembershipFunction) -> MembershipFunction:
    """Each side becomes a quarter of an ellipse: √(1 - (1 - μ)²)."""
    return (~(~straight).very()).somewhat()


_MADE_OF_OTHERS: dict[str, Callable[..., Any]] = {
    "rise": _rise,
    "fall": _fall,
    "ramp": _ramp,
    "binary": _binary,
    "rectangle": lambda a, b: sets.trapezoid(min(a, b), min(a, b), max(a, b), max(a, b)),
    "arc": lambda start, end: _rounded(_ramp(start, end)),
    "semi_ellipse": lambda a, b: _rounded(sets.triangle(min(a, b), (a + b) / 2, max(a, b))),
}


def _first_sigmoid_leads(term: Shape) -> Shape:
    """1 where the first sigmoid of a difference is the higher, and 0 elsewhere."""
    center1, slope1, center2, slope2 = term.parameters
    if slope1 == slope2:
        return sets.piecewise_linear([center1], [float(slope1 * (center2 - center1) > 0)])
    (crossing,) = sigmoids_meet(term.parameters)
    return _binary(crossing, INF if slope1 > slope2 else -INF)


def without_negative_part(term: Term, span: tuple[float, float]) -> Term:
    """Octave and jFuzzyLogic give 0 where the second sigmoid of a difference is the higher."""
    if not isinstance(term, Shape) or term.kind != "sigmoid_difference":
        return term
    leads = _first_sigmoid_leads(term)
    return term if (term & ~leads)._height(span) < 1e-12 else term & leads


def fill_range(variable: DraftVariable) -> None:
    """A variable with no range, or an endless one, gets the extent of its terms."""
    if variable.range in (None, (-INF, INF)):
        points = [x for term in variable.terms.values() for x in _extent(term)] or [0.0]
        low, high = min(points), max(points)
        variable.range = (low, high) if low < high else (low - 1, high + 1)
        variable.locked_on = None


def _extent(term: Term) -> list[float]:
    """The points that a range must hold, as jFuzzyLogic measures the curves that it has."""
    if not isinstance(term, Shape):
        return [term] if isinstance(term, float) else []
    p = term.parameters
    if term.kind.endswith("gaussian"):
        return [p[0] - 4 * p[1], p[-2] + 4 * p[-1]]
    if term.kind == "bell":
        return [p[0] + side * p[1] * 999 ** min(0.5 / p[2], 20) for side in (-1, 1)]
    if term.kind.startswith("sigmoid"):
        return [c + side * 9 / s for c, s in zip(p[::2], p[1::2], strict=True) for side in (-1, 1)]
    if term.kind == "spike":
        return [p[0] - p[1] / 2, p[0] + p[1] / 2]
    if term.kind == "concave":  # from where its degree is 0.1
        return [p[1] + 9 * (p[0] - p[1]), p[1]]
    return list(term.landmarks)
