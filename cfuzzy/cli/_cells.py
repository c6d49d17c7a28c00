"""What a cell of text is, and the number it spells."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

# A QUANTITY is meant as a number but is not one, such as "12%", "$5", "<0.1" or "3 kg".
BLANK, MISSING, WORD, QUANTITY, NUMBER = range(5)
GAP = "[ \u00a0\u202f'\u2019]"  # between thousands, beside either decimal mark


def _number(fraction: str, thousands: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{thousands}|{GAP})[0-9]{{3}})+)"
    return f"[-+\u2212]?(?:{whole}(?:{fraction}[0-9]*)?|{fraction}[0-9]+)(?:[eE][-+]?[0-9]+)?"


SPELLINGS = {"point": _number(r"\.", ","), "comma": _number(",", r"\.")}
_ANY = f"(?:{'|'.join(SPELLINGS.values())}|[-+]?(?i:inf|infinity))(?<!,)"
_QUANTITY = rf"[-<>≤≥~(]? ?[$€£¥₹]? ?{_ANY}(?:\s?[-%)$€£₽]| [A-Za-zµ°/²³]{{1,5}})?"
_MISSING = "(?i:na|#?n/a|<na>|nan|null|none|[-?.])"
_PLAIN = "^-?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?$"
_KINDS = re.compile(rf"(-?[0-9]++(?:\.[0-9]++)?|{_ANY})|()|({_MISSING})|({_QUANTITY})")


def kind_of(cell: str) -> int:
    found = _KINDS.fullmatch(cell)
    return (NUMBER, BLANK, MISSING, QUANTITY)[(found.lastindex or 0) - 1] if found else WORD


def kinds_of(cells: list[str]) -> list[int]:
    """`kind_of` each cell. Most are plain numbers, which one search finds."""
    kinds = [NUMBER] * len(cells)
    for i in pl.Series(cells, dtype=pl.String).str.contains(_PLAIN).not_().arg_true().to_list():
        kinds[i] = kind_of(cells[i])
    return kinds


def stacked(frame: pl.DataFrame) -> pl.DataFrame:
    """All cells as text in one column, by columns. Polars spends long on each column of a query."""
    is_text = all(dtype == pl.String for dtype in frame.dtypes)
    columns = (frame if is_text else frame.cast(pl.String)).get_columns()
    return pl.concat(columns, rechunk=frame.width > frame.height).to_frame()


def rough_number(cell: str) -> float:
    """A cell's value with either decimal mark, or NaN. For telling rows and columns apart."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return np.nan
    return value if abs(value) < 1e300 else np.nan


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells show. None if each number among them could have either."""
    point, comma = (re.compile(spelling).fullmatch for spelling in SPELLINGS.values())
    votes = [bool(point(cell)) - bool(comma(cell)) for cell in cells]
    return None if not any(votes) else "point" if sum(votes) >= 0 else "comma"


def plain_numbers(frame: pl.DataFrame, marks: str, padded: bool) -> NDArray[np.float64]:
    """The cells that a program would spell so, quickly. `marks` are the decimal marks allowed."""
    is_typed = np.array([dtype.is_numeric() for dtype in frame.dtypes])
    if not is_typed.any():
        return _parsed(stacked(frame), marks, padded).reshape(frame.shape, order="F")
    values = np.empty(frame.shape, order="F")
    values[:, is_typed] = frame[:, is_typed].cast(pl.Float64).to_numpy()
    if not is_typed.all():
        values[:, ~is_typed] = plain_numbers(frame[:, ~is_typed], marks, padded)
    return values


def _parsed(cells: pl.DataFrame, marks: str, padded: bool) -> NDArray[np.float64]:
    text = pl.first().str.strip_chars() if padded else pl.first()
    number = text.str.replace(",", ".", literal=True) if "," in marks else text
    number = number.cast(pl.Float64, strict=False)
    # One search through a joined column is quicker than one in each cell.
    if "." not in marks and cells.select(text.str.join().str.contains(r"\.")).item():
        number = pl.when(~text.str.contains(".", literal=True)).then(number)
    numbers = cells.lazy().select(number).collect(engine="streaming")  # All threads share a column.
    return numbers.to_series().to_numpy(writable=True)


def written_numbers(cells: pl.Series, decimal: str) -> NDArray[np.float64]:
    """The cells as people spell them too, such as 1 234,5. NaN for all but numbers."""
    thousands = "," if decimal == "point" else r"\."
    plain = cells.str.extract(f"^{SPELLINGS[decimal]}$", 0).str.replace_all(
        f"{thousands}|{GAP}", ""
    )
    return plain.str.replace_many([",", "\u2212"], [".", "-"]).cast(pl.Float64).to_numpy()
