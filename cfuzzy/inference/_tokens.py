"""Splits the text of rules into words, steps through them, and points at a faulty one."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import NoReturn

from cfuzzy._names import terminal_width
from cfuzzy.inference._rules import QUOTES

END = ""  # the token after the last
SHOWN = 120  # characters on each side of an error

# Each of these is an ordinary letter in a system that has it in a name.
SIGNS = {"=": "=>|[=~!]?=", "&": "&&?", "|": r"\|\|?", ". ": r"\.(?!\S)"}
COMMENTS = {"%": r"(?<!\S)%.*", "//": "//.*"}
MEANINGS = {
    **dict.fromkeys(["=", "==", "~=", "!="], "is"),
    **{"&": "and", "&&": "and", "|": "or", "||": "or", "=>": "then", ".": ";"},
}

QUOTED = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^“”]*+”|‘[^‘’]*+’"""  # noqa: RUF001
LABEL = (  # a bullet or a number before a rule
    r"^\s*+(?:[-*•]|(?i:rule\s*+|r)?\d++\s*+[.:)])\s++(?=(?i:if)\b|.*=>)"
    r"|(?<!\S)\d++[.:]\s++(?=(?i:if)\b)"
)


class Tokens:
    """`words` are as typed, and `keys` are the keywords that they may stand for."""

    def __init__(self, names: Iterable[str]) -> None:
        in_use = " ".join([*names, ""])
        signs = [pattern for sign, pattern in SIGNS.items() if sign not in in_use]
        comments = [pattern for sign, pattern in COMMENTS.items() if sign not in in_use]
        skipped = "|".join([LABEL, "#.*", *comments])
        marks = "|".join(["[(),;^]", *signs])
        self.pattern = re.compile(rf"{skipped}|({QUOTED}|{marks}|(?:(?!{marks})[^\s#])++)")
        self.meanings = {
            word: key
            for word, key in MEANINGS.items()
            if any(re.fullmatch(pattern, word) for pattern in signs)
        }

    def start(self, text: str, where: str, first_line: int | None = None) -> None:
        """`first_line` is the number of the text's first line, if errors should give lines."""
        self.where, self.first_line = where, first_line
        self.lines = text.split("\n")
        self.words: list[str] = []
        self.line_ends = []
        self.symbolic = set()  # where the lines that have "=>" start, since they need no "if"
        for line in self.lines:
            words = self.pattern.findall(line)
            if "=>" in words:
                self.symbolic.add(len(self.words))
            self.words += filter(None, words)
            self.line_ends.append(len(self.words))
        self.words += [END] * 4
        lowered = list(map(str.lower, self.words))
        self.keys: list[str] = list(map(self.meanings.get, lowered, lowered))
        self.at = 0

    def accept(self, key: str) -> bool:
        found = self.keys[self.at] == key
        self.at += found
        return found

    def expect(self, key: str, wanted: str) -> None:
        if not self.accept(key):
            self.fail_wanting(wanted)

    def name(self, first: int, end: int) -> str:
        word = self.words[first]
        if end == first + 1 and _is_quoted(word):
            return word[1:-1].replace(word[-1] * 2, word[-1])
        return " ".join(self.words[first:end])

    def number(self, wanted: str, low: float, high: float) -> float:
        try:
            value = float(self.words[self.at])
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            self.fail_wanting(wanted)
        self.at += 1
        return value

    def fail_wanting(self, wanted: str) -> NoReturn:
        word = self.words[self.at]
        self.fail(f"expected {wanted}, but {f'found {word!r:.60}' if word else 'the rule ends'}.")

    def fail(self, problem: str) -> NoReturn:
        word = self.words[self.at]
        at = max(self.at - (word == END), 0)
        row = next((i for i, end in enumerate(self.line_ends) if end > at), 0)
        line, first = self.lines[row], self.line_ends[row - 1] if row else 0
        matches = (match for match in self.pattern.finditer(line) if match[1])
        match = next(islice(matches, at - first, None), None)
        column = 0 if match is None else match.start() if word else match.end()
        if word[:1] in QUOTES and not _is_quoted(word):
            problem = "this quotation mark is never closed."
        before = line[max(column - SHOWN, 0) : column].replace("\t", " ").lstrip()
        place = "" if self.first_line is None else f"line {self.first_line + row}, "
        raise ValueError(
            f"{self.where} ({place}column {column + 1}): {problem}\n"
            f"    {before}{line[column : column + SHOWN]}\n"
            f"    {' ' * terminal_width(before)}{'^' * max(terminal_width(word[:SHOWN]), 1)}"
        )


def _is_quoted(word: str) -> bool:
    return len(word) > 1 and word[-1] == QUOTES.get(word[0])
