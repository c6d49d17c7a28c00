"""Fuzzy clustering."""

from cfuzzy.cluster.cmeans import fcm
from cfuzzy.cluster.fitting import ConvergenceWarning, MergedCentersWarning
from cfuzzy.cluster.result import Clustering
from cfuzzy.cluster.steps import update_centers, update_memberships

__all__ = [
    "Clustering",
    "ConvergenceWarning",
    "MergedCentersWarning",
    "fcm",
    "update_centers",
    "update_memberships",
]
