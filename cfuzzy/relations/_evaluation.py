"""Fuzzy comprehensive evaluation: B = weights ∘ R, over factors and grades."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats, Labels, check_finite
from cfuzzy._core.evaluation import binding
from cfuzzy._options import choice
from cfuzzy.relations._operands import Operand, refuse, reordering
from cfuzzy.relations._ratings import named_grades, read_ratings
from cfuzzy.relations._rounding import tolerance

if TYPE_CHECKING:
    import pandas

_LARGEST_TOTAL = 1.05  # Weights printed to two decimals may add up to a little over 1.


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The score of each grade, from `comprehensive_evaluation` or `recognize`.

    For many subjects, `scores` has a row for each, and so has everything derived from it.

    Attributes
    ----------
    scores : ndarray of shape (grades,) or (subjects, grades)
        The degree of each grade, in [0, 1].
    grades : tuple or None
        The grades' names.
    method : str
        How the scores were made.
    subjects : tuple or None
        The subjects' names.

    Examples
    --------
    >>> cf.comprehensive_evaluation([0.6, 0.4], [[0.9, 0.1], [0.3, 0.7]], grades=["pass", "fail"])
    Evaluation(grade='pass', scores={'pass': 0.66, 'fail': 0.34}, method='sum-product')
    """

    scores: Floats
    grades: Labels | None
    method: str
    subjects: Labels | None = None
    # Each is None where it would equal the one before it: scores, _unbounded, _sums.
    _unbounded: Floats | None = None  # the scores before the bound at 1
    _sums: Floats | None = None  # Σ w·R, which settles ties

    @property
    def _totals(self) -> Floats:
        return self.scores if self._unbounded is None else self._unbounded

    @cached_property
    def _ranking(self) -> tuple[NDArray[np.intp], Floats]:
        totals = np.atleast_2d(self._totals)
        sums = totals if self._sums is None else self._sums
        found = binding.rank(totals, sums, tolerance(totals.dtype), None) or self._refuse_zeros()
        for array in found:
            array.flags.writeable = False
        return found

    def _refuse_zeros(self) -> NoReturn:
        row = int(np.atleast_2d(self.scores).any(-1).argmin())
        subject = self.subjects[row] if self.subjects else row
        whose = f" of subject {subject!r}" if self.scores.ndim == 2 else ""
        advice = "Check that R gives degrees to the factors that have weight."
        if self.method in binding.CLOSENESS:
            advice = "It is close to no pattern. Leave out such samples: scores shows which."
        raise ValueError(f"Every score{whose} is 0, so no grade has any support. {advice}")

    @property
    def normalized(self) -> Floats:
        """The scores, before any bound at 1, divided by their sum.

        Examples
        --------
        >>> cf.comprehensive_evaluation([1], [[0.6, 0.2]]).normalized
        array([0.75, 0.25])
        """
        totals = self._totals @ np.ones(self.scores.shape[-1], self.scores.dtype)
        if not totals.all():
            self._refuse_zeros()
        return self._totals / totals[..., None]

    @property
    def grade(self) -> Hashable | NDArray[Any]:
        """The grade with the highest score, by name or else by number.

        Of equal scores, the one with the highest Σ w·R wins, and of those the first.

        Examples
        --------
        >>> cf.comprehensive_evaluation([0.5, 0.5], [[0.6, 0.9], [0.6, 0.9]], "max-min").grade
        1
        """
        winners = self._ranking[0]
        if self.scores.ndim == 1:
            return self.grades[winners[0]] if self.grades else int(winners[0])
        return np.fromiter(self.grades, object)[winners] if self.grades else winners

    @property
    def margin(self) -> float | Floats:
        """How decisive `grade` is: its `normalized` score less the runner-up's.

        It is 0 for a tie, and 1 when no other grade has any support.

        Examples
        --------
        >>> cf.comprehensive_evaluation([1], [[0.625, 0.25, 0.125]]).margin
        0.375
        """
        margins = self._ranking[1]
        return margins if self.scores.ndim == 2 else float(margins[0])

    @property
    def tied(self) -> bool | NDArray[np.bool_]:
        """Whether another grade scores as high as `grade`, to within rounding.

        Examples
        --------
        >>> cf.comprehensive_evaluation([0.5, 0.5], [[1, 0], [0, 1]]).tied
        True
        """
        return self.margin == 0

    def weighted_score(self, values: Any) -> float | Floats:
        """Give each subject one number: the grades' values, averaged by `normalized`.

        Parameters
        ----------
        values : sequence, dict or Series
            What each grade is worth, such as ``[100, 80, 60]``.

        Returns
        -------
        float or ndarray of shape (subjects,)

        Examples
        --------
        >>> cf.comprehensive_evaluation([1], [[0.75, 0.25]]).weighted_score([100, 60])
        90.0
        """
        worth, count = Operand(values, "values", (1,)), self.scores.shape[-1]
        check_finite(worth.values, "values")
        if len(worth.values) != count:
            raise ValueError(
                f"values must be one for each of {count} grades, but got {len(worth.values)}."
            )
        labels, order = worth.axes[0], None
        if labels is not None and self.grades is not None:
            order = reordering(labels, self.grades, "labels of values", "grades")
        score = self.normalized @ (worth.values if order is None else worth.values[order])
        return score if score.ndim else float(score)

    def to_frame(self) -> "pandas.DataFrame":
        """Tabulate the result. This needs pandas.

        Returns
        -------
        DataFrame
            A row for each subject: its scores, then ``grade`` and ``margin``.

        Examples
        --------
        >>> R = {"north": [[0.75, 0.25]], "south": [[0, 1]]}
        >>> cf.comprehensive_evaluation([1], R, grades=["clean", "dirty"]).to_frame()
               clean  dirty  grade  margin
        north   0.75   0.25  clean     0.5
        south   0.00   1.00  dirty     1.0
        """
        import pandas

        frame = pandas.DataFrame(np.atleast_2d(self.scores), self.subjects, self.grades, copy=True)
        for name in ("grade", "margin"):
            frame.insert(frame.shape[1], name, getattr(self, name), allow_duplicates=True)
        return frame

    def __repr__(self) -> str:
        if self.scores.ndim == 2:
            n_subjects, n_grades = self.scores.shape
            return f"Evaluation({n_subjects} subjects, {n_grades} grades, method={self.method!r})"
        names = self.grades or range(len(self.scores))
        listed = ", ".join(f"{g!r}: {s:.4g}" for g, s in zip(names, self.scores, strict=True))
        winner = f"grade={self.grade!r}, " if self.scores.any() else ""
        return f"Evaluation({winner}scores={{{listed}}}, method={self.method!r})"


