"""From a file's bytes to records of text cells.

CleverCSV finds the delimiter. The csv module defines what a record is, and Polars does the same
job faster where the text is regular. No library is given the file's name.
"""

import csv
import io
import itertools
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Each with what rules it out, if most lines show it. CleverCSV favours an even split, and
# decimal commas (1,5;2,5) and the words of a text column split evenly too.
DELIMITERS = {
    ",": r"\d,\d+[;\t| ]-?\d+,\d|^-?\d+(,\d+)?([;\t| ]-?\d+(,\d+)?)+$",
    " ": r"[;\t|]|\D,|,\D|\.\d+,|,\d+[.,]",
    **dict.fromkeys(";\t|", ""),
}
NO_DELIMITER = "\x1f"  # for a table of one column
SAMPLE_LINES, SAMPLE_BYTES = 60, 20_000
HEAD_RECORDS, HEAD_CELLS = 400, 200_000
WIDE_START = re.compile(rb'(?:(?:"[^"]*"|[^",;|\t ])*+[,;|\t ]){200}(?:"[^"]*"|[^",;|\t ])*')
SIGNATURES = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed",
    b"PAR1\x15": "a Parquet file",
}


class Record(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]


@dataclass(frozen=True)
class Text:
    """A file as UTF-8 with Unix line ends."""

    name: str
    data: bytes
    has_bom: bool  # or was in another encoding; either way, a spreadsheet will want one back
    delimiter: str
    escape: str | None
    is_spaced: bool  # Any run of spaces is one delimiter, so an empty cell leaves no trace.

    @property
    def advice(self) -> str:
        """For a record with too many cells."""
        gaps = "write NA in empty cells, " * self.is_spaced
        return f"Put quotes around a cell that holds the delimiter, {gaps}or check --delimiter."

    def has_quoted_label(self, line: int) -> bool:
        """Whether a line starts as R's do: a row number in quotes, and later a bare number."""
        start = rb'"\d+"(?:.(?:"[^"]*"|NA))*.-?\d'
        return bool(re.match(start, self._from_line(line).readline()))

    def head(self, skip: int) -> list[Record]:
        """The first records after `skip` lines, enough to show how the table is laid out."""
        records, n_cells = [], 0
        for line, cells in itertools.islice(self._records(skip + 1, strict=False), HEAD_RECORDS):
            records.append(Record(line, [cell.strip() for cell in cells]))
            n_cells += len(cells)
            if n_cells > HEAD_CELLS and len(records) >= 12:
                break
        return records

    def body(self, first_line: int, width: int) -> tuple[pl.Series, NDArray[np.intp]]:
        """All cells from a line on, column after column, and each record's line."""
        data = self._from_line(first_line).read()
        if self._is_regular(data):
            schema = dict.fromkeys(map(str, range(width)), pl.String)
            try:
                frame = pl.read_csv(data, has_header=False, separator=self.delimiter, schema=schema)
            except pl.exceptions.PolarsError:
                pass  # The loop below either copes or names the line.
            else:
                cells = pl.concat(frame.get_columns(), rechunk=True)
                return cells, first_line + np.arange(frame.height)
        lines, texts = [], []
        for line, record in self._records(first_line, strict=True):
            if len(record) != width:
                record = self._fitted(record, line, width)
            lines.append(line)
            texts += record
        columns = [pl.Series("", texts[j::width], pl.String) for j in range(width)]
        return pl.concat(columns, rechunk=True), np.array(lines, np.intp)

    def _fitted(self, record: list[str], line: int, width: int) -> list[Any]:
        """A record cut or padded to the table's width. A cell that it lacks is None."""
        if "".join(record[width:]).strip():
            if not record[0].startswith("#"):
                raise ValueError(
                    f"{self.name}, line {line}: {len(record)} cells, but the table has {width} "
                    f"columns. {self.advice}"
                )
            record = [self.delimiter.join(record)]
        return [*record[:width], *[None] * (width - len(record))]

    def _from_line(self, line: int) -> io.BytesIO:
        stream = io.BytesIO(self.data)
        for _ in itertools.islice(stream, line - 1):
            pass
        return stream

    def _records(self, first_line: int, strict: bool) -> Iterator[tuple[int, list[str]]]:
        lines: Iterator[str] = io.TextIOWrapper(self._from_line(first_line), "utf-8", newline="\n")
        if self.is_spaced:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            escapechar=self.escape,
            skipinitialspace=self.is_spaced or self.delimiter != " ",
            strict=strict,
        )
        line = first_line
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise ValueError(
                f"{self.name}, line {line}: a quote is not closed where its cell ends ({error})."
            ) from None

    def _is_regular(self, data: bytes) -> bool:
        """Whether each line is a record, with no padding and with quotes around whole cells."""
        gap = re.escape(self.delimiter) if self.delimiter == "|" else self.delimiter
        if self.escape:
            return False
        if self.is_spaced:
            cell = r'(?:"(?:[^"\n]|"")*"|[^"\t\n ]+)'
        elif b'"' in data or b" " in data:
            cell = rf'(?:"(?:[^"\n]|"")*"|[^" \n{gap}][^"\n{gap}]*|)'
        else:
            return True
        pattern = rf"\A(?:(?:{cell}(?:{gap}{cell})*)?\n)*\z"
        return pl.Series([data]).cast(pl.String).str.contains(pattern).item()


