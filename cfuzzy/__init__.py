"""Fast fuzzy computing: c-means clustering, sets, relations and rule inference."""

import typing as _typing

from cfuzzy._config import __version__, get_config, show_config  # noqa: F401
from cfuzzy._paths import get_include, get_library, get_library_dir  # noqa: F401
from cfuzzy.cluster import *  # noqa: F403
from cfuzzy.inference import *  # noqa: F403
from cfuzzy.relations import *  # noqa: F403
from cfuzzy.sets import *  # noqa: F403

if _typing.TYPE_CHECKING:
    from cfuzzy import plot  # noqa: F401
    from cfuzzy.estimators import FuzzyCMeans, validity_scorer  # noqa: F401


def __getattr__(name: str) -> object:
    # scikit-learn is optional and takes a second to import.
    if name in ("FuzzyCMeans", "validity_scorer"):
        from cfuzzy import estimators

        return getattr(estimators, name)
    if name == "plot":  # Matplotlib is optional too.
        import importlib

        return importlib.import_module("cfuzzy.plot")
    raise AttributeError(f"module 'cfuzzy' has no attribute {name!r}")
