"""Fuzzy c-means: the function that users call."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats
from cfuzzy._core.cluster import binding
from cfuzzy.cluster._data.features import Features, learn_features
from cfuzzy.cluster._data.inputs import dense
from cfuzzy.cluster._data.rows import Rows
from cfuzzy.cluster._data.sparse import check_sparse_options
from cfuzzy.cluster._fitting import (
    Solution,
    given_centers,
    rows_for,
    solve,
    unfitted_model,
    warn_of_doubts,
)
from cfuzzy.cluster._frames import RowLabels
from cfuzzy.cluster._outputs import plan_outputs
from cfuzzy.cluster._progress import fit_progress
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._settings import Settings, check_settings
from cfuzzy.cluster._used_columns import narrowed, used_columns, widened

# For the many fits inside a check, which need no last digits. A larger tol would coarsen the
# search, and bias the check.
QUICK_FIT = {"effort": 0.3, "tol": 2e-4, "n_threads": 1}


def fcm(
    X: ArrayLike,
    n_clusters: int,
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
    sample_weight: ArrayLike | None = None,
    missing: Literal["raise", "ignore"] = "raise",
    noise: float | Literal["auto"] | None = None,
    pfcm_weights: tuple[float, float] | None = None,
    eta: float | None = None,
    accelerate: bool = True,
    memberships: bool | ArrayLike = True,
    random_state: Any = 0,
    n_threads: int | None = None,
    progress: bool = False,
) -> Clustering:
    """Cluster the rows of X by fuzzy c-means, which minimises Σ w·uᵐ·‖x - v‖².

    Parameters
    ----------
    X : array-like of shape (n, d) or (n,)
        A row for each sample: an array, a data frame or a sparse matrix. It is never modified.
        Memory maps, HDF5, Zarr and Dask data are read block by block.
    n_clusters : int
        The number of clusters, c.
    m : float or "auto", default "auto"
        The fuzzifier, above 1. "auto" is 2, or lower if at 2 centres would merge or have no core.
    metric : str, default "euclidean"
        Or "manhattan", "cosine", "mahalanobis" (Gustafson-Kessel), "gath-geva", or "precomputed"
        for medoids of an (n, n) dissimilarity matrix.
    method : str, default "fcm"
        Or "polynomial" (memberships with exact zeros), "entropy", the possibilistic "pcm" and
        "pfcm", or "medoids" to keep centres on rows.
    softness : float or "auto", default "auto"
        Takes the place of m in two methods. For "polynomial" it is 1 - β, in (0, 1]. For "entropy"
        it is the temperature, in the units of a squared distance.
    scale : {"z-score", "range", "robust", "rows"}, optional
        Puts the columns on one scale, or standardises each row. Centres stay in X's units.
    categorical : "auto" or list of columns, optional
        The columns that hold categories. "auto" takes text, boolean and category columns.
    init : {"auto", "k-means++", "random"} or array-like of shape (c, d), default "auto"
        "auto" searches for the best optimum, and the next two make one start. Clusters are sorted
        by centre, unless an array gives the starting centres and their order.
    effort : float, default 1
        How much "auto" searches: 0 is one start, and 4 is about four times the usual.
    max_iter : int, default 1000
        The most iterations on all rows. Reaching it warns.
    tol : float, default 1e-6
        Stop when no centre moves by more than tol times the clusters' radius. With the default or
        more, a fit that only creeps also stops. With 0, run exactly max_iter iterations.
    sample_weight : array-like of shape (n,), optional
        A whole weight acts as that many repeats of the row.
    missing : {"raise", "ignore"}, default "raise"
        "ignore" measures each row on the cells it has. NaN and masked cells are missing.
    noise : float or "auto", optional
        Rows further than this from every centre go to a noise cluster, and get the label -1.
    pfcm_weights : pair of float, optional
        PFCM's weights (a, b) of memberships and typicalities. The default is (1, 1), and with an
        automatic m, a rises as far as is needed to keep the centres apart.
    eta : float, optional
        PFCM's exponent for typicalities; m by default.
    accelerate : bool, default True
        False gives the textbook's iterates.
    memberships : bool or array of shape (n, c), default True
        False skips all per-row results. An array receives the memberships.
    random_state : int, numpy.random.Generator or None, default 0
        None takes a fresh seed.
    n_threads : int, optional
        All cores by default. The result does not depend on it.
    progress : bool, default False
        Show a tqdm bar once the fit has taken half a second.

    Returns
    -------
    Clustering

    Warns
    -----
    ConvergenceWarning, MergedCentersWarning, NoStructureWarning

    References
    ----------
    Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. Plenum.

    Polynomial memberships: Klawonn, F. and Höppner, F. (2003). What is fuzzy about fuzzy
    clustering? Understanding and improving the concept of the fuzzifier. Advances in Intelligent
    Data Analysis V, 254-264.

    Entropy: Li, R.-P. and Mukaidono, M. (1995). A maximum-entropy approach to fuzzy clustering.
    Proceedings of the 4th IEEE International Conference on Fuzzy Systems, 2227-2232.

    PCM: Krishnapuram, R. and Keller, J. M. (1993). A possibilistic approach to clustering. IEEE
    Transactions on Fuzzy Systems, 1, 98-110.

    PFCM: Pal, N. R., Pal, K., Keller, J. M. and Bezdek, J. C. (2005). A possibilistic fuzzy c-means
    clustering algorithm. IEEE Transactions on Fuzzy Systems, 13, 517-530.

    Medoids: Krishnapuram, R., Joshi, A., Nasraoui, O. and Yi, L. (2001). Low-complexity fuzzy
    relational clustering algorithms for Web mining. IEEE Transactions on Fuzzy Systems, 9, 595-607.

    Mahalanobis: Gustafson, D. E. and Kessel, W. C. (1978). Fuzzy clustering with a fuzzy covariance
    matrix. Proceedings of the IEEE Conference on Decision and Control, 761-766.

    Gath-Geva: Gath, I. and Geva, A. B. (1989). Unsupervised optimal fuzzy clustering. IEEE
    Transactions on Pattern Analysis and Machine Intelligence, 11, 773-781.

    Noise: Davé, R. N. (1991). Characterization and detection of noise in clustering. Pattern
    Recognition Letters, 12, 657-664.

    Missing values: Hathaway, R. J. and Bezdek, J. C. (2001). Fuzzy c-means clustering of incomplete
    data. IEEE Transactions on Systems, Man, and Cybernetics B, 31, 735-744.

    k-means++: Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful
    seeding. Proceedings of the 18th ACM-SIAM Symposium on Discrete Algorithms, 1027-1035.

    Examples
    --------
    >>> fit = cf.fcm([[1, 1], [2, 1], [8, 9], [9, 9], [5, 4]], 2)
    >>> fit.labels
    array([0, 0, 1, 1, 0])
    >>> fit.memberships[-1].round(1)
    array([0.7, 0.3])
    """
    return _fit(locals(), warn=True)


def fcm_quietly(X: ArrayLike, n_clusters: int, m: Any, **options: Any) -> Clustering:
    """`fcm` without its warnings, for callers that read `converged` and `n_merged`."""
    return _fit(with_defaults(X=X, n_clusters=n_clusters, m=m, **options), warn=False)


def with_defaults(X: Any, n_clusters: int, m: Any, **options: Any) -> dict[str, Any]:
    """All of `fcm`'s arguments by name."""
    defaults = fcm.__kwdefaults__ or {}
    if unknown := options.keys() - defaults.keys():
        raise TypeError(f"fcm() got an unexpected keyword argument {min(unknown)!r}")
    return {**defaults, **options, "X": X, "n_clusters": n_clusters, "m": m}


