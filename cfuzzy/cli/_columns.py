"""Finds a table's columns by name or number."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from cfuzzy._names import listed
from cfuzzy.cli._cells import BLANK, NUMBER
from cfuzzy.cli._table import Table


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def as_words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))))


class Finder:
    """Looks columns up by name: as it is written or, failing that, in any case and spacing."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.indexes: dict = {spelling: {} for spelling in (str, _folded, as_words)}
        for spelling, index in self.indexes.items():
            for j, name in enumerate(table.names):
                index.setdefault(spelling(name) or name, []).append(j)

    def find(self, name: str) -> int | None:
        for spelling, index in self.indexes.items():
            if len(found := index.get(spelling(name), [])) > 1:
                raise ValueError(
                    f"Columns {found[0] + 1} and {found[1] + 1} of {self.table.source} are both "
                    f"called {name!r}. Give --columns their numbers."
                )
            if found:
                return found[0]
        return None

    def absent(self, name: str, advice: str = "") -> ValueError:
        has = f"has no column {name!r}. It has {listed(self.table.names)}."
        return ValueError(f"{self.table.source} {has} {advice}".rstrip())


def select(table: Table, lists: Sequence[str]) -> list[int]:
    """The columns in comma-separated lists of names, numbers from 1, and ranges such as 2-5."""
    columns: list[int] = []
    for given in lists:
        finder = Finder(table)
        for item in [given] if _folded(given) in finder.indexes[_folded] else given.split(","):
            span = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", item.strip())
            if (not span or item.strip() in table.names) and (j := finder.find(item)) is not None:
                columns.append(j)
            elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= table.n_columns:
                columns += range(int(span[1]) - 1, int(span[2] or span[1]))
            else:
                raise finder.absent(item)
    return columns


def unused(names: Iterable[str], taken: list[str]) -> list[str]:
    """Each name, with a suffix if it is taken: tip_2."""
    seen, found = set(taken), []
    for name in names:
        candidate, count = name, 1
        while candidate in seen:
            count += 1
            candidate = f"{name}_{count}"
        seen.add(candidate)
        found.append(candidate)
    return found


def is_margin(table: Table, j: int) -> bool:
    """Whether a column is unnamed and blank: only the trace of a delimiter, or a margin."""
    return not (table.header and table.header[j]) and table.kinds[j] == BLANK


def for_inputs(
    table: Table, names: Sequence[str], lists: Sequence[str], owner: str, texts: Iterable[Any] = ()
) -> list[int]:
    """The column for each of a model's inputs: as listed, by name, or else in order.

    `texts` are the inputs that need not be numbers. A table without a header has names such as
    "column 2", and so has a model that was fitted to one.
    """
    numeric = [j for j, kind in enumerate(table.kinds) if kind == NUMBER]
    can_match = table.header or {*names} - {*texts} <= {table.names[j] for j in numeric}
    if lists:
        columns, given = select(table, lists), "--columns gives {}"
    elif not (all(names) and can_match):
        columns, given = numeric, "the table has {} columns of numbers, and no names to match"
    else:
        finder = Finder(table)
        found = [finder.find(name) for name in names]
        if None in found:
            advice = (
                f"Rename one, or give --columns the columns for {listed(names)}, in that order."
            )
            raise finder.absent(names[found.index(None)], advice)
        return [j for j in found if j is not None]
    if len(columns) != len(names):
        raise ValueError(
            f"{owner} has {len(names)} inputs{f' ({listed(names)})' * all(names)}, but "
            f"{given.format(len(columns))}. Give --columns one for each input, in order."
        )
    return columns
