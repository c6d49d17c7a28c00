"""Which of a table's first rows are titles, which is the header, and where the data start."""

import re
from statistics import mode
from typing import Any

import numpy as np

from cfuzzy.cli._cells import BLANK, MISSING, NUMBER, QUANTITY, WORD, rough_number
from cfuzzy.cli._grid import Grid, Row

COMMENT = re.compile(r"[#%]( .*)?|```\w*|@(relation|attribute|data)\b.*", re.S | re.I)
UNIT = re.compile(
    r"[(\[].*[)\]]|[-=:]*|[%‰]|°.?|units?|pp[mbt]|min|h|deg|bar|"
    r"[kMGdcmµμun]?(m|g|[lL]|s|mol|Pa|Hz|Wh?|V|A|K|N|J|S)[23²³]?(/\w+)?"
)
# What stands before a row of numbers that is about the columns.
AXIS = re.compile(
    r"(?i)(time|day|hour|year|dose|wavelength|e?weight|gene|probe|name|id|country)s?"
    r"([ ._]?(points?|[(\[].*))?"
)


class Head:
    """The first rows. The later half of those with numbers shows what a row of data looks like."""

    def __init__(self, grid: Grid, rows: list[Row]) -> None:
        self.grid, self.rows = grid, rows
        self.numbered = [row for row in rows if NUMBER in row.kinds and not is_comment(row)]
        self.data = self.numbered[len(self.numbered) // 2 :] or rows[-1:]
        self.width = mode(len(row.cells) for row in self.data)
        kinds = np.array([(row.kinds + [BLANK] * self.width)[: self.width] for row in self.data])
        n_numbers, n_words = (kinds == NUMBER).sum(0), (kinds == WORD).sum(0)
        self.numeric = n_numbers >= np.maximum(n_words, 1)
        self.numeric = self.numeric if self.numeric.any() else n_numbers > 0
        self.n_filled = 1 + np.flatnonzero((kinds != BLANK).mean(0) > 0.5).max(initial=0)
        self.has_words = n_words.any()
        firsts = [rough_number(row.cells[0]) for row in self.numbered[1:][-20:]]
        self.is_counted = len(firsts) > 1 and bool((np.diff(firsts) == 1).all())

    def split(self, has_header: bool | None) -> tuple[Row | None, int]:
        """The header, lined up with the columns, and how many rows come before the data."""
        i = None if has_header is False else self._header_of_words() if self.numbered else 0
        if i is None:
            i = next(i for i, row in enumerate(self.rows) if self._could_be_data(row))
            if not (self._is_header_of_numbers(self.rows[i]) if has_header is None else has_header):
                return None, i
        end = i + 1
        while end < len(self.rows) and self._is_about_columns(self.rows[end]):
            end += 1
        return self._lined_up(self.rows[i]), end

    def _below(self, row: Row) -> list[Row]:
        return [other for other in self.numbered if other.line > row.line]

    def _lined_up(self, row: Row) -> Row:
        """A row of names without the "# " that NumPy adds, and with the corner that R omits."""
        line, cells, kinds = row
        pairs = zip(cells, kinds, strict=True)  # "2 h" may be a name, but "<0.1" is a value.
        kinds = [WORD if kind == QUANTITY and cell[0].isdigit() else kind for cell, kind in pairs]
        if self.grid.is_spaced and cells[0] == "#" and len(cells) > self.width:
            return Row(line, cells[1:], kinds[1:])
        if len(cells) == self.width - 1:
            firsts = [other.cells[0] for other in self._below(row)]
            are_counted = self.is_counted and self.width > 2  # Any title has one cell.
            are_named = not self.numeric[0] and len({*firsts}) == len(firsts)
            if self.grid.is_from_r or (self.n_filled == self.width and (are_counted or are_named)):
                return Row(line, ["", *cells], [BLANK, *kinds])
        return Row(line, [cells[0].removeprefix("# "), *cells[1:]], kinds)

    def _count(self, row: Row, *kinds: int) -> int:
        """How many cells of these kinds a row has over the columns of numbers."""
        return int((np.isin(row.kinds[: self.width], kinds) & self.numeric[: len(row.kinds)]).sum())

    def _header_of_words(self) -> int | None:
        """Of the rows above the numbers that name most columns of numbers, the fullest."""
        half, is_spaced, ranks = self.numeric.sum() / 2, self.grid.is_spaced, {}
        for i, row in enumerate(self.rows[: self.rows.index(self.data[0])]):
            if self._count(row, NUMBER) > half and self._could_be_data(row):
                break
            is_set_off = is_comment(row) or self.rows[i + 1].line > row.line + 1
            row = self._lined_up(row)
            has_corner = bool(self.numeric[0] and not row.cells[0])
            n_blank = self._count(row, BLANK) - has_corner
            n_words = self._count(row, WORD) + (has_corner and self.is_counted)
            is_wordy = n_words > self._count(row, NUMBER) and not row.cells[0].startswith("@")
            names_most = self.numeric[: len(row.cells)].sum() - n_blank > half
            fits = self.n_filled <= len(row.cells) and not (is_spaced and row.cells[self.width :])
            is_title = is_set_off or len(row.cells) == 1 or (is_spaced and not self.has_words)
            if is_wordy and names_most and (fits or (not is_title and len(row.cells) < self.width)):
                fullness = len({*row.cells[1:], row.cells[0] or None} - {""})
                # Of equals the first is taken, unless a title would split into cells just as well.
                order = row.line - i, i if is_spaced or self.width == 1 else -i
                ranks[i] = fits, not self._is_about_columns(row), fullness, order
        best = max(ranks, key=ranks.__getitem__, default=None)
        if best is not None and not ranks[best][0]:
            line, cells, _ = self.rows[best]
            raise self.grid.error(
                line,
                f"the header has {len(cells)} names, but rows have {self.width} cells. If it is a "
                f"title, pass --skip {line}. If decimal commas split the cells, pass --delimiter.",
            )
        return best

    def _is_about_columns(self, row: Row) -> bool:
        is_units = self._count(row, WORD) > 0 and all(map(UNIT.fullmatch, row.cells))
        return not self._count(row, NUMBER) and (is_units or is_comment(row))

    def _could_be_data(self, row: Row) -> bool:
        is_sentence = len(row.cells) != self.width and (self.grid.is_spaced or WORD in row.kinds)
        n_needed = self._count(row, WORD) + self.numeric.sum() / 2 if is_sentence else 0
        has_values = self._count(row, MISSING, QUANTITY, NUMBER) > n_needed
        return row is self.data[0] or (has_values and not is_comment(row))

    def _is_header_of_numbers(self, row: Row) -> bool:
        """Whether numbers name the columns: pandas' 0, 1, 2, or years, times or wavelengths."""
        row, below = self._lined_up(row), self._below(row)
        signs = signs_of_names(row, below)
        has_corner = bool(below) and not row.cells[0] and all(other.cells[0] for other in below)
        is_labelled = has_corner or self._count(row, WORD) or AXIS.fullmatch(row.cells[0])
        if (signs and is_labelled) or "years" in signs or {"counts", "whole"} <= signs:
            return True
        if signs or has_corner:
            doubt = "could be column names or a row of data. Pass --header or --no-header."
            raise self.grid.error(row.line, f"{row.excerpt!r} {doubt}")
        return False


def is_comment(row: Row) -> bool:
    return bool(COMMENT.fullmatch(row.cells[0]))


def signs_of_names(row: Row, below: list[Row]) -> set[str]:
    """What a row of numbers shares with column names, and with no row below it."""
    columns = [j for j, cell in enumerate(row.cells) if not np.isnan(rough_number(cell))][:100]
    if len(columns) < 2 or not (below := [other for other in below if other.cells[columns[-1] :]]):
        return set()
    values = np.array([[rough_number(cells[j]) for j in columns] for _, cells, _ in [row, *below]])
    steps, n = np.diff(values), len(columns)
    is_ordered: Any = (steps > 0).all(1) | ((steps < 0).all(1) & (n >= 8))
    is_whole, is_even = (values == values.round()).all(1), (steps == steps[:, :1]).all(1)
    signs = {
        "counts": (values == np.arange(n)).all(1) & (n >= 3 or not is_whole[1:].any()),
        "whole": is_whole & (n >= 3),
        "even": is_even & (n >= 3),
        "ordered": is_ordered & (n >= 8),
        "years": is_whole & is_even & ((values >= 1900) & (values <= 2100)).all(1),
    }
    return {sign for sign, has in signs.items() if is_ordered[0] and has[0] and not has[1:].any()}
