"""The compiled core: a folder of kernels and a binding for each area of the library."""

from importlib.util import find_spec

if find_spec("cfuzzy._core.runtime") is None:
    raise ImportError(
        "cfuzzy was imported from a source checkout whose kernels are not built. Run "
        "`pip install .` and import it from another folder, or build in place with "
        "`pip install -e .`."
    )
