"""Fits the terms of any system to data, by Levenberg-Marquardt on differences."""

import math
from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats
from cfuzzy._options import flag, real_number, whole_number
from cfuzzy.cluster._frames import check_row_order
from cfuzzy.cluster._progress import progress_bar
from cfuzzy.inference import InferenceSystem, Sugeno, Training
from cfuzzy.learning._constraints import Constraints, span_of
from cfuzzy.learning._examples import check_overlap, gather, read_named
from cfuzzy.learning._levenberg import Damping

System = TypeVar("System", bound=InferenceSystem)

MOST_FREE = 3000  # parameters
DIFFERENCE = 1e-6  # the step that measures a slope
STEEPEST = 1e4  # A steeper slope is a jump, at a vertical edge or between maxima.
PULL, GAP_PULL = 10.0, 0.3  # the prior's precisions of a step, and of a gap's logarithm
NARROWEST = 1e-6  # of a gap, relative to its first size
CONVERGED = 1e-4  # the relative fall in the objective that ends a descent
FIRST_ROWS = 8192  # More rows are seen only in the last steps,
LAST_STEPS = 3  # which are this many.
BLOCK_CELLS = 1 << 20  # of the Jacobian


def tune(
    system: System,
    X: ArrayLike,
    y: ArrayLike,
    *,
    fixed: str | Iterable[str] = (),
    keep_order: bool = True,
    regularization: float = 1.0,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    max_iter: int = 100,
    sample_weight: ArrayLike | None = None,
    n_threads: int | None = None,
    progress: bool = False,
) -> System:
    """Move a system's terms so that it predicts y from X with a smaller squared error.

    The rules, the ranges and the kinds of shape stay as they are. So do shoulders and vertical
    edges, and no new gap opens between an input's terms. To tune against another cost, give
    `system.parameters` and `system.with_parameters` to an optimiser.

    Parameters
    ----------
    system : Mamdani, Sugeno or Tsukamoto
        It is not changed.
    X : array_like or data frame of shape (n, n_inputs)
        A frame's columns are matched by name.
    y : array_like, series or data frame of shape (n,) or (n, n_outputs)
        Each output's errors are measured against its range, stretched for a Sugeno output to
        hold y.
    fixed : str or list of str
        What must not move: "variable", "variable.term" or "variable.term.parameter".
    keep_order : bool
        Whether each variable's peaks, or Sugeno constants, keep their order.
    regularization : float
        How hard terms are drawn back to where they began, for a given amount of noise.
    validation : pair of X and y, optional
        Rows that are not fitted. The step that does best on them is returned.
    max_iter : int
        The most steps.
    sample_weight : array_like of shape (n,), optional
        Each row's importance. Only the ratios matter.
    n_threads : int, optional
        All cores by default. The result does not depend on it.
    progress : bool
        Show a tqdm counter once tuning has taken half a second.

    Returns
    -------
    InferenceSystem
        A system of the same kind, whose error is no higher. Its `training` records each step's.

    References
    ----------
    Marquardt, D. W. (1963). An algorithm for least-squares estimation of nonlinear parameters.
    Journal of the Society for Industrial and Applied Mathematics, 11, 431-441.

    Nielsen, H. B. (1999). Damping parameter in Marquardt's method. Report IMM-REP-1999-05,
    Technical University of Denmark.

    Examples
    --------
    >>> speed, brake = (cf.Variable.partition(name, (0, 10)) for name in ("speed", "brake"))
    >>> rules = [("low", "low"), ("medium", "medium"), ("high", "high")]
    >>> x = np.linspace(0, 10, 100)
    >>> tuned = cf.tune(cf.Mamdani(speed, brake, rules), x, 2 + x**2 / 16, fixed="speed.low")
    >>> before, *_, after = tuned.training.training_error
    >>> bool(after < before / 5)
    True
    """
    if not isinstance(system, InferenceSystem):
        raise TypeError(
            f"tune needs a Mamdani, Sugeno or Tsukamoto system, but got {type(system).__name__}."
        )
    regularization = real_number(regularization, "regularization", 0, 1e12)
    max_iter = whole_number(max_iter, "max_iter", 0)
    rows = _read(system, X, y, sample_weight, n_threads)
    check_overlap(rows.X, system.inputs, "X")
    if not isinstance(system, Sugeno):
        check_overlap(rows.y, system.outputs, "y")
    if validation is not None and (
        not isinstance(validation, tuple | list) or len(validation) != 2
    ):
        raise TypeError(f"validation must be a pair (X, y), but got {validation!r:.60}.")
    held_out = None
    if validation is not None:
        held_out = _read(system, *validation, None, n_threads)._replace(units=rows.units)
    constraints = _constraints(system, fixed, flag(keep_order, "keep_order"), rows.units)
    tuner = _Tuner(system, constraints, regularization)

    sample = rows.take(np.random.default_rng(0).permutation(len(rows.X))[:FIRST_ROWS])
    n_last = min(LAST_STEPS, max_iter) if len(rows.X) > FIRST_ROWS else 0
    path = [system.with_parameters(system.parameters)]
    with progress_bar(progress, " steps") as report:
        for seen, n_steps in (sample, max_iter - n_last), (rows, n_last):
            for _ in range(n_steps):
                has_converged = tuner.advance(seen)
                path.append(tuner.system)
                if report:
                    report()
                if has_converged:
                    break

    errors = np.array([rows.error(each) for each in path])
    checks = None if held_out is None else np.array([held_out.error(each) for each in path])
    scores = errors if checks is None else np.where(errors <= errors[0], checks, np.inf)
    kept = int(np.argmin(scores))
    measure = "RMSE" if len(system.outputs) == 1 else "relative RMSE"
    steps = np.arange(float(len(path)))
    vars(path[kept])["training"] = Training(
        steps, errors, checks, measure, regularization, (), kept
    )
    return path[kept]


