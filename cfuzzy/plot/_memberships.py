"""A clustering's memberships, and its rows' profiles."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, as_floats, check_degrees
from cfuzzy._options import flag, real_number, whole_number
from cfuzzy.cluster import Clustering
from cfuzzy.cluster._data.inputs import as_table
from cfuzzy.cluster._validity.memberships import unwrap
from cfuzzy.cluster._validity.space import dense, is_sparse
from cfuzzy.plot import _style
from cfuzzy.plot._data import FittedRows, given_names

MOST_BARS = 1000
MOST_LINES = 400
MOST_PANELS = 64
LEADING_FEATURES = 15


def memberships(
    fit: Clustering | ArrayLike,
    *,
    names: Sequence[Any] | None = None,
    sort: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a stacked bar of memberships for each sample.

    Past 1,000 samples, a bar is the mean of several neighbours.

    Parameters
    ----------
    fit : Clustering or array-like of shape (n, c)
        The result of `fcm`, or a membership matrix.
    names : sequence, optional
        A label for each sample. By default a DataFrame's index.
    sort : bool, default True
        Order the samples by cluster, and then by membership.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cf.plot.memberships([[0.9, 0.1], [0.4, 0.6]], names=["Oslo", "Lima"])
    """
    fit = unwrap(fit)
    given: Any = fit.memberships if isinstance(fit, Clustering) else fit
    if given is None:
        raise ValueError("This fit kept no memberships. Pass fit.predict_memberships(X).")
    if names is None and hasattr(given, "iloc"):
        names = given.index
    U = as_floats(as_table(given, "memberships"), "memberships")
    if np.isnan(U[:, 0]).any():  # A fit leaves its empty rows so.
        U = np.where(np.isnan(U).all(axis=1, keepdims=True), 0, U)
    check_degrees(U, "memberships")
    n, c = U.shape
    order = np.arange(n)
    if flag(sort, "sort"):
        labels = U.argmax(1)
        order = np.argsort(2 * labels - U[order, labels])
    edges = _style.evenly(n + 1, MOST_BARS + 1)
    heights = np.add.reduceat(U.take(order, 0), edges[:-1], dtype=float) / np.diff(edges)[:, None]
    tops = heights.cumsum(1)

    ax = _style.axes(ax)
    for top, height, color in zip(tops.T, heights.T, _style.colors(c), strict=True):
        upper, lower = np.append(top, top[-1]), np.append(top - height, (top - height)[-1])
        ax.fill_between(edges - 0.5, lower, upper, step="post", color=color, linewidth=0)
    keys = _style.swatches([f"cluster {k}" for k in range(c)])
    if getattr(fit, "noise", None) is not None:
        keys.append((Patch(facecolor="none", edgecolor=_style.INK), "noise"))
    _style.legend(ax, keys)
    if names is not None:
        names = given_names(names, n, "samples")
    if n <= _style.MOST_TICKS:
        _style.name_ticks(ax.xaxis, [i if names is None else names[i] for i in order])
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set(xlim=(-0.5, n - 0.5), ylim=(0, max(1, tops.max())))
    _style.label_axes(ax, "samples, sorted by cluster" if sort else "sample", "membership")
    return ax


def profiles(
    X: ArrayLike,
    fit: Clustering,
    cluster: int | None = None,
    *,
    threshold: float = 0.0,
    names: Sequence[Any] | None = None,
    ax: Axes | Sequence[Axes] | NDArray[np.object_] | None = None,
) -> Axes | NDArray[np.object_]:
    """Draw a cluster's rows as lines across the features, coloured by membership, as Mfuzz does.

    Values are those that the fit measures, after any `scale`. A panel draws at most 400 rows,
    spread evenly over the memberships. Over 60 features are all drawn only if they form curves, as
    a spectrum's do. Otherwise a panel draws the 15 in which its centre differs most from the mean
    centre, or for sparse rows most exceeds it.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The rows, dense or sparse.
    fit : Clustering
        The result of `fcm`.
    cluster : int, optional
        The cluster to draw. By default, each gets a panel.
    threshold : float, default 0
        Rows with a lower membership are left out.
    names : sequence, optional
        A label for each feature, if X and the fit have none.
    ax : matplotlib.axes.Axes or sequence of them, optional
        Where to draw: one for each cluster, unless `cluster` is given. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes or ndarray of them
        An array unless `cluster` is given.

    References
    ----------
    Futschik, M. E. and Carlisle, B. (2005). Noise-robust soft clustering of gene expression
    time-course data. Journal of Bioinformatics and Computational Biology, 3, 965-988.

    Examples
    --------
    >>> X = [[0, 1, 2], [0, 2, 3], [3, 1, 0], [2, 1, 0]]
    >>> len(cf.plot.profiles(X, cf.fcm(X, 2), names=["0 h", "2 h", "4 h"]))
    2
    """
    data, threshold = FittedRows.open(X, fit, names), real_number(threshold, "threshold", 0, 1)
    c = data.fit.n_clusters
    if cluster is None:
        shown, panels = list(range(c)), _panels(ax, c)
    else:
        shown, panels = (
            [whole_number(cluster, "cluster", 0, c - 1)],
            [_style.axes(cast(Axes | None, ax))],
        )
    U, labels = data.assign()
    for k, panel in zip(shown, panels, strict=True):
        members = np.flatnonzero((labels == k) & (U[:, k] >= threshold))
        drawn = members[np.argsort(U[members, k])[_style.evenly(len(members), MOST_LINES)]]
        lines = _draw_profiles(panel, data, k, drawn, 40 if len(panels) == 1 else 15)
        lines.set_array(U[drawn, k])
        panel.set_title(f"cluster {k} ({len(members):,} rows)", size="medium")
    if ax is None:
        _make_room_for_names(panels[0].figure)
    panels[0].set_ylabel("scaled value" if data.partition.space.rescales else "value")
    panels[0].figure.colorbar(lines, ax=panels, label="membership")
    return np.array(panels) if cluster is None else panels[0]


