"""Fast fuzzy computing: c-means clustering, sets, relations and rule inference."""

from cfuzzy._config import __version__, get_config, show_config  # noqa: F401
from cfuzzy._paths import get_include, get_library, get_library_dir  # noqa: F401
from cfuzzy.cluster import *  # noqa: F403
from cfuzzy.inference import *  # noqa: F403
from cfuzzy.relations import *  # noqa: F403
from cfuzzy.sets import *  # noqa: F403
