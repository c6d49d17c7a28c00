"""The options of a fit, checked."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfuzzy._core import threads
from cfuzzy._core.cluster.binding import MAX_CLUSTERS, MAX_EFFORT, MAX_M
from cfuzzy._options import choice, flag, real_number, whole_number
from cfuzzy.cluster._model import METRICS

METHODS = ("fcm", "pcm", "pfcm", "medoids")
STARTS = ("auto", "k-means++", "random")  # in the order of the kernels' Start enum
MAX_POSSIBILISTIC_M = 20


def check_m(m: object) -> float:
    return real_number(m, "m", maximum=MAX_M, above=1)


def _auto_or(value: object, name: str, limit: float, above: float) -> float | None:
    if not isinstance(value, str):
        return real_number(value, name, maximum=limit, above=above)
    if value != "auto":
        raise ValueError(f'{name} must be a number above {above} or "auto", but got {value!r}.')
    return None


def seed_from(random_state: Any) -> int:
    if random_state is None:
        return int.from_bytes(os.urandom(8))
    if hasattr(random_state, "bytes"):  # a NumPy Generator or RandomState
        return int.from_bytes(random_state.bytes(8))
    return whole_number(random_state, "random_state", 0, 2**64 - 1)


@dataclass
class Settings:
    """Built from `fcm`'s arguments as users give them, which it checks and normalises."""

    n_clusters: int
    m: Any  # then None for "auto"
    metric: str
    method: str
    init: Any
    effort: float
    max_iter: int
    tol: float
    missing: Any  # then whether to ignore
    noise: Any  # then 0 for no noise cluster, and None for "auto"
    pfcm_weights: Any
    eta: float | None
    accelerate: bool
    random_state: Any
    n_threads: int | None

    def __post_init__(self) -> None:
        self.n_clusters = whole_number(self.n_clusters, "n_clusters", 1, MAX_CLUSTERS)
        self.metric = choice(self.metric, "metric", METRICS)
        self.method = choice(self.method, "method", METHODS)
        self.m = _auto_or(self.m, "m", MAX_POSSIBILISTIC_M if self.possibilistic else MAX_M, 1)
        if isinstance(self.init, str):
            choice(self.init, "init", STARTS)
        self.effort = real_number(self.effort, "effort", 0, MAX_EFFORT)
        self.max_iter = whole_number(self.max_iter, "max_iter", 1)
        self.tol = real_number(self.tol, "tol", 0)
        self.missing = choice(self.missing, "missing", ("raise", "ignore")) == "ignore"
        self.noise = 0.0 if self.noise is None else _auto_or(self.noise, "noise", np.inf, 0)
        self.accelerate = flag(self.accelerate, "accelerate")
        self.seed = seed_from(self.random_state)
        threads.resolve(self.n_threads)
        if self.method == "pfcm":
            self._check_pfcm()
        elif self.eta is not None or self.pfcm_weights is not None:
            raise ValueError(f'eta and pfcm_weights need method="pfcm", not {self.method!r}.')
        if self.metric != "euclidean" or self.method != "fcm":
            self._check_combination()

    @property
    def possibilistic(self) -> bool:
        return self.method in ("pcm", "pfcm")

    def _check_pfcm(self) -> None:
        if self.eta is not None:
            self.eta = real_number(self.eta, "eta", maximum=MAX_POSSIBILISTIC_M, above=1)
        weights = (1, 1) if self.pfcm_weights is None else self.pfcm_weights
        if np.shape(weights) != (2,):
            raise ValueError(f"pfcm_weights must be a pair (a, b), but got {weights!r:.60}.")
        self.pfcm_weights = (
            real_number(weights[0], "pfcm_weights[0]", 0, 1e6),
            real_number(weights[1], "pfcm_weights[1]", 1e-6, 1e6),
        )

    def _check_combination(self) -> None:
        metric, method = f"metric={self.metric!r}", f"method={self.method!r}"
        if self.missing and self.metric not in ("euclidean", "manhattan"):
            reason = "only Euclidean and Manhattan distances have a partial form"
            raise ValueError(f'missing="ignore" does not combine with {metric}: {reason}.')
        if self.missing and self.method == "medoids":
            reason = "an incomplete row cannot be a centre"
            raise ValueError(f'missing="ignore" does not combine with {method}: {reason}.')
        if self.method == "medoids" and self.metric not in ("euclidean", "cosine", "precomputed"):
            advice = 'Pass a matrix of those distances with metric="precomputed"'
            raise ValueError(f"{method} does not combine with {metric}. {advice}.")
        if self.metric == "gath-geva" and (self.possibilistic or self.noise != 0):
            option = method if self.possibilistic else "noise"
            reason = 'its distance is an inverse density, with no scale. Use metric="mahalanobis"'
            raise ValueError(f"{option} does not combine with {metric}: {reason}.")
