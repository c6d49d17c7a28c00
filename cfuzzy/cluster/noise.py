"""Finds the noise cluster's distance from the data.

Within a cluster the cube roots of squared distances are close to normal (Wilson and Hilferty).
Their lower quartile and median, which outliers hardly move, give a bound that members rarely pass.
The distance starts small and grows until it covers the widest cluster.
"""

from collections.abc import Callable

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy.cluster.model import Model
from cfuzzy.cluster.rows import ArrayRows

FIRST_QUANTILE = 0.4  # Up to about half of the rows may be noise.
DEVIATIONS = 3.5
QUARTILE = 0.6745  # in standard deviations
LEAST_SHARE = 0.1  # of an average cluster's weight, for a cluster to set the distance


def _quantiles(ordered: Floats, weights: Floats, levels: list[float]) -> Floats:
    cumulative = np.cumsum(weights)
    return ordered[np.searchsorted(cumulative, np.multiply(levels, cumulative[-1]))]


def _ranked(sample: ArrayRows, model: Model, prototypes: Floats) -> tuple[Floats, ...]:
    """The rows' distances to their nearest centres in rising order, with weights and labels."""
    assert sample.weights is not None
    noise, model.noise = model.noise, 0
    found = sample.assign(model, prototypes, {"nearest": None, "labels": None})
    model.noise = noise
    order = np.argsort(found["nearest"], kind="stable")
    return (
        found["nearest"][order],
        sample.weights[order] * model.weight_scale,
        found["labels"][order],
    )


def _first_guess(distances: Floats, weights: Floats) -> float:
    apart = distances > 0
    if not apart.any():
        return 1.0
    return float(_quantiles(distances[apart], weights[apart], [FIRST_QUANTILE])[0])


def _covering_distance(sample: ArrayRows, model: Model, prototypes: Floats) -> float:
    distances, weights, labels = _ranked(sample, model, prototypes)
    power = 3 / 2 if model.is_linear else 3
    roots = distances ** (1 / power)
    clusters = [(roots[labels == k], weights[labels == k]) for k in range(model.n_clusters)]
    least_weight = LEAST_SHARE * weights.sum() / model.n_clusters
    bound, last = 1.1 * _first_guess(roots, weights), 0.0
    while bound > last * 1.001:
        last = bound
        for members, member_weights in clusters:
            inside = np.searchsorted(members, last, side="right")
            if inside and member_weights[:inside].sum() >= least_weight:
                quartile, median = _quantiles(members, member_weights[:inside], [0.25, 0.5])
                bound = max(bound, median + DEVIATIONS * (median - quartile) / QUARTILE)
    return float(bound**power)


def choose_noise(sample: ArrayRows, model: Model, quick_search: Callable[[], Floats]) -> None:
    """Set model.noise, alternating with searches under the current value."""
    assert sample.weights is not None and sample.selection is not None
    # Rows drawn by weight alone: seeding by distance would pick the outliers.
    levels = ((np.arange(model.n_clusters) + 0.5) / model.n_clusters).tolist()
    picks = _quantiles(sample.selection, sample.weights, levels).astype(np.intp)  # type: ignore[arg-type]
    centers = picks[:, None] if model.metric == "precomputed" else sample.X[picks]
    prototypes = np.nan_to_num(model.prototypes_at(centers))
    model.project(prototypes)
    distances, weights, _ = _ranked(sample, model, prototypes)
    model.noise = _first_guess(distances, weights)
    for _round in range(4):
        before, model.noise = model.noise, _covering_distance(sample, model, quick_search())
        if _round and 0.8 < model.noise / before < 1.25:
            break
