"""Writes results: whole or not at all, never over an input, and safe to open in a spreadsheet."""

import codecs
import contextlib
import io
import os
import stat
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
from numpy.typing import NDArray

from cfuzzy._saving import replace_file
from cfuzzy.cli._cells import NUMBER, parse
from cfuzzy.cli._columns import is_unnamed_and_blank
from cfuzzy.cli._table import Table

NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".gz", ".zip")


def check_destinations(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work, paths that cannot be written or that would lose a file."""
    sources = [status for path in inputs if (status := _status(path))]
    taken = set()
    for path in filter(None, outputs):
        if path == "-":
            continue
        real, status = os.path.realpath(path), _status(path)
        if status and stat.S_ISREG(status.st_mode):
            if any(os.path.samestat(status, source) for source in sources):
                raise ValueError(f"{path} is an input, and would be lost. Choose another name.")
        elif os.path.isdir(path) or path.endswith(("/", os.sep)):
            raise ValueError(f"{path} is a folder. Give the name of a file.")
        elif not status and not os.path.isdir(os.path.dirname(real)):
            raise ValueError(f"The folder of {path} does not exist.")
        if real in taken:
            raise ValueError(f"{path} is given for two outputs. Give each its own name.")
        taken.add(real)


def check_table_name(path: str | None) -> None:
    if path and path.lower().endswith(NOT_TEXT):
        raise ValueError(f"--output writes a text table. End {path} in .csv, .tsv or .txt.")


def _status(path: str) -> os.stat_result | None:
    with contextlib.suppress(OSError):
        return os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
    return None


def write(path: str, data: bytes) -> None:
    if path == "-":
        sys.stdout.flush()
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(data)
    elif (status := _status(path)) and not stat.S_ISREG(status.st_mode):  # a pipe or a device
        with open(path, "wb") as stream:
            stream.write(data)
    else:
        replace_file(path, data)


def table_bytes(table: Table, results: Mapping[str, NDArray[Any]], path: str) -> bytes:
    """The table's cells as they were read, then the results, in the table's own dialect."""
    kept = [j for j in range(table.n_columns) if not is_unnamed_and_blank(table, j)]
    names = [table.header[j] if table.header else table.name(j) for j in kept]
    for name in results:
        names.append(_unused(name, names))
    has_text = table.kinds.min(1) < NUMBER
    columns = [
        _as_text(table.column(j), table.kinds[j]) if has_text[j] else table.column(j) for j in kept
    ]
    columns += [pl.Series(values, nan_to_null=True) for values in results.values()]
    header = pl.Series(names)
    header = _as_text(header, parse(header)[0])

    stream = io.BytesIO()
    if table.has_bom and path != "-":
        stream.write(codecs.BOM_UTF8)
    for frame in [header.slice(j, 1) for j in range(len(header))], columns:
        pl.DataFrame({str(j): column for j, column in enumerate(frame)}).write_csv(
            stream,
            include_header=False,
            separator=_delimiter(table, path),
            decimal_comma=table.decimal == "comma",
        )
    return stream.getvalue()


def _unused(name: str, names: list[str]) -> str:
    candidate, count = name, 1
    while candidate in names:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def _as_text(cells: pl.Series, kinds: NDArray[Any]) -> pl.Series:
    """Puts an apostrophe before each cell that a spreadsheet would take for a formula."""
    cell = pl.col("cell")
    is_formula = (pl.col("kind") != NUMBER) & cell.str.contains(r"^\s*(?:[=@]|[-+]\s*\S)")
    guarded = pl.when(is_formula).then("'" + cell).when(cell != "").then(cell)
    return pl.DataFrame({"cell": cells, "kind": kinds}).select(guarded).to_series()


def _delimiter(table: Table, path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    if extension in (".tsv", ".tab"):
        return "\t"
    if table.delimiter in ",;" or (table.delimiter in "\t|" and extension != ".csv"):
        return table.delimiter
    return ";" if table.decimal == "comma" else ","
