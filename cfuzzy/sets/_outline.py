"""Measures of a formula on the real line, from its outline.

An outline has a row for each knot: x, then the degree just before, at and just after x. Between
knots the formula is continuous and monotone. Crisp sets of reals are `Bounds`.
"""

import math
from typing import TypeAlias

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.sets import binding
from cfuzzy._options import real_number

Interval: TypeAlias = tuple[float, float]
Bounds: TypeAlias = list[tuple[float, bool]]  # (x, whether just after it): opening, closing, ...

LARGEST = 1e150  # so that a product of two positions is finite
EVERYWHERE: Bounds = [(-math.inf, True), (math.inf, False)]


def intervals(bounds: Bounds) -> list[Interval]:
    return [(bounds[i][0], bounds[i + 1][0]) for i in range(0, len(bounds), 2)]


def complement(bounds: Bounds) -> Bounds:
    return sorted(set(bounds).symmetric_difference(EVERYWHERE))


def covered(sets: list[Bounds], times: int) -> Bounds:
    """The points that lie in at least this many of the sets."""
    changes: dict[tuple[float, bool], int] = {}
    for bounds in sets:
        for i, bound in enumerate(bounds):
            changes[bound] = changes.get(bound, 0) + (-1 if i % 2 else 1)
    result: Bounds = []
    count = 0
    for bound in sorted(changes):
        count += changes[bound]
        if (count >= times) != len(result) % 2:
            result.append(bound)
    return result


def merged(*points: Floats) -> Floats:
    result = np.concatenate(points)
    result.sort(kind="stable")
    return result


def as_universe(universe: Interval) -> Interval:
    try:
        low, high = universe
    except (TypeError, ValueError):
        raise TypeError(f"universe must be (low, high), but got {universe!r:.60}.") from None
    low = real_number(low, "The universe's low end", -LARGEST, LARGEST)
    return low, real_number(high, "The universe's high end", maximum=LARGEST, above=low)


def restricted(formula: bytes, outline: Floats, universe: Interval | None) -> Floats:
    """The outline on a universe, which is the whole line for None."""
    if universe is None:
        return outline
    low, high = as_universe(universe)
    x = outline[:, 0]
    first, last = x.searchsorted(low, "right"), x.searchsorted(high)
    points = x[first - 1 : last + 1].copy()
    points[0], points[-1] = low, high
    result = binding.trace(formula, points, 0)
    result[0, 1], result[-1, 3] = result[0, 2], result[-1, 2]
    return result


def bounded(formula: bytes, outline: Floats, order: int) -> Floats:
    """Finite knots that hold all but a negligible part of ∫ |x|^order μ dx."""
    if math.isfinite(outline.item(0)):
        return outline
    inner = outline[1:-1]
    if outline.item(0, 2) == 0 == outline.item(-1, 2):
        tail = max(abs(inner.item(0, 1)), abs(inner.item(-1, 3)))
        if tail == 0 or tail < 1e-100 * abs(inner[:, 2]).max():
            return inner
        x = inner[:, 0]
        reach = np.ptp(x).item() * 4.0 ** np.arange(60)
        area, _ = binding.integrate(formula, inner, 0)
        widened = binding.trace(formula, merged(x[0] - reach, x, x[-1] + reach), 0)
        far, tail = reach.item(-1), abs(widened[[0, -1], 2]).max().item()
        if far < LARGEST and tail * far * far**order <= 1e-10 * area * area**order:
            return widened
    raise unbounded_error("does not fall to 0 fast enough on both sides")


def unbounded_error(reason: str) -> ValueError:
    return ValueError(
        f"This has no finite answer on the whole line, as the set {reason}. "
        "Pass universe=(low, high)."
    )
