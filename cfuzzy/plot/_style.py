"""What all the pictures share: axes, colours, and labels that stay plain text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import NDArray

from cfuzzy._arrays import Floats

# Okabe and Ito's colours, then three of Paul Tol's: both sets are made for colour-blind readers.
PALETTE = [
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"),
    *("#332288", "#882255", "#999933"),
]
DEGREES = "viridis"
NEUTRAL = (0.86, 0.86, 0.86)
INK = "0.15"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # "$5 to $9" is no formula.
BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
LONGEST_LABEL = 40
MOST_TICKS = 60
TICK_ROOM = 250  # points that names side by side may fill
MOST_KEYS = 20


def new_figure(**options: Any) -> Any:
    from matplotlib import pyplot  # It starts a backend, which callers with axes may not want.

    return pyplot.figure(layout="constrained", **options)


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        ax = new_figure().subplots()
        ax.spines[["top", "right"]].set_visible(False)
    return expect(ax, Axes, "ax", "Matplotlib axes")


def expect(value: Any, kind: Any, name: str, description: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {description}, but got {type(value).__name__}.")
    return value


def colors(n: int) -> Floats:
    """(n, 3) RGB. Past the palette, neighbours get colours from far apart on one safe scale."""
    if n <= len(PALETTE):
        return to_rgba_array(PALETTE)[:n, :3]
    return colormaps[DEGREES](np.arange(n) * 0.381966 % 1)[:, :3]


def shaded(labels: NDArray[Any], memberships: Floats) -> Floats:
    """Each label's colour, fading to grey as its membership falls to an even share."""
    c = memberships.shape[-1]
    own = np.take_along_axis(memberships, labels[..., None], -1)
    strength = np.clip((own * c - 1) / (c - 1), 0, 1) if c > 1 else own
    return np.clip(NEUTRAL + strength * (colors(c)[labels] - NEUTRAL), 0, 1)


def short(name: object, longest: int = LONGEST_LABEL) -> str:
    text = f"{name:g}" if isinstance(name, float) else str(name)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def label_axes(ax: Axes, x: object, y: object) -> None:
    ax.set_xlabel(short(x, 2 * LONGEST_LABEL), **PLAIN)
    ax.set_ylabel(short(y, 2 * LONGEST_LABEL), **PLAIN)


def name_ticks(axis: Axis, names: Sequence[Any] | NDArray[Any], most: int = MOST_TICKS) -> None:
    """Names at 0, 1, 2, ..., thinned to `most`, and turned if they would run together."""
    positions = range(0, len(names), -(-len(names) // most))
    labels = [short(names[i]) for i in positions]
    is_crowded = axis is axis.axes.xaxis and (max(map(len, labels)) + 1) * len(labels) > most
    style = dict(PLAIN)
    if len(labels) > 24:
        style["size"] = max(TICK_ROOM / len(labels), 5)
    axis.set_ticks(positions, labels, rotation=90 * is_crowded, **style)


def legend(ax: Axes, entries: Iterable[tuple[Artist, str]], **options: Any) -> None:
    """Beside the axes unless told otherwise, and left out if it would be too long to read."""
    handles, labels = zip(*entries, strict=True)
    if len(handles) <= MOST_KEYS:
        options = BESIDE | options
        # Labels are set afterwards, since Matplotlib hides those that begin with an underscore.
        box = ax.legend(handles, ["-"] * len(handles), **options)
        for text, label in zip(box.get_texts(), labels, strict=True):
            text.set(text=label, **PLAIN)


def swatches(names: Sequence[str]) -> list[tuple[Artist, str]]:
    return [(Patch(color=rgb), name) for rgb, name in zip(colors(len(names)), names, strict=True)]


def evenly(n: int, most: int) -> NDArray[np.intp]:
    """At most `most` of the indices below n, with the first and the last."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(np.intp)
