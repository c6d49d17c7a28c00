"""What the readers of text formats share: lines, words, numbers, and errors that name a line."""

import contextlib
import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, NoReturn

from cfuzzy._names import listed
from cfuzzy._options import spelled

LONGEST_FILE = 20_000_000  # characters
DECIMAL = r"(?:\d++(?:\.(?!\.)\d*+)?+|\.\d++)(?:[eE][-+]?+\d++)?+"
NUMBER = rf"[-+]?+{DECIMAL}"
WORD = rf"{DECIMAL}(?!\w)|\w++(?:\.\w++)*+|:=|\.\.|\S"  # of FCL, and of formulas
END = ""  # the word after the last


class Line(NamedTuple):
    number: int
    text: str


class LineError(Exception):
    """A line's number, and what is wrong there."""


@contextlib.contextmanager
def at(line: int) -> Iterator[None]:
    """Gives a line's number to the errors of constructors."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise LineError(line, error) from None


def read_text(path: str, encoding: str) -> str:
    advice = f"Pass the encoding it was saved in, such as {spelled('encoding', 'cp1252')} or gbk."
    try:
        with open(path, encoding=encoding) as file:
            text = file.read(LONGEST_FILE + 1).removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding} text ({error}). {advice}") from None
    if "\0" in text:
        raise ValueError(f"{path} is not {encoding} text (it has null bytes). {advice}")
    if len(text) > LONGEST_FILE:
        raise ValueError(f"{path} is longer than the limit of {LONGEST_FILE:,} characters.")
    return text


def one_of(line: int, what: str, word: str, options: Collection[str]) -> str:
    """The option that a word names, in any case."""
    for option in options:
        if option.lower() == word.lower():
            return option
    raise LineError(line, f"{what} {word!r:.60} is not one of {listed(options)}.")


def numbers(text: str) -> list[float]:
    if re.search(r"\d,\d", text) and re.search(r"[^,\s]\s++[^,\s]", text):
        raise ValueError(f"{text:.60} seems to have decimal commas. Write decimals with a point.")
    return [number(word) for word in text.replace(",", " ").split()]


def number(word: str) -> float:
    """A number, or a product or quotient of numbers and pi, as in -pi/4."""
    value = 1.0
    factors = re.split(r"([*/])", word.lower())
    for operator, factor in zip(["*", *factors[1::2]], factors[::2], strict=True):
        if re.fullmatch(r"[-+]?pi", factor):
            size = math.copysign(math.pi, float(factor.replace("pi", "1")))
        elif re.fullmatch(rf"{NUMBER}|[-+]?inf", factor) and (operator == "*" or float(factor)):
            size = float(factor)
        else:
            raise ValueError(f"{word!r:.60} is not a number.")
        value = value * size if operator == "*" else value / size
    return value


def distinct(names: Sequence[str], stem: str, ignore_case: bool = False) -> list[str]:
    """A repeated name gets a suffix (a, a_2, a_3), and an empty one is numbered (stem1)."""
    key = str.lower if ignore_case else str
    taken = set(map(key, names))
    repeats = dict.fromkeys(taken, 0)
    result = []
    for index, given in enumerate(names, 1):
        repeats[key(given)] += 1
        name = given or f"{stem}{index}"
        while (repeats[key(given)] > 1 or not given) and key(name) in taken:
            name = f"{given or stem}_{repeats[key(given)]}"
            repeats[key(given)] += key(name) in taken
        taken.add(key(name))
        result.append(name)
    return result


class Words:
    """Steps through words, each of which knows its line. Keywords are given in lower case."""

    def __init__(self, words: Sequence[str], lines: Sequence[int], whole: str) -> None:
        self.words, self.lines, self.whole = [*words, *[END] * 4], lines, whole
        self.keys = list(map(str.lower, self.words))
        self.at = 0

    @property
    def line(self) -> int:
        return self.lines[min(self.at, len(self.lines) - 1)]

    def peek(self, ahead: int = 0) -> str:
        return self.keys[self.at + ahead]

    def accept(self, keyword: str) -> bool:
        found = self.keys[self.at] == keyword
        self.at += found and keyword != END
        return found

    def expect(self, keyword: str, wanted: str | None = None) -> None:
        if not self.accept(keyword):
            self.fail(wanted or repr(keyword.upper()))

    def take(self, wanted: str, pattern: str = "") -> str:
        word = self.words[self.at]
        if word == END or (pattern and not re.fullmatch(pattern, word)):
            self.fail(wanted)
        self.at += 1
        return word

    def has_number(self) -> bool:
        word = self.peek(self.peek() in ("-", "+"))
        return bool(re.fullmatch(rf"{NUMBER}|inf|nan", word))

    def number(self) -> float:
        if not self.has_number():
            self.fail("a number")
        sign = -1 if self.accept("-") else 1
        self.accept("+")
        return sign * float(self.take("a number"))

    def fail(self, wanted: str) -> NoReturn:
        word = self.words[self.at]
        found = f"found {word!r:.60}" if word else f"the {self.whole} ends there"
        raise LineError(self.line, f"expected {wanted}, but {found}.")
