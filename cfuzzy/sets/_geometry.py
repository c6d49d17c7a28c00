"""Where each kind of shape has its corners, its bends, its core and its support."""

import math
from collections.abc import Iterable, Sequence

from cfuzzy.sets._outline import EVERYWHERE, Bounds, complement

# Where a curve's landmarks lie on each side of its centre, in units of its own scale.
GAUSSIAN_STEPS = (0, 1, 2, 3, 4.5, 6, 9, 18, 36)
LOGISTIC_STEPS = (0, 1.5, 3, 6, 12, 24, 40, 170, 680)


def vertices(kind: str, p: tuple[float, ...]) -> tuple[tuple[float, float], ...] | None:
    if kind == "piecewise_linear":
        return tuple(zip(p[::2], p[1::2], strict=True))
    if kind not in ("triangle", "trapezoid", "singleton"):
        return None
    a, b, c, d = p * 4 if len(p) == 1 else (p[0], p[1], p[-2], p[-1])
    rising = [(a, 0.0), (b, 1.0)] if a > -math.inf else []
    falling = [(c, 1.0), (d, 0.0)] if d < math.inf else []
    return tuple(rising + falling[bool(rising) and b == c :]) or ((0.0, 1.0),)


def landmarks(kind: str, p: tuple[float, ...]) -> tuple[float, ...]:
    corners = vertices(kind, p)
    points = [x for x, _ in corners] if corners else _along_curve(kind, p)
    return tuple(sorted({x for x in points if math.isfinite(x)}))


def _along_curve(kind: str, p: Sequence[float]) -> list[float]:
    if kind.endswith("curve"):
        return [*p, (p[0] + p[1]) / 2, (p[-2] + p[-1]) / 2]
    if kind.endswith("gaussian"):
        points = [p[0] - k * p[1] for k in GAUSSIAN_STEPS]
        points += [p[-2] + k * p[-1] for k in GAUSSIAN_STEPS]
        if p[0] > p[-2]:  # The two sides overlap, and peak between their means.
            points.append(p[2] + (p[0] - p[2]) * (p[3] / math.hypot(p[1], p[3])) ** 2)
        return points
    if kind == "bell":  # a sigmoid in log |x - center|, with a heavy tail
        logs = [k / (2 * p[2]) for k in _both_signs(LOGISTIC_STEPS) if abs(k) <= 40]
        logs += range(math.ceil(max(-20, min(logs))), math.ceil(min(40, max(logs))))
        reach = [p[1] * math.exp(min(log, 300)) for log in logs]
        return [p[0] + offset for offset in _both_signs([0, *reach])]
    if kind == "cosine":
        return [p[0] + k * p[1] for k in _both_signs([0, 0.25, 0.5])]
    if kind == "spike":
        return [p[0] + k * p[1] / 10 for k in _both_signs(LOGISTIC_STEPS)]
    if kind == "concave":  # The degree halves from each to the next.
        return [p[1] + (2.0**k - 1) * (p[0] - p[1]) for k in range(56)]
    sigmoids = zip(p[::2], p[1::2], strict=True)
    points = [at + k / slope for at, slope in sigmoids for k in _both_signs(LOGISTIC_STEPS)]
    return points + (sigmoids_meet(p) if kind == "sigmoid_difference" else [])


def sigmoids_meet(p: Sequence[float]) -> list[float]:
    """Where the two sigmoids of a difference cross, if they do."""
    center1, slope1, center2, slope2 = p
    if slope1 == slope2:
        return []
    return [center1 + (center1 - center2) * (slope2 / (slope1 - slope2))]


def core_or_support(kind: str, p: tuple[float, ...], core: bool) -> Bounds | None:
    """The core or support of a curve whose tails or top rounding would misplace; or else None."""
    if kind.startswith("sigmoid"):
        if core or (kind == "sigmoid_difference" and p[:2] == p[2:]):
            return []
        zeros = sigmoids_meet(p) if kind == "sigmoid_difference" else []
        return complement([(x, side) for x in zeros for side in (False, True)])
    if kind not in ("gaussian", "two_sided_gaussian", "bell", "cosine", "spike", "concave"):
        return None
    if not core:
        return None if kind == "cosine" else EVERYWHERE
    if kind == "concave":
        return [(p[1], False), EVERYWHERE[1]] if p[0] < p[1] else [EVERYWHERE[0], (p[1], True)]
    last = p[2] if kind == "two_sided_gaussian" else p[0]
    return [] if p[0] > last else [(p[0], False), (last, True)]


def _both_signs(steps: Iterable[float]) -> list[float]:
    return [sign * k for k in steps for sign in (-1, 1)]
