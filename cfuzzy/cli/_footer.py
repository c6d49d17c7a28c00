"""Where a table's rows of data end, and its totals and footnotes begin."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cfuzzy.cli._cells import BLANK, QUANTITY

if TYPE_CHECKING:
    from cfuzzy.cli._table import Table

TOTAL = re.compile(r"(grand )?totals?|sum")
MEAN = re.compile(r"mean|average|avg")
STATISTIC = re.compile(
    rf"{TOTAL.pattern}|{MEAN.pattern}|median|min(imum)?|max(imum)?|count|n"
    r"|sd|sem?|std?\.? ?(dev)?|standard deviation"
)
MOST_FOOTER_ROWS, MOST_CHECKED_COLUMNS = 50, 6
FEWEST_UNLABELLED = 5  # Fewer rows may add up to the next by chance.


def _last_rows(table: Table, n_kept: int) -> range:
    return range(table.n_rows - 1, max(table.n_rows - MOST_FOOTER_ROWS, n_kept - 1), -1)


def footnotes_start(table: Table) -> int:
    """The first of the last rows without numbers that is a comment or set off by an empty row."""
    start = table.n_rows
    for i in _last_rows(table, 1):
        first = table.row(i)[0]
        is_comment = first in ("#", "```") or first.startswith("# ")
        if not is_comment and (table.kinds[:, i] >= QUANTITY).any():
            break
        is_set_off = table.lines[i] > table.lines[i - 1] + 1 and table.n_columns > 1
        if is_comment or (is_set_off and (table.kinds[1:, i] == BLANK).all()):
            start = i
    return start


def totals_start(table: Table, numeric: list[int]) -> int:
    """The first of the last rows that sum up the others.

    The numbers must show it, since "Total" or "Average" may be a row's own name.
    """
    labels: dict[int, str] = {}
    for i in _last_rows(table, 2):
        if (table.kinds[numeric, i] >= QUANTITY).any():  # Otherwise it may be a note.
            labels[i] = _statistic(table, i)
            if not labels[i]:
                break
    values = table.values[numeric[-MOST_CHECKED_COLUMNS:]]
    for start in sorted(labels):
        rows = [i for i in labels if i >= start] if labels[start] else [start]
        if any(_sums_up(values[:, :start], values[:, i], labels[i]) for i in rows):
            return start
    for i, label in labels.items():
        if TOTAL.fullmatch(label):
            raise ValueError(
                f"{table.source}, line {table.lines[i]}: the row is called a total, but the "
                "rows above do not add up to it. Delete it or, if it is data, rename it."
            )
    return table.n_rows


def _statistic(table: Table, i: int) -> str:
    """The name of a statistic that labels this row and no other, or ""."""
    for j, cell in enumerate(table.row(i)):
        name = cell.lower().rstrip(".:")
        if STATISTIC.fullmatch(name) and (table.column(j) == cell).sum() <= 1:
            return name
    return ""


def _sums_up(above: NDArray[np.float64], row: NDArray[np.float64], label: str) -> bool:
    """Whether enough of a row's numbers are their columns' sums or means, to rounding."""
    above, row = above[~np.isnan(row)], row[~np.isnan(row)]
    with np.errstate(all="ignore"):
        count, total = (~np.isnan(above)).sum(1), np.nansum(above, 1)
        mean = total / count
        rounding = 0.05 * np.sqrt(np.nansum(np.square(above - mean[:, None]), 1) / count)
        is_sum = abs(total - row) <= np.minimum(rounding, 0.005 * abs(row)) + 1e-9 * abs(row)
        n_sums = np.count_nonzero(is_sum & (abs(row) > np.fmax.reduce(abs(above), 1)))
        has_means = np.count_nonzero(abs(mean - row) <= rounding) >= max(1, len(row) / 2)
    if not label:
        return bool(above.shape[1] >= FEWEST_UNLABELLED and n_sums >= max(2, len(row) / 2))
    if TOTAL.fullmatch(label):
        return bool(n_sums or has_means)
    return bool(has_means and MEAN.fullmatch(label))
