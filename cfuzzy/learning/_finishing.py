"""Trains the chosen model on all rows, and makes it as simple as it can afford."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.learning.binding import Trainer, descend
from cfuzzy.learning._levenberg import Damping
from cfuzzy.learning._network import Network, Prior
from cfuzzy.learning._search import FACTOR, ROUND, Search, Trial, loss_divisor
from cfuzzy.learning._simplifying import mergings, prunings
from cfuzzy.learning._table import Rows

CONVERGED = 1.0  # A descent ends when a round gains less than the loss of this many rows.
MOST_ROUNDS = 5
SIMPLICITY_COST = 0.01  # the fraction by which the objective may rise, in each of two stages
N_NEIGHBORS = 3  # made up for each row
JITTER = 0.3  # how far they lie from it, as a fraction of the difference of two rows
MOST_POLISHES = 24
POLISH_WORK = 2e10  # multiplications
GROWTH = 8  # of the rows, from one stage to the next
STAGE_WORK = 2e7  # rows times steps


class Finisher:
    def __init__(self, search: Search, trial: Trial) -> None:
        self.search, self.trial, self.settings = search, trial, search.settings
        self.loss = trial.loss  # on new rows, as best we know
        self.n_rows = search.rows.n_rows  # in use so far
        self.needs_polish = not trial.start.classifies and not trial.has_settled
        # Polishing follows the rows more closely than the folds did, so it needs a firmer prior.
        self.regularization = trial.regularization * (FACTOR if self.needs_polish else 1)

    def finish(self, all_rows: Rows, may_drop_rules: bool, rng: np.random.Generator) -> Network:
        rows, trial = self.search.rows, self.trial
        network = min(trial.networks, key=lambda each: self.train(each, rows, 0).objective).copy()
        if network.n_rules == 1:
            network.split(network.parameters)[2][:] = self.search.line.fit(rows)
        elif len(trial.networks) > 1 and not self.needs_polish and not network.classifies:
            rows = distillation_rows(rows, trial.networks, rng)
        self.train(network, rows, 2 if self.needs_polish else MOST_ROUNDS)
        if self.needs_polish:
            self.polish(network, rows)
        network = self.simplify(network, rows, lambda each: prunings(each, may_drop_rules))
        network = self.simplify(network, rows, mergings)
        while self.n_rows < all_rows.n_rows:
            rows = all_rows.head(GROWTH * self.n_rows)
            self.n_rows = rows.n_rows
            n_rounds = math.ceil(STAGE_WORK / ROUND / self.n_rows)
            self.train(network, rows, min(n_rounds, MOST_ROUNDS))
        return network

    def prior(self, network: Network) -> Prior:
        return network.prior(self.regularization, self.loss, self.n_rows)

    def train(self, network: Network, rows: Rows, n_rounds: int) -> Trainer:
        trainer = network.trainer(self.prior(network), rows)
        descend([trainer], 0, self.settings.n_threads)
        for _ in range(n_rounds):
            before = trainer.objective
            descend([trainer], ROUND, self.settings.n_threads)
            self.settings.report()
            if before - trainer.objective < CONVERGED * trainer.loss / self.n_rows:
                break
        return trainer

    def polish(self, network: Network, rows: Rows) -> None:
        """Levenberg-Marquardt, for data with so little noise that L-BFGS only creeps."""
        free, n_free = slice(network.size), network.size
        work = n_free**2 * (rows.n_rows * network.n_targets + n_free)
        seen, unseen = self.trial.history[-1]
        damping = Damping()

        def actual_reduction(step: Floats) -> float:
            moved = network.copy()
            moved.parameters[free] += step
            return here.objective - self.train(moved, rows, 0).objective

        here = self.train(network, rows, 0)
        for _ in range(min(MOST_POLISHES, int(POLISH_WORK / work))):
            self.loss = here.loss / loss_divisor(rows, network) * unseen / max(seen, 1e-300)
            here = self.train(network, rows, 0)
            pulls, tails, _ = self.prior(network)
            curvatures = pulls / (1 + tails * (network.parameters - network.anchors) ** 2)
            matrix = network.gauss_newton(rows) + np.diag(curvatures[free])
            step = damping.step(matrix, here.gradient[free], np.eye(n_free), actual_reduction)
            network.parameters[free] += step
            self.settings.report()
            if damping.has_converged(CONVERGED * here.loss / self.n_rows):
                break

    def simplify(
        self, network: Network, rows: Rows, simpler: Callable[[Network], Iterable[Network]]
    ) -> Network:
        """The first of the simpler networks that, retrained, is nearly as good."""
        most = (1 + SIMPLICITY_COST) * self.train(network, rows, 0).objective
        for candidate in simpler(network):
            if self.train(candidate, rows, 1).objective <= most:
                return candidate
        return network


def distillation_rows(rows: Rows, teachers: list[Network], rng: np.random.Generator) -> Rows:
    """The rows, and as much weight again in rows near them, answered by the teachers' average.

    The folds' networks err in different ways, so together they beat any one of them. This hands
    most of that gain to a single network, which is known as distillation.
    """
    n = rows.n_rows
    more = rows.take(np.tile(np.arange(n), 1 + N_NEIGHBORS))
    one, other = rng.integers(n, size=(2, N_NEIGHBORS * n))
    more.inputs[:, n:] += JITTER * (rows.inputs[:, one] - rows.inputs[:, other])
    more.targets[:, n:] = np.mean([each.predict(more)[:, n:] for each in teachers], axis=0)
    more.weights[n:] /= N_NEIGHBORS
    return more
