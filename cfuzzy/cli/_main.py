"""Runs a subcommand, and turns whatever goes wrong into one line and an exit status."""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from cfuzzy.cli._arguments import build_parser
from cfuzzy.cli._messages import tell

EXTRA_MODULES = ("clevercsv", "matplotlib", "polars", "tqdm")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command on `arguments`, or on the process's own, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = build_parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.simplefilter("default", RuntimeWarning)
            warnings.showwarning = lambda message, *_, **__: tell("warning", str(message))
            # Each subcommand pays only for its own imports.
            importlib.import_module(f"cfuzzy.cli._{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as head, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        tell("error", "Interrupted.")
        return 130
    except ModuleNotFoundError as error:
        if (module := str(error.name).partition(".")[0]) not in EXTRA_MODULES:
            raise
        tell("error", f'The command needs {module}. In a clone of cfuzzy: pip install ".[cli]"')
    except OSError as error:
        tell("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except (ValueError, LookupError, MemoryError) as error:
        tell("error", str(error) or "Out of memory.")
    else:
        return 0
    return 1
