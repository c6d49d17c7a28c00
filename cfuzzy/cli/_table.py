"""A table from a file: its cells as written, and its numbers or the place of what is not one."""

import textwrap
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cfuzzy._arrays import first_cell
from cfuzzy.cli import _cells
from cfuzzy.cli._cells import BLANK, MISSING, NUMBER, QUANTITY, WORD, Decimal, Kinds
from cfuzzy.cli._footer import footnotes_start, totals_start
from cfuzzy.cli._layout import find_layout
from cfuzzy.cli._records import NO_DELIMITER, Record, read_text


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    header: list[str] | None
    cells: pl.Series  # column after column, so that one call handles any number of them
    kinds: Kinds  # (n_columns, n_rows)
    values: NDArray[np.float64]  # likewise, with NaN for whatever is not a number
    lines: NDArray[np.intp]  # of each row in the file
    skipped: list[Record]
    delimiter: str
    has_bom: bool
    decimal: Decimal | None  # None if the cells do not show it
    has_quoted_labels: bool  # The first column is row numbers that R wrote as text.

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @property
    def n_columns(self) -> int:
        return len(self.kinds)

    def name(self, j: int) -> str:
        return (self.header and self.header[j]) or f"column {j + 1}"

    def column(self, j: int) -> pl.Series:
        return self.cells.slice(j * self.n_rows, self.n_rows)

    def row(self, i: int) -> list[str]:
        cells = self.cells.gather(np.arange(i, len(self.cells), self.n_rows))
        return [(cell or "").strip() for cell in cells]

    def skipped_lines(self) -> list[str]:
        return [
            f"line {line} ({textwrap.shorten(' '.join(cells)[:200], 40, placeholder=' ...')})"
            for line, cells in self.skipped
        ]

    def numeric_columns(self) -> list[int]:
        """Those where numbers outweigh words, in count or in variety."""
        masks = self.kinds >= QUANTITY, self.kinds == WORD
        n_numbers, n_words = (list(map(np.count_nonzero, mask)) for mask in masks)

        def has_varied_numbers(j: int) -> bool:
            numbers, words = (self.column(j).filter(mask[j]).n_unique() for mask in masks)
            return numbers > words

        return [
            j
            for j in np.flatnonzero(n_numbers).tolist()
            if n_numbers[j] >= n_words[j] or has_varied_numbers(j)
        ]

    def numbers(
        self, columns: Sequence[int], allow_missing: bool, advice: str = ""
    ) -> NDArray[np.float64]:
        """The columns side by side, or an error for a bad cell. `advice` follows for a word."""
        if self.decimal is None:
            self._check_unambiguous(columns)
        values = self.values[list(columns)].T
        if not (bad := ~np.isfinite(values)).any():
            return values
        kinds = self.kinds[list(columns)].T
        if (unreadable := bad & (kinds > MISSING)).any():
            i, k = first_cell(unreadable)
            if np.isinf(values[i, k]):
                problem = "is infinite. Correct it, or leave the cell empty."
            elif kinds[i, k] == NUMBER:
                problem = f"does not fit the decimal {self.decimal} that the table is read with."
            else:
                problem = f"is not a number. {advice}".rstrip()
            raise self._error(i, columns[k], problem)
        if not allow_missing:
            i, k = first_cell(bad)
            raise self._error(i, columns[k], "is a missing value. Fill it or pass --allow-missing.")
        return values

    def _check_unambiguous(self, columns: Sequence[int]) -> None:
        for j in columns:
            if isinstance(i := _cells.decimal_mark(self.column(j), self.delimiter), int):
                problem = "could have decimals or thousands. Pass --decimal comma or point."
                raise self._error(i, j, problem)

    def _error(self, i: int, j: int, problem: str) -> ValueError:
        column = repr(self.header[j]) if self.header and self.header[j] else j + 1
        cell = f"{cell!r:.60}" if (cell := self.row(i)[j]) else "the empty cell"
        return ValueError(f"{self.source}, line {self.lines[i]}, column {column}: {cell} {problem}")

    def with_rows(self, kept: NDArray[np.bool_]) -> "Table":
        if kept.all():
            return self
        cells = self.cells.filter(np.tile(kept, self.n_columns))
        kinds, values = self.kinds[:, kept], self.values[:, kept]
        return replace(self, cells=cells, kinds=kinds, values=values, lines=self.lines[kept])

    def up_to(self, end: int) -> "Table":
        """The rows before `end`. The rest count as skipped."""
        rest = [Record(int(self.lines[i]), self.row(i)) for i in range(end, self.n_rows)]
        return replace(self.with_rows(np.arange(self.n_rows) < end), skipped=self.skipped + rest)


def read_table(options: Namespace) -> Table:
    text = read_text(options.file, options.encoding, options.delimiter, options.skip)
    layout = find_layout(text, options.skip, options.header)
    if layout.width == 1 and text.is_spaced:  # Only its name has spaces.
        text = replace(text, delimiter=NO_DELIMITER, is_spaced=False)
        layout = find_layout(text, options.skip, options.header)
    cells, lines = text.body(layout.first_line, layout.width)
    mark = options.decimal or _cells.decimal_mark(cells, text.delimiter)
    decimal = None if isinstance(mark, int) else mark
    kinds, values = _cells.parse(cells, decimal or "point")
    kinds, values = kinds.reshape(layout.width, -1), values.reshape(layout.width, -1)
    table = Table(
        text.name, layout.names, cells, kinds, values, lines, layout.skipped, text.delimiter,
        text.has_bom, decimal, text.has_quoted_label(layout.first_line),
    )  # fmt: skip
    table = table.with_rows((kinds != BLANK).any(0))
    table = table.up_to(footnotes_start(table))
    if not (numeric := table.numeric_columns()):
        raise ValueError(f"{text.name} has no column of numbers.")
    table = table.up_to(totals_start(table, numeric))
    if text.is_spaced:
        _check_whole_rows(table)
    return table


def _check_whole_rows(table: Table) -> None:
    """Between spaces, a gap shifts the cells after it."""
    for i in np.flatnonzero(table.kinds[-1] == BLANK)[:1].tolist():
        if table.column(table.n_columns - 1)[i] is None:
            raise ValueError(
                f"{table.source}, line {table.lines[i]}: fewer cells than the table's "
                f"{table.n_columns} columns, and spaces do not show which is missing. "
                "Write NA there."
            )