class _Rows(NamedTuple):
    X: Floats
    y: Floats
    roots: Floats  # of the weights, (n, 1)
    means: Floats  # of each output
    units: Floats
    n_threads: int | None

    def take(self, chosen: slice | NDArray[np.intp]) -> "_Rows":
        return self._replace(X=self.X[chosen], y=self.y[chosen], roots=self.roots[chosen])

    def residuals(self, system: InferenceSystem) -> tuple[Floats, int]:
        """Weighted errors, and the count of rows that fire no rule. NaN counts as the mean of y."""
        answers = np.empty(self.y.shape)
        n_unfired, *_ = system._run((self.X, answers), 0, self.n_threads) or [0]
        if n_unfired:
            answers = np.where(np.isnan(answers), self.means, answers)
        return ((answers - self.y) / self.units * self.roots).ravel(), n_unfired

    def error(self, system: InferenceSystem) -> float:
        unit = self.units[0] if len(self.units) == 1 else 1
        return float(unit * np.sqrt(np.mean(self.residuals(system)[0] ** 2)))


def _read(system: InferenceSystem, X: Any, y: Any, weights: Any, n_threads: int | None) -> _Rows:
    check_row_order(X, y, ("X", "y"))
    inputs = read_named(X, "X", [variable.name for variable in system.inputs])
    targets = read_named(y, "y", [variable.name for variable in system.outputs])
    inputs, targets, weights = gather(inputs, targets, weights, 1)
    roots = np.sqrt(weights / weights.mean())[:, None]
    y = targets.values
    # A Sugeno output's range limits nothing, and files often leave it at 0 to 1.
    reached = y.T if isinstance(system, Sugeno) else [None] * len(system.outputs)
    units = np.array(list(map(span_of, system.outputs, reached)))
    return _Rows(inputs.values, y, roots, y.mean(axis=0), units, n_threads)


