"""Fuzzy clustering."""

from cfuzzy.cluster._cmeans import fcm
from cfuzzy.cluster._fitting import ConvergenceWarning, MergedCentersWarning
from cfuzzy.cluster._fuzzifier import schwammle_jensen
from cfuzzy.cluster._image.segment import Segmentation, segment
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._steps import update_centers, update_memberships
from cfuzzy.cluster._validity.indices import (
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
from cfuzzy.cluster._validity.selection import Selection, select_clusters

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
