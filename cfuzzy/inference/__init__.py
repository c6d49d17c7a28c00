"""Rule inference: Mamdani, Sugeno and Tsukamoto systems, and MATLAB's .fis files."""

from cfuzzy.inference._columns import NoRuleFiredWarning
from cfuzzy.inference._rules import Rule
from cfuzzy.inference._systems import InferenceSystem, Mamdani, Sugeno, Tsukamoto
from cfuzzy.inference._tables import rule_grid
from cfuzzy.inference._variables import Variable, linear

__all__ = [
    "InferenceSystem",
    "Mamdani",
    "NoRuleFiredWarning",
    "Rule",
    "Sugeno",
    "Tsukamoto",
    "Variable",
    "linear",
    "rule_grid",
]
