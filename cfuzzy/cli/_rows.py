"""Which rows are data. Where a person could not be sure, it stops and asks."""

import re
from argparse import Namespace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cfuzzy.cli._cells import BLANK, NUMBER, WORD, plain_numbers, rough_number, stacked
from cfuzzy.cli._grid import Grid, Row
from cfuzzy.cli._layout import AXIS, Head, is_comment, signs_of_names

STATISTIC = re.compile(
    r"(?i)(grand |sub-?)?(totale?s?|sum(m?[ae])?|mean|average|avg|median|standard dev\w*|std\w*|"
    r"gesamt\w*|mittelwert|somme|moyenne|promedio|jumlah|rata.rata|toplam|итого|всего|среднее|"
    r"[合总總][计計]|平均.?)\b.*|(min(imum)?|max(imum)?|count|n|sd|sem?|all|overall)[.:]?"
)
SUBTOTAL = r"(?i)\b(sub-?)?totale?s?\b|zwischensumme|小[计計]"
EDGE_ROWS = 12  # Totals and notes are looked for in this many last rows.
FEWEST_SUMMED = 20  # Fewer rows may add up to the next by chance.

Indices = NDArray[np.intp]


def find_rows(grid: Grid, options: Namespace) -> tuple[list[str] | None, int, Indices, list[Row]]:
    """The header, the number of columns, the rows of data, and the others that are not empty."""
    rows = _filled_rows(grid.frame)
    is_empty, skipped = not len(rows) and not options.skip, []
    if options.drop:
        dropped = _listed(grid, rows, options.drop)
        rows, skipped = np.setdiff1d(rows, dropped, assume_unique=True), grid.rows(dropped)
    header, width = grid.header, grid.frame.width
    if len(rows) and header is None:
        n_titles = sum(2 * n_cells < grid.widths[-1] for n_cells in grid.widths)
        head = Head(grid, grid.rows(rows[: n_titles + 2 * grid.n_sampled]))
        names, start = head.split(options.header)
        skipped += [row for row in head.rows[:start] if not names or row.line != names.line]
        header, rows = names.cells if names else None, rows[start:]
        width = len(header) if header else head.width
    if not len(rows):
        raise ValueError(f"{grid.source} {'is empty' if is_empty else 'has no rows of data'}.")
    kept = set(grid.lines[_listed(grid, rows, options.keep)].tolist())
    notes = _notes(grid.rows(rows[-EDGE_ROWS:]), grid.is_spaced, kept)
    rows = rows[: len(rows) - len(notes)]
    _check_widths(grid, rows, width)
    if len(rows) > 1:
        _check_first_and_last(grid, rows, header is not None, kept)
    return header, width, rows, sorted(skipped + notes)


def _filled_rows(frame: pl.DataFrame) -> Indices:
    rows = np.arange(frame.height)
    blank = np.flatnonzero((frame[:, 0].cast(pl.String) < "!").fill_null(True))  # a quick sieve
    is_blank = pl.first().fill_null("").str.strip_chars() == ""
    for columns in frame[:, :2], frame:
        if len(blank):
            found = stacked(columns[blank]).select(is_blank).to_numpy()
            blank = blank[found.reshape(-1, len(blank)).all(0)]
    return np.delete(rows, blank) if len(blank) else rows


def _listed(grid: Grid, rows: Indices, spans: list[range]) -> Indices:
    """The rows on these lines. Line -1 is the last."""
    found = np.zeros(len(rows), bool)
    for span in spans:
        found |= (grid.lines[rows] >= span.start) & (grid.lines[rows] < span.stop)
        found[-1:] |= -1 in span
    return rows[found]


def _notes(tail: list[Row], is_spaced: bool, kept: set[int]) -> list[Row]:
    """The last rows, if they are comments, or are prose that an empty line sets off."""
    start = len(tail)
    for i in range(len(tail) - 1, 0, -1):
        line, cells, kinds = tail[i]
        is_remark = is_comment(tail[i]) and (is_spaced or NUMBER not in kinds)
        is_prose = {*kinds} <= {BLANK, WORD} and (is_spaced or not any(cells[1:]))
        if line in kept or not (is_remark or is_prose):
            break
        if is_remark or line - tail[i - 1].line > tail[1].line - tail[0].line:
            start = i
    return tail[start:]


