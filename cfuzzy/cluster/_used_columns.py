"""Leaves out the columns in which sparse rows have no value. Hashed words leave about a million.

Centres are 0 in such columns, so a fit of the others can be widened afterwards.
"""

import dataclasses
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.rows import ArrayRows
from cfuzzy.cluster._data.scaling import Scaling
from cfuzzy.cluster._data.sparse import has_sparse_cells
from cfuzzy.cluster._result import Clustering

Columns: TypeAlias = NDArray[np.intp]


def used_columns(rows: Any) -> Columns | None:
    """The columns that hold a value, if the rows are sparse and most columns hold none."""
    if not has_sparse_cells(rows):
        return None
    used = np.zeros(rows.n_features, bool)
    used[rows.X.indices] = True
    return np.flatnonzero(used) if 0 < 2 * used.sum() < len(used) else None


def narrowed(rows: Any, features: Features, columns: Columns) -> tuple[ArrayRows, Features]:
    """Messages still name a column as it stands in X."""
    names = tuple(rows.names[i] if rows.names else i for i in columns.tolist())
    scaling = features.scaling and Scaling(*(values[columns] for values in features.scaling))
    narrow = Features(len(columns), scale=features.scale, scaling=scaling)
    return ArrayRows(rows.X[:, columns], rows.weights, names, selection=rows.selection), narrow


def widened(fit: Clustering, columns: Columns, features: Features) -> Clustering:
    """A fit of these columns, as a fit of all the features."""
    model = fit._model.replace(n_features=features.n_features, **features.measuring)
    centers = np.zeros((fit.n_clusters, features.n_features), fit.centers.dtype)
    prototypes = np.zeros(centers.shape)
    if features.scaling is not None:
        model.place_centers(prototypes, features.scaled(centers[:1]))
    centers[:, columns], prototypes[:, columns] = fit.centers, fit._prototypes
    return dataclasses.replace(
        fit, centers=centers, _model=model, _prototypes=prototypes, _features=features
    )
