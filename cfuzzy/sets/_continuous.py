"""Fuzzy sets on the real line."""

from typing import Any

from cfuzzy.sets._formula import degrees_at


class MembershipFunction:
    """A fuzzy set on the real line. Call it on a number or an array for the degrees."""

    _formula: bytes

    def __call__(self, x: Any) -> Any:
        return degrees_at(self._formula, x)
