"""Weights from pairwise comparisons, by Saaty's analytic hierarchy process."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, check_finite, first_cell
from cfuzzy.relations._matrix import with_labels
from cfuzzy.relations._operands import Operand, square, stacked
from cfuzzy.relations._ratings import Weights, better_labels, labelled_weights, named_rows

_RANDOM_INDICES = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49)  # Saaty's, for 3 to 10 factors
_ACCEPTABLE_RATIO = 0.1
_ROUNDING = 0.05  # in a[i, j] · a[j, i]; 1/8 printed as 0.13 is 4% out


@dataclass(frozen=True, eq=False, repr=False)
class PairwiseWeights:
    """The result of `ahp_weights`.

    Attributes
    ----------
    weights : ndarray, dict or Series of shape (factors,)
        The principal eigenvector, scaled to sum to 1, under the factors' labels if they have any.
    eigenvalue : float
        The principal eigenvalue λ, which is n for comparisons that all agree.
    consistency_index : float
        (λ - n) / (n - 1).
    consistency_ratio : float
        That index over its mean for random comparisons.
    judge_ratios : tuple of float
        Each judge's own consistency ratio, in the order given.

    Examples
    --------
    >>> cf.ahp_weights([[1, 3], [1 / 3, 1]])
    PairwiseWeights([0.75, 0.25], consistency_ratio=0.000)
    """

    weights: Weights
    eigenvalue: float
    consistency_index: float
    consistency_ratio: float
    judge_ratios: tuple[float, ...]

    @property
    def is_consistent(self) -> bool:
        """Whether the consistency ratio is at most 0.1, the customary bound.

        Examples
        --------
        >>> cf.ahp_weights({("a", "b"): 3, ("b", "c"): 3, ("c", "a"): 3}).is_consistent
        False
        """
        return self.consistency_ratio <= _ACCEPTABLE_RATIO

    def __repr__(self) -> str:
        if isinstance(self.weights, np.ndarray):
            shown: object = self.weights.round(4).tolist()
        else:
            shown = {name: round(weight, 4) for name, weight in self.weights.items()}
        verdict = "" if self.is_consistent else f", which is over {_ACCEPTABLE_RATIO}: inconsistent"
        return f"PairwiseWeights({shown}, consistency_ratio={self.consistency_ratio:.3f}{verdict})"


def _are_pairs(given: Any) -> bool:
    return isinstance(given, Mapping) and all(type(k) is tuple and len(k) == 2 for k in given)


def _depth(given: Any) -> int:
    """How many axes nested tables have, judged by their first entries."""
    if _are_pairs(given):
        return 2
    if isinstance(given, Mapping | list | tuple) and len(given):
        return 1 + _depth(next(iter(given.values() if isinstance(given, Mapping) else given)))
    return len(getattr(given, "shape", ()))


def _matrix(given: Any, name: str) -> Operand:
    """One judge's comparisons, with NaN for those not given."""
    if _are_pairs(given):
        factors = list(dict.fromkeys(factor for pair in given for factor in pair))
        given = {a: {b: given.get((a, b)) for b in factors} for a in factors}
    if isinstance(given, Mapping):
        rows = named_rows(given, name)
        given = with_labels(rows.values, *rows.axes)
    return square(given, name)


def _log_ratios(matrix: Operand) -> Floats:
    """Exact reciprocals: of a pair, the larger is trusted, since 1/7 gets printed as 0.14."""
    given = matrix.values.astype(np.float64)
    labels = range(len(given)) if matrix.axes[0] is None else matrix.axes[0]

    def refuse(where: Any, rule: str) -> None:
        if where.any():
            i, j = first_cell(where)
            raise ValueError(
                f"{matrix.name} has {given[i, j]:g} for {labels[i]!r} over {labels[j]!r}, and "
                f"{given[j, i]:g} for the reverse. {rule}"
            )

    refuse((given <= 0) | (given > 1e6), "A comparison must be a ratio above 0, such as 3 or 1/3.")
    logs = np.log(given)
    np.fill_diagonal(logs, np.nan_to_num(logs.diagonal()))
    refuse(np.isnan(logs) & np.isnan(logs.T), "Every two factors must be compared.")
    refuse(abs(logs + logs.T) > _ROUNDING, "Each must be 1 over the other, or be left as NaN.")
    is_trusted = np.isnan(logs.T) | (logs > logs.T)
    return np.where(is_trusted, logs, 0) - np.where(is_trusted, logs, 0).T


