"""A table from a file: its cells as written, and its numbers or the place of what is not one."""

import itertools
import re
from argparse import Namespace
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cfuzzy.cli import _cells
from cfuzzy.cli._cells import BLANK, MISSING, NUMBER, QUANTITY, WORD, kind_of, kinds_of
from cfuzzy.cli._rows import find_rows
from cfuzzy.cli._sources import read_grid


class Table:
    def __init__(self, options: Namespace) -> None:
        self.grid = grid = read_grid(options)
        self.header, self.n_columns, rows, self.skipped = find_rows(grid, options)
        self.source, self.n_rows, self.lines = grid.source, len(rows), grid.lines[rows]
        is_unbroken = rows[-1] - rows[0] < len(rows)  # A slice copies nothing.
        body = slice(rows[0], rows[-1] + 1) if is_unbroken else rows
        self.frame = grid.frame[:, : self.n_columns][body]
        given = self.header or [""] * self.n_columns
        self.names = [name or f"column {j + 1}" for j, name in enumerate(given)]
        self.decimal: str | None = options.decimal  # or else found by `numbers`
        self._can_exclude = "exclude" in options
        self.parsed: dict[int, NDArray[np.float64]] = {}  # the columns that `numbers` has read
        spread = np.linspace(0, len(rows) - 1, min(len(rows), grid.n_sampled)).astype(np.intp)
        self.samples = list(map(_texts, zip(*map(self.frame.row, spread.tolist()), strict=True)))
        kinds = iter(kinds_of([cell.strip() for sample in self.samples for cell in sample]))
        self.kinds = [
            self._kind(j, list(itertools.islice(kinds, len(sample))))
            for j, sample in enumerate(self.samples)
        ]

    def _kind(self, j: int, sampled: list[int]) -> int:
        """NUMBER if a column's numbers outweigh its words, in count or in variety."""
        if NUMBER in sampled and WORD not in sampled:
            return NUMBER
        kinds = list(zip(self.samples[j], sampled, strict=True))
        if all(kind <= MISSING for _, kind in kinds):  # A sparse column has its cells elsewhere.
            distinct = _texts(self.frame.to_series(j).unique().to_list())
            kinds = [(cell, kind_of(cell.strip())) for cell in distinct]
        numbers = [cell for cell, kind in kinds if kind >= QUANTITY]
        words = [cell for cell, kind in kinds if kind == WORD]
        if len(numbers) >= max(len(words), 1) or len({*numbers}) > len({*words}):
            return NUMBER
        return min(max((kind for _, kind in kinds), default=BLANK), WORD)

    def numbers(self, columns: Sequence[int], allow_missing: bool) -> NDArray[np.float64]:
        """The columns side by side, or an error for a bad cell. Only they show the decimal mark."""
        if not (used := list(dict.fromkeys(columns))):
            return np.empty((self.n_rows, 0))
        sample = [cell for j in used for cell in self.samples[j]]
        self.decimal = self.decimal or _cells.decimal_mark(map(str.strip, sample[:5000]))
        marks = {
            "point": ".",
            "comma": ".," if self.grid.is_sheet else ",",  # A sheet's own numbers have points.
            None: "" if self.grid.delimiter == ";" else ".",  # There, 1.250 is doubtful too.
        }
        is_padded = any(cell != cell.strip() for cell in sample)
        values = _cells.plain_numbers(self.frame[:, used], marks[self.decimal], is_padded)
        if not np.isfinite(values).all():
            self._read_others(used, values, allow_missing)
        self.parsed = dict(zip(used, values.T, strict=True))
        return values if used == columns else np.transpose([self.parsed[j] for j in columns])

    def categories(self, j: int, allow_missing: bool) -> pl.Series:
        """A column as text. "None" and "-" are categories like any other; only NA is a gap."""
        cells = self.frame[:, j].cast(pl.String).str.strip_chars().str.normalize("NFC")
        cells = cells.replace(["", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "?"], None)
        for i in [] if allow_missing else cells.is_null().arg_true()[:1]:
            raise self._error(i, j, str(self.frame[i, j] or "").strip())
        return cells

    def _read_others(self, used: list[int], values: NDArray[np.float64], gaps: bool) -> None:
        """Fills in the numbers that are not plainly spelled, and refuses the other cells."""
        ks, rows = np.nonzero(~np.isfinite(values.T))
        affected, places = np.unique(ks, return_inverse=True)
        texts = _cells.stacked(self.frame[:, [used[k] for k in affected]]).to_series()
        cells = texts.gather(places * self.n_rows + rows).fill_null("").str.strip_chars()
        self.decimal = self.decimal or _cells.decimal_mark(cells.unique(maintain_order=True)[:5000])
        point, comma = (_cells.written_numbers(cells, self.decimal or d) for d in _cells.SPELLINGS)
        values[rows, ks] = np.where(point == comma, point, np.nan)
        bad = np.flatnonzero(~np.isfinite(values[rows, ks]))
        bad = bad[np.argsort(rows[bad], kind="stable")]
        firsts = bad[cells.gather(bad).arg_unique().to_numpy()].tolist()
        unreadable = (n for n in firsts if kind_of(cells[n]) > MISSING)
        for n in itertools.chain(unreadable, [] if gaps else firsts):
            raise self._error(int(rows[n]), used[ks[n]], cells[n])

    def _error(self, i: int, j: int, cell: str) -> ValueError:
        line, kind = self.lines[i], kind_of(cell)
        column_too = f" or the column with --exclude {j + 1}" * self._can_exclude
        advice = f"Correct it, or leave out the row with --drop {line}{column_too}."
        if kind <= MISSING:
            problem = f"is a missing value. Fill it in, or pass --allow-missing or --drop {line}."
        elif kind != NUMBER:
            names = f" If the row holds the column names, pass --skip {line - 1} --header."
            kinds = [kind_of(str(other or "").strip()) for other in self.frame.row(i)]
            could_name = i < 2 and kind == WORD and kinds.count(WORD) > kinds.count(NUMBER)
            problem = f"is not a number. {advice}{names * could_name}"
        elif re.search(r"(?i)inf|e\+?\d{3}", cell):
            problem = f"is infinite. {advice}"
        elif self.decimal:
            problem = f"does not fit the decimal {self.decimal} of the other numbers. {advice}"
        else:
            problem = "could have decimals or thousands. Pass --decimal comma or --decimal point."
        column = repr(self.header[j]) if self.header and self.header[j] else j + 1
        shown = f"{cell!r:.60}" if cell else "the empty cell"
        place = f"{self.source}, {self.grid.unit} {line}, column {column}"
        return ValueError(f"{place}: {shown} {problem}")


def _texts(cells: Iterable[object]) -> tuple[str, ...]:
    return tuple([str(cell) for cell in cells if cell is not None])
