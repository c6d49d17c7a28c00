"""Fuzzy clustering."""

from cfuzzy.cluster.cmeans import fcm
from cfuzzy.cluster.fitting import ConvergenceWarning, MergedCentersWarning
from cfuzzy.cluster.fuzzifier import schwammle_jensen
from cfuzzy.cluster.images import Segmentation, segment
from cfuzzy.cluster.indices import (
    SampledWarning,
    Validity,
    calinski_harabasz,
    combined_index,
    davies_bouldin,
    fukuyama_sugeno,
    fuzzy_silhouette,
    kwon,
    modified_partition_coefficient,
    partition_coefficient,
    partition_entropy,
    silhouette,
    validity,
    xie_beni,
)
from cfuzzy.cluster.result import Clustering
from cfuzzy.cluster.selection import Selection, select_clusters
from cfuzzy.cluster.steps import update_centers, update_memberships

__all__ = [
    "Clustering",
    "ConvergenceWarning",
    "MergedCentersWarning",
    "SampledWarning",
    "Segmentation",
    "Selection",
    "Validity",
    "calinski_harabasz",
    "combined_index",
    "davies_bouldin",
    "fcm",
    "fukuyama_sugeno",
    "fuzzy_silhouette",
    "kwon",
    "modified_partition_coefficient",
    "partition_coefficient",
    "partition_entropy",
    "schwammle_jensen",
    "segment",
    "select_clusters",
    "silhouette",
    "update_centers",
    "update_memberships",
    "validity",
    "xie_beni",
]
