"""The search for medoids, beyond what alternating updates reach.

A medoid's own row and its neighbours pull hardest, so the updates soon stand still. Swaps are
judged by the objective with memberships at their best: Σ w·(Σₖ distanceₖ^(-1/(m-1)))^(1-m).
"""

import dataclasses
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._model import EXPONENT, MASS, NEARLY_HARD, Model, falling_ms

DISTANCES_PER_ROUND = 600_000
MOST_ROUNDS = 6
MOST_RESTARTS = 6
RESTART_DISTANCES = 100_000  # in the rounds of all restarts together
MOST_M = 10  # above it, costs could underflow
CROWDING = 1.03  # the most that fuzziness may add to the distances from rows to their medoids


def prototypes_on_rows(sample: ArrayRows, model: Model, places: NDArray[np.intp]) -> Floats:
    assert sample.selection is not None
    rows = sample.selection[places]
    model = dataclasses.replace(model, n_clusters=len(rows))
    prototypes = model.prototypes_at(
        rows[:, None] if model.metric == "precomputed" else sample.X[rows]
    )
    model.project(prototypes)
    return prototypes


def _swap(sample: ArrayRows, model: Model, medoids: Floats) -> Floats:
    """Gives each medoid in turn the best of the rows nearest to it, in place."""
    assert sample.weights is not None
    count = min(DISTANCES_PER_ROUND // (sample.n_rows * model.n_clusters), sample.n_rows)
    weights = sample.weights * model.weight_scale

    def log_terms(distances: Floats | float) -> Floats:
        return np.log(np.maximum(distances, 1e-300)) / (1 - model.m)

    noise = log_terms(model.noise) if model.noise else -np.inf
    for _ in range(MOST_ROUNDS if count > 1 + model.n_clusters // 8 and model.m <= MOST_M else 0):
        terms, improved = log_terms(sample.distances(model, medoids)), False
        for k in range(model.n_clusters):
            places = np.argsort(-terms[k], kind="stable")[:count]
            rivals = np.vstack([medoids[k], prototypes_on_rows(sample, model, places)])
            rival_terms = log_terms(sample.distances(model, rivals))
            others = np.logaddexp.reduce(np.delete(terms, k, axis=0), axis=0, initial=noise)
            costs = (np.exp((1 - model.m) * np.logaddexp(others, rival_terms)) * weights).sum(1)
            is_taken = (rivals[1:, None] == medoids).all(axis=2).any(axis=1)
            costs[1:][is_taken] = np.inf
            if costs[best := costs.argmin()] < costs[0] * (1 - 1e-6):
                medoids[k], terms[k], improved = rivals[best], rival_terms[best], True
        if not improved:
            break
    return medoids


def best_of(sample: ArrayRows, model: Model, candidates: list[Floats]) -> Floats:
    """The prototypes of least objective."""

    def log_objective(prototypes: Floats) -> float:
        sums = sample.add_up(model, prototypes)[-1]
        return float(np.log2(sums[MASS] + 1e-300) + sums[EXPONENT])

    return min(candidates, key=log_objective) if len(candidates) > 1 else candidates[0]


def _improved(sample: ArrayRows, model: Model, medoids: Floats) -> Floats:
    """Few rows make for many poor optima, and for cheap restarts. A sample's rows are shuffled."""
    n, c = sample.n_rows, model.n_clusters
    count = min(RESTART_DISTANCES // (n * n * c), MOST_RESTARTS, n // c)
    restarts = np.arange(count * c).reshape(count, c)
    starts = [medoids, *(prototypes_on_rows(sample, model, places) for places in restarts)]
    return best_of(sample, model, [_swap(sample, model, start) for start in starts])


def search_medoids(
    sample: ArrayRows, model: Model, search: Callable[[Model], Floats], choose_m: bool
) -> Floats:
    """Good medoids; also sets model.m if asked.

    Medoids cannot merge. With too high an m they crowd into the middle of the data instead.
    """
    assert sample.weights is not None
    weights = sample.weights * model.weight_scale

    def hard_cost(medoids: Floats) -> float:
        nearest = sample.distances(model, medoids).min(axis=0)
        return float((np.minimum(nearest, model.noise or np.inf) * weights).sum())

    if not choose_m:
        return _improved(sample, model, search(model))
    limit = CROWDING * hard_cost(search(dataclasses.replace(model, m=NEARLY_HARD)))
    for m in falling_ms(model.m):
        model.m = m
        medoids = _improved(sample, model, search(model))
        if hard_cost(medoids) <= limit:
            break
    return medoids
