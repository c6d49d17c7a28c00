"""A file's cells, before it is known which rows are titles, names or data."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cfuzzy.cli._cells import kinds_of

HEAD_ROWS = 300  # A table starts within these.
MOST_SAMPLED_CELLS = 5000


class Row(NamedTuple):
    line: int
    cells: list[str]
    kinds: list[int]

    @property
    def excerpt(self) -> str:
        return textwrap.shorten(" ".join(self.cells)[:200], 60, placeholder=" ...")


@dataclass(frozen=True, eq=False)
class Grid:
    source: str
    frame: pl.DataFrame  # of text, unless the file has types
    lines: NDArray[np.intp]  # where each row is in the file, from 1
    widths: Sequence[int] = ()  # how many cells the first rows have there, and then the rest
    header: list[str] | None = None  # if the format has a place for it
    unit: str = "row"
    delimiter: str = ","
    is_spaced: bool = False  # Any run of spaces is one delimiter, so an empty cell leaves no trace.
    is_from_r: bool = False  # The rows start with their numbers in quotes.
    wants_bom: bool = False  # A spreadsheet saved it, and needs the mark to read UTF-8 back.
    is_sheet: bool = False
    other_sheets: Sequence[str] = ()
    _rows: dict[int, Row] = field(default_factory=dict, init=False)  # those read so far

    @property
    def n_sampled(self) -> int:
        """How many rows to look at closely."""
        return min(HEAD_ROWS, max(MOST_SAMPLED_CELLS // self.frame.width, 12))

    def rows(self, indices: NDArray[np.intp]) -> list[Row]:
        unread = {i: self._cells(i) for i in indices.tolist() if i not in self._rows}
        kinds, start = kinds_of(list(chain.from_iterable(unread.values()))), 0
        for i, cells in unread.items():
            self._rows[i] = Row(int(self.lines[i]), cells, kinds[start : start + len(cells)])
            start += len(cells)
        return [self._rows[i] for i in indices.tolist()]

    def _cells(self, i: int) -> list[str]:
        row = self.frame.row(i)
        written = row[: self.widths[min(i, len(self.widths) - 1)]] if self.widths else row
        return ["" if cell is None else str(cell).strip() for cell in written]

    def error(self, line: int, problem: str) -> ValueError:
        return ValueError(f"{self.source}, {self.unit} {line}: {problem}")
