"""A clustering's memberships, profiles, convergence and validity."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from cfuzzy._arrays import as_floats, check_degrees
from cfuzzy._options import choice, flag, real_number, whole_number
from cfuzzy.cluster import Clustering, Selection
from cfuzzy.cluster._data.inputs import as_table
from cfuzzy.cluster._validity.indices import HIGHER_IS_BETTER
from cfuzzy.plot import _style
from cfuzzy.plot._data import check_fit, given_names, rows_and_names

MOST_BARS = 1000
MOST_LINES = 400
MOST_PANELS = 64


def memberships(
    fit: Clustering | ArrayLike,
    *,
    names: Sequence[Any] | None = None,
    sort: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """A stacked bar for each sample, from a fit or an (n, c) array of memberships.

    Samples are sorted by cluster and then by membership, unless `sort` is False. `names` label
    them. Past 1,000 samples, a bar is the mean of several neighbours.
    """
    given: Any = fit.memberships if isinstance(fit, Clustering) else fit
    if given is None:
        raise ValueError("This fit kept no memberships. Pass fit.predict_memberships(X).")
    if names is None and hasattr(given, "iloc"):
        names = given.index
    U = as_floats(as_table(given, "memberships"), "memberships")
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
    ax: Any = None,
) -> Any:
    """Each of a cluster's rows as a line across the features, coloured by membership, as in Mfuzz.

    Without `cluster`, every cluster gets a panel: `ax` is then a sequence of axes, and an array of
    them is returned. Rows with a membership below `threshold` are left out. A panel draws at most
    400 rows, spread evenly over the memberships. `names` label the features.
    """
    rows, names = rows_and_names(X, fit, names)
    threshold = real_number(threshold, "threshold", 0, 1)
    if cluster is None:
        shown, panels = list(range(fit.n_clusters)), _panels(ax, fit.n_clusters)
    else:
        shown, panels = [whole_number(cluster, "cluster", 0, fit.n_clusters - 1)], [_style.axes(ax)]
    U, labels = fit.predict_memberships(rows), fit.predict(rows)
    x = np.arange(rows.shape[1])
    for k, panel in zip(shown, panels, strict=True):
        members = np.flatnonzero((labels == k) & (U[:, k] >= threshold))
        drawn = members[np.argsort(U[members, k])[_style.evenly(len(members), MOST_LINES)]]
        segments = np.stack(np.broadcast_arrays(x, rows[drawn]), axis=-1)
        lines = LineCollection(
            list(segments), cmap=f"{_style.DEGREES}_r", norm=Normalize(0, 1), linewidths=0.8
        )
        lines.set_array(U[drawn, k])
        panel.add_collection(lines)
        panel.plot(x, fit.centers[k], color="white", linewidth=3.5)
        panel.plot(
            x, fit.centers[k], color=_style.PALETTE[5], linewidth=2, marker="." * (len(x) < 2)
        )
        panel.set_title(f"cluster {k} ({len(members):,} rows)", size="medium")
        _style.name_ticks(panel.xaxis, names or x.tolist(), 40 if len(panels) == 1 else 15)
        if names is None:
            panel.set_xlabel("feature")
    panels[0].set_ylabel("value")
    panels[0].figure.colorbar(lines, ax=panels, label="membership")
    return np.array(panels) if cluster is None else panels[0]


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


def convergence(fit: Clustering, *, ax: Axes | None = None) -> Axes:
    """The objective after each iteration."""
    check_fit(fit)
    ax = _style.axes(ax)
    marker = "o" if fit.n_iter <= 50 else ""
    ax.plot(np.arange(1, fit.n_iter + 1), fit.history, marker=marker, color=_style.PALETTE[0])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:.12g}"))
    _style.label_axes(ax, "iteration", "objective")
    return ax


def validity(selection: Selection, index: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A validity index against the number of clusters, with the chosen number ringed.

    `index` is a column of the selection's table; by default, the one that made the choice.
    """
    _style.expect(selection, Selection, "selection", "the result of select_clusters")
    table = selection.table
    index = selection.index if index is None else choice(index, "index", list(table))
    counts, values, best, merged = (table[key] for key in ("n_clusters", index, "best", "merged"))
    # Candidates that repeat a number of clusters differ in m, and each m gets a line.
    fuzzifiers = table["m"] if len(set(counts)) < len(counts) else np.zeros(len(counts))
    groups = np.unique(fuzzifiers)
    ax, keys = _style.axes(ax), list[tuple[Any, str]]()
    for m, color in zip(groups, _style.colors(len(groups)), strict=True):
        members = np.flatnonzero(fuzzifiers == m)
        members = members[counts[members].argsort()]
        (line,) = ax.plot(counts[members], values[members], marker="o", color=color)
        keys += [(line, f"m = {m:g}")] * (len(groups) > 1)
    if merged.any():
        crosses = ax.scatter(counts[merged], values[merged], 90, _style.INK, marker="x", zorder=3)
        keys.append((crosses, "merged centres"))
    ring = ax.scatter(
        counts[best], values[best], 220, "none", edgecolors=_style.INK, linewidths=1.5
    )
    keys.append((ring, f"chosen: {selection.best.n_clusters}"))
    _style.legend(ax, keys, loc="best", bbox_to_anchor=None, frameon=True, markerscale=0.7)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    title = index.replace("xie_beni", "Xie-Beni").replace("_", " ")
    if index in HIGHER_IS_BETTER:
        title += f" ({'higher' if HIGHER_IS_BETTER[index] else 'lower'} is better)"
    _style.label_axes(ax, "number of clusters", title)
    return ax
