"""The search for clusters with shapes, beyond starts that are round.

Round starts cut crossing lines into sectors, so shapes are also seeded from small neighbourhoods.
A high m rewards clusters that each span several true ones, so m is chosen from the bottom up.
"""

import dataclasses
from collections.abc import Callable

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy._core.cluster import binding
from cfuzzy.cluster._data.rows import ArrayRows, solve
from cfuzzy.cluster._model import NEARLY_HARD, Model
from cfuzzy.cluster._variants.medoids import best_of
from cfuzzy.cluster._variants.softening import soften

SEEDS_PER_CLUSTER = 8
MOST_SEED_VALUES = 4_000_000  # in all shapes together
MOST_SEEDED_CLUSTERS = 32
ROWS_PER_CLUSTER = 250  # for seeding
GROWTH = (0.12, 0.2, 0.3, 0.45, 0.6, 0.7)  # shares of an average cluster's rows


def _local_shapes(sample: ArrayRows, model: Model, count: int) -> Floats:
    """Shapes that grow from single rows, each refitted to the rows nearest under it."""
    assert sample.selection is not None and sample.weights is not None
    seeds = dataclasses.replace(model, n_clusters=count, noise=0)
    one = dataclasses.replace(seeds, n_clusters=1, logarithmic=False)
    prototypes = seeds.prototypes_at(sample.X[sample.selection[:count]])
    sizes = np.multiply(GROWTH, sample.n_rows / model.n_clusters).astype(np.intp)
    for size in np.unique(np.minimum(np.maximum(sizes, 2 * model.n_features), sample.n_rows)):
        distances = sample.assign(seeds, prototypes, {"distances": None})["distances"]
        for prototype, column in zip(prototypes[:, None], distances.T, strict=True):
            near = np.argpartition(column, size - 1)[:size]
            rows = ArrayRows(sample.X, sample.weights[near], selection=sample.selection[near])
            binding.advance(None, one, rows.add_up(one, prototype), prototype)
    return prototypes


def _local_start(sample: ArrayRows, model: Model) -> Floats:
    """The local shapes that together leave the least distance, by greedy choice and swaps."""
    assert sample.selection is not None and sample.weights is not None
    c = model.n_clusters
    first = slice(ROWS_PER_CLUSTER * c)  # A sample's rows are shuffled.
    weights = sample.weights[first]
    sample = ArrayRows(sample.X, weights, selection=sample.selection[first])
    count = min(SEEDS_PER_CLUSTER * c, sample.n_rows, c + MOST_SEED_VALUES // model.n_features**2)
    prototypes = _local_shapes(sample, model, count)
    seeds = dataclasses.replace(model, n_clusters=count)
    distances = sample.assign(seeds, prototypes, {"distances": None})["distances"].T
    distances = np.minimum(distances, model.noise or np.inf, dtype=np.float64, order="C")
    chosen: list[int] = []
    for _ in range(3 * c):
        chosen = chosen[1:] if len(chosen) == c else chosen
        nearest = distances[chosen].min(axis=0, initial=np.inf)
        costs = (np.minimum(distances, nearest) * (weights * model.weight_scale)).sum(axis=1)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
    return prototypes[chosen]


def search_shapes(
    sample: ArrayRows, model: Model, search: Callable[[Model], Floats], choose_m: bool
) -> Floats:
    """Starting prototypes; also sets model.m if asked. `search` tries the round starts."""
    trial = dataclasses.replace(model, m=NEARLY_HARD if choose_m else model.m)
    plain = dataclasses.replace(model, m=NEARLY_HARD, metric="euclidean")
    starts = [search(trial), model.prototypes_at(plain.centers_of(search(plain)))]
    if model.n_clusters <= MOST_SEEDED_CLUSTERS:
        starts.append(_local_start(sample, trial))
    for start in starts:
        solve(sample, trial, start, 200, 1e-3, True, None)
    best = best_of(sample, trial, starts)
    return soften(sample, model, best) if choose_m else best
