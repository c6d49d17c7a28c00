"""Turns columns of categories into indicator columns, so that their means are shares."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import (
    ColumnKind,
    Floats,
    Labels,
    as_numbers,
    check_fits_memory,
    column_kinds,
    column_names,
    first_cell,
    plain_label,
)
from cfuzzy._names import suggestion
from cfuzzy._options import spelled
from cfuzzy.cluster._data.inputs import (
    check_table_shape,
    check_width,
    is_dask,
    is_sparse,
    is_stored,
    missing_advice,
)

MOST_CATEGORIES = 1000  # of one column
FEW_CATEGORIES = 20  # A short table may have this many, however seldom they repeat.
BLOCK_CELLS = 2**20  # Columns of numbers are copied about this many cells at a time.
FRAME_MARKS = ("iat", "get_columns", "column_names")  # of pandas, Polars and Arrow
MISSING, UNSEEN = -1, -2  # codes of cells that have none of the categories


@dataclass(frozen=True)
class Encoder:
    """The categories of each column of a table, or None for a column of numbers.

    A column of k categories becomes k columns of 0 and 1. They are all NaN where the cell is empty
    or holds a category that the fit has not seen.
    """

    categories: tuple[Labels | None, ...]

    @property
    def widths(self) -> list[int]:
        return [1 if known is None else len(known) for known in self.categories]

    @property
    def spans(self) -> list[slice]:
        """Where each column lies among the encoded ones."""
        stops = np.cumsum(self.widths).tolist()
        return [slice(stop - width, stop) for stop, width in zip(stops, self.widths, strict=True)]

    @property
    def indicators(self) -> dict[int, slice]:
        """The spans of the columns of categories, by position."""
        return {i: span for i, span in enumerate(self.spans) if self.categories[i] is not None}

    def feature_names(self, columns: Labels) -> Labels:
        names: list[Hashable] = []
        for column, known in zip(columns, self.categories, strict=True):
            names += [column] if known is None else [f"{column}={category}" for category in known]
        return tuple(names)

    def sources(self, columns: Labels) -> Labels:
        """The column that each encoded one comes from."""
        pairs = zip(columns, self.widths, strict=True)
        return tuple(column for column, width in pairs for _ in range(width))

    def encode(self, table: Any, columns: Labels, allow_missing: bool, name: str = "X") -> Floats:
        """The encoded rows of a table in memory, whose columns are in the fit's order."""
        cells = _Columns(table, name)
        check_width(len(cells.kinds), len(self.categories), name, "the fitted table")
        widths = np.array(self.widths)
        shape, starts = (cells.n_rows, int(widths.sum())), widths.cumsum() - widths
        check_fits_memory(shape, 8, "The encoded table", "Merge rare categories, or use Dask.")
        encoded, gaps, numbers = np.zeros(shape), np.zeros((len(widths), cells.n_rows), bool), []
        for i, known in enumerate(self.categories):
            if known is not None:
                codes = _codes(cells.column(i), known, columns[i])
                encoded[np.arange(len(codes)), starts[i] + np.maximum(codes, 0)] = 1
                encoded[codes < 0, starts[i] : starts[i] + len(known)] = np.nan
                gaps[i] = codes == MISSING
            elif cells.kinds[i] == "number":
                numbers.append(i)
            else:
                encoded[:, starts[i]] = _numbers(cells.column(i), columns[i], name)
                gaps[i] = np.isnan(encoded[:, starts[i]])
        step = BLOCK_CELLS // max(cells.n_rows, 1) + 1
        for block in (numbers[i : i + step] for i in range(0, len(numbers), step)):
            encoded[:, starts[block]] = values = as_numbers(cells.select(block), name)
            gaps[block] = np.isnan(values).T
        if not allow_missing and gaps.any():
            i, row = first_cell(gaps)
            raise ValueError(
                f"{name} has a missing value at row {row}, column {columns[i]!r}. "
                + missing_advice()
            )
        return encoded


def learn_encoder(table: Any, categorical: object) -> Encoder | None:
    """None if no column turns out to hold categories."""
    names = column_names(table)
    if is_stored(table) or is_sparse(table) or (is_dask(table) and names is None):
        raise TypeError(
            f"{spelled('categorical')} needs a data frame, or an array in memory, "
            f"but X is a {type(table).__name__}."
        )
    sample = table._meta if is_dask(table) else table  # Dask declares its types in an empty frame.
    cells = _Columns(sample, "X")
    width = len(cells.kinds)
    columns = names or tuple(range(width))
    if isinstance(categorical, str) and categorical == "auto":
        chosen = [i for i in range(width) if cells.holds_categories(i)]
    else:
        chosen = _positions(categorical, columns)
    if not chosen:
        return None
    if is_dask(table):
        from cfuzzy.cluster._data.dask_rows import distinct_values  # Dask is optional.

        n_rows, found = distinct_values(table, chosen, MOST_CATEGORIES + 2)
    else:
        n_rows, found = cells.n_rows, [_factorized(cells.column(i), columns[i])[1] for i in chosen]
    check_table_shape((n_rows, width), "X")
    known = {i: _categories(v, columns[i], n_rows) for i, v in zip(chosen, found, strict=True)}
    return Encoder(tuple(known.get(i) for i in range(width)))


