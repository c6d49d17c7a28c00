"""The method of Levenberg and Marquardt, with Nielsen's rule for the damping."""

import math
from collections.abc import Callable

import numpy as np

from cfuzzy._arrays import Floats

MOST_TRIES = 12  # of one step


class Damping:
    def __init__(self) -> None:
        self.value: float | None = None
        self.falls = math.inf, math.inf  # of the objective, in the last two steps

    def has_converged(self, tolerance: float) -> bool:
        """A small fall alone may only mean that the damping is still too high."""
        before, last = self.falls
        return last == 0 or last <= before <= tolerance

    def step(
        self,
        matrix: Floats,
        gradient: Floats,
        metric: Floats,
        actual_reduction: Callable[[Floats], float],
    ) -> Floats:
        """A step that lowers the objective, or zeros.

        `matrix` approximates the Hessian, and `metric` measures how bold a step is.
        `actual_reduction(step)` is how far the objective falls.
        """
        if self.value is None:
            self.value = 1e-4 * float(matrix.trace()) / len(matrix)
        growth = 2.0
        for _ in range(MOST_TRIES if gradient.any() else 0):
            self.value = max(self.value, 1e-14 * float(matrix.diagonal().max()), 1e-300)
            damping = self.value * metric
            try:
                step = np.linalg.solve(matrix + damping, -gradient)
            except np.linalg.LinAlgError:
                break
            if (fall := actual_reduction(step)) > 0:
                expected = max(float(step @ (damping @ step - gradient)) / 2, fall)
                self.value *= max(1 / 3, 1 - (2 * fall / expected - 1) ** 3)
                self.falls = self.falls[1], fall
                return step
            self.value, growth = self.value * growth, 2 * growth
        self.value, self.falls = None, (math.inf, 0.0)
        return np.zeros(len(gradient))
