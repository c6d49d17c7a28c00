"""Text for the terminal."""

import contextlib
import re
import sys
import warnings
from collections.abc import Iterator, Sequence

from cfuzzy._names import MOST_LISTED

# The library's advice names its own arguments. A test provokes each phrase.
OPTIONS = {
    'missing="ignore"': "--allow-missing",
    'm="auto"': "-m auto",
    "use m=": "use -m ",
    "metric=": "--metric ",
    'Use init="auto", or ask': "Ask",
    "max_iter or tol": "--max-iter",
    "max_iter=": "--max-iter ",
    "n_clusters is": "-c is",
    "but X has": "but the table has",
    "that carry weight (n_samples=": "(of ",
    " The system's coverage_gaps() lists such regions;": "",
    " The system's coverage_gaps() lists such regions.": "",
    "clip=True": "--clip",
    "encoding=": "--system-encoding ",
    "there is NaN": "there is empty",
}


def printable(text: str) -> str:
    """One line, with no code that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: repr(found[0])[1:-1], text)


def tell(kind: str, message: str) -> None:
    wipe = "\r\x1b[K" * sys.stderr.isatty()  # any progress bar
    print(f"{wipe}cfuzzy: {kind}: {printable(message)}", file=sys.stderr)


def joined(items: Sequence[str]) -> str:
    more = [f"and {len(items) - MOST_LISTED:,} more"] * (len(items) > MOST_LISTED)
    return ", ".join([*items[:MOST_LISTED], *more])


def _reworded(message: object) -> str:
    text = str(message)
    for phrase, option in OPTIONS.items():
        text = text.replace(phrase, option)
    return text


@contextlib.contextmanager
def in_terms_of_options() -> Iterator[None]:
    """Rewords the library's errors and warnings for those who see only the command."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except ValueError as error:
        raise ValueError(_reworded(error)) from None
    for warning in caught:
        tell("warning", _reworded(warning.message))