def as_labels(axis: Any) -> Labels | None:
    return None if axis is None else tuple(axis.tolist() if hasattr(axis, "tolist") else axis)


def _check_weights(weights: Operand, method: str) -> None:
    values = weights.values
    if method.startswith("sum"):
        with np.errstate(all="ignore"):
            largest = np.dot(values, np.ones(values.shape[-1])).max()
        if _LARGEST_TOTAL + tolerance(values.dtype) < largest < np.inf and values.min() >= 0:
            raise ValueError(
                f"weights must add up to at most 1 for method={method!r}, but add up to "
                f"{largest:.6g}. Divide them by their sum."
            )
    weights.check()


def _align_subjects(weights: Operand, ratings: Operand) -> None:
    if len(weights.values) != len(ratings.values):
        raise ValueError(
            f"R rates {len(ratings.values)} subjects, so weights must be one vector for all or "
            f"have a row for each, but has shape {weights.values.shape}."
        )
    ours, theirs = weights.axes[0], ratings.axes[0]
    if not (hasattr(ours, "equals") and ours.equals(theirs)):  # type: ignore[union-attr]
        weights.align(0, ratings, 0)


def comprehensive_evaluation(
    weights: Any,
    R: Any,
    method: str = "sum-product",
    *,
    grades: Sequence[Hashable] | None = None,
    n_threads: int | None = None,
) -> Evaluation:
    """Combine how each factor rates a subject into a score for each grade.

    Parameters
    ----------
    weights : array_like of shape (factors,) or (subjects, factors)
        The factors' weights, in [0, 1]: one set for all subjects, or a row for each.
    R : array_like of shape (factors, grades) or (subjects, factors, grades)
        How far each factor earns each grade, as from `grade_memberships`. A list or dict of
        tables rates many subjects. In a list or dict of rows, a row may be the `Evaluation` of
        that factor's own sub-factors.
    method : {"sum-product", "max-min", "max-product", "sum-min"}
        How the factors' terms are combined, and how a weight meets a degree.
    grades : sequence, optional
        The grades' names. By default, R's column labels.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    Evaluation

    References
    ----------
    Wang, P. (1983). Fuzzy Set Theory and Its Applications (in Chinese). Shanghai Scientific and
    Technical Publishers.

    A worked example: Wang, X. et al. (2020). Assessment of the development potential of water
    resources in Central Asia based on fuzzy comprehensive evaluation model (in Chinese).
    ChinaXiv:202001.00063, section 2.1.

    Examples
    --------
    >>> R = [[0.2, 0.5, 0.3], [0.7, 0.2, 0.1]]
    >>> result = cf.comprehensive_evaluation([0.4, 0.6], R, grades=["good", "fair", "poor"])
    >>> result.scores, result.grade
    (array([0.5 , 0.32, 0.18]), 'good')
    """
    code = binding.METHODS[choice(method, "method", binding.METHODS)]
    shares = Operand(weights, "weights")
    ratings = read_ratings(R, shares, Evaluation)
    shares.align(-1, ratings, -2)
    owners = [each for each, ndim in ((ratings, 3), (shares, 2)) if each.values.ndim == ndim]
    if len(owners) == 2:
        _align_subjects(shares, ratings)
    _check_weights(shares, method)
    degrees, names = named_grades(ratings.values, ratings.axes[-1], grades, "R")
    found = binding.score(np.atleast_2d(shares.values), degrees, code, n_threads)
    totals, sums = found or refuse(ratings)
    totals = totals.astype(np.result_type(shares.values, degrees), copy=False)
    totals = totals if owners else totals[0]
    scores = np.minimum(totals, 1) if totals.max() > 1 else totals
    scores.flags.writeable = False
    subjects = next((each.axes[0] for each in owners if each.axes[0] is not None), None)
    unbounded = None if scores is totals else totals
    return Evaluation(scores, as_labels(names), method, as_labels(subjects), unbounded, sums)
