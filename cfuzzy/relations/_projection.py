"""From fuzzy sets to a relation, and from a relation to a fuzzy set or a crisp relation."""

from typing import overload

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._norms import T_NORM_SYNONYMS
from cfuzzy._options import choice, flag, real_number, whole_number
from cfuzzy.relations._algebra import composition, product
from cfuzzy.relations._operands import Degrees, Operand, Unlabelled, labelled
from cfuzzy.relations._rounding import lowest_equal

_T_NORMS = ("min", "product", "lukasiewicz")


@overload
def cartesian_product(
    *sets: Unlabelled, norm: str = "min", n_threads: int | None = None
) -> Floats: ...
@overload
def cartesian_product(
    *sets: object, norm: str = "min", n_threads: int | None = None
) -> Degrees: ...
def cartesian_product(*sets: object, norm: str = "min", n_threads: int | None = None) -> Degrees:
    """The relation R[i, j, ...] = min(A[i], B[j], ...) among two or more fuzzy sets.

    Parameters
    ----------
    *sets : array_like, dict, Series or fuzzy set
        Vectors of degrees.
    norm : {"min", "product", "lukasiewicz"}
        The t-norm that joins the degrees.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray or DataFrame
        With an axis for each set. The product of two sets keeps their labels.

    References
    ----------
    Zadeh, L. A. (1975). The concept of a linguistic variable and its application to approximate
    reasoning, part I. Information Sciences, 8, 199-249.

    Examples
    --------
    >>> cf.cartesian_product([0.2, 1], [0.3, 0.9])
    array([[0.2, 0.2],
           [0.3, 0.9]])
    """
    code = composition("max-" + choice(norm, "norm", _T_NORMS, T_NORM_SYNONYMS))
    if len(sets) < 2:
        raise TypeError(f"A Cartesian product takes at least two sets, but got {len(sets)}.")
    vectors = [Operand(given, f"sets[{place}]", (1,)) for place, given in enumerate(sets)]
    shape = [len(vector.values) for vector in vectors]
    out = vectors[0].values
    check_fits_memory(shape, out.itemsize, "The Cartesian product")
    for vector in vectors[1:]:
        out = product(out.reshape(-1, 1), vector.values[None], code, n_threads, *vectors)
    if len(sets) > 2:
        return out.reshape(shape)
    return labelled(out, vectors[0].axes + vectors[1].axes, *vectors)


@overload
def projection(
    R: Unlabelled, onto: str | int = "rows", *, n_threads: int | None = None
) -> Floats: ...
@overload
def projection(R: object, onto: str | int = "rows", *, n_threads: int | None = None) -> Degrees: ...
def projection(R: object, onto: str | int = "rows", *, n_threads: int | None = None) -> Degrees:
    """Reduce a relation to a fuzzy set, by the largest degree of each row or column.

    Parameters
    ----------
    R : array_like or DataFrame
        A relation with two or more axes.
    onto : {"rows", "columns"} or int
        The axis that remains, by name or number.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray or Series
        A degree for each element of that axis.

    References
    ----------
    Zadeh, L. A. (1975). The concept of a linguistic variable and its application to approximate
    reasoning, part I. Information Sciences, 8, 199-249.

    Examples
    --------
    >>> cf.projection([[0.1, 0.7], [0.4, 0.2]], onto="columns")
    array([0.4, 0.7])
    """
    relation = Operand(R, "R", None)
    values = relation.values
    if values.ndim < 2:
        raise ValueError(f"R must have at least two axes, but has shape {values.shape}.")
    if isinstance(onto, str):
        axis = int(choice(onto, "onto", ("rows", "columns")) == "columns")
    else:
        axis = whole_number(onto, "onto", 0, values.ndim - 1)
    values = values.swapaxes(axis, -1).reshape(-1, values.shape[axis])
    everything = np.ones(len(values), values.dtype)
    out = product(everything, values, composition("max-min"), n_threads, relation)
    return labelled(out, (relation.axes[axis],), relation)


@overload
def relation_cut(R: Unlabelled, level: float, *, strong: bool = False) -> NDArray[np.bool_]: ...
@overload
def relation_cut(R: object, level: float, *, strong: bool = False) -> Degrees: ...
def relation_cut(R: object, level: float, *, strong: bool = False) -> Degrees:
    """The crisp relation that holds where R reaches a level.

    A degree that differs from the level only by rounding counts as equal to it.

    Parameters
    ----------
    R : array_like or DataFrame of shape (m, n)
        Degrees in [0, 1].
    level : float
        In [0, 1].
    strong : bool
        Whether a degree must exceed the level, and not only reach it.

    Returns
    -------
    ndarray or DataFrame of bool
        With the shape and labels of R.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> cf.relation_cut([[1, 0.5], [0.2, 1]], 0.5)
    array([[ True,  True],
           [False,  True]])
    """
    relation = Operand(R, "R", (2,))
    values, level = relation.values, real_number(level, "level", 0, 1)
    strong = flag(strong, "strong")
    relation.check()
    lowest = lowest_equal(level, values.dtype)
    return labelled(
        values > 2 * level - lowest if strong else values >= lowest, relation.axes, relation
    )
