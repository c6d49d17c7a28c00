"""A report of what runs on this machine."""

import platform

import numpy as np

from cfuzzy._core import runtime, threads

__version__ = "0.1.0"


def get_config() -> dict[str, object]:
    """The versions, kernel variant and default thread count in use."""
    return {
        "cfuzzy": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "machine": platform.machine(),
        "kernels": runtime.current_variant(),
        "available kernels": ", ".join(runtime.available_variants()),
        "threads": threads.default_count(),
    }


def show_config() -> None:
    """Print `get_config()`. The environment variable CFUZZY_SIMD forces a kernel variant."""
    for name, value in get_config().items():
        print(f"{name}: {value}")
