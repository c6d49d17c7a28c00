"""What the kernels need to know about a clustering, and the units they work in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy._core.cluster import binding

# In the order of the kernels' Metric enum.
METRICS = ("euclidean", "manhattan", "cosine", "mahalanobis", "gath-geva", "precomputed")
EXPONENT, MASS, SCATTER, MOMENTS = range(4)  # columns of a pass's sums
NEARLY_HARD = 1.05  # an m at which no centres merge


def falling_ms(m: float) -> Iterator[float]:
    """The values of m="auto" from this one, as far down as clusters are still fuzzy."""
    yield m
    while (m := binding.lower_m(m)) >= 1.1:
        yield m


@dataclass
class Model:
    """Kernels see (x - origin) * scale, and squared distances unless the metric is linear.

    A prototype is a centre in that frame, followed by its shape if clusters have shapes.
    """

    n_clusters: int
    n_features: int
    m: float = 2.0
    metric: str = "euclidean"
    missing: bool = False
    medoids: bool = False
    single: bool = False  # float32 arithmetic for float32 rows
    n_threads: int | None = None
    origin: Floats | None = None
    scale: float = 1.0
    weight_scale: float = 1.0
    noise: float = 0.0
    logarithmic: bool = False
    reaches: Floats | None = None
    membership_weight: float = 1.0
    typicality_weight: float = 1.0
    eta: float = 2.0

    @property
    def metric_code(self) -> int:
        return METRICS.index(self.metric)

    @property
    def has_shapes(self) -> bool:
        return self.metric in ("mahalanobis", "gath-geva")

    @property
    def is_linear(self) -> bool:
        return self.metric in ("manhattan", "precomputed")

    @property
    def center_width(self) -> int:
        return 1 if self.metric == "precomputed" else self.n_features

    @property
    def objective_exponent(self) -> float:
        """The power of two that takes the kernels' objective to the data's units."""
        exponent = -math.log2(self.weight_scale)
        if self.metric == "cosine":
            return exponent - 1
        if self.metric == "gath-geva":
            return exponent
        return exponent - math.log2(self.scale) * (1 if self.is_linear else 2)

    def kernel_distance(self, distance: float) -> float:
        if self.metric == "cosine":
            return 2 * distance
        distance *= self.scale
        return distance if self.is_linear else distance * distance

    def plain_distance(self, distance: Any) -> Any:
        if self.metric == "cosine":
            return distance / 2
        return (distance if self.is_linear else np.sqrt(distance)) / self.scale

    def new_prototypes(self) -> Floats:
        d = self.center_width
        return np.zeros((self.n_clusters, d + d * d + 2 if self.has_shapes else d))

    def prototypes_at(self, centers: NDArray[Any]) -> Floats:
        """Prototypes with these centres, and round shapes."""
        prototypes = self.new_prototypes()
        self.place_centers(prototypes, centers)
        if self.has_shapes:
            prototypes[:, self.n_features : -2] = np.eye(self.n_features).ravel()
            prototypes[:, -2:] = 1
        return prototypes

    def project(self, prototypes: Floats) -> None:
        """Give cosine centres unit length, in place."""
        if self.metric == "cosine":
            prototypes /= np.maximum(np.abs(prototypes).max(axis=1, keepdims=True), 1e-300)
            prototypes /= np.maximum(np.linalg.norm(prototypes, axis=1, keepdims=True), 1e-300)

    def place_centers(self, prototypes: Floats, centers: NDArray[Any]) -> None:
        prototypes[:, : self.center_width] = self._changed_frame(centers, entering=True)

    def centers_of(self, prototypes: Floats) -> Floats:
        return self._changed_frame(prototypes[:, : self.center_width], entering=False)

    def _changed_frame(self, centers: NDArray[Any], entering: bool) -> Floats:
        centers = np.array(centers, dtype=np.float64, order="C")
        if self.metric != "precomputed" and (self.origin is not None or self.scale != 1):
            binding.change_frame(self, centers, entering)
        return centers

    def covariances_of(self, prototypes: Floats) -> Floats:
        d = self.n_features
        result = np.zeros((self.n_clusters, d, d))
        for covariance, prototype in zip(result, prototypes, strict=True):
            whitening = prototype[d:-2].reshape(d, d)
            varying = np.ix_(*[np.flatnonzero(whitening.diagonal())] * 2)
            root = np.linalg.inv(whitening[varying]) * (prototype[-2] / self.scale)
            with np.errstate(over="ignore"):
                covariance[varying] = root @ root.T
        return result
