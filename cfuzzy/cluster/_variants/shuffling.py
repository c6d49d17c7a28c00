"""The noise distance for standardised profiles, such as gene time courses.

Standardising puts all rows on one sphere, so that noise lies close to the clusters, with no gap.
But it also says what noise looks like: a row whose values are in any order. With F and F₀ the
shares of the rows and of shuffled rows within a distance of the centres, and π the share of noise,

    members kept - noise kept = F - 2π·F₀

is greatest at the distance that misplaces the fewest rows.
"""

import dataclasses

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._model import Model

LEAST_FEATURES = 5  # Fewer values have too few orders.
LEAST_ROWS = 100  # Fewer lie near centres that were fitted to them, whatever they hold.
SHUFFLES, SHUFFLED_VALUES = 10_000, 2_000_000  # the most of each
ROUNDING = 0.02  # of a row's deviation, as when a table is saved with two decimals
LEAST_KEPT = 0.1  # of the rows, even if all look like noise
LEAST_CUT = 0.02  # of the rows; fewer are the tails of clusters


def standardised_rows(sample: ArrayRows, model: Model) -> Floats | None:
    """The sample's rows if nearly all have mean 0 and one deviation; otherwise None."""
    if model.metric not in ("euclidean", "manhattan", "cosine"):
        return None
    if model.n_features < LEAST_FEATURES or sample.n_rows < LEAST_ROWS:
        return None
    assert sample.selection is not None
    rows = sample.X[sample.selection[:LEAST_ROWS]].astype(np.float64)
    with np.errstate(all="ignore"):
        scaled = rows / np.nanmax(np.abs(rows))
        counts = (~np.isnan(rows)).sum(axis=1)
        deviations = np.sqrt(np.nansum(scaled**2, axis=1) / counts)
        fits = np.abs(np.nansum(scaled, axis=1) / counts) < ROUNDING * deviations
        if model.metric != "cosine":  # With gaps, dividing by n - 1 leaves rows a little unequal.
            fits &= np.abs(deviations / np.median(deviations) - 1) < 0.1
    return sample.X[sample.selection] if fits.mean() > 0.9 else None


def cut_against_shuffles(
    rows: Floats, weights: Floats, model: Model, prototypes: Floats
) -> float | None:
    """The best noise distance, or None if rows that look shuffled are too few to judge by."""
    rng = np.random.default_rng(0)
    count = min(SHUFFLES, SHUFFLED_VALUES // model.n_features + LEAST_ROWS)
    shuffled = rng.permuted(rows[rng.choice(len(rows), count, p=weights)], axis=1)
    model = dataclasses.replace(model, noise=0)
    real, chance = (
        ArrayRows(X).assign(model, prototypes, {"nearest": None})["nearest"]
        for X in (rows, shuffled)
    )
    chance.sort()
    # Few members are further out than the average shuffled row (Storey's estimate).
    noise_share = min(2 * weights[real > chance[count // 2]].sum(), 1)
    order = np.argsort(real, kind="stable")
    within = np.cumsum(weights[order])
    gains = within - 2 * noise_share * np.searchsorted(chance, real[order], side="right") / count
    best = np.where(within >= LEAST_KEPT, gains, -np.inf).argmax()
    return float(real[order[best]]) if within[best] < 1 - LEAST_CUT else None
