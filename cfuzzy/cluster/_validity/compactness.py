"""The indices that come from sums over rows. D is the distance that the objective sums."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._core.cluster import binding as cluster_binding
from cfuzzy._core.validity import binding
from cfuzzy.cluster._data.rows import ArrayRows, Rows
from cfuzzy.cluster._model import MOMENTS, Model
from cfuzzy.cluster._validity.judged import Judged, ask, pieces

NO_MEMBERS = "No row of X belongs to a cluster: each is an outlier, empty, or of zero weight."


def _tally(prototypes: Floats, means: Floats | None, rows: ArrayRows, model: Model) -> Floats:
    """A column for each cluster, of the fields that `Compactness` unpacks."""
    judged, c = Judged(model, prototypes), model.n_clusters
    total = np.zeros((8, c))
    for piece in pieces(rows, c):
        memberships, labels, weights = judged.members(piece)
        distances = judged.distances(piece, judged.centers)
        total[:4] += binding.tally(memberships, distances, weights, model.m, model.n_threads).T
        labels = np.maximum(labels, 0)
        total[4] += np.bincount(labels, weights, c)
        if means is not None:
            total[7] += np.bincount(labels, weights > 0, c)
            own = judged.distances(piece, means)[labels, np.arange(len(labels))]
            total[5] += np.bincount(labels, weights * _unsquared(judged, own), c)
            total[6] += np.bincount(labels, weights * _squared(judged, own), c)
    return total


def _unsquared(judged: Judged, distances: Floats) -> Floats:
    model = judged.model
    return distances if model.is_linear or model.metric == "cosine" else np.sqrt(distances)


def _squared(judged: Judged, distances: Floats) -> Floats:
    return distances * distances if judged.model.is_linear else distances


def _ratio(above: float, below: float) -> float:
    return float(above) / float(below) if below > 0 else math.inf


class Compactness:
    """One trip over the rows, and a method for each index."""

    def __init__(
        self, judged: Judged, rows: Rows, medoid_rows: Floats | None, with_spreads: bool
    ) -> None:
        self.judged, self.rows, self.medoid_rows = judged, rows, medoid_rows
        self.c = judged.model.n_clusters
        means = self._hard_means if with_spreads else None
        tallies = ask(rows, functools.partial(_tally, judged.prototypes, means), sum, judged.model)
        self.squares, self.entropy, self.masses, self.scatter = tallies[:4]
        # Over each cluster's own rows: Σw, Σw·r and Σw·r² for a distance r to their mean, and Σ1.
        self.sizes, self.spreads, self.within, self.counts = tallies[4:]
        self.weight = self.sizes.sum()
        if self.weight == 0:
            raise ValueError(NO_MEMBERS)
        if not np.isfinite(tallies).all():
            raise ValueError("X lies so far from the fit's centres that distances overflow.")

    def partition_coefficient(self) -> float:
        # Σ w·u² / Σ w
        return min(float(self.squares.sum() / self.weight), 1.0)

    def modified_partition_coefficient(self) -> float:
        return max(1 - self.c / (self.c - 1) * (1 - self.partition_coefficient()), 0.0)

    def partition_entropy(self) -> float:
        # -Σ w·u·ln u / Σ w
        return max(0.0, float(self.entropy.sum() / self.weight))

    def xie_beni(self) -> float:
        # J / (Σ w · min D(vⱼ, vₖ))
        return _ratio(self.scatter.sum() / self.weight, self._smallest_gap)

    def fukuyama_sugeno(self) -> float:
        # Σ w·uᵐ · (D(x, v) - D(v, x̄))
        value = self.scatter.sum() - self.masses @ self._gaps_to_middle
        with np.errstate(over="ignore", under="ignore"):
            return float(np.ldexp(value, int(self.judged.ruler.objective_exponent)))

    def kwon(self) -> float:
        # (J + mean D(v, x̄)) / min D(vⱼ, vₖ)
        gap, weight_scale = self._smallest_gap, self.judged.model.weight_scale
        penalty = _ratio(self._gaps_to_middle.mean(), gap)
        return _ratio(self.scatter.sum(), gap) / weight_scale + penalty

    def davies_bouldin(self) -> float:
        # meanₖ maxⱼ (Sⱼ + Sₖ) / distance(meanⱼ, meanₖ), over the clusters that own rows
        owning = self.sizes > 0
        spreads, means = self.spreads[owning] / self.sizes[owning], self._hard_means[owning]
        gaps = _unsquared(self.judged, self._gaps(means, owning, means))
        np.fill_diagonal(gaps, np.inf)
        if len(means) < 2 or gaps.min() == 0:
            return math.inf
        return float(((spreads + spreads[:, None]) / gaps).max(axis=1).mean())

    def calinski_harabasz(self) -> float:
        # between / (c - 1) over within / (n - c), where between = Σⱼₖ nⱼ·nₖ·gap² / 2n
        owning = self.sizes > 0
        sizes, means = self.sizes[owning], self._hard_means[owning]
        gaps = _squared(self.judged, self._gaps(means, owning, means))
        n = max(float(self.weight) / self.judged.model.weight_scale, float(self.counts.sum()))
        if not 1 < len(means) < n:
            return 0.0
        ratio = _ratio(sizes @ gaps @ sizes / (2 * self.weight), self.within.sum())
        return ratio * (n - len(means)) / (len(means) - 1)

    def _gaps(self, centers: Floats, clusters: Any, others: Floats) -> Floats:
        """D from the centres of some clusters to other points of the frame."""
        check_fits_memory((len(centers), len(others)), 8, "The gaps between centres")
        if self.medoid_rows is not None:
            return self.judged.distances(ArrayRows(self.medoid_rows[clusters]), others)
        frameless = dataclasses.replace(self.judged.ruler, origin=None, scale=1.0)
        return Judged(frameless, others).distances(ArrayRows(centers), others)

    @functools.cached_property
    def _smallest_gap(self) -> float:
        gaps = self._gaps(self.judged.centers, ..., self.judged.centers)
        np.fill_diagonal(gaps, np.inf)
        return float(gaps.min())

    @functools.cached_property
    def _gaps_to_middle(self) -> Floats:
        total = self._hard_sums.sum(axis=0, keepdims=True)
        if self.medoid_rows is None:
            middle = self._moved(self.judged.centers[:1], total)
        else:
            middle = np.array([[total[0, MOMENTS:].argmin()]], dtype=np.float64)
        return self._gaps(self.judged.centers, ..., middle)[0]

    @functools.cached_property
    def _hard_means(self) -> Floats:
        if self.medoid_rows is not None:
            return self.judged.centers
        return self._moved(self.judged.centers, self._hard_sums)

    @functools.cached_property
    def _hard_sums(self) -> Floats:
        hard = dataclasses.replace(self.judged.model, m=1.0, logarithmic=False)
        sums = self.rows.add_up(hard, self.judged.prototypes)[:-1]
        return sums[:, : MOMENTS + hard.n_features] if hard.has_shapes else sums

    def _moved(self, centers: Floats, sums: Floats) -> Floats:
        """The means that these sums give. The centres stand in where they give none."""
        ruler = self.judged.ruler
        metric = "cosine" if ruler.metric == "cosine" else "euclidean"
        mean = dataclasses.replace(ruler, n_clusters=len(centers), metric=metric, medoids=False)
        means = centers.copy()
        cluster_binding.advance(None, mean, np.ascontiguousarray(sums), means)
        return means
