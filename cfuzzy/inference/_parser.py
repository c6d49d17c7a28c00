"""Reads rules from text.

rule       = [number] "if" premise "then" (effects | "nothing") [weight]
effects    = conclusion {("and" | ",") conclusion}
premise    = both {"or" both}
both       = operand {"and" operand}
operand    = "not" operand | "(" premise ")" | "always" | clause
conclusion = clause | "(" clause ")"
clause     = name "is" {"not" | hedge} name ["^" number]
weight     = "with" number | "(" number ")"
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NoReturn

from cfuzzy.inference._names import suggestion
from cfuzzy.inference._rules import ALWAYS, BARE_WORD, Clause, Compound, Premise, Rule, joined
from cfuzzy.inference._variables import Variable
from cfuzzy.sets._operators import HEDGES

TOKEN = rf""""(?:[^"]|"")*+"|'(?:[^']|'')*+'|#.*|[(),;^]|{BARE_WORD}"""
END = ""  # the token after the last
PUNCTUATION = frozenset([END, *"(),;^"])
AFTER_CLAUSE = PUNCTUATION - {"^"} | {"and", "or", "then", "with", "if"}
MOST_WORDS = 40  # in a name or a run of hedges
DEEPEST = 100
SHOWN = 120  # characters on each side of an error


