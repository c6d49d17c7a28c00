"""From measurements to the two inputs of an evaluation: R, and weights."""

from collections.abc import Hashable, Sequence
from typing import Any, NoReturn

import numpy as np

from cfuzzy._arrays import check_finite, check_fits_memory, column_names, first_cell, place
from cfuzzy._core.evaluation import binding
from cfuzzy._names import listed
from cfuzzy._options import choice
from cfuzzy.relations._operands import Axis, Operand
from cfuzzy.relations._ratings import (
    Table,
    Weights,
    better_labels,
    labelled_ratings,
    labelled_weights,
    named_grades,
    named_rows,
)
from cfuzzy.relations._rounding import tolerance


def _position(label: Hashable, labels: Axis, count: int, name: str) -> int:
    """Where a label stands; a number that is no label counts from 0."""
    names = [] if labels is None else list(labels)
    if label in names:
        return names.index(label)
    if isinstance(label, int | np.integer) and not isinstance(label, bool) and 0 <= label < count:
        return int(label)
    known = f", or one of {listed(names)}" if names else ""  # type: ignore[arg-type]
    raise ValueError(
        f"{name} must be a number from 0 to {count - 1}{known}, but got {label!r:.60}."
    )


class _Measurements:
    """Values lined up with the rows of their limits, and the direction of each row."""

    def __init__(self, values: Any, limits: Any) -> None:
        self.values, self.limits = Operand(values, "values"), named_rows(limits, "limits")
        check_finite(self.limits.values, "limits", column_names(limits))
        self.values.align(-1, self.limits, 0)
        self.rows = np.atleast_2d(self.values.values)
        self.dtype = np.result_type(self.rows, self.limits.values)
        self.factors = better_labels(self.limits.axes[0], self.values.axes[-1])
        self.axes = (*self.values.axes[:-1], self.factors)

        table = self.limits.values
        if float(table.max()) - float(table.min()) > 1e300:
            raise ValueError(f"limits must span less than 1e300, but reach {abs(table).max():g}.")
        rises, falls = (table[:, 1:] > table[:, :-1]).any(1), (table[:, 1:] < table[:, :-1]).any(1)
        if (rises == falls).any():
            row = int((rises == falls).argmax())
            fault = "go both up and down" if rises[row] else "are all equal"
            raise ValueError(
                f"The limits of {self.factor(row)} {fault}: {table[row].tolist()}. limits needs a "
                "row for each factor, which rises or falls from the first grade to the last."
            )
        self.signs = np.where(rises, 1.0, -1.0)

    def factor(self, row: int) -> str:
        return f"factor {row if self.factors is None else self.factors[row]!r}"

    def refuse_values(self) -> NoReturn:
        """Name the cell that a kernel refused, as the user placed it."""
        given = self.values.given
        cells, columns = Operand(given, "values").values, column_names(given)
        check_finite(cells, "values", columns, advice="Fill it in, or drop that subject or factor.")
        cell = first_cell(cells < 0)
        raise ValueError(
            f"values has {cells[cell]} at {place(cell, columns)}, but exceedance weights are "
            "ratios of amounts, which cannot be negative."
        )


def grade_memberships(
    values: Any,
    limits: Any,
    method: str = "peaks",
    *,
    grades: Sequence[Hashable] | None = None,
    n_threads: int | None = None,
) -> Table:
    """Turn measurements into R: how far each factor earns each grade.

    Parameters
    ----------
    values : array_like of shape (factors,) or (subjects, factors)
        The measurements. Labelled factors are matched to the limits by label.
    limits : array_like or dict of shape (factors, limits)
        A row for each factor, from the first grade to the last. It may rise or fall. Where
        limits are tied, a value that meets them gets the first of their grades, and a value past
        them starts from the last.
    method : {"peaks", "boundaries"}
        With "peaks", each grade has a limit: its degree is 1 there, and falls in a straight line
        to 0 at its neighbours' limits. With "boundaries", limits lie between the grades, so there
        is one fewer, and at least two. Two grades are ½ each at their boundary.
    grades : sequence, optional
        The grades' names. By default, with "peaks", the column labels of `limits`.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray of shape (factors, grades) or (subjects, factors, grades), or DataFrame
        Every row sums to 1. With pandas input it is a DataFrame, whose rows for many subjects
        are labelled (subject, factor).

    References
    ----------
    Peaks: Yang, L. et al. (2021). Water quality evaluation and spatial difference of Yuehai wetland
    in Ningxia (in Chinese). ChinaXiv:202106.00059, section 1.3.

    Boundaries: Wang, X. et al. (2020). Assessment of the development potential of water resources
    in Central Asia based on fuzzy comprehensive evaluation model (in Chinese).
    ChinaXiv:202001.00063, section 2.1.3.

    Examples
    --------
    >>> cf.grade_memberships([17.5, 7.5], [[15, 15, 20, 30], [7.5, 6, 5, 3]])
    array([[0. , 0.5, 0.5, 0. ],
           [1. , 0. , 0. , 0. ]])
    """
    are_boundaries = choice(method, "method", ("peaks", "boundaries")) == "boundaries"
    data = _Measurements(values, limits)
    rising = data.limits.values * data.signs[:, None]
    shape = (*data.rows.shape, rising.shape[1] + are_boundaries)
    check_fits_memory(shape, 8, "R", "Evaluate the subjects in batches.")
    rounding = max(tolerance(data.rows.dtype), tolerance(data.limits.values.dtype))
    degrees = binding.grade(data.rows, rising, data.signs, rounding, are_boundaries, n_threads)
    if degrees is None:
        data.refuse_values()
    labels = None if are_boundaries else data.limits.axes[1]
    degrees, names = named_grades(degrees.astype(data.dtype, copy=False), labels, grades, "R")
    degrees = degrees if data.values.values.ndim == 2 else degrees[0]
    return labelled_ratings(degrees, (*data.axes, names), values, limits)


