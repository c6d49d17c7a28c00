"""Each picture, drawn to pixels, beside the plain Matplotlib call for the same data."""

from functools import partial

import numpy as np
from harness import Case
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import cfuzzy as cf

ROWS = {"tiny": 150, "usual": 100_000, "large": 1_000_000}
SIDES = {"tiny": 10, "usual": 950, "large": 3000}
LEAVES = {"tiny": 10, "usual": 300, "large": 3000}


def render(draw):
    canvas = FigureCanvasAgg(Figure())
    draw(ax=canvas.figure.subplots())
    canvas.draw()


def case(name, shape, arguments, plain=None):
    ours = partial(render, partial(getattr(cf.plot, name), *arguments))
    peers = {"Matplotlib": partial(render, plain)} if plain else {}
    return Case(f"plot.{name}", shape, ours, peers)


def cases(size, rng):
    n, side = ROWS[size], SIDES[size]
    X = rng.normal(size=(n, 4)) + 4 * rng.integers(3, size=(n, 1))
    fit = cf.fcm(X, 3)

    def scatter(ax):
        centred = X - X.mean(0)
        points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
        ax.scatter(*points.T, c=fit.labels, alpha=fit.memberships.max(1), s=4, linewidths=0)
        for k, center in enumerate(fit.centers):
            ax.text(*center[:2], str(k))
        ax.set(xlabel="principal component 1", ylabel="principal component 2")

    def stack(ax):
        U = fit.memberships[np.lexsort((-fit.memberships.max(1), fit.labels))]
        ax.stackplot(np.arange(n), U.T, labels=["cluster 0", "cluster 1", "cluster 2"])
        ax.legend(loc="upper right")
        ax.set(xlabel="sample", ylabel="membership")

    def lines(ax):
        own = fit.labels == 0
        segments = np.stack(np.broadcast_arrays(np.arange(4), X[own]), axis=-1)
        drawn = ax.add_collection(LineCollection(segments, array=fit.memberships[own, 0]))
        ax.plot(fit.centers[0])
        ax.figure.colorbar(drawn, label="membership")

    yield case("clusters", f"{n}×4, c=3", (X, fit), scatter)
    yield case("memberships", f"{n}, c=3", (fit,), stack)
    yield case("profiles", f"{n}×4", (X, fit, 0), lines)

    R = cf.similarity_matrix(np.abs(X[:side]))
    tree = cf.closure_clustering(X[: LEAVES[size]], "euclidean")
    image = np.add.outer(np.arange(side), np.zeros(side)) * 3 // side + rng.normal(0, 0.1, R.shape)
    parts = cf.segment(image, 3, spatial=0)

    def shaded_labels(ax):
        ax.imshow(parts.labels, alpha=parts.memberships.max(-1).astype(float).clip(0, 1))

    yield case("relation", f"{side}×{side}", (R,), lambda ax: ax.figure.colorbar(ax.imshow(R)))
    yield case("segmentation", f"{side}×{side}", (parts,), shaded_labels)
    yield case(
        "dendrogram",
        str(LEAVES[size]),
        (tree,),
        lambda ax: hierarchy.dendrogram(tree.linkage, ax=ax),
    )

    if size == "tiny":  # These have one size, and their time is all Matplotlib's.
        a, b, out = (cf.Variable.partition(name, (0, 10), 2, shape="gaussian") for name in "abz")
        system = cf.Mamdani([a, b], out, [["low"] * 3, ["high"] * 3])
        yield case("convergence", "one fit", (fit,))
        yield case("validity", "c=2..6", (cf.select_clusters(X, range(2, 7)),))
        yield case("sets", "2 curves", (a.terms,))
        yield case("variable", "2 terms", (a,))
        yield case("explanation", "2 rules", (system.explain(3, 6),))
        yield case("surface", "2 rules", (system,))
