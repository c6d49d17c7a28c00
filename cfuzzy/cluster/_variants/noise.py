"""Finds the noise cluster's distance from the data.

Within a cluster the cube roots of squared distances are close to normal (Wilson and Hilferty).
Their lower quartile and median, which outliers hardly move, give a bound that members rarely pass.
The distance starts small and grows until it covers the widest cluster. A small distance can hide
a whole cluster among the outliers, so larger ones then get a chance to explain the data better.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.rows import ArrayRows, solve
from cfuzzy.cluster._model import NEARLY_HARD, Model
from cfuzzy.cluster._variants.medoids import prototypes_on_rows
from cfuzzy.cluster._variants.shuffling import cut_against_shuffles, standardised_rows

FIRST_QUANTILE = 0.2  # of the distances, which must lie within clusters
DEVIATIONS = 3.5
# Means of these quantiles stand for the lower quartile and the median, and move more smoothly.
BANDS = np.array([np.linspace(0.15, 0.35, 5), np.linspace(0.4, 0.6, 5)])
BAND_GAP = 0.683  # in standard deviations
LEAST_SHARE = 0.1  # of an average cluster's weight, for a cluster to set the distance
RESCUE = 0.8  # Outliers were a cluster if a centre among them cuts their distances to this share.
CLUMP = 0.25  # A tight group yields its centre if its weight is under this share of a cluster's.
SLACK = 0.005  # of the weight; within it, the larger distance wins
MOST_GROWTH = 2  # of the cube root, from one search to the next


def _quantile(values: Floats, weights: Floats, level: Any) -> Any:
    order = np.argsort(values, kind="stable")
    cumulative = np.cumsum(weights[order])
    return values[order[np.searchsorted(cumulative, level * cumulative[-1])]]


class Trial:
    """Prototypes found under some noise distance, and the distance that covers their clusters."""

    def __init__(self, sample: ArrayRows, model: Model, prototypes: Floats) -> None:
        assert sample.weights is not None
        found = sample.assign(
            dataclasses.replace(model, noise=0), prototypes, {"nearest": None, "labels": None}
        )
        self.model, self.prototypes = model, prototypes
        self.distances: Floats = found["nearest"]
        self.labels: NDArray[np.intp] = found["labels"]
        self.weights = sample.weights * model.weight_scale
        self.weights /= self.weights.sum()
        self.power = 3 / 2 if model.is_linear else 3
        self.roots = self.distances ** (1 / self.power)
        apart = self.distances > 0
        self.typical = 1.0
        if apart.any():
            self.typical = _quantile(self.distances[apart], self.weights[apart], FIRST_QUANTILE)
        self.variations: list[float] = []
        order = np.lexsort((self.roots, self.labels))
        clusters = np.split(order, np.flatnonzero(np.diff(self.labels[order])) + 1)
        bounds = np.zeros(model.n_clusters)
        for members in clusters:
            bounds[self.labels[members[0]]] = self._bound(members)
        self.cover = float(max(1.1 * self.typical, self._best_of(bounds) ** self.power))
        self.outliers = self.distances > self.cover

    def _bound(self, members: NDArray[np.intp]) -> float:
        """Grows from a cluster's innermost rows, which must lie within the noise distance."""
        roots, cumulative = self.roots[members], np.cumsum(self.weights[members])
        last = int(np.searchsorted(cumulative, LEAST_SHARE / self.model.n_clusters))
        if last == len(members) or self.distances[members[last]] > self.model.noise:
            return 0.0
        # In discrete data one row can be much of a cluster, and it says nothing of the spread.
        if len(members) > 1 and 0.1 < cumulative[0] / cumulative[-1] < 0.75:
            roots, cumulative = roots[1:], cumulative[1:] - cumulative[0]
        count = min(max(last + 1, 5), len(roots))
        # No normal cluster varies less than a round one.
        least_variation = np.sqrt(2 / 9 / self.model.n_features)
        while True:
            levels = np.searchsorted(cumulative, BANDS * cumulative[count - 1])
            quartile, median = roots[levels].mean(axis=1)
            deviation = max((median - quartile) / BAND_GAP, least_variation * median)
            bound = median + DEVIATIONS * deviation * (1 + 6 / count)  # Few rows say little.
            before, count = count, int(np.searchsorted(roots, bound, side="right"))
            if count <= before:
                self.variations.append(deviation / median if median else least_variation)
                return float(bound)

    def _best_of(self, bounds: Floats) -> float:
        """A cluster's bound is refused if it would mostly admit the other clusters' outliers."""
        own = bounds[self.labels]
        gains = self.weights * np.where(self.roots <= own, 1, -2 * (own > 0))
        choices = np.sort(bounds)
        totals = np.cumsum(np.bincount(np.searchsorted(choices, self.roots), gains, len(bounds)))
        return float(choices[totals[: len(bounds)] >= totals[: len(bounds)].max() - SLACK][-1])

    def code_length(self, rows: NDArray[np.bool_], n_dimensions: float, floor: float) -> float:
        """The mean cost of naming a row's cluster and then its place, in nats."""
        labels, weights = self.labels[rows], self.weights[rows]
        shares = np.bincount(labels, weights)[labels] + 1e-300
        volumes = np.log(self.distances[rows] + floor) * n_dimensions * 1.5 / self.power
        return float(np.average(volumes - np.log(shares), weights=weights))

    def is_beaten_by(self, other: "Trial") -> bool:
        """Whether `other` finds a cluster among the outliers, and loses none for it."""
        rescued = self.outliers & ~other.outliers
        if self.weights[self.outliers].sum() <= self.weights[other.outliers].sum():
            return False
        ratios = (other.roots[rescued] / self.roots[rescued]) ** 1.5
        n_dimensions = max(2 / 9 / float(np.median(self.variations or 1)) ** 2, 1)
        members = ~self.outliers
        dropped = self.weights[members & other.outliers].sum()
        if (
            dropped < CLUMP * self.weights[rescued].sum()
            and other.cover < 2**self.power * self.cover
        ):
            members &= ~other.outliers
        before, after = (
            trial.code_length(members, n_dimensions, 0.1 * self.typical) for trial in (self, other)
        )
        # The more rows were left out, the more the rest may give up for them.
        allowance = 0.1 + 4 * self.weights[rescued].sum() ** 2
        return bool(
            _quantile(ratios, self.weights[rescued], 0.5) < RESCUE and after < before + allowance
        )