def _constraints(
    system: InferenceSystem, fixed: str | Iterable[str], keep_order: bool, spans: Floats
) -> Constraints:
    is_one = isinstance(fixed, str) or not isinstance(fixed, Iterable)
    is_fixed = system.parameters.where(*[fixed] if is_one else fixed)
    if (n_free := np.count_nonzero(~is_fixed)) > MOST_FREE:
        raise ValueError(
            f"tune can move at most {MOST_FREE:,} parameters, but the system has {n_free:,}. "
            "Name some variables in fixed."
        )
    constraints = Constraints(system, is_fixed, keep_order, spans)
    if not constraints.moves.size:
        raise ValueError("There is nothing to tune: every parameter of the system is fixed.")
    return constraints


class _Tuner(Generic[System]):
    """Minimises ‖residuals‖² / 2 + noise · (PULL ‖step‖² + GAP_PULL ‖log gaps‖²) / 2.

    The logarithms are infinite where a gap closes, so none does.
    """

    def __init__(self, system: System, constraints: Constraints, regularization: float) -> None:
        self.system, self.constraints, self.regularization = system, constraints, regularization
        self.step, self.damping = np.zeros(constraints.moves.shape[1]), Damping()

    def at(self, step: Floats) -> System | None:
        """None if that would not be a system, as when a Tsukamoto term levels off."""
        try:
            return self.system.with_parameters(
                self.constraints.start + self.constraints.moves @ step
            )
        except ValueError:
            return None

    def prior(self, step: Floats) -> float:
        gaps = 1 + self.constraints.gaps @ step
        if gaps.min(initial=1) <= NARROWEST:
            return math.inf
        return float(PULL * step @ step + GAP_PULL * (np.log(gaps) ** 2).sum()) / 2

    def advance(self, rows: _Rows) -> bool:
        """Takes one step, and says whether it gained too little to go on."""
        residuals, n_unfired = rows.residuals(self.system)
        loss = float(residuals @ residuals) / 2
        noise = max(self.regularization, 1e-9) * 2 * loss / len(residuals)
        objective = loss + noise * self.prior(self.step)
        matrix, gradient = self.normal_equations(rows, residuals)
        gaps = 1 + self.constraints.gaps @ self.step
        by_step = self.constraints.gaps / gaps[:, None]
        plain, narrowing = np.eye(len(matrix)), by_step.T @ by_step
        matrix += noise * (PULL * plain + GAP_PULL * narrowing)
        gradient += noise * (PULL * self.step + GAP_PULL * np.log(gaps) @ by_step)

        def actual_reduction(change: Floats) -> float:
            prior = self.prior(self.step + change)
            if prior == math.inf or (trial := self.at(self.step + change)) is None:
                return 0.0
            errors, n_now_unfired = rows.residuals(trial)
            fall = objective - float(errors @ errors) / 2 - noise * prior
            return fall if n_now_unfired <= n_unfired else 0.0

        # Damping that counts the narrowing of gaps lets a step slide along one that is nearly shut.
        metric = plain + GAP_PULL / PULL * narrowing
        self.step += self.damping.step(matrix, gradient, metric, actual_reduction)
        self.system = self.at(self.step) or self.system
        return self.damping.has_converged(CONVERGED * objective)

    def normal_equations(self, rows: _Rows, residuals: Floats) -> tuple[Floats, Floats]:
        """JᵀJ and Jᵀ residuals, summed over blocks of rows of the Jacobian J."""
        size, n_outputs = len(self.step), len(rows.units)
        nudged = [self.at(self.step + nudge) or self.system for nudge in DIFFERENCE * np.eye(size)]
        matrix, gradient = np.zeros((size, size)), np.zeros(size)
        n_rows = max(BLOCK_CELLS // (size * n_outputs), 256)
        for start in range(0, len(rows.X), n_rows):
            block = rows.take(slice(start, start + n_rows))
            here = residuals[start * n_outputs : (start + n_rows) * n_outputs]
            J = (np.array([block.residuals(each)[0] for each in nudged]) - here) / DIFFERENCE
            J[abs(J) > STEEPEST] = 0
            matrix += J @ J.T
            gradient += J @ here
        return matrix, gradient
