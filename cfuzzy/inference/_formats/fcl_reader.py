"""Reads the Fuzzy Control Language of IEC 61131-7, also as jFuzzyLogic and fuzzylite write it."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from cfuzzy import sets
from cfuzzy._names import listed, suggestion
from cfuzzy._norms import DUALS, T_NORM_OF
from cfuzzy._options import spelled
from cfuzzy.inference._formats import vocabulary
from cfuzzy.inference._formats.draft import Block, Draft, DraftVariable, declare
from cfuzzy.inference._formats.fll_reader import fuzzylite_version
from cfuzzy.inference._formats.formulas import read_formula
from cfuzzy.inference._formats.rule_reader import HEDGES, RuleReader
from cfuzzy.inference._formats.terms import fill_range, read_term
from cfuzzy.inference._formats.text import END, NUMBER, WORD, LineError, Words, at, one_of
from cfuzzy.inference._formats.vocabulary import FUZZYLITE, IEC, JFUZZYLOGIC, WEIGHTED
from cfuzzy.inference._variables import Term

COMMENT = r"\(\*.*?(?:\*\)|\Z)|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*+"
TOKEN = re.compile(rf"(?s)[ \t]*+(?:(\n|{COMMENT})|({WORD})|)")
RANGE_COMMENT = rf"(?i)\(\*\s*+range\s*+\(\s*+({NUMBER})\s*+\.\.\s*+({NUMBER})\s*+\)\s*+\*\)"
NAME = r"\w[\w.]*"
OPTIONS = {key.lower(): option for option, key in vocabulary.FCL_KEYS.items()}
METHODS = {
    option: {w: m for table in vocabulary.FCL_METHODS.values() for w, m in table[option].items()}
    for option in OPTIONS.values()
}


class _Source(NamedTuple):
    words: Words
    comments: list[str]
    ranges: dict[int, tuple[float, float]]  # given in comments, by the place of the next word


def read_fcl(text: str, dialect: str | None, wanted: str | None) -> Draft:
    source = _split(text)
    found = dialect or _dialect(source)
    draft = Draft(found or IEC, version=fuzzylite_version(source.comments))
    source.words.at = _find_block(source.words, wanted)
    _BlockReader(source, draft, is_dialect_sure=found is not None).read()
    return draft


def _split(text: str) -> _Source:
    words, lines, comments, ranges, line = [], [], [], {}, 1
    for gap, word in TOKEN.findall(text):
        if word:
            words.append(word)
            lines.append(line)
            continue
        line += gap.count("\n")
        if gap.strip():
            comments.append(gap)
            if match := re.fullmatch(RANGE_COMMENT, gap):
                ranges[len(words)] = float(match[1]), float(match[2])
    return _Source(Words(words, lines or [1], "file"), comments, ranges)


def _dialect(source: _Source) -> str | None:
    """The tool that a comment names, or else the one whose own words the file has."""
    comments = "\n".join(source.comments).lower()
    for dialect, label in vocabulary.LABELS.items():
        if dialect in vocabulary.FCL_DIALECTS and re.search(
            f"(with|for) (py)?{label.lower()}", comments
        ):
            return dialect
    words = source.words.words
    shapes = {word for before, word in zip(words, words[1:], strict=False) if before == ":="}
    hedges = {
        w for v, w, x in zip(words, words[1:], words[2:], strict=False) if v == "is" and _is_term(x)
    }
    if shapes & {*vocabulary.FLL_SHAPES, "Function"} or hedges & {*HEDGES} - {"not"}:
        return FUZZYLITE
    if {shape.upper() for shape in shapes} & {*vocabulary.JFUZZYLOGIC_SHAPES, "FUNCTION"}:
        return JFUZZYLOGIC
    return None


def _is_term(word: str) -> bool:
    keywords = ("and", "or", "then", "with", "rule", "end_ruleblock")
    return word[:1].isalnum() and word.lower() not in keywords


def _find_block(words: Words, wanted: str | None) -> int:
    if words.peek() != "function_block":
        words.fail("FUNCTION_BLOCK, with which an FCL file starts")
    starts = [i for i, word in enumerate(words.keys) if word == "function_block"]
    names = [words.words[start + 1] for start in starts]
    if wanted is None and len(starts) > 1:
        problem = f"the file has several function blocks: {listed(names)}. Choose one with block=."
        raise LineError(words.lines[starts[1]], problem)
    if wanted is not None and wanted not in names:
        raise LineError(
            1, f"there is no function block {wanted!r:.60}. {suggestion(wanted, names)}"
        )
    return starts[0 if wanted is None else names.index(wanted)]


class _BlockReader:
    def __init__(self, source: _Source, draft: Draft, is_dialect_sure: bool) -> None:
        self.words, self.ranges = source.words, source.ranges
        self.draft, self.is_dialect_sure = draft, is_dialect_sure
        self.rules: list[tuple[Block, Words]] = []  # read last, when all names are known

    def read(self) -> None:
        words, draft = self.words, self.draft
        sections = ("var_input", "var_output", "fuzzify", "defuzzify", "ruleblock")
        words.expect("function_block")
        if words.peek() not in sections:
            draft.name = words.take("the block's name", NAME)
        for keyword in self.items("function_block", *sections):
            if keyword in ("var_input", "var_output"):
                self.declarations(draft.inputs if keyword == "var_input" else draft.outputs)
            elif keyword == "ruleblock":
                self.rule_block()
            else:
                self.variable(keyword)
        if words.peek() not in (END, "function_block"):
            words.fail("nothing after END_FUNCTION_BLOCK")
        for output in draft.outputs:
            output.methods.setdefault("defuzzifier", "centroid")
        for variable in [*draft.inputs, *draft.outputs]:
            with at(variable.line):
                _complete(variable, draft.dialect)
        reader = RuleReader(draft, self.is_dialect_sure)
        for block, rule in self.rules:
            block.rules.append((rule.line, reader.rule(rule)))

    def items(self, section: str, *keywords: str) -> Iterator[str]:
        """The keyword of each item, up to the section's end. Semicolons are optional."""
        words = self.words
        while not words.accept(f"end_{section}"):
            if words.peek() in keywords:
                yield words.take("a keyword").lower()
            elif not words.accept(";"):
                words.fail(", ".join(keywords).upper() + f" or END_{section.upper()}")

    def declarations(self, variables: list[DraftVariable]) -> None:
        words = self.words
        while not words.accept("end_var"):
            line, names = words.line, [words.take("a variable's name or END_VAR", NAME)]
            while words.accept(","):
                names.append(words.take("a variable's name", NAME))
            words.expect(":")
            words.take("a type, such as REAL", "(?i)l?real|u?[sdl]?int")
            words.accept(";")
            span = self.ranges.get(words.at) if variables is self.draft.inputs else None
            if words.peek(1) == ":=" and words.accept("range"):
                span = self.range()
                words.accept(";")
            for name in names:
                declare(variables, DraftVariable(line, name, span))

    def range(self) -> tuple[float, float]:
        words = self.words
        words.accept(":=")
        words.expect("(")
        low = words.number()
        words.expect("..")
        high = words.number()
        words.expect(")")
        return low, high

    def variable(self, section: str) -> None:
        words, is_output = self.words, section == "defuzzify"
        declared = self.draft.outputs if is_output else self.draft.inputs
        line, name = words.line, words.take("a variable's name", NAME)
        alike = [v for v in declared if v.name.lower() == name.lower()]
        if not alike:
            where = "VAR_OUTPUT" if is_output else "VAR_INPUT"
            advice = suggestion(name, [variable.name for variable in declared])
            raise LineError(line, f"{name!r:.60} is not declared in {where}. {advice}")
        variable = max(alike, key=lambda v: v.name == name)
        variable.line = line
        more = ("method", "accu", "default", "lock") if is_output else ()
        for keyword in self.items(section, "term", "range", "enabled", *more):
            line = words.line
            if keyword == "term":
                term_name = words.take("a term's name", NAME)
                words.expect(":=")
                self.draft.add_term(variable, line, term_name, self.term())
            elif keyword == "range":
                variable.range = self.range()
            elif keyword == "default":
                self.default(variable)
            elif keyword == "lock":
                self.locks(variable)
            elif keyword != "enabled":
                self.method(keyword, variable.methods)
            elif not self.is_enabled():
                raise LineError(line, "a variable that is not enabled is not supported. Remove it.")

    def is_enabled(self) -> bool:
        self.words.expect(":")
        return self.words.take("TRUE or FALSE", "(?i)true|false").lower() == "true"

    def method(self, keyword: str, methods: dict[str, str]) -> None:
        words, option = self.words, OPTIONS[keyword]
        words.expect(":")
        line, word = words.line, words.take(f"the {option}")
        if word.upper() == "NONE":
            return
        methods[option] = METHODS[option][one_of(line, keyword.upper(), word, METHODS[option])]
        if word.upper() == "NSUM" and not self.is_dialect_sure:
            raise LineError(
                line,
                "NSUM rescales the whole sum in the standard, but bounds it at 1 in jFuzzyLogic "
                f'and fuzzylite. Pass {spelled("dialect", "iec")}, "jfuzzylogic" or "fuzzylite".',
            )
        if word.upper() == "NSUM" and self.draft.dialect != IEC:
            methods[option] = "lukasiewicz"

    def default(self, variable: DraftVariable) -> None:
        words = self.words
        words.expect(":=")
        if words.peek() != "nc":
            value = words.number()
            variable.default = None if math.isnan(value) else value
            if not words.accept("|"):
                return
        variable.keeps_last_on = words.line
        words.expect("nc")

    def locks(self, variable: DraftVariable) -> None:
        words = self.words
        words.expect(":")
        while True:
            line, lock = words.line, words.take("RANGE or PREVIOUS", "(?i)range|previous|valid")
            if lock.lower() == "range":
                variable.locked_on = line
            else:
                variable.keeps_last_on = line
            if not words.accept("|"):
                return

    def term(self) -> Term:
        words, line = self.words, self.words.line
        if words.accept("function"):
            return read_formula(words, {variable.name for variable in self.draft.inputs}, ";")
        if words.has_number():
            return words.number()
        if words.peek() == "(":
            shape, p = "Discrete", self.points()
        else:
            shape, p = words.take("a number, points or a shape", NAME), []
            while words.has_number():
                p.append(words.number())
        if words.peek() != ";" and words.line == words.lines[words.at - 1]:
            words.fail("a number or ';'")
        is_jfuzzylogic = self.draft.dialect != FUZZYLITE and shape not in vocabulary.FLL_SHAPES
        shapes = vocabulary.JFUZZYLOGIC_SHAPES if is_jfuzzylogic else vocabulary.FLL_SHAPES
        return read_term(self.draft, line, shape, p, shapes)

    def points(self) -> list[float]:
        words, p = self.words, []
        while words.accept("("):
            p.append(words.number())
            words.expect(",")
            p.append(words.number())
            words.expect(")")
            words.accept(",")
        return p

    def rule_block(self) -> None:
        words = self.words
        block, is_enabled, rules = Block(words.line), True, []
        keywords = ("rule", "and", "or", "act", "accu", "enabled")
        if words.peek() not in (*keywords, "end_ruleblock"):
            words.take("the rule block's name", NAME)
        for keyword in self.items("ruleblock", *keywords):
            if keyword == "rule":
                rules.append((block, self.rule_words()))
            elif keyword == "enabled":
                is_enabled = self.is_enabled()
            else:
                self.method(keyword, block.methods)
                if keyword in ("and", "or"):
                    self.pair_norms(keyword, block.methods)
        if self.draft.dialect != FUZZYLITE:
            usual = {"conjunction": "min", "disjunction": "max", "implication": "min"}
            block.methods = usual | {"aggregation": "sum"} | block.methods
        if is_enabled:
            self.draft.blocks.append(block)
            self.rules += rules

    def pair_norms(self, keyword: str, methods: dict[str, str]) -> None:
        """AND and OR come in pairs. In jFuzzyLogic, the last one given decides both."""
        other = "disjunction" if keyword == "and" else "conjunction"
        if norm := methods.get(OPTIONS[keyword]):
            partner = (DUALS if keyword == "and" else T_NORM_OF)[norm]
            if self.draft.dialect == JFUZZYLOGIC:
                methods[other] = vocabulary.JFUZZYLOGIC_PAIRS.get(norm, partner)
            elif self.draft.dialect == IEC:
                methods.setdefault(other, partner)
            if methods.get(other, partner) != partner and not self.is_dialect_sure:
                raise LineError(
                    self.words.lines[self.words.at - 1],
                    "AND and OR are not a pair, so jFuzzyLogic would change the first to suit the "
                    'second. Pass dialect="jfuzzylogic" for that, or "iec" to keep both.',
                )

    def rule_words(self) -> Words:
        words = self.words
        if words.peek() != ":":
            words.take("the rule's number", NAME)
        words.expect(":")
        first = words.at
        while (key := words.keys[words.at]) not in (END, ";", "end_ruleblock"):
            if key == "rule" and ":" in words.keys[words.at + 1 : words.at + 3]:
                break  # fuzzylite puts no semicolon after a rule.
            words.at += 1
        lines = words.lines[first : words.at] or [words.line]
        return Words(words.words[first : words.at], lines, "rule")


def _complete(variable: DraftVariable, dialect: str) -> None:
    """Makes singletons of lone numbers, and finds a range if the file gives none."""
    if variable.methods.get("defuzzifier") not in WEIGHTED and dialect != FUZZYLITE:
        for name, term in variable.terms.items():
            variable.terms[name] = sets.singleton(term) if isinstance(term, float) else term
    fill_range(variable)
