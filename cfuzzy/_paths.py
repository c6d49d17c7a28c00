"""Where the C header and library are installed."""

import os

_PACKAGE = os.path.dirname(os.path.abspath(__file__))


def get_include() -> str:
    """The folder that holds cfuzzy.h."""
    return os.path.join(_PACKAGE, "include")


def get_library_dir() -> str:
    """The folder that holds libcfuzzy, with pkgconfig/cfuzzy.pc and cmake/cfuzzy/ below it."""
    return os.path.join(_PACKAGE, "lib")
