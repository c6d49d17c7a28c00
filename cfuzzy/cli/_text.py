"""Splits a text file into cells: finds its delimiter, and leaves the rest to Polars."""

import codecs
import io
import itertools
import json
import re
from statistics import mode

import numpy as np
import polars as pl

from cfuzzy.cli._cells import NUMBER, kind_of
from cfuzzy.cli._grid import HEAD_ROWS, Grid

SPACES = None  # as in str.split: any run of spaces and tabs is one delimiter
NO_DELIMITER = "\x1f"  # for a table of one column
HEAD_BYTES = 1_000_000
COMMENTS = ("# ", "% ", "@a", "@A")  # how they start; the last two in Weka's files
QUOTED = '"(?:[^"]|"")*"'
UNSPLIT = r"\d[,;|\t]|[,;|\t]\d|^[-+.\deE]+ [-+.\deE ]+$"  # what a wrong delimiter leaves in a cell
R_ROW = re.compile(r'(?m)^"\d+"(?:.(?:"[^"]*"|NA))*.-?\d')


def split_text(name: str, raw: bytes, encoding: str | None, given: str | None, skip: int) -> Grid:
    encoding = encoding or json.detect_encoding(raw)  # UTF-8, or what a byte-order mark says
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{name}, line {line}: the text is not {error.encoding}. Pass the encoding it was "
            "saved in, such as --encoding cp1252 (Excel in Western countries) or --encoding gbk."
        ) from None
    data = raw if encoding == "utf-8" else text.encode()
    del text
    data = data.removeprefix(codecs.BOM_UTF8)
    if re.search(b"\r[^\n]", data[:HEAD_BYTES]):  # Polars knows only the two other line ends.
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = b"".join(data.split(b"\n", skip)[skip:])
    data += b"" if data.endswith(b"\n") else b"\n"
    delimiter = given if given and given != " " else _find_delimiter(name, _head(data), given)
    data, is_quoted = _tidied(name, data, delimiter, skip)

    head = _head(data)
    records = (re.sub('"[^"]*"', "x", head) if is_quoted else head).split("\n")[:-1] or [""]
    usual = mode(len(row.split(delimiter)) for row in _rows(records)) or 1
    widths = [len(record.split(delimiter)) or 1 for record in records] + [usual]
    # A spare column shows a row that is too long. Between spaces, a title has too many cells.
    width = 1 + (min(max(widths), usual + 1) if delimiter is SPACES else max(widths))
    try:
        frame = _cells(data, delimiter, is_quoted, width)
    except pl.exceptions.PolarsError:  # A row has even more cells.
        data = _with_surplus_joined(data, delimiter or " ", is_quoted, width)
        frame = _cells(data, delimiter, is_quoted, width)
    lines = skip + 1 + np.arange(frame.height)
    if is_quoted and np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) > frame.height:
        breaks = frame.select(pl.all().str.count_matches("\n")).sum_horizontal()
        lines[1:] += breaks.to_numpy().cumsum(dtype=np.intp)[:-1]
    return Grid(
        name, frame, lines, widths, unit="line", delimiter=delimiter or " ",
        is_spaced=delimiter is SPACES, is_from_r=bool(R_ROW.search(head)),
        wants_bom=encoding != "utf-8",
    )  # fmt: skip


def _cells(data: bytes, delimiter: str | None, is_quoted: bool, width: int) -> pl.DataFrame:
    frame = pl.read_csv(
        codecs.BOM_UTF8 + data if data.startswith(b"x^") else data,  # or it passes for zlib
        has_header=False,
        separator=delimiter or " ",
        quote_char='"' if is_quoted else None,
        schema=dict.fromkeys(map(str, range(width)), pl.String),
        missing_columns="insert",
    )
    # Each block of the file leaves a piece in every column, and short pieces slow all that follows.
    return frame.rechunk() if frame.width > frame.height else frame


def _with_surplus_joined(data: bytes, delimiter: str, is_quoted: bool, width: int) -> bytes:
    """The text with all that a row has from column `width` on as one cell, so that none is lost."""
    codes = np.frombuffer(data, np.uint8)
    if is_quoted:
        codes = codes * ~np.logical_xor.accumulate(codes == ord('"'))
    gaps, ends = np.flatnonzero(codes == ord(delimiter)), np.flatnonzero(codes == ord("\n"))
    n_before = np.append(0, np.searchsorted(gaps, ends))
    is_long = np.diff(n_before) >= width
    quote, parts, done = b'"' * is_quoted, [], 0
    for gap, end in zip(gaps[n_before[:-1][is_long] + width - 2], ends[is_long], strict=True):
        surplus = data[gap + 1 : end].replace(delimiter.encode(), b" ").replace(quote, b"")
        parts += [data[done : gap + 1], quote, surplus, quote]
        done = end
    return b"".join([*parts, data[done:]])


