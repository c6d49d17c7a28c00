"""Chooses the number of rules and the regularisation by cross-validation."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.learning.binding import descend
from cfuzzy.learning._network import LEAST_NOISE, Network
from cfuzzy.learning._starts import Line
from cfuzzy.learning._table import N_FOLDS, Rows, Table

SEARCHED_ROWS = 16_384
# Once this many rows are held out, no more folds are run. Squared errors vary more than log losses.
ENOUGH_NUMBERS, ENOUGH_LABELS = 1000, 400
ROUND = 20  # steps between looks at the held-out rows
MOST_ROUNDS = 8
SETTLED = 0.01  # A descent ends when a round lowers its loss by less than this fraction.
QUIET = 0.001  # Below this loss, a pause in its fall is more likely a plateau than the noise.
MARGIN = 0.5  # standard errors by which a trial must beat a simpler one
# Early on, the error overstates the noise, and the full prior would flatten useful clauses.
FIRST_PULL = 0.03
FACTOR = 3.0  # between the strengths of regularisation that are tried
MOST_FACTORS = 4


class Settings(NamedTuple):
    n_threads: int | None
    report: Callable[[], object]  # called after each round


class Fold(NamedTuple):
    rows: Rows
    held_out: Rows
    line: Floats | None  # ridge regression on its rows


@dataclass(frozen=True)
class Trial:
    """One start, trained on each fold. Losses are means over rows and targets."""

    start: Network
    regularization: float
    networks: list[Network]
    losses: Floats  # of each held-out row
    history: list[tuple[float, float]]  # the training and held-out loss after each round
    has_settled: bool  # Otherwise it is limited by the optimiser, and not by noise.

    @property
    def loss(self) -> float:
        return self.history[-1][1]

    def beats(self, other: "Trial") -> bool:
        """Whether the held-out rows favour it by more than chance would."""
        gains = other.losses - self.losses
        return bool(gains.mean() > MARGIN * gains.std() / math.sqrt(len(gains)) + LEAST_NOISE)


def loss_divisor(rows: Rows, network: Network) -> float:
    """What turns a sum of losses into a mean."""
    return float(rows.weights.sum()) * (1 if network.classifies else network.n_targets)


class Search:
    def __init__(self, table: Table, order: int, settings: Settings) -> None:
        self.rows, self.settings = table.rows.head(SEARCHED_ROWS), settings
        self.line = Line(self.rows, 0 if table.classifies else order)
        self.trials: list[Trial] = []
        targets, n_rows = self.rows.targets, self.rows.n_rows
        # Dealt out in the order of their targets, so that the folds are alike.
        ranked = np.argsort(targets.argmax(0) if table.classifies else targets[0], kind="stable")
        fold_of = np.empty(n_rows, int)
        fold_of[ranked] = (np.arange(n_rows) + N_FOLDS // 2) % N_FOLDS
        enough = ENOUGH_LABELS if table.classifies else ENOUGH_NUMBERS
        self.folds = []
        for fold in range(min(N_FOLDS, math.ceil(enough * N_FOLDS / n_rows))):
            rows = self.rows.take(np.flatnonzero(fold_of != fold))
            held_out = self.rows.take(np.flatnonzero(fold_of == fold))
            line = None if table.classifies else self.line.fit(rows)
            self.folds.append(Fold(rows, held_out, line))

    def choose(self, starts: Iterable[Network], regularization: float | None) -> Trial:
        """Take more rules while that pays, and then more or less regularisation while that does."""
        # A wavy function may gain nothing from a few rules and much from many, so all are tried.
        # A classifier's first rules already follow its classes, so it stops after two failures.
        best, n_failures = None, 0
        for start in starts:
            trial = self.validate(start, 1.0 if regularization is None else regularization)
            if best is None or trial.beats(best):
                best, n_failures = trial, 0
            elif (n_failures := n_failures + 1) == 2 and start.classifies:
                break
        assert best is not None
        if regularization is None and best.has_settled and best.start.n_rules > 1:
            for factor in FACTOR, 1 / FACTOR:
                for _ in range(MOST_FACTORS):
                    trial = self.validate(best.start, best.regularization * factor)
                    if not trial.beats(best):
                        break
                    best = trial
                if best.regularization != 1:
                    break
        return best

    def validate(self, start: Network, regularization: float) -> Trial:
        networks, trainers, prior = [], [], start.prior(0, 0, 1)
        for fold in self.folds:
            networks.append(network := start.copy())
            if fold.line is not None:
                network.split(network.parameters)[2][:] = fold.line
            trainers.append(network.trainer(prior, fold.rows, fold.held_out))
        seen = sum(loss_divisor(fold.rows, start) for fold in self.folds)
        unseen = sum(loss_divisor(fold.held_out, start) for fold in self.folds)
        history: list[tuple[float, float]] = []
        least = min((trial.loss for trial in self.trials), default=math.inf)
        n_steps, has_settled = 0, False
        while len(history) <= MOST_ROUNDS and not has_settled:
            descend(trainers, n_steps, self.settings.n_threads)
            losses = np.concatenate([trainer.held_out_losses for trainer in trainers])
            history.append((sum(t.loss for t in trainers) / seen, float(losses.sum()) / unseen))
            has_settled = start.n_rules == 1 or (
                len(history) > 2 and history[-1][1] > (1 - SETTLED) * history[-2][1]
            )
            factor = 1 if n_steps or start.classifies else FIRST_PULL
            least, n_steps = min(least, history[-1][1]), ROUND
            prior = start.prior(factor * regularization, least, self.rows.n_rows)
            for trainer in trainers:
                trainer.set_prior(prior)
            self.settings.report()
        has_settled &= start.classifies or start.n_rules == 1 or history[-1][1] > QUIET
        self.trials.append(Trial(start, regularization, networks, losses, history, has_settled))
        return self.trials[-1]
