"""What a fitted clustering says about new rows."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._options import choice, spelled
from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.rows import Rows
from cfuzzy.cluster._data.sparse import check_sparse_options, has_sparse_cells
from cfuzzy.cluster._model import Model

Missing: TypeAlias = Literal["raise", "ignore"] | None
FAR_SINGLE = 1e30  # Near this, a squared distance may have left the range of float32.


class Predictor:
    """The methods of `Clustering` that need only its model."""

    radius: float
    _model: Model
    _prototypes: Floats
    _features: Features

    def predict(self, X: ArrayLike, *, missing: Missing = None) -> NDArray[np.intp]:
        """Find the cluster of each new row.

        Parameters
        ----------
        X : array-like or data frame of shape (n, d)
            Rows in the units of the fitted ones. A frame's columns are matched by name.
        missing : {"raise", "ignore"}, optional
            "ignore" measures a row with gaps on the cells it has. By default, as in the fit.

        Returns
        -------
        ndarray of shape (n,)
            The cluster of largest membership; -1 for outliers and for rows with nothing to measure.

        Examples
        --------
        >>> fit = cf.fcm([[0, 0], [1, 0], [9, 9], [10, 9]], 2)
        >>> fit.predict([[2, 1], [9, np.nan]], missing="ignore")
        array([0, 1])
        """
        return self._assign(X, missing, "labels")["labels"]

    def predict_memberships(self, X: ArrayLike, *, missing: Missing = None) -> Floats:
        """Find the memberships of new rows.

        Parameters
        ----------
        X, missing
            As in `predict`.

        Returns
        -------
        ndarray of shape (n, c)
            Each row sums to 1, less any noise membership.

        Examples
        --------
        >>> fit = cf.fcm([[0, 0], [1, 0], [9, 9], [10, 9]], 2)
        >>> fit.predict_memberships([[4, 3]]).round(2)
        array([[0.76, 0.24]])
        """
        return self._assign(X, missing, "memberships")["memberships"]

    def predict_typicalities(self, X: ArrayLike, *, missing: Missing = None) -> Floats:
        """Find how typical new rows are of each cluster, after a possibilistic fit.

        Parameters
        ----------
        X, missing
            As in `predict`.

        Returns
        -------
        ndarray of shape (n, c)
            Degrees from 0 to 1. A row that is far from every centre has only low ones.

        Examples
        --------
        >>> fit = cf.fcm([[0, 0], [1, 0], [9, 9], [10, 9]], 2, 2, method="pfcm")
        >>> fit.predict_typicalities([[90, 90]]).round(2)
        array([[0., 0.]])
        """
        if self._model.reaches is None:
            raise ValueError('Only a fit with method="pcm" or "pfcm" has typicalities.')
        return self._assign(X, missing, "typicalities")["typicalities"]

    def distances(self, X: ArrayLike, *, missing: Missing = None) -> Floats:
        """Measure rows against the centres, in the fit's metric and after its scaling.

        Parameters
        ----------
        X, missing
            As in `predict`.

        Returns
        -------
        ndarray of shape (n, c)
            Distances, not squared.

        Examples
        --------
        >>> fit = cf.fcm([[0, 0], [1, 0], [9, 9], [10, 9]], 2)
        >>> fit.distances([[0.5, 9]]).round(2)
        array([[9., 9.]])
        """
        rows = self._open(X, missing=missing)
        model = self._model_for(rows, missing)
        found = self._measure(rows, model, "distances")
        squares = found["distances"]
        if model.missing:  # An empty row has no distances.
            squares = np.where(np.isnan(found["nearest"])[:, None], np.nan, squares)
        return model.plain_distance(squares).astype(rows.dtype, copy=False)

    def outlier_scores(self, X: ArrayLike, *, missing: Missing = None) -> Floats:
        """Measure each row's distance to its nearest centre, in units of `radius`.

        Parameters
        ----------
        X, missing
            As in `predict`.

        Returns
        -------
        ndarray of shape (n,)
            About 1 for a typical row.

        Examples
        --------
        >>> fit = cf.fcm([[0, 0], [1, 0], [9, 9], [10, 9]], 2)
        >>> fit.outlier_scores([[1, 0], [0.5, 5]]).round()
        array([ 1., 10.])
        """
        rows = self._open(X, missing=missing)
        nearest = self._measure(rows, self._model_for(rows, missing), "nearest")["nearest"]
        return self._model.plain_distance(nearest) / (self.radius or 1)

    def _open(self, X: Any, sample_weight: object = None, missing: Missing = None) -> Rows:
        """X's rows, matched and encoded, for `_model_for(rows)` to measure."""
        rows = self._features.open(X, sample_weight, self._ignores(missing))
        check_sparse_options(rows, self._model.replace(missing=missing == "ignore"))
        if self._model.traits["indexed"]:
            rows.scan(self._model)
        return rows

    def _ignores(self, missing: Missing) -> bool:
        if missing is None:
            return self._model.missing
        ignores = choice(missing, "missing", ("raise", "ignore")) == "ignore"
        if ignores and not self._model.traits["partial"]:
            raise ValueError(
                f"{spelled('missing', 'ignore')} does not combine with "
                f"{spelled('metric', self._model.metric)}: only Euclidean and Manhattan distances "
                "have a partial form."
            )
        return ignores

    def _model_for(self, rows: Rows, missing: Missing = None) -> Model:
        ignores = self._ignores(missing) and not has_sparse_cells(rows)
        if self._features.encoder is not None and not ignores:
            # The encoder has refused empty cells, so any gaps are unseen categories.
            ignores = rows.whole is None or bool(np.isnan(rows.whole.X).any())
        return self._model.replace(missing=ignores)

    def _measure(self, rows: Rows, model: Model, output: str) -> dict[str, Any]:
        """Distances in the kernels' form, and with gaps each row's nearest."""
        outputs = dict.fromkeys([output, "nearest"] if model.missing else [output])
        if model.single and not rows.lazy:
            given = dict(outputs)
            if output == "distances":  # Their range is checked below, so float32 will do.
                shape = rows.n_rows, model.n_clusters
                check_fits_memory(shape, rows.dtype.itemsize, output)
                given[output] = np.empty(shape, rows.dtype)
            found = rows.assign(model, self._prototypes, given)
            if np.fmax.reduce(found[output], axis=None) < FAR_SINGLE:
                return found
        return rows.assign(model.replace(single=False), self._prototypes, outputs)

    def _assign(self, X: ArrayLike, missing: Missing, *outputs: str) -> dict[str, Any]:
        rows = self._open(X, missing=missing)
        return rows.assign(self._model_for(rows, missing), self._prototypes, dict.fromkeys(outputs))