class Parser:
    """Parses rules over given variables, and remembers the clauses that it has met."""

    def __init__(self, inputs: Sequence[Variable], outputs: Sequence[Variable]) -> None:
        self.variables = {
            "input": {variable.name: variable for variable in inputs},
            "output": {variable.name: variable for variable in outputs},
        }
        self.known: dict[tuple[str, str, str], Clause] = {}
        self.tokenize = re.compile(TOKEN)

    def rules(self, text: str, first_number: int) -> Iterator[Rule]:
        """A rule may run over several lines, and a line may hold several rules."""
        self.start(text)
        number = first_number
        while self.keys[self.at] != END:
            if not self.accept(";"):
                self.where = f"Rule {number}"
                yield self.rule()
                number += 1

    def cell(self, text: str, role: str, variable: str, where: str) -> Clause:
        """The clause for a table's cell, which holds what would follow `is`."""
        if text in self.variables[role][variable].terms:
            return Clause(variable, text)
        self.start(text)
        self.where = where
        clause = self.term(self.variables[role][variable])
        self.expect(END, "nothing more")
        return clause

    def start(self, text: str) -> None:
        self.lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        self.tokens: list[str] = []
        self.line_ends = []
        for line in self.lines:
            self.tokens += self.tokenize.findall(line)
            if self.tokens and self.tokens[-1][0] == "#":
                self.tokens.pop()
            self.line_ends.append(len(self.tokens))
        self.tokens += [END] * 4
        self.keys = list(map(str.lower, self.tokens))
        self.at = 0

    def accept(self, key: str) -> bool:
        found = self.keys[self.at] == key
        self.at += found
        return found

    def expect(self, key: str, wanted: str) -> None:
        if not self.accept(key):
            self.fail_wanting(wanted)

    def is_numbering(self, at: int) -> bool:
        return self.keys[at + 1] == "if" and self.keys[at].rstrip(".:").isdecimal()

    def rule(self) -> Rule:
        self.at += self.is_numbering(self.at)
        self.expect("if", "'if'")
        premise = self.premise(0)
        self.expect("then", "'and', 'or' or 'then'")
        is_idle = self.keys[self.at] == "nothing" and not self.variable_ahead("output")
        conclusions = [] if is_idle and self.accept("nothing") else [self.conclusion()]
        while conclusions and (self.accept("and") or self.accept(",")):
            conclusions.append(self.conclusion())
        weight = 1.0
        if (bracketed := self.accept("(")) or self.accept("with"):
            weight = self.number("a weight from 0 to 1", 0, 1)
            if bracketed:
                self.expect(")", "')'")
        if self.keys[self.at] not in (END, ";", "if") and not self.is_numbering(self.at):
            self.fail_wanting("'and', 'with' or the 'if' of another rule")
        return Rule(premise, tuple(conclusions), weight)

    def premise(self, depth: int) -> Premise:
        alternatives, operands = [], []
        while True:
            operands.append(self.known_clause("input") or self.operand(depth))
            key = self.keys[self.at]
            if key != "and":
                alternatives.append(joined("and", operands))
                if key != "or":
                    return joined("or", alternatives)
                operands = []
            self.at += 1

    def operand(self, depth: int) -> Premise:
        if depth > DEEPEST:
            self.fail(f"brackets and 'not' may nest at most {DEEPEST} deep.")
        if self.accept("("):
            premise = self.premise(depth + 1)
            self.expect(")", "'and', 'or' or ')'")
            return premise
        if self.keys[self.at] in ("not", "always") and not self.variable_ahead("input"):
            if self.accept("always"):
                return ALWAYS
            self.at += 1
            return Compound("not", (self.operand(depth + 1),))
        return self.clause("input")

    def conclusion(self) -> Clause:
        bracketed = self.accept("(")
        clause = self.known_clause("output") or self.clause("output")
        if bracketed:
            self.expect(")", "')'")
        return clause

    def known_clause(self, role: str) -> Clause | None:
        at = self.at
        if self.keys[at + 1] == "is" and self.keys[at + 3] in AFTER_CLAUSE:
            clause = self.known.get((role, self.tokens[at], self.tokens[at + 2]))
            if clause:
                self.at += 3
            return clause
        return None

    def variable_ahead(self, role: str) -> tuple[Variable, int] | None:
        """The variable that the coming words name, and the position of the `is` after them."""
        for end in range(self.at + 1, self.at + MOST_WORDS):
            if self.keys[end - 1] in PUNCTUATION:
                break
            if self.keys[end] == "is" and self.name(self.at, end) in self.variables[role]:
                return self.variables[role][self.name(self.at, end)], end
        return None

    def clause(self, role: str) -> Clause:
        first = self.at
        found = self.variable_ahead(role)
        if not found:
            self.fail_on_variable(role)
        self.at = found[1] + 1
        clause = self.term(found[0])
        if self.at == first + 3:
            self.known[role, self.tokens[first], self.tokens[first + 2]] = clause
        return clause

    def term(self, variable: Variable) -> Clause:
        if self.keys[self.at] in PUNCTUATION:
            self.fail_wanting(f"a term of {variable.name!r}")
        ends = self.ends_of_term()
        hedges: list[str | float] = []
        # A term that is itself called "very high" wins over the hedge.
        while not (end := self.longest_term(variable.terms, ends)):
            if self.at + 1 >= ends[-1] or self.keys[self.at] not in ("not", *HEDGES):
                name = self.name(self.at, ends[-1])
                advice = suggestion(name, variable.terms)
                self.fail(f"{variable.name!r} has no term {name!r:.60}. {advice}")
            hedges.append(self.keys[self.at])
            self.at += 1
        name, self.at = self.name(self.at, end), end
        if self.accept("^"):
            hedges.append(self.number("a power from 0.001 to 1000", 0.001, 1000))
        return Clause(variable.name, name, tuple(hedges))

    def ends_of_term(self) -> range:
        end = self.at + 1
        while end < self.at + MOST_WORDS and self.keys[end] not in AFTER_CLAUSE | {"^"}:
            end += 1
        return range(self.at + 1, end + 1)

    def longest_term(self, terms: Mapping[str, object], ends: range) -> int | None:
        return next(
            (end for end in reversed(ends) if end > self.at and self.name(self.at, end) in terms),
            None,
        )

    def name(self, first: int, end: int) -> str:
        token = self.tokens[first]
        if end == first + 1 and _is_quoted(token):
            return token[1:-1].replace(token[0] * 2, token[0])
        return " ".join(self.tokens[first:end])

    def number(self, wanted: str, low: float, high: float) -> float:
        try:
            value = float(self.tokens[self.at])
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            self.fail_wanting(wanted)
        self.at += 1
        return value

    def fail_on_variable(self, role: str) -> NoReturn:
        if self.keys[self.at] in AFTER_CLAUSE:
            self.fail_wanting(f"the name of an {role}")
        end = self.at + 1
        while end < self.at + MOST_WORDS and self.keys[end] not in AFTER_CLAUSE | {"is"}:
            end += 1
        name = self.name(self.at, end if self.keys[end] == "is" else self.at + 1)
        if name in self.variables[role]:
            self.at += 1
            self.fail_wanting("'is'")
        other = "output" if role == "input" else "input"
        problem = f"is not an {role}" + f" but an {other}" * (name in self.variables[other])
        self.fail(f"{name!r:.60} {problem}. {suggestion(name, self.variables[role])}")

    def fail_wanting(self, wanted: str) -> NoReturn:
        token = self.tokens[self.at]
        self.fail(f"expected {wanted}, but {f'found {token!r:.60}' if token else 'the text ends'}.")

    def fail(self, problem: str) -> NoReturn:
        token = self.tokens[self.at]
        at = max(self.at - (token == END), 0)
        row = next((i for i, end in enumerate(self.line_ends) if end > at), 0)
        line, first = self.lines[row], self.line_ends[row - 1] if row else 0
        match = next(islice(self.tokenize.finditer(line), at - first, None), None)
        column = 0 if match is None else match.start() if token else match.end()
        if token.startswith(("'", '"')) and not _is_quoted(token):
            problem = "this quotation mark is never closed."
        before = line[max(column - SHOWN, 0) : column].replace("\t", " ").lstrip()
        place = f"line {row + 1}, " * (len(self.lines) > 1) + f"column {column + 1}"
        raise ValueError(
            f"{self.where} ({place}): {problem}\n"
            f"    {before}{line[column : column + SHOWN]}\n"
            f"    {' ' * _width(before)}{'^' * max(_width(token[:SHOWN]), 1)}"
        )


def _is_quoted(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'" and token[-1] == token[0]


def _width(text: str) -> int:
    """The columns that text fills in a terminal."""
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )
