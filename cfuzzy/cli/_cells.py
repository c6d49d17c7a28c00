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
_KINDS = re.compile(rf"(-?[0-9]++(?:\.[0-9]++)?|{_ANY})|()|({_MISSING})|({_QUANTITY})")


def kind_of(cell: str) -> int:
    found = _KINDS.fullmatch(cell)
    return (NUMBER, BLANK, MISSING, QUANTITY)[(found.lastindex or 0) - 1] if found else WORD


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
    text = (~pl.selectors.numeric()).as_expr().cast(pl.String)
    text = text.str.strip_chars() if padded else text
    number = text.str.replace(",", ".", literal=True) if "," in marks else text
    number = number.cast(pl.Float64, strict=False)
    # One search through a joined column is quicker than one in each cell.
    if "." not in marks and frame.select(text.str.join().str.contains(r"\.")).to_numpy().any():
        number = pl.when(~text.str.contains(".", literal=True)).then(number)
    return frame.with_columns(number).cast(pl.Float64).to_numpy(writable=True)


def written_numbers(cells: pl.Series, decimal: str) -> NDArray[np.float64]:
    """The cells as people spell them too, such as 1 234,5. NaN for all but numbers."""
    thousands = "," if decimal == "point" else r"\."
    plain = cells.str.extract(f"^{SPELLINGS[decimal]}$", 0).str.replace_all(
        f"{thousands}|{GAP}", ""
    )
    return plain.str.replace_many([",", "\u2212"], [".", "-"]).cast(pl.Float64).to_numpy()
