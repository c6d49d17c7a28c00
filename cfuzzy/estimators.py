"""Fuzzy c-means as a scikit-learn estimator."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, column_names
from cfuzzy._migrations import estimator_pickle
from cfuzzy._options import choice
from cfuzzy.cluster import Clustering, fcm, validity
from cfuzzy.cluster._data.inputs import is_dask, is_mapped, is_sparse, is_stored
from cfuzzy.cluster._sparse_stream import SparseStream, new_stream
from cfuzzy.cluster._streaming import Stream, can_stream
from cfuzzy.cluster._validity.indices import HIGHER_IS_BETTER

try:
    from sklearn.base import (
        BaseEstimator,
        ClassNamePrefixFeaturesOutMixin,
        ClusterMixin,
        TransformerMixin,
    )
    from sklearn.pipeline import Pipeline
    from sklearn.utils import check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "cfuzzy.FuzzyCMeans needs scikit-learn 1.6 or later: pip install -U scikit-learn. "
        "cfuzzy.fcm does the same clustering without it."
    ) from error

SCORED_ROWS = 15_000  # A score's silhouette is sampled above this many rows.


def _streams(estimator: "FuzzyCMeans") -> bool:
    if not can_stream(estimator.metric, estimator.method):
        raise AttributeError(
            f"partial_fit needs centres that are means, but metric={estimator.metric!r} with "
            f"method={estimator.method!r} gives medians or medoids. Use fit."
        )
    return True


class FuzzyCMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Fuzzy c-means as a scikit-learn estimator.

    Parameters
    ----------
    n_clusters : int, default 3
        The number of clusters.
    m : float or "auto", default "auto"
        The fuzzifier, above 1.
    random_state : int, RandomState, Generator or None, default 0
        The seed. None draws one from NumPy's global state, as other estimators do.
    metric, method, softness, scale, categorical, missing, noise, pfcm_weights, eta
        Choose the kind of clustering, as in `cfuzzy.fcm`.
    init, effort, max_iter, tol, accelerate, memberships, n_threads, progress
        Control the work, as in `cfuzzy.fcm`.

    Attributes
    ----------
    clustering_ : Clustering
        Has every result, goes to `cfuzzy.validity` and the plots, and can be saved.
    cluster_centers_ : ndarray of shape (c, d)
        The centres, in the units of X.
    memberships_ : ndarray of shape (n, c) or None
        None with memberships=False. After `partial_fit`, those of its batch.
    labels_ : ndarray of shape (n,) or None
        Likewise. Outliers have -1.
    m_ : float
        The fuzzifier in use.
    objective_ : float
        The objective. After `partial_fit`, an estimate for all rows so far.
    n_iter_ : int
        The iterations on all rows.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of str
        Their names, if X was a data frame.

    References
    ----------
    Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. Plenum.

    Examples
    --------
    >>> model = cf.FuzzyCMeans(2).fit([[0, 0], [1, 0], [9, 9], [10, 9]])
    >>> model.labels_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int = 3,
        m: float | Literal["auto"] = "auto",
        *,
        metric: str = "euclidean",
        method: str = "fcm",
        softness: float | Literal["auto"] = "auto",
        scale: Literal["z-score", "range", "robust", "rows"] | None = None,
        categorical: Literal["auto"] | Sequence[Hashable] | None = None,
        init: str | ArrayLike = "auto",
        effort: float = 1.0,
        max_iter: int = 1000,
        tol: float = 1e-6,
        missing: Literal["raise", "ignore"] = "raise",
        noise: float | Literal["auto"] | None = None,
        pfcm_weights: tuple[float, float] | None = None,
        eta: float | None = None,
        accelerate: bool = True,
        memberships: bool | ArrayLike = True,
        random_state: Any = 0,
        n_threads: int | None = None,
        progress: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.metric = metric
        self.method = method
        self.softness = softness
        self.scale = scale
        self.categorical = categorical
        self.init = init
        self.effort = effort
        self.max_iter = max_iter
        self.tol = tol
        self.missing = missing
        self.noise = noise
        self.pfcm_weights = pfcm_weights
        self.eta = eta
        self.accelerate = accelerate
        self.memberships = memberships
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n, d)
            Memory maps, HDF5, Zarr and Dask data are not loaded.
        y : ignored
        sample_weight : array-like of shape (n,), optional
            A whole weight acts as that many repeats of the row.

        Returns
        -------
        FuzzyCMeans
            This estimator.

        Examples
        --------
        >>> cf.FuzzyCMeans(2).fit([[0], [1], [9], [10]]).cluster_centers_.round(1)
        array([[0.5],
               [9.5]])
        """
        X = self._checked(X, reset=True)
        fit = fcm(X, sample_weight=sample_weight, **self._options())
        self._stream: Stream | SparseStream | None = None
        return self._keep(fit, fit.memberships, fit.labels)

    @available_if(_streams)
    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Take in one more batch of rows.

        The first needs at least n_clusters distinct rows, and fixes any scaling and categories.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`.

        Returns
        -------
        FuzzyCMeans
            This estimator.

        Examples
        --------
        >>> model = cf.FuzzyCMeans(2).partial_fit([[0], [1], [9], [10]])
        >>> model.partial_fit([[2], [8]]).labels_
        array([0, 1])
        """
        X = self._checked(X, reset=not self.__sklearn_is_fitted__())
        stream = getattr(self, "_stream", None) or new_stream(
            self._options(), getattr(self, "clustering_", None), X
        )
        with_rows = self.memberships is not False
        fit, results = stream.add(X, sample_weight, with_rows)
        self._stream = stream
        return self._keep(fit, results.get("memberships"), results["labels"] if with_rows else None)

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> NDArray[np.intp]:
        """Cluster the rows of X, and return their labels.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`.

        Returns
        -------
        ndarray of shape (n,)
            Each row's cluster; -1 for outliers.

        Examples
        --------
        >>> cf.FuzzyCMeans(2).fit_predict([[0], [1], [9], [10]])
        array([0, 0, 1, 1])
        """
        self.fit(X, sample_weight=sample_weight)
        return self.predict(X) if self.labels_ is None else self.labels_

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """Find the cluster of each new row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n, d)
            Rows with the columns of the fitted ones.

        Returns
        -------
        ndarray of shape (n,)
            The cluster of largest membership; -1 for outliers.

        Examples
        --------
        >>> model = cf.FuzzyCMeans(2).fit([[0, 0], [1, 0], [9, 9], [10, 9]])
        >>> model.predict([[8, 8]])
        array([1])
        """
        X = self._checked(X)
        return self.clustering_.predict(X)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Find the memberships of new rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n, d)
            Rows with the columns of the fitted ones.

        Returns
        -------
        ndarray of shape (n, c)
            Each row sums to 1, less any noise membership.

        Examples
        --------
        >>> model = cf.FuzzyCMeans(2).fit([[0, 0], [1, 0], [9, 9], [10, 9]])
        >>> model.predict_proba([[4, 3]]).round(2)
        array([[0.76, 0.24]])
        """
        X = self._checked(X)
        return self.clustering_.predict_memberships(X)

    def transform(self, X: ArrayLike) -> Floats:
        """Measure rows against the centres, as KMeans does.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n, d)
            Rows with the columns of the fitted ones.

        Returns
        -------
        ndarray of shape (n, c)
            Distances, after any scaling.

        Examples
        --------
        >>> model = cf.FuzzyCMeans(2).fit([[0, 0], [1, 0], [9, 9], [10, 9]])
        >>> model.transform([[0.5, 9]]).round(2)
        array([[9., 9.]])
        """
        X = self._checked(X)
        return self.clustering_.distances(X)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """`cfuzzy.combined_index` on these rows. Unlike the objective, it peaks at a good c.

        One cluster scores 0. New rows of a precomputed matrix have no silhouette, so that metric
        is scored by `cfuzzy.calinski_harabasz`.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`.

        Returns
        -------
        float
            Higher is better.

        Examples
        --------
        >>> X = [[0], [1], [2], [20], [21], [22], [40], [41], [42]]
        >>> cf.FuzzyCMeans(3).fit(X).score(X) > cf.FuzzyCMeans(2).fit(X).score(X)
        True
        """
        check_is_fitted(self)
        if self.clustering_.n_clusters == 1:
            self._checked(X)
            return 0.0
        index = "calinski_harabasz" if self.metric == "precomputed" else "combined_index"
        return _score(index, self, X, y, sample_weight)

    def _options(self) -> dict[str, Any]:
        options = self.get_params(deep=False)
        if self.random_state is None:
            options["random_state"] = check_random_state(None)
        return options

    def _checked(self, X: Any, reset: bool = False) -> Any:
        if not reset:
            if self._is_plain(X):
                return X
            check_is_fitted(self)
        # Converting these would load them, or lose their column names, their mask or their text.
        as_is = is_dask(X) or is_stored(X) or is_mapped(X) or np.ma.isMaskedArray(X)
        as_is = as_is or column_names(X) is not None
        as_is = as_is or is_sparse(X) or self.categorical is not None
        return validate_data(self, X, reset=reset, skip_check_array=as_is, ensure_all_finite=False)

    def _is_plain(self, X: Any) -> bool:
        """Whether scikit-learn's checks would pass X. They take longer than a small batch does."""
        if type(X) is not np.ndarray or X.dtype.kind != "f" or X.ndim != 2 or len(X) == 0:
            return False
        fitted = self.__sklearn_is_fitted__() and not hasattr(self, "feature_names_in_")
        return fitted and X.shape[1] == self.n_features_in_

    def _keep(self, fit: Clustering, memberships: Any, labels: Any) -> Self:
        self.clustering_, self.cluster_centers_ = fit, fit.centers
        self.memberships_, self.labels_ = memberships, labels
        self.m_, self.objective_, self.n_iter_ = fit.m, fit.objective, fit.n_iter
        self._n_features_out = fit.n_clusters
        self.n_features_in_ = fit._features.n_columns
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(estimator_pickle(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "clustering_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "ignore"
        needs_dense = self.missing == "ignore" or self.scale == "rows"
        tags.input_tags.sparse = self.metric in ("euclidean", "cosine") and not needs_dense
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def validity_scorer(index: str = "combined_index") -> Callable[..., float]:
    """A `scoring` for GridSearchCV and the like, from a name in `cfuzzy.validity`.

    Parameters
    ----------
    index : str, default "combined_index"
        The name of the index. Where lower is better, it is negated.

    Returns
    -------
    callable
        `scorer(estimator, X)`, for a FuzzyCMeans or a Pipeline that ends in one.

    Examples
    --------
    >>> X = [[0], [1], [9], [10]]
    >>> round(cf.validity_scorer("silhouette")(cf.FuzzyCMeans(2).fit(X), X), 2)
    0.89
    """
    return functools.partial(_score, choice(index, "index", HIGHER_IS_BETTER))


def _score(
    index: str, estimator: Any, X: Any, y: object = None, sample_weight: ArrayLike | None = None
) -> float:
    while isinstance(estimator, Pipeline):
        X, estimator = estimator[:-1].transform(X) if len(estimator) > 1 else X, estimator[-1]
    if not isinstance(estimator, FuzzyCMeans):
        raise TypeError(
            "A validity scorer needs a FuzzyCMeans or a Pipeline that ends in one, "
            f"but got {type(estimator).__name__}."
        )
    X = estimator._checked(X)
    found = validity(
        X, estimator.clustering_, index, sample_weight=sample_weight, max_rows=SCORED_ROWS
    )
    return found[index] if HIGHER_IS_BETTER[index] else -found[index]