class _Columns:
    """A table's columns by position. Taking each out of a wide frame would outlast the fit."""

    def __init__(self, table: Any, name: str) -> None:
        if column_names(table) is None and hasattr(table, "to_frame") and np.ndim(table) == 1:
            table = table.to_frame()
        self.kinds: list[ColumnKind]
        if column_names(table) is not None and any(hasattr(table, a) for a in FRAME_MARKS):
            self.kinds = column_kinds(table)
        else:
            table = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
            check_table_shape(table.shape, name)
            table = table.reshape(len(table), -1)
            self.kinds = ["number" if table.dtype.kind in "iuf" else "other"] * table.shape[1]
        self.table, self.n_rows = table, len(table)

    def column(self, i: int) -> Any:
        if hasattr(self.table, "iat"):
            return self.table.iloc[:, i]
        return self.table.column(i) if self._is_arrow else self.table[:, i]

    def select(self, positions: list[int]) -> Any:
        if hasattr(self.table, "iat"):
            return self.table.iloc[:, positions]
        return self.table.select(positions) if self._is_arrow else self.table[:, positions]

    @property
    def _is_arrow(self) -> bool:
        return hasattr(self.table, "column_names")

    def holds_categories(self, i: int) -> bool:
        if self.kinds[i] != "other":
            return self.kinds[i] in ("text", "boolean")
        cells = np.asarray(self.column(i))
        if cells.dtype != object:
            return cells.dtype.kind in "bUST"
        return any(issubclass(t, str | bytes | bool | np.bool_) for t in set(map(type, cells)))


def _positions(categorical: Any, columns: Labels) -> list[int]:
    if isinstance(categorical, str | bytes) or not isinstance(categorical, Iterable):
        raise ValueError(
            f'categorical must be "auto" or a list of columns, but got {categorical!r:.60}.'
        )
    wanted = list(categorical)
    for column in wanted:
        if isinstance(column, bool | np.bool_) or column not in columns:
            raise ValueError(
                f"{spelled('categorical')} names the column {column!r:.60}, which X lacks. "
                + suggestion(column, list(map(str, columns)))
            )
    return [i for i, column in enumerate(columns) if column in wanted]


def _numbers(column: Any, label: Hashable, name: str) -> NDArray[Any]:
    cells = column if isinstance(column, np.ndarray) else np.asarray(column)
    if hasattr(column, "iat") and column.dtype.kind in "biuf":
        cells = as_numbers(column, name)
    return as_numbers(cells[:, None], name, (label,))[:, 0]


def _factorized(column: Any, label: Hashable) -> tuple[NDArray[np.intp], list[Any]]:
    """The distinct values of a column, and each cell's place among them."""
    try:
        if hasattr(column, "factorize"):
            codes, distinct = column.factorize(use_na_sentinel=False)
            return codes, distinct.tolist()
        to_list = getattr(column, "to_list", None) or getattr(column, "to_pylist", None)
        values = to_list() if to_list else column.tolist()
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise TypeError(f"The column {label!r} cannot hold categories: {error}.") from None
    return np.fromiter(map(places.__getitem__, values), np.intp, len(values)), list(places)


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or value != value


def _categories(values: Sequence[Any], column: Hashable, n_rows: int) -> Labels:
    """In an order that depends neither on the order of the rows nor on the kind of frame."""
    known: set[Any] = {plain_label(value) for value in values if not _is_missing(value)}
    if not known:
        raise ValueError(f"X has only missing values in column {column!r}. Leave that column out.")
    if len(known) > min(max(n_rows / 2, FEW_CATEGORIES), MOST_CATEGORIES):
        count = f"over {MOST_CATEGORIES:,}" if len(known) > MOST_CATEGORIES else len(known)
        raise ValueError(
            f"The column {column!r} has {count} different values in {n_rows:,} rows, too many to "
            "be categories. Leave it out if it identifies rows, convert it if it holds numbers "
            "or dates, or merge its rare values."
        )
    numbers = {value for value in known if isinstance(value, int | float)}
    return (*sorted(numbers), *sorted(known - numbers, key=str))


def _codes(column: Any, known: Labels, label: Hashable) -> NDArray[np.intp]:
    places = {category: place for place, category in enumerate(known)}
    by_text = {_text(category): place for category, place in places.items()}

    def code(value: Hashable) -> int:
        return places[value] if value in places else by_text.get(_text(value), UNSEEN)

    codes, distinct = _factorized(column, label)
    recoded = [MISSING if _is_missing(value) else code(plain_label(value)) for value in distinct]
    return np.array(recoded, np.intp)[codes]


def _text(value: Hashable) -> str:
    """One month's file may be read with the code 7 as a number, and the next with it as text."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
