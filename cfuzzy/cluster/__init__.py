"""Fuzzy clustering."""

from cfuzzy.cluster.cmeans import fcm
from cfuzzy.cluster.fitting import ConvergenceWarning, MergedCentersWarning
from cfuzzy.cluster.images import Segmentation, segment
from cfuzzy.cluster.result import Clustering
from cfuzzy.cluster.steps import update_centers, update_memberships

__all__ = [
    "Clustering",
    "ConvergenceWarning",
    "MergedCentersWarning",
    "Segmentation",
    "fcm",
    "segment",
    "update_centers",
    "update_memberships",
]
