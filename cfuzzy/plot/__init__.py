"""Pictures of clusterings, relations, sets and systems, drawn with Matplotlib.

Each function draws on `ax`, or on a new figure, and returns the axes. None shows or saves it.
"""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "cfuzzy.plot needs Matplotlib: pip install matplotlib", name=error.name
    ) from error

from cfuzzy.plot._diagnostics import convergence, stability, validity
from cfuzzy.plot._evaluation import grades
from cfuzzy.plot._images import segmentation
from cfuzzy.plot._inference import explanation, surface
from cfuzzy.plot._memberships import memberships, profiles
from cfuzzy.plot._relations import dendrogram, relation
from cfuzzy.plot._scatter import clusters, overlap
from cfuzzy.plot._sets import sets, variable
from cfuzzy.plot._training import training

__all__ = [
    "clusters",
    "convergence",
    "dendrogram",
    "explanation",
    "grades",
    "memberships",
    "overlap",
    "profiles",
    "relation",
    "segmentation",
    "sets",
    "stability",
    "surface",
    "training",
    "validity",
    "variable",
]
