"""Sparse matrices, in the one form that kernels read."""

from typing import Any

import numpy as np

from cfuzzy._arrays import Labels, place
from cfuzzy._core.cluster import binding
from cfuzzy._options import spelled
from cfuzzy.cluster._data.inputs import check_table_shape, is_sparse, result_dtype
from cfuzzy.cluster._model import Model


def as_csr(X: Any) -> Any:
    """CSR rows of floats, with sorted, distinct columns and no stored zero. X is never changed."""
    from scipy import sparse  # X is SciPy's, so it is installed.

    shape = check_table_shape(X.shape, "X")
    if X.dtype.kind not in "biuf":
        raise TypeError(f"X must hold real numbers, but has dtype {X.dtype}.")
    if X.format in ("csr", "csc") and X.ndim == 2:
        _check_structure(X)
    X = X.reshape(shape).tocsr()
    data = np.ascontiguousarray(X.data, result_dtype(X.dtype))
    indices, starts = np.ascontiguousarray(X.indices), np.ascontiguousarray(X.indptr)
    rows = sparse.csr_array((data, indices, starts), shape)
    if not (rows.has_canonical_format and np.count_nonzero(rows.data) == len(rows.data)):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return rows


def _check_structure(X: Any) -> None:
    """SciPy does not, and both it and the kernels would read out of bounds."""
    n_lines, length = X.shape if X.format == "csr" else X.shape[::-1]
    starts, stored = X.indptr, min(len(X.indices), len(X.data))
    if len(starts) != n_lines + 1 or (np.diff(starts, prepend=0, append=stored) < 0).any():
        raise ValueError("X is a damaged sparse matrix: its indptr does not divide its values.")
    indices = X.indices[: starts[-1]]
    if len(indices) and not 0 <= indices.min() <= indices.max() < length:
        raise ValueError(f"X is a damaged sparse matrix, with an index outside 0 to {length - 1}.")


def check_stored_values(X: Any, names: Labels | None, first_row: int) -> None:
    bad = ~np.isfinite(X.data)
    if bad.any():
        position = int(np.argmax(bad))
        row = first_row + int(np.searchsorted(X.indptr, position, "right")) - 1
        kind = "a missing (NaN)" if np.isnan(X.data[position]) else "an infinite"
        raise ValueError(
            f"X has {kind} value at {place((row, X.indices[position]), names)}. "
            "Every cell of a sparse matrix must be a finite number."
        )


def stacked(parts: list[Any]) -> Any:
    """One part's rows below another's; sparse if any part is."""
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack(list(map(sparse.csr_array, parts)), "csr")


def has_sparse_cells(rows: Any) -> bool:
    return rows.whole is not None and is_sparse(rows.whole.X)


def check_sparse_options(rows: Any, model: Model) -> None:
    """Refuse what kernels cannot do to sparse rows without filling them."""
    conflict = has_sparse_cells(rows) and binding.sparse_conflict(model)
    if not conflict:
        return
    metric = spelled("metric", model.metric)
    option, advice = {
        "metric": (metric, "Use Euclidean or cosine distances"),
        "missing": (spelled("missing", "ignore"), "Leave it out, since absent cells are 0"),
        "standardised rows": (spelled("scale", "rows"), f"Use {spelled('metric', 'cosine')}"),
        "centred columns": (
            f"{spelled('scale')} with {metric}",
            "Scale its columns beforehand without centring them",
        ),
    }[conflict.removeprefix("sparse rows and ")]
    raise ValueError(f"X is sparse, but {option} needs dense rows. {advice}, or pass X.toarray().")
