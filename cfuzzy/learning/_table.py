"""Examples as the training kernel reads them: shuffled, standardised, and a line to a column."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy._core.learning.binding import PADDING
from cfuzzy.learning._examples import FEWEST_ROWS, LARGEST, Examples

N_FOLDS = 5
MARGIN = 0.25  # An input's range reaches past its data by this fraction of their span.
GRAIN = 2.0**-34  # Values are rounded to this, so that the columns' units leave no trace.


class Rows(NamedTuple):
    """Lines of weights, targets, ones and inputs, padded with rows of weight 0."""

    lines: Floats
    n_rows: int
    n_targets: int

    @property
    def weights(self) -> Floats:
        return self.lines[0, : self.n_rows]

    @property
    def targets(self) -> Floats:
        return self.lines[1 : 1 + self.n_targets, : self.n_rows]

    @property
    def basis(self) -> Floats:
        """Ones, and then the inputs."""
        return self.lines[1 + self.n_targets :, : self.n_rows]

    @property
    def inputs(self) -> Floats:
        return self.basis[1:]

    def take(self, chosen: NDArray[np.intp]) -> "Rows":
        lines = _aligned_zeros(len(self.lines), len(chosen))
        lines[:, : len(chosen)] = self.lines[:, chosen]
        return Rows(lines, len(chosen), self.n_targets)

    def head(self, count: int) -> "Rows":
        """A random sample, which is not a copy. `count` must be a multiple of PADDING."""
        return Rows(self.lines[:, :count], min(count, self.n_rows), self.n_targets)


class Scale(NamedTuple):
    """Of each column, in the user's units. The rows hold (value - mean) / deviation."""

    names: list[str]
    low: Floats
    high: Floats
    mean: Floats
    deviation: Floats

    def ranges(self, margin: float = MARGIN) -> Floats:
        """(n, 2). A constant column gets some width."""
        reach = np.where(self.high > self.low, margin * (self.high - self.low), self.deviation)
        return np.column_stack([self.low - reach, self.high + reach])

    def standardize(self, values: Floats) -> Floats:
        return (values - self.mean) / self.deviation


@dataclass(frozen=True)
class Table:
    rows: Rows
    inputs: Scale
    targets: Scale
    classifies: bool  # The targets are one-hot, and stay so.


def tabulate(examples: Examples, rng: np.random.Generator, classifies: bool = False) -> Table:
    """The order of the rows depends on their values and `rng`, and not on the order given."""
    X, y = examples.inputs.values, examples.targets.values
    n_targets = y.shape[1]
    values = np.empty((n_targets + X.shape[1], len(X)))
    for start in range(0, len(X), 4096):  # Transposing is slow unless it stays in cache.
        block = slice(start, start + 4096)
        values[:n_targets, block], values[n_targets:, block] = y[block].T, X[block].T
    low, high = values.min(axis=1), values.max(axis=1)
    span = np.where(high > low, high - low, np.maximum(abs(high), 1))
    if span.min() < 1 / LARGEST:
        name = [*examples.targets.names, *examples.inputs.names][span.argmin()]
        raise ValueError(f"Column {name!r} varies by only {span.min():g}. Use smaller units.")
    values -= low[:, None]
    values *= 1 / (span[:, None] * GRAIN)
    np.rint(values, out=values)
    chosen, weights = _distinct_rows(values, examples.weights, rng)

    rows = Rows(_aligned_zeros(2 + len(values), len(chosen)), len(chosen), n_targets)
    rows.weights[:] = np.rint(weights / weights.mean() / GRAIN) * GRAIN + GRAIN
    rows.basis[0] = 1
    shares = rows.weights / rows.weights.sum()
    mean, deviation = np.zeros(len(values)), np.ones(len(values))
    for i, line in enumerate([*rows.targets, *rows.inputs]):
        np.take(values[i], chosen, out=line, mode="clip")
        line *= GRAIN
        if high[i] > low[i] and not (classifies and i < n_targets):
            mean[i] = (shares * line).sum()
            line -= mean[i]
            deviation[i] = np.sqrt((shares * line * line).sum())
            line /= deviation[i]
    fields = np.array([low, high, low + mean * span, deviation * span])
    inputs = Scale(examples.inputs.names, *fields[:, n_targets:])
    return Table(rows, inputs, Scale(examples.targets.names, *fields[:, :n_targets]), classifies)


def _distinct_rows(
    values: Floats, weights: Floats, rng: np.random.Generator
) -> tuple[NDArray[np.intp], Floats]:
    """The rows in the order of a hash, with copies merged so that none is tested against itself.

    Where the average row has a copy for every fold, new rows will be copies too, and all stay.
    """
    keys = np.zeros(values.shape[1], np.uint64)
    for line, odd in zip(values, rng.integers(2**63, size=len(values)) | 1, strict=True):
        keys += line.astype(np.uint64) + np.uint64(1)
        keys *= np.uint64(odd)
        keys ^= keys >> np.uint64(29)
    order: NDArray[Any] = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    if len(firsts) < max(len(order) / N_FOLDS, FEWEST_ROWS):
        order = rng.permutation(np.lexsort((weights, *values)))
        return order, weights[order]
    return order[firsts], np.add.reduceat(weights[order], firsts)


def _aligned_zeros(n_lines: int, n_rows: int) -> Floats:
    length = -(-n_rows // PADDING) * PADDING
    stride = length + 8  # Lines a multiple of 4 KB apart would compete for one set of the cache.
    memory = np.zeros(n_lines * stride + 8)
    start = -memory.ctypes.data % 64 // 8  # of a cache line
    return memory[start : start + n_lines * stride].reshape(n_lines, stride)[:, :length]
