"""A stream of sparse rows, whose sums cover only the columns that have had a value so far."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.inputs import is_sparse
from cfuzzy.cluster._data.opening import open_rows
from cfuzzy.cluster._data.sparse import as_csr, check_stored_values
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._streaming import Stream, in_one_array
from cfuzzy.cluster._used_columns import Columns, used_columns, widened


class SparseStream:
    def __init__(self, options: dict[str, Any], n_features: int) -> None:
        self.stream, self.features = Stream(options), Features(n_features)
        self.columns: Columns = np.empty(0, np.intp)  # in the order of their first values

    def add(
        self, X: ArrayLike, sample_weight: ArrayLike | None, with_memberships: bool
    ) -> tuple[Clustering, dict[str, Any]]:
        """As `Stream.add`."""
        from scipy import sparse

        opened = self.features.open(X, sample_weight)
        rows = opened.whole or in_one_array(opened, self.stream.fit._model)
        cells = as_csr(sparse.csr_array(rows.X))
        check_stored_values(cells, None, 0)
        new = np.setdiff1d(cells.indices, self.columns)
        if self.stream.n_rows and len(new):
            self.stream.add_columns(len(new))
        self.columns = np.append(self.columns, new)
        fit, results = self.stream.add(cells[:, self.columns], rows.weights, with_memberships)
        return widened(fit, self.columns, self.features), results


def new_stream(options: dict[str, Any], fit: Clustering | None, X: Any) -> Stream | SparseStream:
    """For a first batch X."""
    is_plain = options["scale"] is None and options["categorical"] is None
    if fit is None and is_plain and isinstance(options["init"], str) and is_sparse(X):
        rows = open_rows(X, None)
        if used_columns(rows) is not None:
            return SparseStream(options, rows.n_features)
    return Stream(options, fit)
