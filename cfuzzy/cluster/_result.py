"""A fitted clustering."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, Labels
from cfuzzy._json_format import FORMAT, State, check_format, write_state
from cfuzzy._migrations import clustering_pickle, upgraded
from cfuzzy._options import flag, real_number
from cfuzzy.cluster._c_header import write_c_header
from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.rows import empty_output
from cfuzzy.cluster._frames import Frame, RowLabels, can_take_columns, result_columns, with_columns
from cfuzzy.cluster._model import Model
from cfuzzy.cluster._predictor import Missing, Predictor
from cfuzzy.cluster._state import from_state, to_state

PER_ROW = ("labels", "memberships", "noise_memberships", "typicalities")


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Predictor):
    """The result of `fcm`, and a model for new rows.

    The four per-row attributes are None after `memberships=False` and in a model from `load`. For
    Dask input they are lazy.

    Attributes
    ----------
    centers : ndarray of shape (c, d)
        In the units of X. With metric="precomputed", the medoids' rows of the matrix.
    memberships : ndarray of shape (n, c)
        Each row sums to 1, less any noise membership.
    labels : ndarray of shape (n,)
        The cluster of largest membership; -1 for outliers and rows with nothing to measure.
    noise_memberships : ndarray of shape (n,) or None
        With a noise cluster.
    typicalities : ndarray of shape (n, c) or None
        With method "pcm" or "pfcm".
    m : float
        The fuzzifier in use.
    metric, method : str
        As given to `fcm`.
    objective : float
        The objective at `centers`, after any scaling.
    history : ndarray
        The objective after each iteration.
    converged : bool
        Whether the centres settled before max_iter.
    n_merged : int
        How many centres coincide with another or own no rows; 0 in a sound fit.
    radius : float
        The typical distance of a row from its centre, after any scaling.
    noise : float or None
        The noise cluster's distance, likewise.
    medoids : ndarray of shape (c,) or None
        Row numbers, when centres are rows.

    Examples
    --------
    >>> fit = cf.fcm([[0, 0], [1, 0], [9, 9], [10, 9]], 2)
    >>> fit.centers.round(1)
    array([[0.5, 0. ],
           [9.5, 9. ]])
    >>> fit.labels
    array([0, 0, 1, 1])
    """

    centers: Floats
    m: float
    metric: str
    method: str
    objective: float
    history: Floats
    converged: bool
    n_merged: int
    radius: float
    noise: float | None
    medoids: NDArray[np.intp] | None
    _model: Model
    _prototypes: Floats
    _features: Features
    # Arrays; lazy ones for lazy input.
    memberships: Any = None
    labels: Any = None
    noise_memberships: Any = None
    typicalities: Any = None
    _n_rows: int = 0  # how many were fitted, for a stream that goes on from here
    _n_searched: int = 0  # how many entries of the history are the search's
    _row_labels: RowLabels = RowLabels()
    _structureless: bool = False  # for callers that word the warning themselves

    @property
    def feature_names(self) -> Labels | None:
        """The names of the columns of `centers`, after a fit to a data frame or to categories.

        Examples
        --------
        >>> import pandas as pd
        >>> cf.fcm(pd.DataFrame({"age": [0, 1, 9, 10]}), 2).feature_names
        ('age',)
        """
        return self._features.names

    @property
    def n_iter(self) -> int:
        """The number of iterations on all rows.

        Examples
        --------
        >>> fit = cf.fcm([0, 1, 9, 10], 2)
        >>> 1 <= fit.n_iter <= len(fit.history)
        True
        """
        return len(self.history) - self._n_searched

    @property
    def softness(self) -> float | None:
        """The softness in use with method "polynomial" (1 - β) or "entropy" (the temperature).

        Examples
        --------
        >>> cf.fcm([0, 1, 9, 10], 2, method="polynomial", softness=0.5).softness
        0.5
        """
        return self._model.plain_softness

    @property
    def n_clusters(self) -> int:
        """The number of clusters, c.

        Examples
        --------
        >>> cf.fcm([0, 1, 9, 10], 2).n_clusters
        2
        """
        return len(self.centers)

    @property
    def covariances(self) -> Floats | None:
        """(c, d, d) fuzzy covariances, with metric "mahalanobis" or "gath-geva".

        Examples
        --------
        >>> X = np.random.default_rng(0).random((100, 3))
        >>> cf.fcm(X, 2, 2, metric="mahalanobis").covariances.shape
        (2, 3, 3)
        """
        if not self._model.has_shapes:
            return None
        covariances, factors = self._model.covariances_of(self._prototypes), self._model.factors
        return covariances if factors is None else covariances / factors / factors[:, None]

    @property
    def category_shares(self) -> dict[Hashable, dict[Hashable, Floats]]:
        """`shares[column][category]` is that category's share of each cluster, as a (c,) array.

        Examples
        --------
        >>> import pandas as pd
        >>> table = pd.DataFrame({"age": [0, 1, 9, 10], "plan": ["a", "a", "b", "b"]})
        >>> cf.fcm(table, 2, categorical="auto").category_shares["plan"]["a"].round(2)
        array([1., 0.])
        """
        return self._features.shares(self.centers)

    def cores(self, threshold: float = 0.5) -> list[NDArray[np.intp]]:
        """Find the rows that belong firmly to each cluster.

        Parameters
        ----------
        threshold : float, default 0.5
            The least membership.

        Returns
        -------
        list of ndarray
            For each cluster, the numbers of its own rows that reach the threshold, strongest first.

        Examples
        --------
        >>> cf.fcm([0, 1, 4, 9, 10], 2).cores(0.9)
        [array([1, 0]), array([3, 4])]
        """
        rows, labels, _ = self._core_rows(threshold)
        return np.split(rows, np.searchsorted(labels, np.arange(1, self.n_clusters)))

    def to_frame(
        self, X: ArrayLike | None = None, *, keep_columns: bool = False, missing: Missing = None
    ) -> Frame:
        """Put each row's cluster and memberships in a table, under the row's own label.

        Parameters
        ----------
        X : array-like or data frame, optional
            New rows, as in `predict`. By default, the rows that were fitted.
        keep_columns : bool, default False
            Return the frame X itself with the results added, in place of any columns so named.
        missing : {"raise", "ignore"}, optional
            As in `predict`.

        Returns
        -------
        DataFrame
            The columns are `cluster`, `membership_0`, ..., and where the fit has them
            `membership_noise` and `typicality_0`, .... It is a Polars or Dask frame for such
            input, and otherwise a pandas frame.

        Examples
        --------
        >>> import pandas as pd
        >>> table = pd.DataFrame({"age": [20, 24, 60, 62]}, index=["a", "b", "c", "d"])
        >>> cf.fcm(table, 2).to_frame().round(2)
           cluster  membership_0  membership_1
        a        0           1.0           0.0
        b        0           1.0           0.0
        c        1           0.0           1.0
        d        1           0.0           1.0
        """
        labels = self._row_labels if X is None else RowLabels.of(X)
        if flag(keep_columns, "keep_columns") and not can_take_columns(X):
            raise TypeError("keep_columns needs X, as a pandas, Polars or Dask data frame.")
        if labels.dask_frame is not None:
            return self._without_rows()._lazy_frame(labels.dask_frame, keep_columns, missing)
        if X is None:
            self._check_memberships()
            return labels.frame(result_columns({name: getattr(self, name) for name in PER_ROW}))
        columns = result_columns(self._assign(X, missing, *self._outputs))
        return with_columns(X, columns) if keep_columns else labels.frame(columns)

    def centers_frame(self) -> Frame:
        """Put the centres in a table, with a row for each cluster and a column for each feature.

        Returns
        -------
        DataFrame
            In the units of X. A column such as `plan=basic` holds that category's share.

        Examples
        --------
        >>> import pandas as pd
        >>> table = pd.DataFrame({"age": [20, 24, 60, 62]}, index=["a", "b", "c", "d"])
        >>> cf.fcm(table, 2).centers_frame().round()  # doctest: +NORMALIZE_WHITESPACE
                  age
        cluster
        0        22.0
        1        61.0
        """
        names = self.feature_names or range(self.centers.shape[1])
        return self._row_labels.cluster_frame(self.centers, list(names))

    def cores_frame(self, threshold: float = 0.5) -> Frame:
        """Put the rows of `cores` in a table, under their own labels.

        Parameters
        ----------
        threshold : float, default 0.5
            The least membership.

        Returns
        -------
        DataFrame
            The columns `cluster` and `membership`, by cluster and strongest first. A Polars frame
            has the row numbers in a column `row`.

        Examples
        --------
        >>> import pandas as pd
        >>> table = pd.DataFrame({"age": [20, 24, 60, 62]}, index=["a", "b", "c", "d"])
        >>> cf.fcm(table, 2).cores_frame(0.999).round(3)
           cluster  membership
        d        1       0.999
        c        1       0.999
        """
        rows, labels, strengths = self._core_rows(threshold)
        return self._row_labels.frame({"cluster": labels, "membership": strengths}, rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a JSON file, which `cfuzzy.load` opens.

        The file holds all that prediction needs, and no per-row result or row of X but medoids.

        Parameters
        ----------
        path : str or path-like
            The file. It is replaced whole or not at all.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     cf.fcm([0, 1, 9, 10], 2).save(f"{folder}/model.json")
        ...     cf.load(f"{folder}/model.json").predict([2, 8])
        array([0, 1])
        """
        write_state(path, "clustering", to_state(vars(self)))

    def write_c_header(
        self, path: str | os.PathLike[str], *, prefix: str | None = None, missing: Missing = None
    ) -> None:
        """Write the model as a C header, for libcfuzzy's `cfuzzy_predict`.

        C then takes rows in the units of X, with the columns of `centers`.

        Parameters
        ----------
        path : str or path-like
            The file. It is replaced whole or not at all.
        prefix : str, optional
            The header defines ``<prefix>_model``. By default, the file's name without its suffix.
        missing : {"raise", "ignore"}, optional
            As in `predict`.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "sizes.h")
        ...     cf.fcm([0, 1, 9, 10], 2).write_c_header(path)
        ...     "double sizes_model[]" in path.read_text()
        True
        """
        model = self._model.replace(missing=self._ignores(missing))
        write_c_header(model, self._prototypes, self.feature_names, path, prefix)

    @classmethod
    def _from_state(cls, state: State) -> "Clustering":
        return cls(**from_state(state))

    def __getstate__(self) -> dict[str, Any]:
        """The state of a saved model, and beside it what a file leaves out."""
        return {
            "cfuzzy_format": FORMAT,
            "state": to_state(vars(self)),
            "results": {name: getattr(self, name) for name in PER_ROW},
            "row_labels": tuple(self._row_labels),
            "columns": self._features.columns,  # as they are, where the state has their text
            "n_threads": self._model.n_threads,
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        pickled = clustering_pickle(pickled)
        check_format(version := pickled["cfuzzy_format"], "This pickled clustering")
        fields = from_state(upgraded("clustering", version, pickled["state"]))
        fields["_model"] = fields["_model"].replace(n_threads=pickled["n_threads"])
        fields["_features"] = replace(fields["_features"], columns=pickled["columns"])
        fields["_row_labels"] = RowLabels(*pickled["row_labels"])
        vars(self).update(fields, **pickled["results"])

    def _core_rows(self, threshold: float) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Their numbers, labels and memberships, by cluster and strongest first."""
        threshold = real_number(threshold, "threshold", 0, 1)
        self._check_memberships()
        memberships, labels = np.asarray(self.memberships), np.asarray(self.labels)
        strengths = memberships[np.arange(len(labels)), labels]
        rows = np.flatnonzero((labels >= 0) & (strengths >= threshold))
        rows = rows[np.argsort(-strengths[rows])]
        owners = labels[rows].astype(np.min_scalar_type(self.n_clusters))  # These sort by radix.
        rows = rows[np.argsort(owners, kind="stable")]
        return rows, labels[rows], strengths[rows]

    def _check_memberships(self) -> None:
        if self.memberships is None:
            raise ValueError(
                "This fit kept no memberships. Fit with memberships=True, or pass rows to to_frame."
            )

    @property
    def _outputs(self) -> list[str]:
        """The per-row results that this kind of fit has."""
        has = (True, True, self.noise is not None, self._model.reaches is not None)
        return [name for name, present in zip(PER_ROW, has, strict=True) if present]

    def _without_rows(self) -> "Clustering":
        per_row: dict[str, Any] = dict.fromkeys(PER_ROW)
        return replace(self, _row_labels=RowLabels(), **per_row)

    def _lazy_frame(self, frame: Any, keep_columns: bool, missing: Missing) -> Frame:
        """Each partition is labelled from its own rows, in whatever order Dask gives them."""
        dtype = self.centers.dtype
        empty = {name: empty_output(name, 0, dtype, self.n_clusters) for name in self._outputs}

        def labelled(part: Any) -> Frame:
            found = self._assign(part, missing, *empty) if len(part) else empty
            found = {name: found[name].astype(empty[name].dtype, copy=False) for name in empty}
            columns = result_columns(found)
            return (
                with_columns(part, columns) if keep_columns else RowLabels.of(part).frame(columns)
            )

        return frame.map_partitions(labelled, meta=labelled(frame._meta))

    def __repr__(self) -> str:
        state = "converged" if self.converged else "not converged"
        fuzziness = f"m={self.m:g}" if self.softness is None else f"softness={self.softness:.4g}"
        options = "".join(
            f", {name}={value!r}"
            for name, value, default in [
                ("method", self.method, "fcm"),
                ("metric", self.metric, "euclidean"),
            ]
            if value != default
        )
        lines = [
            f"Clustering: {self.n_clusters} clusters, {fuzziness}{options}, "
            f"objective {self.objective:.6g}, {state} after {self.n_iter} iterations"
        ]
        if self.metric == "precomputed":
            return f"{lines[0]}\nmedoids: {self.medoids}"
        if self.feature_names is not None:
            names = ", ".join(map(str, self.feature_names[:12]))
            lines.append(f"features: {names}{', ...' if len(self.feature_names) > 12 else ''}")
        centers = np.array2string(self.centers, precision=4, threshold=200)
        return "\n".join([*lines, "centers:", centers])
