"""The rows and names behind a picture of a clustering."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from cfuzzy._arrays import check_finite, column_names
from cfuzzy.cluster import Clustering
from cfuzzy.cluster._data.inputs import as_table, check_width, match_columns
from cfuzzy.plot._style import expect


def check_fit(fit: object) -> None:
    expect(fit, Clustering, "fit", "the result of fcm")


def given_names(names: Sequence[Any], count: int, what: str) -> list[Any]:
    names = [names] if isinstance(names, str) else list(names)
    if len(names) != count:
        raise ValueError(f"names must have one for each of the {count} {what}, not {len(names)}.")
    return names


def rows_and_names(
    X: Any, fit: Clustering, names: Sequence[Any] | None
) -> tuple[NDArray[Any], list[Any] | None]:
    """X with the fit's columns in the fit's order, and their names if there are any."""
    check_fit(fit)
    X = match_columns(X, fit.feature_names, "X")
    rows = as_table(X, "X")
    check_width(rows.shape[1], fit.centers.shape[1], "X", "the clustering")
    check_finite(rows, "X", column_names(X), allow_missing=True)
    if names is None:
        series_name = getattr(X, "name", None) if getattr(X, "ndim", 1) == 1 else None
        names = column_names(X) or fit.feature_names or (series_name and [series_name]) or None
    return rows, None if names is None else given_names(names, rows.shape[1], "features")
