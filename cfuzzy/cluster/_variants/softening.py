"""Chooses m where too high a value makes centres leave their clusters, though they stay apart."""

import dataclasses

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.rows import ArrayRows, solve
from cfuzzy.cluster._model import NEARLY_HARD, Model, falling_ms

KEPT_OVERALL, KEPT_IN_EACH = 0.9, 0.6  # shares of the rows that must keep their clusters


def soften(sample: ArrayRows, model: Model, hard: Floats) -> Floats:
    """Lowers model.m until the nearly hard clusters survive, and gives their prototypes there."""
    assert sample.weights is not None
    labels = sample.assign(dataclasses.replace(model, m=NEARLY_HARD), hard, {"labels": None})[
        "labels"
    ]
    weights = sample.weights * model.weight_scale * (labels >= 0)
    sizes = np.bincount(labels + 1, weights)
    for m in falling_ms(model.m):
        model.m = m
        prototypes = hard.copy()
        *_, settled = solve(sample, dataclasses.replace(model), prototypes, 200, 1e-5, True, None)
        if not settled:  # A slow drift ends far away.
            continue
        same = sample.assign(model, prototypes, {"labels": None})["labels"] == labels
        kept = np.bincount(labels + 1, weights * same)
        if kept.sum() >= KEPT_OVERALL * sizes.sum() and (kept >= KEPT_IN_EACH * sizes).all():
            break
    return prototypes
