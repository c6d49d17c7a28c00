"""How the columns of a user's table become the features that a fit measures."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats, Labels, TextCellError, column_names
from cfuzzy._core.cluster import binding
from cfuzzy._options import choice, spelled
from cfuzzy.cluster._data.categories import Encoder, learn_encoder
from cfuzzy.cluster._data.inputs import (
    as_centers,
    as_weights,
    check_table_shape,
    check_width,
    dense,
    is_dask,
    match_columns,
)
from cfuzzy.cluster._data.opening import open_rows
from cfuzzy.cluster._data.rows import ArrayRows, Rows
from cfuzzy.cluster._data.scaling import SCALES, Scaling, learn_scaling
from cfuzzy.cluster._data.sparse import check_sparse_options
from cfuzzy.cluster._model import Model


@dataclass(frozen=True, eq=False)
class Features:
    """Columns are matched by name, then categories are encoded, then all is scaled."""

    n_features: int  # after encoding
    columns: Labels | None = None
    encoder: Encoder | None = None
    scale: str | None = None
    scaling: Scaling | None = None

    @property
    def names(self) -> Labels | None:
        return self.columns if self.encoder is None else self.encoder.feature_names(self.labels)

    @property
    def n_columns(self) -> int:
        return self.n_features if self.encoder is None else len(self.encoder.categories)

    @property
    def labels(self) -> Labels:
        """The names of the user's columns, or their positions."""
        return self.columns or tuple(range(self.n_columns))

    @property
    def measuring(self) -> dict[str, Any]:
        """The fields of a `Model` that measures these features."""
        offsets, factors = self.scaling or (None, None)
        # A missing category is one gap, however many indicators it leaves empty.
        widths = np.array(self.encoder.widths) if self.encoder else None
        return {
            "offsets": offsets,
            "factors": factors,
            "standardize_rows": self.scale == "rows",
            "portions": None if widths is None else np.repeat(1 / widths, widths),
        }

    def shares(self, centers: Floats) -> dict[Hashable, dict[Hashable, Floats]]:
        """The centres' indicator columns, by column and category."""
        if self.encoder is None:
            return {}
        known = self.encoder.categories
        return {
            self.labels[i]: dict(zip(known[i] or (), centers[:, span].T.copy(), strict=True))
            for i, span in self.encoder.indicators.items()
        }

    def open(self, X: Any, sample_weight: object = None, allow_missing: bool = False) -> Rows:
        """Rows in the user's units. A model with this scaling measures them."""
        X = match_columns(X, self.columns, "X")
        if self.encoder is None:
            rows = open_rows(X, sample_weight)
            check_width(rows.n_features, self.n_features, "X", "the clustering", rows.n_rows)
            return rows
        encode = partial(self.encoder.encode, columns=self.labels, allow_missing=allow_missing)
        names = self.encoder.sources(self.labels)  # for messages
        if is_dask(X):
            from cfuzzy.cluster._data.dask_rows import DaskRows, encoded  # Dask is optional.

            return DaskRows(encoded(X, encode, self.n_features), sample_weight, names)
        table = encode(X)
        check_table_shape(table.shape, "X")
        return ArrayRows(table, as_weights(sample_weight, len(table)), names)

    def given_centers(self, init: Any) -> Floats:
        """Centres in the user's units, as features or as rows of the user's table; scaled."""
        if self.encoder is not None and set(self.labels) <= set(column_names(init) or ()):
            table = match_columns(init, self.columns, "init")
            init = self.encoder.encode(table, self.labels, False, "init")
        centers = as_centers(init, "init", self.n_features, self.names)
        return centers if self.scaling is None else self.scaled(centers)

    def scaled(self, rows: NDArray[Any]) -> Floats:
        """Encoded rows as the fit measures them: dense, and in float64."""
        rows = np.asarray(dense(rows), np.float64)
        if self.scale == "rows":
            return _standardized(rows)
        if self.scaling is None:
            return rows
        return (rows - self.scaling.offsets) * self.scaling.factors

    def unscaled(self, centers: Floats) -> Floats:
        """Centres in the user's units. Standardised rows have no way back."""
        if self.scaling is None:
            return centers
        return centers / self.scaling.factors + self.scaling.offsets


def learn_features(
    X: Any,
    sample_weight: object,
    scale: object,
    categorical: object,
    *,
    metric: str,
    missing: bool,
    n_threads: int | None,
) -> tuple[Rows, Features]:
    """Opens X for a fit, and learns what `scale` and `categorical` ask for."""
    scale = None if scale is None else choice(scale, "scale", SCALES)
    if scale is not None and metric == "precomputed":
        raise ValueError(
            f"{spelled('scale')} does not combine with {spelled('metric', metric)}. "
            "Scale the features before you compute their dissimilarities."
        )
    encoder = None if categorical is None else learn_encoder(X, categorical)
    indicators: list[slice] = []
    if encoder is None:
        rows = _open_numbers(X, sample_weight)
        if scale == "rows" and rows.n_features == 1:
            raise ValueError(
                f"{spelled('scale', 'rows')} standardises each row across its columns, but X has "
                f"only one column. Use {spelled('scale', 'z-score')}."
            )
    else:
        _check_categorical(scale, metric)
        unscaled = Features(sum(encoder.widths), column_names(X), encoder)
        rows = unscaled.open(X, sample_weight, missing)
        indicators = list(encoder.indicators.values())
    scaling = None
    if indicators or scale not in (None, "rows"):
        model = Model(1, rows.n_features, missing=missing, n_threads=n_threads)
        check_sparse_options(rows, model)
        scaling = learn_scaling(rows, scale, indicators, model)
    columns = rows.names if encoder is None else column_names(X)
    return rows, Features(rows.n_features, columns, encoder, scale, scaling)


def _open_numbers(X: Any, sample_weight: object) -> Rows:
    try:
        return open_rows(X, sample_weight)
    except TextCellError as error:
        if not str(error).startswith("X "):
            raise
        advice = f"If the column holds categories, pass {spelled('categorical', 'auto')}."
        raise ValueError(f"{error} {advice}") from None


def _check_categorical(scale: str | None, metric: str) -> None:
    if metric != "euclidean":
        raise ValueError(
            f"{spelled('categorical')} does not combine with {spelled('metric', metric)}: only "
            "Euclidean centres are shares of categories."
        )
    if scale == "rows":
        raise ValueError(
            f"{spelled('categorical')} does not combine with {spelled('scale', 'rows')}: the "
            f"cells of a row must be in one unit. Use {spelled('scale', 'z-score')}."
        )


def _standardized(rows: Floats) -> Floats:
    model = Model(1, rows.shape[1], missing=True, standardize_rows=True, n_threads=1)
    cells, standardized = ArrayRows(rows), np.empty(rows.shape)
    if not binding.copy_rows(cells, model, standardized):
        cells.raise_for_bad_cell(model)
    return standardized
