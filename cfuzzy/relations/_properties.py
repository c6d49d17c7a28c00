"""Tests of a relation on one universe. Each forgives differences that are only rounding."""

from typing import Any

from cfuzzy._core.relations import binding
from cfuzzy.relations._algebra import closure_of, composition, composition_name, product
from cfuzzy.relations._operands import Operand, refuse, square
from cfuzzy.relations._rounding import lowest_equal, tolerance


def reflexive(relation: Operand) -> bool:
    return bool(relation.values.diagonal().min() >= 1 - tolerance(relation.values.dtype))


def symmetric(relation: Operand, n_threads: int | None) -> bool:
    """Checks every degree on the way."""
    gap = binding.asymmetry(relation.values, n_threads)
    if gap is None:
        refuse(relation)
    return gap <= tolerance(relation.values.dtype)


def is_reflexive(R: Any) -> bool:
    """Whether every element is fully related to itself: R[i, i] = 1.

    Parameters
    ----------
    R : array_like or DataFrame of shape (n, n)
        A relation on one universe.

    Returns
    -------
    bool
        Differences that are only rounding are forgiven.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> cf.is_reflexive([[1, 0.3], [0.6, 1]])
    True
    """
    relation = square(R, "R")
    relation.check()
    return reflexive(relation)


def is_symmetric(R: Any, *, n_threads: int | None = None) -> bool:
    """Whether R[i, j] = R[j, i] for every pair.

    Parameters
    ----------
    R : array_like or DataFrame of shape (n, n)
        A relation on one universe.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    bool
        Differences that are only rounding are forgiven.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> cf.is_symmetric([[1, 0.3], [0.6, 1]])
    False
    """
    return symmetric(square(R, "R"), n_threads)


def is_transitive(R: Any, method: str = "max-min", *, n_threads: int | None = None) -> bool:
    """Whether no path of two links is stronger than the direct link: R ∘ R <= R.

    Parameters
    ----------
    R : array_like or DataFrame of shape (n, n)
        A relation on one universe.
    method : str
        As in `compose`. For "min-max", which suits dissimilarities, the test is R ∘ R >= R.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    bool
        Differences that are only rounding are forgiven.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> R = [[1, 0.8, 0.4], [0.8, 1, 0.5], [0.4, 0.5, 1]]
    >>> cf.is_transitive(R), cf.is_transitive(R, "max-product")
    (False, True)
    """
    relation, code = square(R, "R"), composition(method)
    values = relation.values
    method = composition_name(method)
    if method == "max-min":  # The closure adds something just if R ∘ R does, and may take O(n²).
        paths = closure_of(relation, n_threads)
    else:
        paths = product(values, values, code, n_threads, relation)
    smaller, larger = (values, paths) if method == "min-max" else (paths, values)
    exceeds = smaller > larger
    return not exceeds.any() or bool(
        (larger[exceeds] >= lowest_equal(smaller[exceeds], values.dtype)).all()
    )
