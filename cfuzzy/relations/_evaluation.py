"""Fuzzy comprehensive evaluation: B = weights ∘ R, over factors and grades."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, Labels, check_finite, first_cell
from cfuzzy._options import choice
from cfuzzy.relations._algebra import composition, product
from cfuzzy.relations._operands import Operand, has_labelled_rows, reordering, stacked
from cfuzzy.relations._rounding import lowest_equal

_METHODS = ("sum-product", "max-min", "max-product", "sum-min")
_LARGEST_TOTAL = 1.05  # Weights printed to two decimals may add up to a little over 1.


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The degree of each grade, for one subject or with a row for each of many."""

    scores: Floats
    grades: Labels | None
    method: str
    subjects: Labels | None = None

    @property
    def normalized(self) -> Floats:
        """The scores divided by their sum."""
        totals = self.scores.sum(-1, keepdims=True)
        self._require_support(totals)
        return self.scores / totals

    def _require_support(self, totals: Floats) -> None:
        if not totals.all():
            row = first_cell(totals == 0)[0]
            subject = self.subjects[row] if self.subjects else row
            whose = f" of subject {subject!r}" if totals.ndim == 2 else ""
            raise ValueError(
                f"Every score{whose} is 0, so no grade has any support. Check that R gives "
                "degrees to the factors that have weight."
            )

    def _winners(self) -> Any:
        best = self.scores.max(-1, keepdims=True)
        self._require_support(best)
        return self.scores >= lowest_equal(best, best.dtype)

    @property
    def grade(self) -> Any:
        """The grade with the highest score, by name or else by number; of equals, the first."""
        winner = self._winners().argmax(-1)
        if self.grades is None:
            return winner if winner.ndim else int(winner)
        return np.fromiter(self.grades, object)[winner]

    @property
    def tied(self) -> Any:
        """Whether another grade scores as high as `grade`."""
        tied = self._winners().sum(-1) > 1
        return tied if tied.ndim else bool(tied)

    def weighted_score(self, values: Any) -> Any:
        """The mean of the grades' values, such as [100, 80, 60], weighted by the scores."""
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

    def __repr__(self) -> str:
        if self.scores.ndim == 2:
            n_subjects, n_grades = self.scores.shape
            return f"Evaluation({n_subjects} subjects, {n_grades} grades, method={self.method!r})"
        names = self.grades or range(len(self.scores))
        listed = ", ".join(f"{g!r}: {s:.4g}" for g, s in zip(names, self.scores, strict=True))
        winner = f"grade={self.grade!r}, " if self.scores.any() else ""
        return f"Evaluation({winner}scores={{{listed}}}, method={self.method!r})"


def _part(row: Any, name: str) -> Operand:
    """One factor's degrees: a row over the grades, or such a row for each subject."""
    if isinstance(row, Evaluation):
        part = Operand(row.normalized, name)
        part.axes = (row.subjects, row.grades)[-row.scores.ndim :]
        return part
    part = Operand(row, name)
    part.check()
    return part


def _ratings(R: Any) -> Operand:
    """R as factors by grades, or subjects by factors by grades."""
    if isinstance(R, Mapping) and R:
        names, rows = tuple(R), list(R.values())
    elif has_labelled_rows(R) or (isinstance(R, list | tuple) and Evaluation in map(type, R)):
        names, rows = None, R
    else:
        return Operand(R, "R", (2, 3))
    keys = names or range(len(rows))
    parts = [_part(row, f"R[{key!r}]") for key, row in zip(keys, rows, strict=True)]
    values, axes = stacked(parts)
    axes = (names, *axes[1:])
    are_tables = Evaluation not in map(type, rows) and all(p.values.ndim == 2 for p in parts)
    if values.ndim == 3 and not are_tables:  # The parts are factors, not subjects.
        values, axes = values.swapaxes(0, 1), (axes[1], names, axes[2])
    ratings = Operand(values, "R", (2, 3))
    ratings.axes = axes
    return ratings


def _for_each_subject(weights: Operand, R: Operand, method: int, n_threads: int | None) -> Floats:
    """weights ∘ R[s] for every s, as one composition with each subject's matrix laid out in a row.

    A weight is paired with its own grade and 0 with the others, which adds nothing to any score.
    That wastes work, so grades go a few at a time.
    """
    shares, (n_subjects, _, n_grades) = weights.values, R.values.shape
    scores = np.empty((n_subjects, n_grades), np.result_type(shares, R.values), order="F")
    for first in range(0, n_grades, 8):
        ratings = R.values[..., first : first + 8]
        width = ratings.shape[2]
        spread = np.where(np.eye(width, dtype=bool), shares[:, None, None], 0).reshape(-1, width)
        rows = ratings.reshape(n_subjects, -1)
        scores[:, first : first + 8] = product(rows, spread, method, n_threads, weights, R)
    return scores


def _check_total(weights: Operand, method: str) -> None:
    """The bound on a sum would flatten the scores that weights with a large total give."""
    totals = abs(weights.values).sum(-1)
    largest = totals.max() if totals.ndim else totals
    if largest > _LARGEST_TOTAL:
        if largest == np.inf or weights.values.min() < 0:
            weights.check()
        raise ValueError(
            f"weights must add up to at most 1 for method={method!r}, but add up to "
            f"{largest:.6g}. Divide them by their sum."
        )


def comprehensive_evaluation(
    weights: Any,
    R: Any,
    method: str = "sum-product",
    *,
    grades: Sequence[Hashable] | None = None,
    n_threads: int | None = None,
) -> Evaluation:
    """Combine how each factor rates a subject into a score for each grade.

    R has a row for each factor and a column for each grade; a stack, list or mapping of such
    matrices rates many subjects. For a tree of factors, R is a list or mapping whose rows may be
    the evaluations of sub-factors.

    `method` is "sum-product", "max-min", "max-product" or "sum-min".
    """
    code = composition(choice(method, "method", _METHODS))
    ratings = _ratings(R)
    shares = Operand(weights, "weights", (1, 2) if ratings.values.ndim == 2 else (1,))
    shares.align(-1, ratings, -2)
    if method.startswith("sum"):
        _check_total(shares, method)
    values = ratings.values
    if values.ndim == 2:
        scores = product(shares.values, values, code, n_threads, shares, ratings)
    else:
        scores = _for_each_subject(shares, ratings, code, n_threads)
    names = ratings.axes[-1]
    if grades is not None:
        if isinstance(grades, str) or len(grades) != scores.shape[-1]:
            raise ValueError(
                f"grades must name each of the {scores.shape[-1]} columns of R, "
                f"but got {grades!r:.60}."
            )
        order = None if names is None else reordering(names, grades, "columns of R", "grades")
        scores, names = scores if order is None else scores[..., order], grades
    scores.flags.writeable = False
    subjects = None if scores.ndim == 1 else (shares if values.ndim == 2 else ratings).axes[0]
    names, subjects = (None if axis is None else tuple(axis) for axis in (names, subjects))
    return Evaluation(scores, names, method, subjects)
