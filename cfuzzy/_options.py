"""Checks of scalar arguments, so that every function words them alike."""

import math
import numbers
from collections.abc import Collection
from typing import Any


def choice(value: Any, name: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, but got {value!r:.60}.")
    return value


def whole_number(value: Any, name: str, minimum: int, maximum: int = 2**62) -> int:
    if type(value) is not int and (
        isinstance(value, bool) or not isinstance(value, numbers.Integral)
    ):
        raise TypeError(f"{name} must be a whole number, but got {value!r:.60}.")
    value = int(value)
    if not minimum <= value <= maximum:
        bound = f"at least {minimum}" if value < minimum else f"at most {maximum:,}"
        raise ValueError(f"{name} must be {bound}, but got {value}.")
    return value


def real_number(
    value: Any,
    name: str,
    minimum: float = -math.inf,
    maximum: float = math.inf,
    *,
    above: float = -math.inf,
) -> float:
    """A finite number in [minimum, maximum] that is greater than `above`."""
    if type(value) is not float and (
        isinstance(value, bool) or not isinstance(value, numbers.Real)
    ):
        raise TypeError(f"{name} must be a number, but got {value!r:.60}.")
    value = float(value)
    if not math.isfinite(value):
        bound = "finite"
    elif value <= above:
        bound = f"greater than {above:g}"
    elif value < minimum:
        bound = f"at least {minimum:g}"
    elif value > maximum:
        bound = f"at most {maximum:g}"
    else:
        return value
    raise ValueError(f"{name} must be {bound}, but got {value}.")