def _principal(logs: Floats) -> tuple[Floats, float, float, float]:
    """The weights, the eigenvalue, the consistency index and the ratio."""
    n = len(logs)
    values, vectors = np.linalg.eig(np.exp(logs))
    largest = values.real.argmax()
    vector, eigenvalue = vectors[:, largest].real, max(float(values[largest].real), float(n))
    if n < 3:
        return vector / vector.sum(), eigenvalue, 0.0, 0.0
    index = (eigenvalue - n) / (n - 1)
    # Past Saaty's table comes Alonso and Lamata's line through the mean random eigenvalues.
    at_random = _RANDOM_INDICES[n - 3] if n <= 10 else (1.7699 * n - 4.3513) / (n - 1)
    return vector / vector.sum(), eigenvalue, index, index / at_random


def ahp_weights(comparisons: Any, *, judge_weights: Any = None) -> PairwiseWeights:
    """Derive the factors' weights from judgements of each against each other.

    Parameters
    ----------
    comparisons : array_like of shape (factors, factors), dict, or a list or dict of those
        Entry [i, j] says how many times as important factor i is as factor j, customarily from
        1/9 to 9. One of each two mirrored entries may be NaN. A dict of pairs, such as
        ``{("price", "style"): 3}``, needs each pair once. Several judges' comparisons are pooled
        by their geometric mean.
    judge_weights : array_like of shape (judges,), optional
        How much each judge counts. By default, all count alike.

    Returns
    -------
    PairwiseWeights
        The `weights`, and the `consistency_ratio` that says how well the judgements agree.

    References
    ----------
    Saaty, T. L. (1977). A scaling method for priorities in hierarchical structures. Journal of
    Mathematical Psychology, 15, 234-281.

    The consistency ratio for over ten factors: Alonso, J. A. and Lamata, M. T. (2006). Consistency
    in the analytic hierarchy process: a new approach. International Journal of Uncertainty,
    Fuzziness and Knowledge-Based Systems, 14, 445-459.

    Examples
    --------
    >>> cf.ahp_weights({("price", "style"): 2, ("price", "wear"): 5, ("style", "wear"): 3})
    PairwiseWeights({'price': 0.5816, 'style': 0.309, 'wear': 0.1095}, consistency_ratio=0.003)
    """
    names = None
    if _depth(comparisons) < 3:
        judges = {"comparisons": comparisons}
    else:
        names = tuple(comparisons) if isinstance(comparisons, Mapping) else None
        keys = names or range(len(comparisons))
        judges = {f"comparisons[{key!r}]": comparisons[key] for key in keys}
    matrices = [_matrix(given, name) for name, given in judges.items()]
    for matrix in matrices:
        labels = better_labels(*matrix.axes)
        matrix.axes = (labels, labels)
        matrix.values = _log_ratios(matrix)
    logs, axes = stacked(matrices)

    shares = None if judge_weights is None else _judge_shares(judge_weights, len(logs), names)
    weights, eigenvalue, index, ratio = _principal(np.average(logs, 0, shares))
    ratios = tuple(_principal(each)[3] for each in logs)
    labelled = labelled_weights(weights, axes[1:2], *judges.values())
    return PairwiseWeights(labelled, eigenvalue, index, ratio, ratios)


def _judge_shares(judge_weights: Any, count: int, names: tuple[Hashable, ...] | None) -> Floats:
    shares, judges = (
        Operand(judge_weights, "judge_weights", (1,)),
        Operand(np.ones(count), "judges"),
    )
    judges.axes = (names,)
    shares.align(0, judges, 0)
    check_finite(shares.values, "judge_weights")
    if shares.values.min() < 0 or not shares.values.any():
        raise ValueError(
            f"judge_weights must be 0 or more, and not all 0, but got {judge_weights!r:.60}."
        )
    return shares.values