def _first_prototypes(sample: ArrayRows, model: Model) -> Floats:
    """Rows drawn by weight alone: seeding by distance would pick the outliers."""
    assert sample.weights is not None
    levels = (np.arange(model.n_clusters) + 0.5) / model.n_clusters
    order = np.arange(sample.n_rows, dtype=np.float64)
    places = _quantile(order, sample.weights * model.weight_scale, levels)
    return np.nan_to_num(prototypes_on_rows(sample, model, places.astype(np.intp)))


def choose_noise(sample: ArrayRows, model: Model, search: Callable[[Model], Floats]) -> float:
    """The noise distance, in the kernels' units. `search` gives good prototypes for a model."""
    model = dataclasses.replace(model, m=NEARLY_HARD)

    def searched(noise: float) -> Trial:
        trial_model = dataclasses.replace(model, noise=noise)
        return Trial(sample, trial_model, search(trial_model))

    def refined(trial: Trial) -> Trial:
        for _ in range(10):
            if abs(trial.cover / trial.model.noise - 1) < 0.01:
                break
            trial_model = dataclasses.replace(model, noise=trial.cover)
            solve(sample, trial_model, trial.prototypes, 100, 1e-3, True, None)
            trial = Trial(sample, trial_model, trial.prototypes)
        return trial

    best = Trial(sample, model, _first_prototypes(sample, model))
    for _ in range(2):
        best = searched(best.typical)
    for _ in range(8):  # In steps, so that no cluster is swallowed before it has a centre.
        if best.cover < (step := best.model.noise * MOST_GROWTH**best.power):
            break
        best = searched(step)
    best = refined(searched(best.cover))
    for _ in range(model.n_clusters):
        distances, weights = best.distances[best.outliers], best.weights[best.outliers]
        if weights.sum() < LEAST_SHARE / model.n_clusters:
            break
        rivals = (
            searched(noise) for noise in _quantile(distances, weights, np.array([0.1, 0.6, 0.99]))
        )
        winner = next(filter(best.is_beaten_by, map(refined, rivals)), None)
        if winner is None:
            break
        best = winner
    cover, rows = best.cover, standardised_rows(sample, model)
    if rows is None:
        return cover
    for _ in range(3):  # Each cut frees centres that noise had drawn aside.
        cut = cut_against_shuffles(rows, best.weights, model, best.prototypes)
        if not cut or cut >= cover:
            return cover
        best = searched(cut)
    return best.model.noise
