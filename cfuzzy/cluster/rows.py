"""The rows that a fit runs on. The solver asks only what `Rows` lists."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import (
    Floats,
    Labels,
    check_finite,
    check_fits_memory,
    column_names,
    first_cell,
    place,
)
from cfuzzy._core.cluster import binding
from cfuzzy.cluster.inputs import as_table, as_weights
from cfuzzy.cluster.model import Model

CELLS_PER_LOOK = 1_000_000


class Extent(NamedTuple):
    bounds: NDArray[np.float64]  # each feature's smallest and largest value, as two rows
    heaviest: float  # the largest weight


class Rows(Protocol):
    n_rows: int
    n_features: int
    names: Labels | None
    dtype: np.dtype[Any]  # of results: float32 or float64

    def scan(self, model: Model) -> Extent:
        """Look at every cell, and raise for a bad one."""

    def sample(self, model: Model, capacity: int, seed: int | None) -> "ArrayRows":
        """A weighted stand-in of distinct rows; with no seed, simply the first ones."""

    def add_up(self, model: Model, prototypes: Floats, scatter: bool = False) -> Floats:
        """One pass."""

    def assign(self, model: Model, prototypes: Floats, outputs: dict[str, Any]) -> dict[str, Any]:
        """Per-row results by name. Each is written to the array given, or to a new one for None."""


class ArrayRows:
    """Rows in one array, in memory or mapped, which kernels read where it lies."""

    def __init__(
        self,
        X: NDArray[Any],
        weights: Floats | None = None,
        names: Labels | None = None,
        *,
        selection: NDArray[np.intp] | None = None,
        first_row: int = 0,
    ) -> None:
        self.X, self.weights, self.names = X, weights, names
        self.selection = selection  # the rows of X in use, which the weights follow
        self.first_row = first_row  # for messages, when X is one block of many
        self.n_rows = len(X if selection is None else selection)
        self.n_features = X.shape[1]
        self.dtype = np.dtype(np.float32 if X.dtype == np.float32 else np.float64)

    def scan(self, model: Model) -> Extent:
        bounds = binding.scan(self, model)
        if bounds is None or (model.metric == "precomputed" and bounds.min() < 0):
            self.raise_for_bad_cell(model)
        return Extent(bounds, 1.0 if self.weights is None else float(self.weights.max()))

    def sample(self, model: Model, capacity: int, seed: int | None) -> "ArrayRows":
        selection, weights = binding.select_rows(self, model, min(capacity, self.n_rows), seed)
        return ArrayRows(self.X, weights, self.names, selection=selection)

    def add_up(self, model: Model, prototypes: Floats, scatter: bool = False) -> Floats:
        return binding.add_up(self, model, prototypes, scatter)

    def assign(self, model: Model, prototypes: Floats, outputs: dict[str, Any]) -> dict[str, Any]:
        arrays = {
            name: self._new_output(name, model) if array is None else array
            for name, array in outputs.items()
        }
        if not binding.assign(self, model, prototypes, **arrays):
            self.raise_for_bad_cell(model)
        return arrays

    def _new_output(self, name: str, model: Model) -> NDArray[Any]:
        if name in ("labels", "nearest", "noise_memberships"):
            return np.empty(self.n_rows, np.intp if name == "labels" else np.float64)
        shape = (self.n_rows, model.n_clusters)
        check_fits_memory(shape, self.dtype.itemsize, name, "Pass memberships=False.")
        return np.empty(shape, self.dtype)

    def raise_for_bad_cell(self, model: Model) -> NoReturn:
        step = max(CELLS_PER_LOOK // self.n_features, 1)
        for start in range(0, len(self.X), step):
            block, first_row = self.X[start : start + step], self.first_row + start
            check_finite(
                block,
                "X",
                self.names,
                allow_missing=model.missing,
                advice='Pass missing="ignore" to cfuzzy.fcm to cluster incomplete rows.',
                first_row=first_row,
            )
            if model.metric == "precomputed" and block.min() < 0:
                row, column = first_cell(block < 0)
                raise ValueError(
                    f"X has {block[row, column]} at {place((first_row + row, column), self.names)}"
                    ", but dissimilarities must not be negative."
                )
        raise RuntimeError("X changed while cfuzzy was reading it.")


def open_rows(X: object, sample_weight: object = None) -> Rows:
    return open_array(X, sample_weight)


def open_array(X: object, sample_weight: object = None) -> ArrayRows:
    table = as_table(X, "X")
    return ArrayRows(table, as_weights(sample_weight, len(table)), column_names(X))


def solve(
    rows: Rows,
    model: Model,
    prototypes: Floats,
    max_iter: int,
    tol: float,
    accelerate: bool,
    report: Callable[[], object] | None,
) -> tuple[Floats, float, bool]:
    """Run the compiled solver in place. Returns the history, the spread and whether it settled."""
    direct, get_sums = (rows, None) if isinstance(rows, ArrayRows) else (None, rows.add_up)
    return binding.solve(direct, model, prototypes, max_iter, tol, accelerate, get_sums, report)
