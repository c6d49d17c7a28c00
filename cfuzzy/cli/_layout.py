"""Which of a file's first records is the header, and where the rows of data begin."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from cfuzzy.cli._cells import BLANK, MISSING, NUMBER, QUANTITY, WORD, Kinds, parse
from cfuzzy.cli._records import Record, Text

DECIMAL_COMMAS = 'If the commas are decimal commas, pass --delimiter (";" for one column).'


class Layout(NamedTuple):
    names: list[str] | None
    width: int
    first_line: int
    skipped: list[Record]  # titles, units and the like


def find_layout(text: Text, skip: int, has_header: bool | None) -> Layout:
    head = _Head(text, text.head(skip))
    records = head.records
    header = None if has_header is False else head.header_of_words()
    if header is None:
        first = head.first_row()
        if has_header or (has_header is None and head.is_header_of_numbers(first)):
            header = first
        elif has_header is None:
            head.check_title(first)
    names = None
    if header is not None:
        names = head.names(header)
        first = header + 1
        while first < len(records) and head.is_below_header(first):
            first += 1
    if first == len(records):
        raise ValueError(f"{text.name} has a header but no rows of numbers.")
    skipped = [record for i, record in enumerate(records[:first]) if i != header]
    skipped = [record for record in skipped if any(record.cells)]
    return Layout(names, len(names) if names else head.width, records[first].line, skipped)


def _is_comment(cells: list[str]) -> bool:
    return bool(cells) and (cells[0] == "#" or cells[0].startswith("# "))


class _Head:
    """The first records. The later half of those with numbers shows what a row looks like."""

    def __init__(self, text: Text, records: list[Record]) -> None:
        self.text, self.records = text, records
        self.is_spaced = text.is_spaced
        kinds, _ = parse(
            pl.Series([cell for _, cells in records for cell in cells], dtype=pl.String)
        )
        self.kinds = np.split(kinds, np.cumsum([len(cells) for _, cells in records]))[:-1]
        self.numbered = [
            i
            for i, row in enumerate(self.kinds)
            if (row >= QUANTITY).any() and not _is_comment(records[i].cells)
        ]
        if not self.numbered:
            raise ValueError(f"{text.name} has no rows of numbers.")
        later = self.numbered[len(self.numbered) // 2 :]
        self.width = Counter(len(self.kinds[i]) for i in later).most_common(1)[0][0]
        self.rows = [i for i in later if len(self.kinds[i]) == self.width]
        self.row_kinds = np.array([self.kinds[i] for i in self.rows])
        n_numbers = (self.row_kinds >= QUANTITY).sum(0)
        self.numeric = n_numbers >= np.maximum((self.row_kinds == WORD).sum(0), 1)
        if not self.numeric.any():
            self.numeric = n_numbers > 0
        self.half = self.numeric.sum() / 2

    def _count(self, kinds: Kinds) -> list[int]:
        """How many cells of each kind stand in the numeric columns."""
        counts = np.bincount(kinds[: self.width][self.numeric[: len(kinds)]], minlength=NUMBER + 1)
        return counts.tolist()

    def _as_header(self, i: int) -> tuple[list[str], Kinds]:
        """A record lined up with the columns, without NumPy's "# " and with R's empty corner."""
        cells, kinds = self.records[i].cells, self.kinds[i]
        if _is_comment(cells) and cells[0] != "#":
            cells = [cells[0][2:], *cells[1:]]
        elif _is_comment(cells) and self.is_spaced and len(cells) != self.width:
            cells, kinds = cells[1:], kinds[1:]
        elif len(cells) == self.width - 1 and any(cells) and self._has_row_names():
            cells, kinds = ["", *cells], np.insert(kinds, 0, BLANK)
        return cells, kinds

    def _has_row_names(self) -> bool:
        rows = [i for i in self.numbered[1:] if len(self.kinds[i]) == self.width] or self.rows
        firsts = [self.records[i].cells[0] for i in rows]
        are_numbers = all(map(str.isdecimal, firsts))
        if are_numbers and self.width == 2:  # Any title is as long as such a header.
            are_numbers = firsts == sorted(firsts, key=float)
        is_from_r = self.text.has_quoted_label(self.records[rows[0]].line)
        return (
            len(set(firsts)) == len(firsts)
            and (not self.numeric[0] or are_numbers)
            and (is_from_r or (self.row_kinds[:, -1] != BLANK).any().item())
            and not self._may_be_split_numbers()
        )

    def _may_be_split_numbers(self) -> bool:
        """Whether the rows could as well have decimal commas, alone or between spaces."""
        shape = r"-?\d+,\d+|(?=.* )[^,.]*(\d,\d[^,.]*)+"
        return self.text.delimiter == "," and all(
            re.fullmatch(shape, ",".join(self.records[i].cells)) for i in self.rows
        )

    def header_of_words(self) -> int | None:
        """Of the records above the numbers that name most numeric columns, the fullest."""
        best, best_rank, n_blank = None, (0, 0), 0
        for i in range(self.rows[0]):
            is_whole = len(self.kinds[i]) >= self.width and i in self.numbered
            if is_whole and self._count(self.kinds[i])[NUMBER] > self.half:
                break
            cells, kinds = self._as_header(i)
            n_blank += not any(cells)
            counts = self._count(kinds)
            has_corner = bool(cells) and not cells[0] and self.numeric[0]
            names_most = sum(counts[MISSING:]) + has_corner > self.half
            if not names_most or counts[WORD] <= counts[NUMBER]:
                continue
            written = self.records[i].cells
            is_set_off = not any(self.records[i + 1].cells)
            if len(written) < self.width and (is_set_off or len(cells) == 1):
                continue  # a title
            if not self.is_spaced:  # Of equals, the first is taken: units come below names.
                rank = len({*cells} - {""}) + int(has_corner and not written[0]), n_blank
            elif len(cells) == self.width:  # The last is taken: any title splits into cells.
                rank = 1, i
            else:
                continue
            if rank > best_rank or self.width == 1:
                best, best_rank = i, rank
        return best

    def first_row(self) -> int:
        """The first record that can be a row of data."""
        for i, (_, cells) in enumerate(self.records[: self.rows[0]]):
            counts = self._count(self.kinds[i])
            fits = len(self._as_header(i)[0]) == self.width
            fits |= not self.is_spaced and counts[NUMBER] > self.half
            has_values = counts[NUMBER] or counts[QUANTITY] or counts[MISSING] > counts[WORD]
            if fits and has_values and not _is_comment(cells):
                return i
        return self.rows[0]

    def is_header_of_numbers(self, i: int) -> bool:
        """Whether numbers name the columns: pandas' 0, 1, 2, or years, times or wavelengths."""
        below = [j for j in self.numbered if j > i and len(self.kinds[j]) == self.width]
        cells, kinds = self._as_header(i)
        if not below or len(cells) != self.width:
            return False
        has_corner = not cells[0] and all(self.records[j].cells[0] for j in below)
        has_corner = has_corner and self._has_row_names()
        columns = np.flatnonzero(kinds == NUMBER)
        others = [[self.records[j].cells[k] for k in columns] for j in below]
        own = _traits([cells[k] for k in columns])
        traits = own.difference(*map(_traits, others)) if "ordered" in own else set()
        traits.discard("ordered")
        has_words = self._count(kinds)[WORD] > 0
        has_labels = (kinds == WORD).any() and len(columns) >= 3
        if traits and (has_words or has_labels or has_corner or {"counts", "whole"} <= traits):
            return True
        if has_corner and own & {"counts", "even", "long"}:
            return True
        if traits - {"whole"} or (traits and len(columns) >= 3) or has_words or has_corner:
            raise ValueError(
                f"{self.text.name}, line {self.records[i].line}: {', '.join(cells)!r:.60} could be "
                "column names or a row of data. Pass --header or --no-header."
            )
        return False

    def check_title(self, first: int) -> None:
        """Refuse to pass over what may be a ragged row, or a header that the rows outgrew."""
        for i in self.numbered[: self.numbered.index(first) if first in self.numbered else 0]:
            line, cells = self.records[i]
            if 2 * np.count_nonzero(self.kinds[i] == NUMBER) > len(cells):
                raise ValueError(
                    f"{self.text.name}, line {line}: {len(cells)} cells, but most rows have "
                    f"{self.width}. {self.text.advice} If it is a title, pass --skip {line}."
                )
        rows = (self.records[i].cells for i in self.numbered)
        if self._may_be_split_numbers() and any(re.match(r"0\d", cells[-1]) for cells in rows):
            raise ValueError(
                f"{self.text.name} has cells such as 3,05, which could be one number or two. "
                f"{DECIMAL_COMMAS} Otherwise pass --no-header."
            )
        if first and not self.is_spaced and not _is_comment(cells := self.records[first - 1].cells):
            is_short = 0 < len(cells) < self.width and all(cells)
            if is_short and (len(cells) > 1 or self._may_be_split_numbers()):
                raise self._too_few_names(first - 1)

    def names(self, i: int) -> list[str]:
        cells = self._as_header(i)[0]
        if (self.row_kinds[:, len(cells) :] != BLANK).any():
            raise self._too_few_names(i)
        return cells + [""] * (self.width - len(cells))

    def _too_few_names(self, i: int) -> ValueError:
        line, cells = self.records[i]
        advice = f" {DECIMAL_COMMAS}" if self.text.delimiter == "," else ""
        return ValueError(
            f"{self.text.name}, line {line}: the header has {len(cells)} of the {self.width} names "
            f"that the rows need. If it is a title, pass --skip {line}.{advice}"
        )

    def is_below_header(self, i: int) -> bool:
        """Whether a record under the header is empty, a comment or a row of units."""
        cells, counts = self.records[i].cells, self._count(self.kinds[i])
        if i >= self.rows[0] or i in self.numbered:
            return False
        for j, cell in enumerate(cells[: self.width]):
            is_label = self.kinds[i][j] == WORD and not self.numeric[j]
            if is_label and any(self.records[k].cells[j : j + 1] == [cell] for k in self.numbered):
                return False  # Other rows have this label too.
        n_units = counts[WORD] and counts[WORD] + cells.count("-")
        has_brackets = any(re.fullmatch(r"[(\[].*[)\]]", cell) for cell in cells)
        return {*cells} <= {"", "-"} or _is_comment(cells) or n_units > 1 or has_brackets


def _traits(cells: list[str]) -> set[str]:
    """What numbers that name columns have, and rows of data seldom do."""
    try:
        values = np.array([float(cell.replace(",", ".")) for cell in cells])
    except ValueError:
        return set()
    if not len(values) or not np.isfinite(values).all():
        return set()
    steps = np.diff(values)
    is_whole = all(cell.removeprefix("-").isdecimal() for cell in cells)
    is_even = len(steps) > 0 and steps[0] != 0 and (steps == steps[0]).all()
    is_ordered = (steps > 0).all() or (steps < 0).all() and (is_even or len(cells) >= 8)
    is_year = is_whole and 1900 <= values[0] <= 2100
    traits = {
        "counts": cells == list(map(str, range(len(cells)))),
        "whole": is_whole and len(cells) > 1,
        "even": is_even and (len(cells) >= 3 or is_year),
        "ordered": is_ordered,
        "long": is_ordered and len(cells) >= 8,
    }
    return {trait for trait, holds in traits.items() if holds}
