"""The vocabulary of .fis files, which the reader and the writer share."""

import math
import re
from collections.abc import Callable
from typing import Any

from cfuzzy import sets

# In each table, the first spelling of a value is the one written.
T_NORMS = {
    "min": "min",
    "prod": "product",
    "algebraic_product": "product",
    "bounded_difference": "lukasiewicz",
    "drastic_product": "drastic",
    "einstein_product": "einstein",
    "hamacher_product": "hamacher",
}
T_CONORMS = {
    "max": "max",
    "probor": "probor",
    "algebraic_sum": "probor",
    "bounded_sum": "lukasiewicz",
    "drastic_sum": "drastic",
    "einstein_sum": "einstein",
    "hamacher_sum": "hamacher",
}
DEFUZZIFIERS = {name: name for name in ("centroid", "bisector", "som", "mom", "lom")} | {
    "wtaver": "weighted-average",
    "wtsum": "weighted-sum",
}
METHODS = {  # key: the system's option, and its values
    "AndMethod": ("conjunction", T_NORMS),
    "OrMethod": ("disjunction", T_CONORMS),
    "ImpMethod": ("implication", T_NORMS),
    "AggMethod": ("aggregation", T_CONORMS | {"sum": "sum"}),
    "DefuzzMethod": ("defuzzifier", DEFUZZIFIERS),
}

SHAPES = {  # our kind, and where each of its parameters stands in the file
    "trimf": ("triangle", (0, 1, 2)),
    "trapmf": ("trapezoid", (0, 1, 2, 3)),
    "gaussmf": ("gaussian", (1, 0)),
    "gauss2mf": ("two_sided_gaussian", (1, 0, 3, 2)),
    "gbellmf": ("bell", (2, 0, 1)),
    "sigmf": ("sigmoid", (1, 0)),
    "dsigmf": ("sigmoid_difference", (1, 0, 3, 2)),
    "psigmf": ("sigmoid_product", (1, 0, 3, 2)),
    "smf": ("s_curve", (0, 1)),
    "zmf": ("z_curve", (0, 1)),
    "pimf": ("pi_curve", (0, 1, 2, 3)),
}
STRAIGHT_SHAPES: dict[str, Callable[[float, float], Any]] = {  # read, and written as trapmf
    "linsmf": lambda a, b: sets.trapezoid(a, b, math.inf, math.inf),
    "linzmf": lambda a, b: sets.trapezoid(-math.inf, -math.inf, a, b),
    "rampmf": lambda a, b: STRAIGHT_SHAPES["linsmf" if a < b else "linzmf"](*sorted([a, b])),
    "rectmf": lambda a, b: sets.trapezoid(a, a, b, b),
}

# Octave writes a hedge's power, over ten, as the fraction of a term's index. These are hundredths.
HEDGES: dict[int, tuple[str | float, ...]] = {
    0: (),
    5: ("somewhat",),
    10: (),
    20: ("very",),
    30: ("extremely",),
    40: ("very", "very"),
}
AMBIGUOUS_HEDGES = {1: "seldom", 99: "any"}  # as fuzzylite means them

# A name runs to the first closing quote that the rest of the line can follow. Nothing is escaped.
_COMMENT = r"\s*+(?:[%#].*)?"
_TEXT = rf"""(?:(['"])(.*?)\1|([^'"%#]*+)){_COMMENT}"""
_TERM = rf"""(['"])(.*?)\1\s*+:\s*+['"](\w++)['"]\s*+,\s*+(\[[^]['"]*+\]|[^]['"%#]++){_COMMENT}"""


def split_text(value: str) -> str | None:
    """The text of a value, without quotes or comment; None if it is malformed."""
    match = re.fullmatch(_TEXT, value)
    return match and (match[2] if match[1] else match[3].rstrip())


def split_term(value: str) -> tuple[str, str, str] | None:
    """The name, type and parameters in 'name':'type',[parameters]."""
    match = re.fullmatch(_TERM, value)
    return match and (match[2], match[3], match[4])
