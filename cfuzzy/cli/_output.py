"""A table with its results, in the dialect that it came in and safe to open in a spreadsheet."""

import importlib
import io
import os
from collections.abc import Mapping
from typing import Any

import polars as pl

from cfuzzy.cli._columns import is_margin, unused
from cfuzzy.cli._destinations import is_stdout
from cfuzzy.cli._messages import tell
from cfuzzy.cli._sources import ZSTD
from cfuzzy.cli._table import Table

NOT_WRITTEN = (".xlsx", ".xlsm", ".xls", ".ods", ".json", ".zip")
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": ZSTD}
# What a spreadsheet would run: a formula, or after a sign a function, a link or another program.
FORMULA = r"(?s)^\s*(?:=.|[-+@].*(?:\p{L}\w*\s*\(|[|!]))"


def check_table_name(path: str | None) -> None:
    if path and path.lower().endswith(NOT_WRITTEN):
        raise ValueError(
            f"--output writes a text table or Parquet. End {path} in .csv, which spreadsheets "
            "open, or in .tsv, .csv.gz or .parquet."
        )


def left_out(table: Table, columns: Mapping[str, str]) -> list[str]:
    """A sentence for each kind of thing that was not used. None is cut short."""
    grid = table.grid
    lists = {
        "Sheets left out": list(grid.other_sheets),
        "Columns left out": [f"{name} ({reason})" for name, reason in columns.items()],
        "Skipped": [f"{grid.unit} {row.line} ({row.excerpt})" for row in table.skipped],
    }
    return [f"{title}: {', '.join(items)}" for title, items in lists.items() if items]


def table_bytes(table: Table, results: Mapping[str, Any], path: str) -> bytes:
    """The table's cells as they were read, then the results, in the format that `path` names."""
    kept = [j for j in range(table.n_columns) if not is_margin(table, j)]
    names = [(table.header or table.names)[j] for j in kept]
    frame = table.frame[:, kept].with_columns(
        pl.Series(f"result {name}", values).fill_nan(None) for name, values in results.items()
    )
    names += unused(results, names)
    stem, suffix = os.path.splitext(path.lower())
    if suffix == ".parquet":
        texts = [j for j in table.parsed if table.frame[:, j].dtype == pl.String]
        frame = frame.with_columns(
            pl.Series(table.frame[:, j].name, table.parsed[j], nan_to_null=True) for j in texts
        )
        return _parquet(frame, unused([table.names[j] for j in kept] + names[len(kept) :], []))
    if suffix in COMPRESSORS:
        text = _text(table, frame, names, os.path.splitext(stem)[1], table.grid.wants_bom)
        return importlib.import_module(COMPRESSORS[suffix]).compress(text)
    return _text(table, frame, names, suffix, table.grid.wants_bom and not is_stdout(path))


def _parquet(frame: pl.DataFrame, names: list[str]) -> bytes:
    stream = io.BytesIO()
    frame.rename(dict(zip(frame.columns, names, strict=True))).write_parquet(stream)
    return stream.getvalue()


def _text(table: Table, frame: pl.DataFrame, names: list[str], suffix: str, bom: bool) -> bytes:
    frame = frame.cast({pl.selectors.by_dtype(pl.Categorical, pl.Enum): pl.String})
    labels = table.frame.columns
    numbers = [labels[j] for j in table.parsed]
    header, n_in_header = _escaped(pl.DataFrame({"name": names}), pl.all())
    frame, n_in_cells = _escaped(frame, pl.selectors.string().exclude(numbers))
    stream = io.BytesIO()
    for part in header.transpose(), frame:
        part.write_csv(
            stream,
            include_bom=bom and not stream.tell(),
            include_header=False,
            separator=_delimiter(table, suffix),
            decimal_comma=table.decimal == "comma",
        )
    if n_formulas := n_in_header + n_in_cells:
        tell("note", f"Cells that a spreadsheet would run got an apostrophe: {n_formulas:,}")
    return stream.getvalue()


def _escaped(frame: pl.DataFrame, texts: pl.Expr) -> tuple[pl.DataFrame, int]:
    """The frame with an apostrophe before each formula and no empty texts, and how many got one."""
    is_formula = texts.str.contains(FORMULA)
    if n_formulas := int(frame.select(is_formula.sum()).to_numpy().sum()):
        frame = frame.with_columns(pl.when(~is_formula).then(texts).otherwise("'" + texts))
    return frame.with_columns(pl.when(texts != "").then(texts)), n_formulas


def _delimiter(table: Table, suffix: str) -> str:
    delimiter = table.grid.delimiter
    if suffix in (".tsv", ".tab"):
        return "\t"
    if delimiter in ",;" or (delimiter in "\t|" and suffix != ".csv"):
        return delimiter
    return ";" if table.decimal == "comma" else ","