def _head(data: bytes) -> str:
    lines = itertools.islice(io.BytesIO(data), data.count(b"\n", 0, HEAD_BYTES) + 20)
    return b"".join(itertools.islice(lines, HEAD_ROWS)).decode().replace("\r", "")


def _rows(lines: list[str]) -> list[str]:
    """The lines that are surely rows, not titles: the later half of those with digits."""
    rows = [line for line in lines if re.search(r"\d", line) and line[:2] not in COMMENTS] or lines
    return rows[len(rows) // 2 :]


def _find_delimiter(name: str, head: str, given: str | None) -> str | None:
    """Of those that set numbers free, the one that leaves fewest rows uneven or cells unsplit."""
    # Where nothing is padded, two spaces stand around an empty cell, as R and pandas write it.
    spaces = [" ", SPACES] if head.find("  ") > head.find("\n") else [SPACES, " "]
    spaces = [" "] if R_ROW.search(head) else spaces
    head = re.sub('"([^"\n]*)"', lambda cell: "0" if kind_of(cell[1]) == NUMBER else "x", head)
    lines = [line for line in head.split("\n") if line.strip() and line[:2] not in COMMENTS] or [""]
    rows, ranks = _rows(lines), {}
    for delimiter in spaces if given else ["\t", ";", "|", ",", *spaces]:
        widths = [len(line.split(delimiter)) for line in lines]
        cells = [cell.strip() for row in rows[-8:] for cell in row.split(delimiter, 40)[:40]]
        words = [cell for cell in cells if kind_of(cell) != NUMBER]
        unsplit = re.compile(UNSPLIT + r"|^\d+ .*\d$" * (delimiter == ","))  # 1,5 kg 2,5
        n_unsplit = len(list(filter(unsplit.search, words))) * len(lines) / len(rows[-8:])
        if (usual := mode(len(row.split(delimiter)) for row in rows)) > 1:
            n_faults = n_unsplit + sum(width not in (1, usual) for width in widths)
            ranks[delimiter] = words == cells, n_faults, delimiter != "\t", -widths.count(usual)
    best = min(ranks, key=ranks.__getitem__, default=NO_DELIMITER)
    others = [line for line in lines if not re.fullmatch(r"-?\d+,\d+", line)]
    are_pairs = best == "," and "," not in "".join(others) and not {*others} & {*rows}
    if are_pairs and (others or re.search(r",0\d", head)):
        raise ValueError(
            f"{name} has cells such as {rows[0]}, which could be one number or two. Pass "
            "--delimiter semicolon if the commas are decimal commas, or else --delimiter comma."
        )
    return best


def _tidied(name: str, data: bytes, delimiter: str | None, skip: int) -> tuple[bytes, bool]:
    """The text without padding, as RFC 4180 has it, and whether any cell is in quotes."""
    gap = re.escape((delimiter or " ").encode())
    is_quoted = b'"' in data and bool(re.search(rb'(?m)(^|%b)[ \t]*"' % gap, data))
    data = _squeezed(data, is_quoted) if delimiter is SPACES else data
    if not is_quoted or _stray_quote(data, delimiter) is None:
        return data, is_quoted
    blank, strays = rf"[ \t&&[^{delimiter or ' '}]]*", []
    for text in (data, data.replace(b'\\"', b'""')):  # R's write.table escapes with a backslash.
        cells = pl.Series([text.decode()]).str.replace_all(f"{blank}({QUOTED}){blank}", "$1")
        if (stray := _stray_quote(text := cells.item().encode(), delimiter)) is None:
            return text, True
        strays.append(skip + 1 + text.count(b"\n", 0, stray))
    raise ValueError(
        f"{name}, line {max(strays)}: a quote does not enclose a whole cell. Put quotes around the "
        'cell and write "" for each one inside it, or check --delimiter and --skip.'
    )


def _squeezed(data: bytes, is_quoted: bool) -> bytes:
    """One space for each run of spaces and tabs outside quotes, and none at a line's start."""
    written = np.frombuffer(data, np.uint8)
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    is_kept = codes != ord(" ")
    is_kept[1:] |= codes[:-1] > ord(" ")
    if is_quoted:
        is_inside = np.logical_xor.accumulate(codes == ord('"'))
        codes, is_kept = np.where(is_inside, written, codes), is_kept | is_inside
    return (codes if is_kept.all() else codes[is_kept]).tobytes()


def _stray_quote(data: bytes, delimiter: str | None) -> int | None:
    """The first quote that opens or closes in the middle of a cell. Polars might drop it."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    is_edge = np.isin(np.arange(256), list(f'"\r\n{delimiter or " "}'.encode()))
    opening, closing = quotes[::2], quotes[1::2]
    is_sound = is_edge[codes[opening - 1]]
    is_sound[: len(closing)] &= is_edge[codes[closing + 1]]
    is_sound[len(closing) :] = False
    return None if is_sound.all() else int(opening[is_sound.argmin()])