def _shown_features(centers: Floats, k: int, are_sparse: bool) -> NDArray[np.intp]:
    """All of them if a line across them can be read, or else those that set cluster k apart."""
    if not are_sparse and (centers.shape[1] <= _style.MOST_TICKS or _are_curves(centers)):
        return np.arange(centers.shape[1])
    excess = centers[k] - centers.mean(axis=0)
    leading = np.argsort(-(excess if are_sparse else abs(excess)), kind="stable")[:LEADING_FEATURES]
    return leading[np.argsort(-excess[leading], kind="stable")]


def _are_curves(centers: Floats) -> bool:
    """Whether values lie at most half as far from the next as from their mean."""
    steps, deviations = np.diff(centers), centers - centers.mean(axis=1, keepdims=True)
    return bool(abs(steps).mean() < abs(deviations).mean() / 2)


def _make_room_for_names(figure: Any) -> None:
    """Upright names would take their length out of the panels' height."""
    tallest: dict[range, float] = {}  # in each row of panels
    for ax in figure.axes:
        row = ax.get_subplotspec().rowspan
        heights = [name.get_window_extent().height for name in ax.get_xticklabels()]
        tallest[row] = max(tallest.get(row, 0), *heights)
    figure.set_figheight(figure.get_figheight() + sum(tallest.values()) / figure.dpi)


def _draw_profiles(
    ax: Axes, data: FittedRows, k: int, drawn: NDArray[np.intp], most_names: int
) -> LineCollection:
    values, centers = data.rows.X[drawn], data.fit.centers
    if data.partition.space.rescales:
        values, centers = data.partition.space.points(values), data.partition.centers
    columns = _shown_features(centers, k, is_sparse(values))
    x, center = np.arange(len(columns)), centers[k, columns]
    segments = np.stack(np.broadcast_arrays(x, dense(values[:, columns])), axis=-1)
    lines = LineCollection(
        list(segments), cmap=f"{_style.DEGREES}_r", norm=Normalize(0, 1), linewidths=0.8
    )
    ax.add_collection(lines)
    ax.plot(x, center, color="white", linewidth=3.5)
    ax.plot(x, center, color=_style.PALETTE[5], linewidth=2, marker="." * (len(x) < 2))
    _style.name_ticks(ax.xaxis, [data.names[j] if data.names else j for j in columns], most_names)
    if data.names is None:
        ax.set_xlabel("feature")
    return lines


def _panels(given: Any, n: int) -> list[Axes]:
    if given is not None:
        panels = [_style.axes(ax) for ax in np.ravel(given)]
        if len(panels) < n:
            raise ValueError(
                f"ax must hold axes for each of the {n} clusters, but has {len(panels)}. "
                "For one cluster, pass its number."
            )
        return panels[:n]
    if n > MOST_PANELS:
        raise ValueError(f"{n} clusters are over the {MOST_PANELS} that fit a figure. Pass one.")
    width = n if n <= 3 else math.ceil(math.sqrt(n))
    height = math.ceil(n / width)
    figure = _style.new_figure(figsize=(3 * width + 1, 2.5 * height + 0.8))
    panels = figure.subplots(height, width, sharey=True, squeeze=False).ravel().tolist()
    for spare in panels[n:]:
        spare.remove()
    return panels[:n]
