"""Few rows of many features, by their coordinates in the space that they span.

A rotation changes no Euclidean distance, so a fit there can be turned back into a fit of the rows.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from cfuzzy._arrays import Floats
from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._data.sparse import has_sparse_cells
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._settings import Settings
from cfuzzy.cluster._validity.sampling import count_distinct

# Finding the span takes time in n²·d. Past these limits it costs more than it saves.
MOST_ROWS, FEATURES_PER_ROW = 300, 4


class Span(NamedTuple):
    coordinates: ArrayRows
    origin: Floats
    axes: Floats  # (n, d)
    features: Features
    dtype: np.dtype[np.floating]

    def restored(self, fit: Clustering) -> Clustering:
        """A fit of the coordinates, as a fit of the rows."""
        centers = self.origin + fit.centers @ self.axes
        model = fit._model.replace(
            n_features=len(self.origin),
            origin=None if fit._model.scale == 1 else self.origin,
            **self.features.measuring,
        )
        return dataclasses.replace(
            fit,
            centers=self.features.unscaled(centers).astype(self.dtype),
            _model=model,
            _prototypes=model.prototypes_at(centers),
            _features=self.features,
        )


def span_of(rows: ArrayRows, features: Features, settings: Settings) -> Span | None:
    """None unless the rows are wide, and the fit depends on nothing but their distances."""
    rotates = settings.metric == "euclidean" and settings.method != "medoids"
    if not rotates or settings.missing or settings.noise is None or has_sparse_cells(rows):
        return None
    if rows.n_rows > MOST_ROWS or rows.n_features < FEATURES_PER_ROW * rows.n_rows:
        return None
    if count_distinct(rows, "euclidean", rows.n_rows) < rows.n_rows:  # Rounding would part them.
        return None
    points = features.scaled(rows.X)
    axes, coordinates = np.linalg.qr((points - points[0]).T)
    turned = ArrayRows(np.ascontiguousarray(coordinates.T), rows.weights)
    return Span(turned, points[0].copy(), axes.T, features, rows.dtype)