def exceedance_weights(
    values: Any, limits: Any, *, reference: Hashable | None = None, n_threads: int | None = None
) -> Weights:
    """Weigh each factor by how far its measurement exceeds its standard.

    A weight is proportional to value / standard, or to standard / value where the limits fall
    because more is better, as for dissolved oxygen.

    Parameters
    ----------
    values : array_like of shape (factors,) or (subjects, factors)
        The measurements, none of them negative.
    limits : array_like or dict of shape (factors, grades)
        As in `grade_memberships`, from the best grade to the worst.
    reference : label or int, optional
        The grade whose limits are the standards. By default, each factor's mean limit.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    ndarray, dict, Series or DataFrame, in the shape of `values`
        Each subject's own weights, which sum to 1.

    References
    ----------
    Yang, L. et al. (2021). Water quality evaluation and spatial difference of Yuehai wetland in
    Ningxia (in Chinese). ChinaXiv:202106.00059, section 1.3.

    Examples
    --------
    >>> cf.exceedance_weights([60, 5], [[10, 20, 30], [7, 5, 3]])
    array([0.75, 0.25])
    """
    data = _Measurements(values, limits)
    table = data.limits.values
    if reference is None:
        standards = table.mean(1)
    else:
        standards = table[:, _position(reference, data.limits.axes[1], table.shape[1], "reference")]
    if standards.min() <= 0:
        raise ValueError(
            f"Exceedance weights divide by each standard, so it must be above 0, but "
            f"{data.factor(int(standards.argmin()))} has {standards.min():g}."
        )
    weights = binding.weigh(data.rows, standards, data.signs, n_threads)
    if weights is None:
        data.refuse_values()
    weights = weights.astype(data.dtype, copy=False).reshape(data.values.values.shape)
    return labelled_weights(weights, data.axes, values, limits)


def entropy_weights(X: Any, *, cost: Sequence[Hashable] = ()) -> Weights:
    """Weigh each factor by how much it tells the subjects apart.

    Each column is scaled to run from 0 for its worst value to 1 for its best, then divided by its
    sum to give p. A weight is proportional to 1 - e, with the entropy e = -Σ p·ln p / ln n.

    Parameters
    ----------
    X : array_like of shape (subjects, factors)
        The measurements.
    cost : sequence of labels or ints
        The columns in which less is better.

    Returns
    -------
    ndarray or Series of shape (factors,)
        Weights that sum to 1. A column that is constant, to within rounding, gets 0.

    References
    ----------
    Zou, Z., Yun, Y. and Sun, J. (2006). Entropy method for determination of weight of evaluating
    indicators in fuzzy synthetic evaluation for water quality assessment. Journal of Environmental
    Sciences, 18, 1020-1023.

    Examples
    --------
    >>> cf.entropy_weights([[1, 9, 5], [2, 9, 5], [3, 1, 5]], cost=[1]).round(3)
    array([0.296, 0.704, 0.   ])
    """
    data = Operand(X, "X", (2,))
    n_subjects, n_factors = data.values.shape
    wanted = [cost] if np.isscalar(cost) else cost
    costs = {_position(label, data.axes[1], n_factors, "Each cost column") for label in wanted}
    check_finite(data.values, "X", column_names(X), advice="Drop or fill such rows.")
    information = np.zeros(n_factors)
    for j, column in enumerate(data.values.T):
        merits = np.multiply(column, -0.5 if j in costs else 0.5, dtype=np.float64)
        worst = merits.min()
        merits -= worst  # Halves cannot overflow here.
        if (best := merits.max()) > tolerance(column.dtype) * abs(worst):  # not by rounding alone
            merits /= best
            total = merits.sum()
            entropy = np.log(total) - merits @ np.log(merits + 1e-300) / total
            information[j] = 1 - entropy / np.log(n_subjects)
    if not information.any():
        raise ValueError("X must have subjects that differ, but every column is constant.")
    weights = (information / information.sum()).astype(data.values.dtype)
    return labelled_weights(weights, data.axes[1:], X)