def read_text(path: str, encoding: str | None, delimiter: str | None, skip: int) -> Text:
    """The file, or standard input for "-"."""
    if path == "-":
        name, raw = "standard input", sys.stdin.buffer.read()
    else:
        with open(path, "rb") as file:
            name, raw = path, file.read()
    for signature, kind in SIGNATURES.items():
        if raw.startswith(signature):
            raise ValueError(f"{name} is {kind}, not a text table. Save or unpack it as CSV.")
    encoding = encoding or json.detect_encoding(raw)  # UTF-8, or what a byte-order mark says
    try:
        data = raw.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{name}, line {line}: the text is not {error.encoding}. Pass the encoding it was "
            "saved in, such as --encoding cp1252 (Excel in Western countries) or --encoding gbk."
        ) from None
    has_bom = data != raw
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data or data.isspace():
        raise ValueError(f"{name} is empty.")
    if not data.endswith(b"\n"):
        data += b"\n"
    delimiter, escape = _dialect(name, _sample(data, skip), delimiter)
    is_spaced = delimiter == " " and not _has_empty_cells(data, skip)
    return Text(name, data, has_bom, delimiter, escape, is_spaced)


def _has_empty_cells(data: bytes, skip: int) -> bool:
    """Whether rows are even only if each space is a delimiter, as pandas and R write gaps."""
    text = pl.Series([data]).cast(pl.String)
    if not text.str.contains("  |\n | \n").item():
        return False
    lines = text.str.split("\n")[0][skip:]
    lines = lines.filter(lines != "").str.replace_all(r'"[^"]*"', '"')
    spaces, cells = lines.str.count_matches(" ", literal=True), lines.str.count_matches(r"\S+")
    if spaces[1:].n_unique() != 1:
        return False
    if cells[1:].n_unique() > 1:
        return True
    # Every row has as many cells, but an unpadded first line may show that they lack some.
    corner = int(spaces[0] < spaces[1] and lines[0][0] == lines[1][0] == '"')  # R leaves it out.
    is_plain = "  " not in lines[0] and not lines[0].startswith("#")
    return is_plain and spaces[0] + corner == spaces[1] and min(cells[:2]) <= spaces[1]


def _sample(data: bytes, skip: int) -> str:
    """Early lines that hold a digit, without the titles and padding that would mislead."""
    kept: list[bytes] = []
    size = 0
    for line in itertools.islice(io.BytesIO(data), skip, skip + HEAD_RECORDS):
        if line.isspace() or line.startswith(b"# "):
            continue
        if len(line) > SAMPLE_BYTES // 4 and (start := WIDE_START.match(line)):
            line = start[0]
        line = re.sub(rb" ?([,;|\t]) ?", rb"\1", re.sub(rb"  +", b" ", line)).strip(b" \n")
        if re.search(rb"\d", line):
            kept.append(line)
            size += len(line)
        elif not size:
            kept = [line]
        if len(kept) >= SAMPLE_LINES or (size > SAMPLE_BYTES and len(kept) >= 4):
            break
    return b"\n".join(kept[len(kept) // 5 :]).replace(b"\0", b"").decode()


def _dialect(name: str, sample: str, delimiter: str | None) -> tuple[str, str | None]:
    """The delimiter, and a backslash if quotes are escaped with it, as R's write.table does."""
    if delimiter and '\\"' not in sample:
        return delimiter, None
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=delimiter or _candidates(sample))
    if dialect is None and not delimiter:
        raise ValueError(f"It is not clear what separates the cells of {name}. Pass --delimiter.")
    escape = "\\" if dialect and dialect.escapechar == "\\" and '\\"' in sample else None
    return delimiter or (dialect and dialect.delimiter) or NO_DELIMITER, escape


def _candidates(sample: str) -> list[str]:
    lines = re.sub(r'"[^"]*"', "x", sample).split("\n")
    return [
        delimiter
        for delimiter, sign in DELIMITERS.items()
        if not sign or 2 * sum(bool(re.search(sign, line)) for line in lines) <= len(lines)
    ]
