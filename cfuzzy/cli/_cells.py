"""What a cell of text is, and the number it spells."""

from typing import Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Kinds: TypeAlias = NDArray[np.int8]
Decimal: TypeAlias = Literal["point", "comma"]

# A QUANTITY is meant as a number but is not one, such as "12%", "$5" or "<0.1".
BLANK, MISSING, WORD, QUANTITY, NUMBER = range(5)
MISSING_MARKS = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-")
SAMPLE_CELLS = 10_000

_GAP = "[ \u00a0\u202f'\u2019]"  # between thousands, beside either decimal mark


def _number(mark: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{thousands}|{_GAP})[0-9]{{3}})+)"
    return rf"[-+\u2212]?(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"


_SPELLINGS = {"point": _number(r"\.", ","), "comma": _number(",", r"\.")}
_ANY = f"(?:{'|'.join(_SPELLINGS.values())})"
_INFINITY = "[-+]?(?i:inf|infinity)"
_QUANTITY = rf"[-<>≤≥~]? ?\p{{Sc}}? ?{_ANY}\s?[%\p{{Sc}}]?|\(\p{{Sc}}?{_ANY}\)"
_UNSPLIT = rf"{_ANY}(?:[;\t]{_ANY})+|-?[0-9]+\.[0-9]+(?: +{_ANY})+"  # what a wrong delimiter leaves
_PATTERNS = {
    NUMBER: f"{_ANY}|{_INFINITY}",
    BLANK: "",
    MISSING: "(?i:{})".format("|".join(map(pl.escape_regex, MISSING_MARKS))),
    QUANTITY: f"{_QUANTITY}|{_UNSPLIT}",
}


def _matches(cells: pl.Series, pattern: str) -> NDArray[np.bool_]:
    return cells.str.contains(rf"^\s*(?:{pattern})\s*$").fill_null(False).to_numpy()


def _plain_numbers(cells: pl.Series) -> NDArray[np.float64]:
    """NaN for all that a program would not spell so."""
    return cells.cast(pl.Float64, strict=False).to_numpy(writable=True)


def parse(cells: pl.Series, decimal: Decimal = "point") -> tuple[Kinds, NDArray[np.float64]]:
    """Each cell's kind, and its value: NaN unless it is a number with this decimal mark."""
    if decimal == "point":
        values = _plain_numbers(cells)
    else:
        values = _plain_numbers(cells.str.replace(",", ".", literal=True))
        values[cells.str.contains(".", literal=True).fill_null(False).to_numpy()] = np.nan
    kinds = np.where(np.isnan(values), np.int8(WORD), np.int8(NUMBER))
    rest = np.flatnonzero(kinds == WORD)
    texts = cells.gather(rest).fill_null("")
    if len(rest) and (is_special := _matches(texts, "|".join(_PATTERNS.values()))).any():
        rest, texts = rest[is_special], texts.filter(is_special)
        for kind, pattern in reversed(_PATTERNS.items()):
            kinds[rest[_matches(texts, pattern)]] = kind
        valid = _matches(texts, f"{_SPELLINGS[decimal]}|{_INFINITY}")
        thousands = "," if decimal == "point" else r"\."
        texts = texts.filter(valid).str.replace_all(rf"{thousands}|{_GAP}|\s", "")
        values[rest[valid]] = _plain_numbers(texts.str.replace_many([",", "\u2212"], [".", "-"]))
    return kinds, values


def decimal_mark(cells: pl.Series, delimiter: str) -> Decimal | int:
    """The mark that most cells show or, if none does, the index of one that could have either."""
    spread = np.linspace(0, len(cells) - 1, min(len(cells), SAMPLE_CELLS)).astype(np.intp)
    for texts in (cells.gather(spread), cells):
        if texts is cells and delimiter != ";" and not cells.str.contains(",", literal=True).any():
            return "point"
        point, comma = (_matches(texts, spelling) for spelling in _SPELLINGS.values())
        if (point != comma).any():
            return "point" if np.count_nonzero(point) >= np.count_nonzero(comma) else "comma"
    doubtful = np.flatnonzero(point & _matches(cells, ".*[.,].*" if delimiter == ";" else ".*,.*"))
    return int(doubtful[0]) if len(doubtful) else "point"
