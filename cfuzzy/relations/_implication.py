"""The relation of a rule "if A then B", and inference from it."""

from typing import overload

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.relations import binding
from cfuzzy._options import choice
from cfuzzy.relations._algebra import composition, product
from cfuzzy.relations._operands import Degrees, Operand, Unlabelled, labelled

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


@overload
def implication_relation(
    A: Unlabelled, B: Unlabelled, implication: str = "mamdani", *, n_threads: int | None = None
) -> Floats: ...
@overload
def implication_relation(
    A: object, B: object, implication: str = "mamdani", *, n_threads: int | None = None
) -> Degrees: ...
def implication_relation(
    A: object, B: object, implication: str = "mamdani", *, n_threads: int | None = None
) -> Degrees:
    """The rule "if A then B" as a relation: R[i, j] = A[i] → B[j].

    Parameters
    ----------
    A, B : array_like, dict, Series or fuzzy set
        The rule's condition and conclusion, as vectors of degrees.
    implication : {"mamdani", "larsen", "zadeh", "lukasiewicz", "godel"}
        In that order, a → b is min(a, b); ab; max(min(a, b), 1 - a); min(1, 1 - a + b); and 1 if
        a <= b, or else b.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray or DataFrame of shape (len(A), len(B))
        With the labels of A and B.

    References
    ----------
    Zadeh, L. A. (1973). Outline of a new approach to the analysis of complex systems and decision
    processes. IEEE Transactions on Systems, Man, and Cybernetics, 3, 28-44.

    Examples
    --------
    >>> cf.implication_relation([1, 0.4], [0.2, 0.9], "godel")
    array([[0.2, 0.9],
           [0.2, 1. ]])
    """
    antecedent, consequent = Operand(A, "A", (1,)), Operand(B, "B", (1,))
    out = _rule(antecedent, consequent, choice(implication, "implication", _BASES), n_threads)
    return labelled(out, antecedent.axes + consequent.axes, antecedent, consequent)


@overload
def compositional_inference(
    observed: Unlabelled,
    A: Unlabelled,
    B: Unlabelled,
    implication: str = "mamdani",
    method: str = "max-min",
    *,
    n_threads: int | None = None,
) -> Floats: ...
@overload
def compositional_inference(
    observed: object,
    A: object,
    B: object,
    implication: str = "mamdani",
    method: str = "max-min",
    *,
    n_threads: int | None = None,
) -> Degrees: ...
def compositional_inference(
    observed: object,
    A: object,
    B: object,
    implication: str = "mamdani",
    method: str = "max-min",
    *,
    n_threads: int | None = None,
) -> Degrees:
    """What follows from the rule "if A then B" and an observation: observed ∘ (A → B).

    Parameters
    ----------
    observed : array_like, DataFrame or fuzzy set
        A set on A's universe, or a matrix with one such set in each row.
    A, B : array_like, dict, Series or fuzzy set
        The rule's condition and conclusion, as vectors of degrees.
    implication : str
        As in `implication_relation`.
    method : str
        As in `compose`.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray, DataFrame or fuzzy set
        A set on B's universe, or one for each row of `observed`.

    References
    ----------
    Zadeh, L. A. (1973). Outline of a new approach to the analysis of complex systems and decision
    processes. IEEE Transactions on Systems, Man, and Cybernetics, 3, 28-44.

    Examples
    --------
    >>> cf.compositional_inference([0.6, 1], [1, 0.4], [0.2, 0.9])
    array([0.2, 0.6])
    """
    observations = Operand(observed, "observed")
    antecedent, consequent = Operand(A, "A", (1,)), Operand(B, "B", (1,))
    antecedent.align(0, observations, -1)
    code = composition(method)
    rule = _rule(antecedent, consequent, choice(implication, "implication", _BASES), n_threads)
    out = product(observations.values, rule, code, n_threads, observations)
    return labelled(out, observations.axes[:-1] + consequent.axes, consequent, observations)
