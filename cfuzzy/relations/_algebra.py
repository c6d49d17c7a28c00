"""Composition of relations, and what is built directly on it."""

from typing import overload

import numpy as np

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._core.relations import binding
from cfuzzy._norms import T_NORM_SYNONYMS
from cfuzzy._options import choice, whole_number
from cfuzzy.relations._operands import Degrees, Operand, Unlabelled, labelled, refuse, square
from cfuzzy.relations._rounding import lowest_equal

_SUMS = ("sum-min", "sum-product")
_SYNONYMS = {
    f"{outer}-{word}": f"{outer}-{norm}"
    for outer in ("max", "sum")
    for word, norm in T_NORM_SYNONYMS.items()
}


def composition_name(method: str) -> str:
    return choice(method, "method", binding.COMPOSITIONS, _SYNONYMS)


def composition(method: str) -> int:
    return binding.COMPOSITIONS[composition_name(method)]


def product(
    left: Floats, right: Floats, method: int, n_threads: int | None, *sources: Operand
) -> Floats:
    """left ∘ right for arrays whose shapes agree. A bad degree is looked for in `sources`."""
    if left.itemsize != right.itemsize:
        left, right = np.asarray(left, np.float64), np.asarray(right, np.float64)
    shape = left.shape[:-1] + right.shape[1:]
    check_fits_memory(shape, left.itemsize, "The result")
    out = np.empty(shape, left.dtype)
    if not binding.compose(left, right, method, out, n_threads):
        refuse(*sources)
    return out


@overload
def compose(
    A: Unlabelled, B: Unlabelled, method: str = "max-min", *, n_threads: int | None = None
) -> Floats: ...
@overload
def compose(
    A: object, B: object, method: str = "max-min", *, n_threads: int | None = None
) -> Degrees: ...
def compose(
    A: object, B: object, method: str = "max-min", *, n_threads: int | None = None
) -> Degrees:
    """Compose two relations, or a set and a relation.

    By default C[i, j] is the largest, over k, of min(A[i, k], B[k, j]).

    Parameters
    ----------
    A : array_like, DataFrame or fuzzy set of shape (m, k) or (k,)
        Degrees in [0, 1].
    B : array_like, DataFrame or fuzzy set of shape (k, n) or (k,)
        Degrees in [0, 1]. If its rows and A's columns both have labels, they are matched by label.
    method : {"max-min", "max-product", "max-lukasiewicz", "min-max", "sum-min", "sum-product"}
        The operation over k, and then the one that joins A[i, k] to B[k, j]. Sums stop at 1.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray, DataFrame or fuzzy set
        With the shape of ``A @ B``, and the labels of A's rows and B's columns. Two vectors give
        a NumPy scalar.

    References
    ----------
    Zadeh, L. A. (1965). Fuzzy sets. Information and Control, 8, 338-353.

    Examples
    --------
    >>> cf.compose([[0.7, 0.5], [0.8, 0.4]], [[0.9, 0.6, 0.2], [0.1, 0.7, 0.5]])
    array([[0.7, 0.6, 0.5],
           [0.8, 0.6, 0.4]])
    """
    out = binding.compose_small(A, B, method, n_threads)
    if out is not None:
        return out
    left, right = Operand(A, "A"), Operand(B, "B")
    right.align(0, left, -1)
    out = product(left.values, right.values, composition(method), n_threads, left, right)
    return labelled(out, left.axes[:-1] + right.axes[1:], left, right) if out.ndim else out[()]


def closure_of(relation: Operand, n_threads: int | None) -> Floats:
    values = relation.values
    check_fits_memory(values.shape, values.itemsize, "The closure")
    out = np.empty(values.shape, values.dtype)
    if not binding.closure(values, out, n_threads):
        refuse(relation)
    return out


@overload
def transitive_closure(R: Unlabelled, *, n_threads: int | None = None) -> Floats: ...
@overload
def transitive_closure(R: object, *, n_threads: int | None = None) -> Degrees: ...
def transitive_closure(R: object, *, n_threads: int | None = None) -> Degrees:
    """The smallest max-min transitive relation that contains R: R ∪ R² ∪ R³ ∪ ...

    Each degree becomes the strength of the best path, which is as strong as its weakest link.
    This takes O(n²) time if R is symmetric, and O(n³) otherwise.

    Parameters
    ----------
    R : array_like or DataFrame of shape (n, n)
        A relation on one universe. It need not be reflexive.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray or DataFrame of shape (n, n)
        With the labels of R.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> cf.transitive_closure([[1, 0.8, 0.1], [0.8, 1, 0.5], [0.1, 0.5, 1]])
    array([[1. , 0.8, 0.5],
           [0.8, 1. , 0.5],
           [0.5, 0.5, 1. ]])
    """
    relation = square(R, "R")
    return labelled(closure_of(relation, n_threads), relation.axes, relation)


