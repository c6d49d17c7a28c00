"""Rows and centres as points in a plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats
from cfuzzy._options import real_number
from cfuzzy.cluster import Clustering
from cfuzzy.cluster import overlap as overlap_matrix
from cfuzzy.cluster._validity.memberships import require_fit
from cfuzzy.cluster._validity.partition import partition_of_fit
from cfuzzy.plot import _style
from cfuzzy.plot._data import FittedRows, Plane

FEW_POINTS = 100  # A centre's disc could hide a whole cluster of so few.
MOST_POINTS = 20_000
GRID = 250  # Past MOST_POINTS, one row stands for each cell of a grid this wide.
LINK_WIDTH = 30  # points, for an overlap of 1
LINK_COLOR = "0.6"


def clusters(
    X: ArrayLike,
    fit: Clustering,
    *,
    features: Sequence[Any] | None = None,
    names: Sequence[Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows in their clusters' colours, greyer where membership is shared, and the centres.

    More than two features are shown by their first two principal components, after any `scale` and
    `categorical` of the fit. One feature is drawn against the membership.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The rows, dense or sparse.
    fit : Clustering
        The result of `fcm`.
    features : sequence, optional
        One or two features to draw in their own units, by name or position.
    names : sequence, optional
        A label for each feature, if X and the fit have none.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [4, 4], [8, 8], [8, 9]]
    >>> ax = cf.plot.clusters(X, cf.fcm(X, 2), names=["length", "width"])
    """
    data = FittedRows.open(X, fit, names)
    names = data.names or [f"feature {j}" for j in range(data.rows.n_features)]
    if features is None and len(names) > 2:
        points, centers, titles = data.components()
    else:
        shown = _positions(range(len(names)) if features is None else features, names)
        centers, titles = data.fit.centers[:, shown], [names[j] for j in shown]
        points = data.filled(data.columns(shown), centers)
    if len(titles) == 1:
        points = np.column_stack([points, data.assign()[0].max(1)])
        centers, titles = np.column_stack([centers, np.ones(len(centers))]), [*titles, "membership"]

    kept = _visible(points)
    memberships, labels = data.assign(kept)
    if data.partition.space.missing and not data.partition.space.sparse:
        has_cells = ~np.isnan(data.rows.X[kept]).all(1)
        kept, memberships, labels = kept[has_cells], memberships[has_cells], labels[has_cells]
    shades = _style.shaded(labels, memberships)
    size = float(np.clip(12_000 / max(len(kept), 1), 4, 26))
    ax, inside = _style.axes(ax), labels >= 0
    is_many = len(kept) > 5000
    x, y = points[kept].T
    ax.scatter(x[inside], y[inside], size, shades[inside], linewidths=0, rasterized=is_many)
    if not inside.all():
        outliers = ax.scatter(
            x[~inside], y[~inside], size, _style.INK, marker="x", linewidths=0.8, rasterized=is_many
        )
        _style.legend(ax, [(outliers, "outlier")])
    _draw_centers(ax, centers, is_behind=len(kept) <= FEW_POINTS)
    _style.label_axes(ax, *titles)
    return ax


def overlap(
    fit: Clustering, *, X: ArrayLike | None = None, threshold: float = 0.1, ax: Axes | None = None
) -> Axes:
    """Draw the centres, joined by lines as wide as their clusters' overlap, as Mfuzz does.

    The centres lie on their own first two principal components. A pair's overlap is the larger of
    its two entries in `cfuzzy.overlap`.

    Parameters
    ----------
    fit : Clustering
        The result of `fcm`.
    X : array-like of shape (n, d), optional
        Rows on which to apply the fit. By default, it gives the memberships that it kept.
    threshold : float, default 0.1
        The least overlap that gets a line.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Futschik, M. E. and Carlisle, B. (2005). Noise-robust soft clustering of gene expression
    time-course data. Journal of Bioinformatics and Computational Biology, 3, 965-988.

    Examples
    --------
    >>> X = [[0, 0], [1, 1], [2, 0], [3, 1], [4, 0], [9, 9], [9, 10]]
    >>> ax = cf.plot.overlap(cf.fcm(X, 3), threshold=0.05)
    """
    fit, threshold = require_fit(fit), real_number(threshold, "threshold", 0, 1)
    shares, partition = overlap_matrix(fit, X=X), partition_of_fit(fit)
    shares = np.maximum(shares, shares.T)
    plane = Plane.through(partition.space, partition.centers)
    centers = np.zeros((fit.n_clusters, 2))
    spanned = min(len(plane.titles), fit.n_clusters - 1)
    centers[:, :spanned] = plane.project(partition.centers)[:, :spanned]
    pairs = np.argwhere(np.triu(shares >= threshold, 1))
    drawn = shares[tuple(pairs.T)]

    ax = _style.axes(ax)
    ax.add_collection(
        LineCollection(
            list(centers[pairs]), linewidths=LINK_WIDTH * drawn, colors=LINK_COLOR, zorder=0.5
        )
    )
    _draw_centers(ax, centers, is_behind=False)
    if len(drawn):
        widths = {f"{share:.2f}": LINK_WIDTH * share for share in (drawn.min(), drawn.max())}
        keys = [
            (Line2D([], [], lw=w, c=LINK_COLOR, solid_capstyle="butt"), s)
            for s, w in widths.items()
        ]
        _style.legend(ax, keys, title="overlap")
    else:
        ax.set_title(f"No two clusters overlap by {threshold:g}", size="medium")
    ax.margins(0.1)
    _style.label_axes(ax, *[*plane.titles[:spanned], "", ""][:2])
    return ax


def _draw_centers(ax: Axes, centers: Floats, is_behind: bool) -> None:
    """Numbered, so that colour is not the only key."""
    is_few = len(centers) <= 100
    colors, (xs, ys) = _style.colors(len(centers)).tolist(), centers.T
    size, layer = 230 if is_few else 20, 0.9 if is_behind else 1
    ax.scatter(xs, ys, size, "white", edgecolors=colors, linewidths=2.2, zorder=layer)
    for k, (x, y) in enumerate(centers if is_few else []):
        ax.text(x, y, str(k), ha="center", va="center_baseline", size=9, weight="bold", color="k")


def _positions(features: Any, names: list[Any]) -> list[int]:
    features = (
        list(features) if np.iterable(features) and not isinstance(features, str) else [features]
    )
    known = {j: j for j in range(len(names))} | {name: j for j, name in enumerate(names)}
    if len(features) not in (1, 2) or not all(feature in known for feature in features):
        raise ValueError(
            f"features must be one or two of {names!r:.200} or their positions, "
            f"but got {features!r:.80}."
        )
    return [known[feature] for feature in features]


def _visible(points: Floats) -> NDArray[np.intp]:
    """The rows to draw, shuffled so that no cluster covers another. Lone rows are all kept."""
    order = np.random.default_rng(0).permutation(len(points))
    if len(points) <= MOST_POINTS:
        return order
    cells = np.zeros(len(points), np.intp)
    for values in points.T:
        low, high = np.nanmin(values), np.nanmax(values)
        steps = np.nan_to_num((values - low) / (high - low or 1)) * (GRID - 1)
        cells = cells * GRID + steps.astype(np.intp)
    chosen = np.full(GRID * GRID, -1)
    chosen[cells[order]] = np.arange(len(order))
    # A far outlier leaves the rest few cells, so a plain sample is drawn as well.
    return order[np.union1d(chosen[chosen >= 0], np.arange(MOST_POINTS // 4))]
