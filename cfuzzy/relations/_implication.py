"""The relation of a rule "if A then B", and inference from it."""

from typing import Any

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.relations import binding
from cfuzzy._options import choice
from cfuzzy.relations._algebra import composition, product
from cfuzzy.relations._operands import Operand, labelled

# Each implication is a composition over a universe of one element, or starts from one.
_BASES = {
    "mamdani": binding.COMPOSITIONS["max-min"],
    "larsen": binding.COMPOSITIONS["max-product"],
    "zadeh": binding.COMPOSITIONS["max-min"],
    "lukasiewicz": binding.COMPOSITIONS["sum-product"],
    "godel": binding.GODEL,
}


def _rule(antecedent: Operand, consequent: Operand, kind: str, n_threads: int | None) -> Floats:
    a, b = antecedent.values[:, None], consequent.values[None]
    if kind == "lukasiewicz":  # min(1, (1 - a)·1 + 1·b)
        antecedent.check()
        a, b = np.hstack([1 - a, np.ones_like(a)]), np.vstack([np.ones_like(b), b])
    out = product(a, b, _BASES[kind], n_threads, antecedent, consequent)
    return np.maximum(out, 1 - a, out=out) if kind == "zadeh" else out


def implication_relation(
    A: Any, B: Any, implication: str = "mamdani", *, n_threads: int | None = None
) -> Any:
    """The relation R[i, j] = A[i] → B[j] of the rule "if A then B".

    `implication` is "mamdani", min(a, b); "larsen", ab; "zadeh", max(min(a, b), 1 - a);
    "lukasiewicz", min(1, 1 - a + b); or "godel", 1 if a <= b, else b.
    """
    antecedent, consequent = Operand(A, "A", (1,)), Operand(B, "B", (1,))
    out = _rule(antecedent, consequent, choice(implication, "implication", _BASES), n_threads)
    return labelled(out, antecedent.axes + consequent.axes, antecedent, consequent)


def compositional_inference(
    observed: Any,
    A: Any,
    B: Any,
    implication: str = "mamdani",
    method: str = "max-min",
    *,
    n_threads: int | None = None,
) -> Any:
    """What follows from the rule "if A then B" and an observation: observed ∘ (A → B).

    `observed` is a set on A's universe, or a matrix with one such set in each row.
    """
    facts = Operand(observed, "observed")
    antecedent, consequent = Operand(A, "A", (1,)), Operand(B, "B", (1,))
    antecedent.align(0, facts, -1)
    code = composition(method)
    rule = _rule(antecedent, consequent, choice(implication, "implication", _BASES), n_threads)
    out = product(facts.values, rule, code, n_threads, facts)
    return labelled(out, facts.axes[:-1] + consequent.axes, consequent, facts)
