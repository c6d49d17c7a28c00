"""A sample of rows that are never all in view.

Each block gives a weighted sample, and whenever their union outgrows the capacity it is sampled
again. Every draw reserves room for small, far clusters and undoes its chances in the weights, so
the last one still stands in for all rows.
"""

import dataclasses
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._model import Model

WIDEST_FULL_ROW = 400  # bytes; a sample of wider rows holds fewer of them
LEAST_CAPACITY = 600
LEAST_PER_CLUSTER = 60
LEAST_SHARE = 1 / 8  # of the capacity, for one block: it may hold most of the weight


class Draw(NamedTuple):
    X: NDArray[Any]  # a copy, so that the block can go
    weights: Floats
    seed: int | None


def affordable_capacity(capacity: int, row_bytes: int, n_clusters: int) -> int:
    least = max(LEAST_CAPACITY, LEAST_PER_CLUSTER * n_clusters)
    return min(capacity, max(capacity * WIDEST_FULL_ROW // row_bytes, least))


def draw_from_block(
    block: ArrayRows, model: Model, capacity: int, seed: int | None, n_rows: int
) -> Draw:
    if seed is None:
        return _draw(block, model, capacity, None)
    # Small shares fill the union slowly, so that few draws follow one another.
    share = int(capacity * max(2 * block.n_rows / n_rows, LEAST_SHARE))
    return _draw(block, model, min(share, capacity), (seed + block.first_row) % 2**64)


def merge_draws(draws: Iterable[Draw], model: Model, capacity: int) -> Draw:
    model = dataclasses.replace(model, n_threads=1)  # It may run on a busy worker.
    union: list[Draw] = []
    n_rows = 0
    for draw in draws:
        union.append(draw)
        n_rows += len(draw.X)
        if n_rows > capacity:
            union = [_draw_again(union, model, capacity)]
            n_rows = len(union[0].X)
    return _draw_again(union, model, capacity) if n_rows and len(union) > 1 else union[0]


def _draw_again(union: list[Draw], model: Model, capacity: int) -> Draw:
    """Empties `union`, to free its memory. Rows that fit are all kept, and repeats are merged."""
    seeds = [draw.seed for draw in union]
    rows = ArrayRows(
        np.concatenate([draw.X for draw in union]), np.concatenate([draw.weights for draw in union])
    )
    union.clear()
    return _draw(rows, model, capacity, None if None in seeds else hash(tuple(seeds)) % 2**64)


def _draw(rows: ArrayRows, model: Model, capacity: int, seed: int | None) -> Draw:
    sample = rows.sample(model, capacity, seed)
    assert sample.weights is not None
    return Draw(rows.X[sample.selection], sample.weights.copy(), seed)