def _check_widths(grid: Grid, rows: Indices, width: int) -> None:
    spare = [column for column in grid.frame[:, width:] if column.null_count() < len(column)]
    advice = "Put quotes around a cell that holds the delimiter, check --delimiter and --skip"
    checks = [(column.str.strip_chars() != "", "more", advice) for column in spare]
    if grid.is_spaced:
        checks += [(grid.frame[:, width - 1].is_null(), "fewer", "Write NA for an empty cell")]
    for is_wrong, how, advice in checks:
        for line in grid.lines[rows[is_wrong.fill_null(False).to_numpy()[rows]][:1]]:
            problem = f"{how} cells than the table's {width} columns"
            raise grid.error(line, f"{problem}. {advice}, or pass --drop {line}.")


def _check_first_and_last(grid: Grid, rows: Indices, has_header: bool, kept: set[int]) -> None:
    """Stop at a row that may be about the others: their times of measurement, or their total."""
    (first, *head), tail = grid.rows(rows[: grid.n_sampled]), grid.rows(rows[-EDGE_ROWS:])

    def doubt(suspects: list[Row], what: str) -> None:
        if suspects := [row for row in suspects if row.line not in kept]:
            lines = ",".join(str(row.line) for row in suspects)
            advice = f"Pass --drop {lines} if so, or else --keep {lines}."
            raise grid.error(suspects[0].line, f"{suspects[0].excerpt!r} could be {what}. {advice}")

    def is_called(row: Row, pattern: re.Pattern[str]) -> bool:
        """Whether a row has such a label, and shares it with no other."""
        others = [other.cells for other in head + tail if other.line != row.line]
        labels = [(j, cell) for j, cell in enumerate(row.cells) if pattern.fullmatch(cell)]
        return any(all(cells[j : j + 1] != [cell] for cells in others) for j, cell in labels)

    signs = signs_of_names(first, head) if has_header and head[0].kinds[0] == WORD else set()
    if is_called(first._replace(cells=first.cells[:1]), AXIS) or len(signs) > 1:
        doubt([first], "the columns' times or weights, not a row of data")
    if not has_header and first.cells[:2] == [str(len(rows) - 1), str(len(head[0].cells))]:
        doubt([first], "the numbers of rows and columns, not a row of data")
    totals: list[Row] = []
    for row in tail[:0:-1]:
        if is_called(row, STATISTIC):
            totals.insert(0, row)
        elif NUMBER in row.kinds:
            break
    lacks_label = (WORD, BLANK) in zip(first.kinds, tail[-1].kinds + [BLANK], strict=False)
    if not totals and (lacks_label or len(rows) > FEWEST_SUMMED):
        totals = tail[-1:] * _is_sum(tail[-1], tail[-2], grid.frame, rows[:-1])
    totals += [first] * is_called(first, STATISTIC) + _subtotals(grid, rows, first)
    totals = sorted({row.line: row for row in totals}.values())
    doubt(totals, "a total or the like, not a row of data")


def _subtotals(grid: Grid, rows: Indices, first: Row) -> list[Row]:
    """The rows labelled as totals, if one of the first is the sum of its group."""
    is_labelled = np.zeros(len(rows), bool)
    for j in [j for j, kind in enumerate(first.kinds) if kind == WORD][:2]:
        labels = grid.frame[:, j].cast(pl.String)
        is_labelled |= labels.str.contains(SUBTOTAL).fill_null(False).to_numpy()[rows]
    ends = np.flatnonzero(is_labelled)
    for start, end in zip([0, *ends[:EDGE_ROWS] + 1], ends[:EDGE_ROWS], strict=False):
        if end - start > 1:
            previous, row = grid.rows(rows[end - 1 : end + 1])
            if _is_sum(row, previous, grid.frame, rows[start:end]):
                return grid.rows(rows[ends])
    return []


def _is_sum(row: Row, previous: Row, frame: pl.DataFrame, above: Indices) -> bool:
    """Whether most numbers of a row are the sums of their columns."""
    pairs = enumerate(zip(row.cells, previous.cells, strict=False))
    columns = [
        j for j, (cell, other) in pairs if abs(rough_number(cell)) > 2 * abs(rough_number(other))
    ]
    if 2 * len(columns) <= row.kinds.count(NUMBER):
        return False
    mark = "," if "," in "".join(row.cells + previous.cells) else "."
    sums = np.nansum(plain_numbers(frame[above, columns[:5]], mark, padded=True), 0)
    return bool(
        np.isclose(sums, [rough_number(row.cells[j]) for j in columns[:5]], 0.005).mean() > 0.5
    )
