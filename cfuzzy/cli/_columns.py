"""Which columns of a table a command uses."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from cfuzzy._names import listed
from cfuzzy.cli._cells import BLANK, MISSING
from cfuzzy.cli._table import Table

# What pandas, readr and R call row names that they read back.
ROW_NAMES = re.compile(r"Unnamed: 0(\.\d+)*|\.\.\.1|(?i:row\.?names|level_\d+)")
R_ROW_NUMBERS = re.compile(r"X(\.\d+)?")
IDENTIFIERS = re.compile(r"(?i:(.*[ ._-])?id)|.*[a-z]I[Dd]")
ROW_NUMBERS = re.compile(r"index|idx|rows?|n[or]\.?|#|obs|case|sample", re.IGNORECASE)
RESULTS = re.compile(r"(cluster|membership_\d+|membership_noise)(_\d+)?")
SHORTEST_COUNT, SHORTEST_NAMED_COUNT = 5, 20  # rows


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def by_name(table: Table, name: str) -> int | None:
    """The column with this name or, failing that, with this name in another case."""
    names = [table.name(j) for j in range(table.n_columns)]
    found = [j for j, other in enumerate(names) if other == name]
    found = found or [j for j, other in enumerate(names) if _folded(other) == _folded(name)]
    if len(found) > 1:
        raise ValueError(
            f"Columns {found[0] + 1} and {found[1] + 1} of {table.source} are both called "
            f"{name!r}. Give --columns their numbers."
        )
    return found[0] if found else None


def no_such_column(table: Table, name: str, advice: str = "") -> ValueError:
    names = listed([table.name(j) for j in range(table.n_columns)])
    return ValueError(f"{table.source} has no column {name!r}. It has {names}. {advice}".rstrip())


def select(table: Table, lists: Sequence[str]) -> list[int]:
    """The columns in comma-separated lists of names, numbers from 1, and ranges such as 2-5."""
    columns: list[int] = []
    for given in lists:
        for item in [given] if by_name(table, given) is not None else given.split(","):
            if (j := by_name(table, item)) is not None:
                columns.append(j)
                continue
            span = re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", item.strip())
            if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= table.n_columns:
                raise no_such_column(table, item)
            columns += range(int(span[1]) - 1, int(span[2] or span[1]))
    return columns


def unusable(table: Table) -> dict[int, str]:
    """The columns that are not measurements, each with the reason."""
    numeric, header = set(table.numeric_columns()), table.header or []
    is_empty = table.kinds.max(1) <= MISSING
    has_results = "cluster" in header and "membership_0" in header
    reasons = {}
    for j in range(table.n_columns):
        if is_empty[j]:
            reasons[j] = "empty"
        elif _names_the_rows(table, j):
            reasons[j] = "row names"
        elif j not in numeric:
            reasons[j] = "text"
        elif has_results and RESULTS.fullmatch(header[j]):
            reasons[j] = "an earlier result"
        elif len(numeric) > 1 and _numbers_the_rows(table, j):
            reasons[j] = "row numbers"
    return reasons


def _names_the_rows(table: Table, j: int) -> bool:
    if not (header := table.header):
        return j == 0 and table.has_quoted_labels
    if IDENTIFIERS.fullmatch(header[j]):  # Id is also a current, and ID an inner diameter.
        return not (table.values[j] > np.floor(table.values[j])).any()
    return bool(ROW_NAMES.fullmatch(header[j])) or not any(header[: j + 1])


def _numbers_the_rows(table: Table, j: int) -> bool:
    header, values = table.header, table.values[j]
    name = header[j] if header else None
    if header and (not name or ROW_NUMBERS.fullmatch(name) or _is_from_read_csv(header, j)):
        return bool((values == np.round(values)).all()) and len(np.unique(values)) == len(values)
    if j:
        return False
    shortest = SHORTEST_COUNT if name in (None, "V1") else SHORTEST_NAMED_COUNT
    counts = values[0] + np.arange(len(values))
    return len(values) >= shortest and values[0] in (0, 1) and np.array_equal(values, counts)


def _is_from_read_csv(header: list[str], j: int) -> bool:
    """R reads row names back as leading columns X, X.1 and so on. Beside Y, X is a coordinate."""
    is_leading = all(not name or R_ROW_NUMBERS.fullmatch(name) for name in header[: j + 1])
    return is_leading and not (header[j] == "X" and "Y" in header)


def is_unnamed_and_blank(table: Table, j: int) -> bool:
    """Whether a column is only the trace of a delimiter at the end of each line."""
    return not (table.header and table.header[j]) and bool((table.kinds[j] == BLANK).all())