@overload
def relation_power(
    R: Unlabelled, exponent: int, method: str = "max-min", *, n_threads: int | None = None
) -> Floats: ...
@overload
def relation_power(
    R: object, exponent: int, method: str = "max-min", *, n_threads: int | None = None
) -> Degrees: ...
def relation_power(
    R: object, exponent: int, method: str = "max-min", *, n_threads: int | None = None
) -> Degrees:
    """Compose a relation with itself: R ∘ R ∘ ... ∘ R.

    Parameters
    ----------
    R : array_like or DataFrame of shape (n, n)
        A relation on one universe.
    exponent : int
        How many times R appears; at most 10,000 for the sums. The power 0 is the identity
        relation of `method`.
    method : str
        As in `compose`.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray or DataFrame of shape (n, n)
        With the labels of R.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> cf.relation_power([[0, 0.8], [0.5, 0]], 2)
    array([[0.5, 0. ],
           [0. , 0.5]])
    """
    method = composition_name(method)
    relation, code = square(R, "R"), composition(method)
    exponent = whole_number(exponent, "exponent", 0, 10_000 if method in _SUMS else 2**62)
    base = power = relation.values
    if exponent < 2:
        relation.check()
        identity = np.eye(len(base), dtype=base.dtype)
        power = base.copy() if exponent else 1 - identity if method == "min-max" else identity
    elif method in _SUMS:  # A bounded sum is not associative, which rules out squaring.
        for _ in range(exponent - 1):
            power = product(power, base, code, n_threads, relation)
    else:
        for bit in f"{exponent:b}"[1:]:
            power = product(power, power, code, n_threads, relation)
            if bit == "1":
                power = product(power, base, code, n_threads, relation)
    return labelled(power, relation.axes, relation)


@overload
def greatest_solution(
    A: Unlabelled, B: Unlabelled, *, n_threads: int | None = None
) -> Floats | None: ...
@overload
def greatest_solution(A: object, B: object, *, n_threads: int | None = None) -> Degrees | None: ...
def greatest_solution(A: object, B: object, *, n_threads: int | None = None) -> Degrees | None:
    """Solve the relation equation A ∘ X = B for the greatest X, under max-min composition.

    X[k, j] is the least, over i, of: 1 if A[i, k] <= B[i, j], and otherwise B[i, j].
    To solve X ∘ A = B, pass the transposes and transpose the result.

    Parameters
    ----------
    A : array_like, DataFrame or fuzzy set of shape (m, k) or (k,)
        If it is a vector, so is B, and X is the greatest relation that takes A to B.
    B : array_like, DataFrame or fuzzy set of shape (m, n), (m,) or (n,)
        What the composition must give, to within rounding.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray, DataFrame, fuzzy set or None
        None if the equation has no solution.

    References
    ----------
    Sanchez, E. (1976). Resolution of composite fuzzy relation equations. Information and Control,
    30, 38-48.

    Examples
    --------
    >>> cf.greatest_solution([[0.9, 0.2], [0.3, 0.6]], [0.5, 0.6])
    array([0.5, 1. ])
    >>> print(cf.greatest_solution([[0.4]], [0.5]))
    None
    """
    left, right = Operand(A, "A"), Operand(B, "B")
    a, b = left.values, right.values
    if a.ndim == 2:
        right.align(0, left, 0)
        b, axes = right.values, left.axes[1:] + right.axes[1:]
    elif b.ndim == 1:
        a, b, axes = a[None], b[None], left.axes + right.axes
    else:
        raise ValueError(f"A is a vector, so B must be one too, but it has shape {b.shape}.")
    candidate = product(a.T, b, binding.GODEL, n_threads, left, right)
    reached = product(a, candidate, composition("max-min"), n_threads, left, right)
    coarsest = min(a.dtype, b.dtype)
    if not (reached == b).all() and (reached < lowest_equal(b, coarsest)).any():
        return None
    return labelled(candidate, axes, left, right)
