"""The named membership functions. Their formulas are in _core/sets/shapes.pxd."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats, as_floats, check_degrees, check_finite, first_cell
from cfuzzy._core.sets.binding import SHAPES, TURNS, trace
from cfuzzy._options import real_number
from cfuzzy.sets._continuous import MembershipFunction
from cfuzzy.sets._formula import step
from cfuzzy.sets._outline import LARGEST, Bounds, complement

MOST_SHOWN = 20  # vertices

# Where a curve's landmarks lie on each side of its centre, in units of its own scale.
GAUSSIAN_STEPS = (0, 1, 2, 3, 4.5, 6, 9, 18, 36)
LOGISTIC_STEPS = (0, 1.5, 3, 6, 12, 24, 40, 170, 680)


class Shape(MembershipFunction):
    """A named membership function, as `triangle`, `gaussian` and the like return.

    `kind` is that function's name and `parameters` its arguments in order; those of
    `piecewise_linear` are x, degree, x, degree, ... `code` is the kernels' number for the kind.
    """

    kind: str
    code: int
    parameters: tuple[float, ...]

    def __init__(self, kind: str, parameters: tuple[float, ...]) -> None:
        code = SHAPES[kind]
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
        """The (x, degree) corners of a piecewise-linear shape, and None for a curved one.

        The degree is level beyond the first and last. A vertical edge repeats its x.
        """
        p = self.parameters
        if self.kind == "piecewise_linear":
            return tuple(zip(p[::2], p[1::2], strict=True))
        if self.kind not in ("triangle", "trapezoid", "singleton"):
            return None
        a, b, c, d = p * 4 if len(p) == 1 else (p[0], p[1], p[-2], p[-1])
        rising = [(a, 0.0), (b, 1.0)] if a > -math.inf else []
        falling = [(c, 1.0), (d, 0.0)] if d < math.inf else []
        return tuple(rising + falling[bool(rising) and b == c :]) or ((0.0, 1.0),)

    @property
    def landmarks(self) -> tuple[float, ...]:
        """Rising, finite points that include every corner and follow a curve at its own scale.

        Between neighbours the shape is smooth, and hides no narrow feature.
        """
        p = self.parameters
        points: Iterable[float]
        if vertices := self.vertices:
            points = (x for x, _ in vertices)
        elif self.kind.endswith("curve"):
            points = (*p, (p[0] + p[1]) / 2, (p[-2] + p[-1]) / 2)
        elif self.kind.endswith("gaussian"):
            points = [p[0] - k * p[1] for k in GAUSSIAN_STEPS]
            points += [p[-2] + k * p[-1] for k in GAUSSIAN_STEPS]
            if p[0] > p[-2]:  # The two sides overlap, and peak between their means.
                points.append(p[2] + (p[0] - p[2]) * (p[3] / math.hypot(p[1], p[3])) ** 2)
        elif self.kind == "bell":  # a sigmoid in log |x - center|, with a heavy tail
            logs = [k / (2 * p[2]) for k in _both_signs(LOGISTIC_STEPS) if abs(k) <= 40]
            logs += range(math.ceil(max(-20, min(logs))), math.ceil(min(40, max(logs))))
            reach = [p[1] * math.exp(min(log, 300)) for log in logs]
            points = (p[0] + offset for offset in _both_signs([0, *reach]))
        else:
            sigmoids = zip(p[::2], p[1::2], strict=True)
            points = (at + k / slope for at, slope in sigmoids for k in _both_signs(LOGISTIC_STEPS))
            points = [*points, *self._sigmoids_meet()]
        return tuple(sorted({x for x in points if math.isfinite(x)}))

    def _sigmoids_meet(self) -> list[float]:
        if self.kind != "sigmoid_difference" or self.parameters[1] == self.parameters[3]:
            return []
        center1, slope1, center2, slope2 = self.parameters
        return [center1 + (center1 - center2) * (slope2 / (slope1 - slope2))]

    def _trace(self) -> Floats:
        points = np.array((-math.inf, *self.landmarks, math.inf))
        return trace(self._formula, points, TURNS if self.kind.startswith("sigmoid_") else 0)

    def _extreme(self, core: bool) -> Bounds:
        # Rounding takes the tails of these curves to 0 and their tops to 1, which they never reach.
        kind, p = self.kind, self.parameters
        if not kind.endswith(("gaussian", "bell")) and not kind.startswith("sigmoid"):
            return super()._extreme(core)
        if core:
            last = p[2] if kind == "two_sided_gaussian" else p[0]
            return (
                [] if kind.startswith("sigmoid") or p[0] > last else [(p[0], False), (last, True)]
            )
        if kind == "sigmoid_difference" and p[:2] == p[2:]:
            return []
        return complement([(x, side) for x in self._sigmoids_meet() for side in (False, True)])


def _both_signs(steps: Iterable[float]) -> list[float]:
    return [sign * k for k in steps for sign in (-1, 1)]


def _position(value: float, name: str) -> float:
    return real_number(value, name, -LARGEST, LARGEST) + 0.0  # -0.0 would turn an edge over


def _scale(value: float, name: str) -> float:
    return real_number(real_number(value, name, above=0), name, 1 / LARGEST, LARGEST)


def _slope(value: float, name: str) -> float:
    if _position(value, name) == 0:
        raise ValueError(f"{name} must be positive to rise or negative to fall, but got 0.")
    return math.copysign(_scale(abs(value), f"The size of {name}"), value)


def _from_corners(kind: str, *corners: float) -> Shape:
    """A shape whose parameters must not fall. With three or four, the outer may be infinite."""
    names = "abcd"[: len(corners)]
    shoulders = {2: (None,) * 2, 3: (-math.inf, None, math.inf)}.get(
        len(corners), (-math.inf, -math.inf, math.inf, math.inf)
    )
    corners = tuple(
        float(value) if isinstance(value, float) and value == shoulder else _position(value, name)
        for value, name, shoulder in zip(corners, names, shoulders, strict=True)
    )
    if any(left > right for left, right in pairwise(corners)):
        given = ", ".join(f"{name}={value}" for name, value in zip(names, corners, strict=True))
        raise ValueError(f"{kind} needs {' <= '.join(names)}, but got {given}.")
    return Shape(kind, corners)


def triangle(a: float, b: float, c: float) -> Shape:
    """0 at `a`, 1 at `b` and 0 at `c`. Equal neighbours make a vertical edge."""
    return _from_corners("triangle", a, b, c)


def trapezoid(a: float, b: float, c: float, d: float) -> Shape:
    """0 at `a`, 1 from `b` to `c`, and 0 at `d`.

    `a == b` or `c == d` makes a vertical edge. `a = -inf` or `d = inf` makes a shoulder, which
    stays at 1 on that side.
    """
    return _from_corners("trapezoid", a, b, c, d)


def gaussian(mean: float, sigma: float) -> Shape:
    """exp(-(x - mean)² / (2 sigma²))"""
    return Shape("gaussian", (_position(mean, "mean"), _scale(sigma, "sigma")))


def two_sided_gaussian(
    left_mean: float, left_sigma: float, right_mean: float, right_sigma: float
) -> Shape:
    """The left half of one Gaussian times the right half of another, each 1 elsewhere."""
    left = _position(left_mean, "left_mean"), _scale(left_sigma, "left_sigma")
    right = _position(right_mean, "right_mean"), _scale(right_sigma, "right_sigma")
    return Shape("two_sided_gaussian", left + right)


def bell(center: float, width: float, slope: float) -> Shape:
    """1 / (1 + |(x - center) / width|^(2 slope)), which is ½ at center ± width."""
    parameters = _position(center, "center"), _scale(width, "width"), _scale(slope, "slope")
    return Shape("bell", parameters)


def sigmoid(center: float, slope: float) -> Shape:
    """1 / (1 + exp(-slope (x - center))). A negative slope makes it fall."""
    return Shape("sigmoid", (_position(center, "center"), _slope(slope, "slope")))


def _from_sigmoids(kind: str, *p: float) -> Shape:
    first = _position(p[0], "center1"), _slope(p[1], "slope1")
    return Shape(kind, (*first, _position(p[2], "center2"), _slope(p[3], "slope2")))


def sigmoid_difference(center1: float, slope1: float, center2: float, slope2: float) -> Shape:
    """|sigmoid(center1, slope1) - sigmoid(center2, slope2)|"""
    return _from_sigmoids("sigmoid_difference", center1, slope1, center2, slope2)


def sigmoid_product(center1: float, slope1: float, center2: float, slope2: float) -> Shape:
    """sigmoid(center1, slope1) · sigmoid(center2, slope2)"""
    return _from_sigmoids("sigmoid_product", center1, slope1, center2, slope2)


def s_curve(a: float, b: float) -> Shape:
    """Rises from 0 at `a` to 1 at `b` along two parabolas."""
    return _from_corners("s_curve", a, b)


def z_curve(a: float, b: float) -> Shape:
    """Falls from 1 at `a` to 0 at `b` along two parabolas."""
    return _from_corners("z_curve", a, b)


def pi_curve(a: float, b: float, c: float, d: float) -> Shape:
    """`s_curve(a, b)`, then `z_curve(c, d)`."""
    return _from_corners("pi_curve", a, b, c, d)


def singleton(x: float) -> Shape:
    """1 at `x` and 0 everywhere else."""
    return Shape("singleton", (_position(x, "x"),))


def piecewise_linear(x: ArrayLike, degrees: ArrayLike) -> Shape:
    """Straight lines through the points (x, degrees), and level beyond the first and last.

    A repeated x makes a vertical edge, where the degree is the largest given.
    """
    xs, ys = as_floats(x, "x").astype(np.float64), as_floats(degrees, "degrees")
    if xs.ndim != 1 or xs.shape != ys.shape or not xs.size:
        raise ValueError(
            "x and degrees must be vectors of the same length, at least 1, "
            f"but have shapes {xs.shape} and {ys.shape}."
        )
    check_finite(xs, "x")
    check_degrees(ys, "degrees")
    _position(xs[np.argmax(abs(xs))], "x")
    if (falls := xs[1:] < xs[:-1]).any():
        (row,) = first_cell(falls)
        raise ValueError(f"x must not fall, but {xs[row + 1]} at row {row + 1} follows {xs[row]}.")
    return Shape("piecewise_linear", tuple((np.column_stack([xs, ys]) + 0.0).ravel().tolist()))


CONSTRUCTORS: dict[str, Callable[..., Shape]] = {kind: globals()[kind] for kind in SHAPES}
