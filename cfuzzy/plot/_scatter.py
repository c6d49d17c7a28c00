"""Rows as points, shaded by membership."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats
from cfuzzy.cluster import Clustering
from cfuzzy.plot import _style
from cfuzzy.plot._data import rows_and_names

FEW_POINTS = 100  # A centre's disc could hide a whole cluster of so few.
MOST_POINTS = 20_000
GRID = 250  # Past MOST_POINTS, one row stands for each cell of a grid this wide.
COMPONENT_CELLS, COMPONENT_ROWS = 2_000_000, 1000  # Components come from the larger sample.
BLOCK_CELLS = 1 << 18


def clusters(
    X: ArrayLike,
    fit: Clustering,
    *,
    features: Sequence[Any] | None = None,
    names: Sequence[Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows in their clusters' colours, greyer where membership is shared, and the centres.

    More than two features are shown by their first two principal components, unless `features`
    picks one or two by name or position. One feature is drawn against the membership.
    `names` label the features, if X and the fit do not.
    """
    rows, names = rows_and_names(X, fit, names)
    names = names or [f"feature {j}" for j in range(rows.shape[1])]
    complete = _filled(rows, fit)
    if features is None and len(names) > 2:
        points, centers, titles = _principal_components(complete, fit.centers)
    else:
        shown = _positions(range(len(names)) if features is None else features, names)
        points, centers = complete[:, shown].astype(np.float64), fit.centers[:, shown]
        titles = [names[j] for j in shown]
    if len(titles) == 1:
        points = np.column_stack([points, fit.predict_memberships(rows).max(1)])
        centers, titles = np.column_stack([centers, np.ones(len(centers))]), [*titles, "membership"]

    kept = _visible(points)
    kept = kept[~np.isnan(rows[kept]).all(1)]
    points, labels = points[kept], fit.predict(rows[kept])
    shades = _style.shaded(labels, fit.predict_memberships(rows[kept]))
    size = float(np.clip(12_000 / max(len(kept), 1), 4, 26))
    ax, inside = _style.axes(ax), labels >= 0
    is_many = len(kept) > 5000
    x, y = points.T
    ax.scatter(x[inside], y[inside], size, shades[inside], linewidths=0, rasterized=is_many)
    if not inside.all():
        outliers = ax.scatter(
            x[~inside], y[~inside], size, _style.INK, marker="x", linewidths=0.8, rasterized=is_many
        )
        _style.legend(ax, [(outliers, "outlier")])
    _draw_centers(ax, centers, is_behind=len(kept) <= FEW_POINTS)
    _style.label_axes(ax, *titles)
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


def _filled(rows: NDArray[Any], fit: Clustering) -> NDArray[Any]:
    """A gap takes the centres' value there, weighted by the row's memberships."""
    if not (gaps := np.isnan(rows)).any():
        return rows
    return np.where(gaps, np.nan_to_num(fit.predict_memberships(rows)) @ fit.centers, rows)


def _principal_components(rows: NDArray[Any], centers: Floats) -> tuple[Floats, Floats, list[str]]:
    n, d = rows.shape
    size = max(COMPONENT_CELLS // d, COMPONENT_ROWS)
    sample = rows if n <= size else rows[np.random.default_rng(0).integers(n, size=size)]
    mean = sample.mean(0, dtype=np.float64)
    sample = sample - mean
    sample /= np.abs(sample).max() or 1
    is_tall = len(sample) >= d or len(sample) < 2
    variances, vectors = np.linalg.eigh(sample.T @ sample if is_tall else sample @ sample.T)
    directions = vectors[:, :-3:-1] if is_tall else np.linalg.qr(sample.T @ vectors[:, :-3:-1])[0]
    directions = directions * np.sign(directions[np.abs(directions).argmax(0), [0, 1]])
    shares = variances[:-3:-1].clip(0) / (variances.sum() or 1)
    step = max(BLOCK_CELLS // d, 1)
    points = np.concatenate([(rows[i : i + step] - mean) @ directions for i in range(0, n, step)])
    titles = [f"principal component {k} ({s:.0%} of variance)" for k, s in enumerate(shares, 1)]
    return points, (centers - mean) @ directions, titles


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
