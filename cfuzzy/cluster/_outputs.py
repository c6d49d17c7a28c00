"""Which per-row results a fit computes, and where they go."""

from typing import Any

import numpy as np

from cfuzzy.cluster._data.inputs import is_dask, is_stored
from cfuzzy.cluster._data.rows import Rows, complete_outputs
from cfuzzy.cluster._settings import Settings


def plan_outputs(memberships: Any, X: object, rows: Rows, settings: Settings) -> dict[str, Any]:
    """The per-row results to compute, with the caller's array for memberships if there is one."""
    if isinstance(memberships, bool | np.bool_):
        if not memberships:
            return {}
        memberships = None
    else:
        _check_destination(memberships, (rows.n_rows, settings.n_clusters), X)
    outputs = {"memberships": memberships, "labels": None}
    if settings.noise != 0:
        outputs["noise_memberships"] = None
    if settings.possibilistic:
        outputs["typicalities"] = None
    # Results that cannot fit in memory are refused before the fit and not after it.
    return outputs if is_dask(X) else complete_outputs(outputs, rows, settings.n_clusters)


def _check_destination(out: Any, shape: tuple[int, int], X: object) -> None:
    if getattr(out, "shape", None) != shape or getattr(out, "dtype", None) not in ("f4", "f8"):
        given = f"{out.dtype} of shape {out.shape}" if hasattr(out, "dtype") else f"{out!r:.60}"
        raise ValueError(
            f"memberships must be True, False, or a float32 or float64 array of shape {shape}, "
            f"but got {given}."
        )
    if isinstance(out, np.ndarray) and not (out.flags.writeable and out.flags.aligned):
        raise ValueError("memberships must be a writable, aligned array.")
    both_arrays = isinstance(out, np.ndarray) and isinstance(X, np.ndarray)
    both_stored = type(out) is type(X) and is_stored(X) and not is_dask(X)
    same_store = both_stored and (out == X) is True  # two handles of one HDF5 or Zarr array
    both_mapped = isinstance(out, np.memmap) and isinstance(X, np.memmap)
    if (
        out is X
        or same_store
        or (both_mapped and _overlap_on_disk(out, X))
        or (both_arrays and np.may_share_memory(out, X))
    ):
        raise ValueError("memberships shares memory with X, which it would overwrite.")


def _overlap_on_disk(a: Any, b: Any) -> bool:
    same_file = a.filename is not None and a.filename == b.filename
    return same_file and a.offset < b.offset + b.nbytes and b.offset < a.offset + a.nbytes
