"""Fuzzy sets, continuous and discrete."""

from cfuzzy.sets._continuous import MembershipFunction
from cfuzzy.sets._shapes import (
    bell,
    gaussian,
    pi_curve,
    piecewise_linear,
    s_curve,
    sigmoid,
    sigmoid_difference,
    sigmoid_product,
    singleton,
    trapezoid,
    triangle,
    two_sided_gaussian,
    z_curve,
)

__all__ = [
    "MembershipFunction",
    "bell",
    "gaussian",
    "pi_curve",
    "piecewise_linear",
    "s_curve",
    "sigmoid",
    "sigmoid_difference",
    "sigmoid_product",
    "singleton",
    "trapezoid",
    "triangle",
    "two_sided_gaussian",
    "z_curve",
]
