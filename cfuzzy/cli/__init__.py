"""The `cfuzzy` command."""

from cfuzzy.cli._main import main

__all__ = ["main"]
