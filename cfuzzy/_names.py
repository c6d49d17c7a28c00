"""Names in messages: lists of them, the nearest valid one, and their width."""

import unicodedata
from collections.abc import Collection

MOST_LISTED = 12


def listed(names: Collection[str]) -> str:
    shown = [f"{name!r:.60}" for name in list(names)[:MOST_LISTED]]
    return ", ".join(shown + ["..."] * (len(names) > MOST_LISTED))


def suggestion(given: object, names: Collection[str]) -> str:
    """A sentence with the nearest valid name, and the others."""
    import difflib

    if not names:
        return "There are none."
    folded = {name[:60].casefold(): name for name in names}
    (nearest,) = difflib.get_close_matches(str(given)[:60].casefold(), folded, 1, 0)
    others = f" The choices are {listed(names)}." if len(names) > 1 else ""
    return f"Did you mean {folded[nearest]!r:.60}?{others}"


def terminal_width(text: str) -> int:
    """The columns that text fills in a terminal."""
    spacing = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)