def _fit(arguments: Mapping[str, Any], warn: bool) -> Clustering:
    settings = check_settings(arguments)
    return fit_rows(*open_to_fit(arguments, settings), arguments, settings, warn)


def open_to_fit(arguments: Mapping[str, Any], settings: Settings) -> tuple[Rows, Features]:
    return learn_features(
        *(arguments[name] for name in ("X", "sample_weight", "scale", "categorical")),
        metric=settings.metric,
        missing=settings.missing,
        n_threads=settings.n_threads,
    )


def fit_rows(
    rows: Rows, features: Features, arguments: Mapping[str, Any], settings: Settings, warn: bool
) -> Clustering:
    """For callers that open X once, and fit it or a sample of it many times."""
    outputs = plan_outputs(arguments, rows, settings)
    all_features = features
    columns = used_columns(rows) if isinstance(arguments["init"], str) else None
    if columns is not None:
        rows, features = narrowed(rows, features, columns)
    rows = rows_for(rows, settings)
    unfitted = unfitted_model(rows, settings, features)
    check_sparse_options(rows, unfitted)
    centers = given_centers(arguments["init"], rows, unfitted, features)
    with fit_progress(arguments["progress"]) as report:
        solution = solve(rows, unfitted, settings, centers, report)
    if warn:
        warn_of_doubts(solution, rows, unfitted, settings, stacklevel=4)
    labels = RowLabels.of(arguments["X"])
    labels = labels if outputs else labels.without_rows()
    fit = _result(solution, rows, features, settings, outputs, labels)
    return fit if columns is None else widened(fit, columns, all_features)


def _medoid_numbers(solution: Solution, rows: Rows) -> NDArray[np.intp] | None:
    model, prototypes, _ = solution
    on_rows = model.medoids or model.traits["indexed"]
    return binding.medoid_rows(rows, model, prototypes) if on_rows else None


def _centers(
    solution: Solution, rows: Rows, features: Features, medoids: NDArray[np.intp] | None
) -> Floats:
    model, prototypes, _ = solution
    if medoids is not None and rows.whole is not None and not model.standardize_rows:
        return dense(rows.whole.X[medoids]).astype(rows.dtype)
    centers = model.centers_of(prototypes).astype(rows.dtype, copy=False)
    model.place_centers(prototypes, centers)  # Memberships follow the centres as rounded.
    return features.unscaled(centers).astype(rows.dtype, copy=False)


def _result(
    solution: Solution,
    rows: Rows,
    features: Features,
    settings: Settings,
    outputs: dict[str, Any],
    labels: RowLabels,
) -> Clustering:
    model, prototypes, descent = solution
    medoids = _medoid_numbers(solution, rows)
    return Clustering(
        centers=_centers(solution, rows, features, medoids),
        m=model.m if model.rule == "fcm" else 2.0,
        metric=model.metric,
        method=settings.method,
        objective=float(descent.history[-1]),
        history=descent.history,
        converged=descent.converged,
        n_merged=descent.n_merged,
        radius=float(model.plain_distance(descent.spread)),
        noise=float(model.plain_distance(model.noise)) if model.noise else None,
        medoids=medoids,
        _model=model,
        _prototypes=prototypes,
        _n_rows=rows.n_rows,
        _n_searched=len(descent.history) - descent.n_iter,
        _features=features,
        _row_labels=labels,
        _structureless=descent.structureless,
        **(rows.assign(model, prototypes, outputs) if outputs else {}),
    )
