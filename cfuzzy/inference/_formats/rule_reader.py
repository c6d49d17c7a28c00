"""Reads a rule of FLL or FCL. Its names are single words, and its hedges are fuzzylite's.

rule    = "if" premise "then" clause {("and" | ",") clause} ["with" number]
premise = operand {("and" | "or") operand}
operand = "not" operand | "(" premise ")" | clause
clause  = name "is" {hedge} (name | "any")
"""

from collections.abc import Mapping
from typing import Any

from cfuzzy._names import suggestion
from cfuzzy._options import spelled
from cfuzzy.inference._formats.draft import Draft, DraftVariable
from cfuzzy.inference._formats.text import END, LineError, Words
from cfuzzy.inference._formats.vocabulary import FUZZYLITE, JFUZZYLOGIC
from cfuzzy.inference._parser import DEEPEST
from cfuzzy.inference._rules import Clause, Compound, Premise, Rule, joined

HEDGES = ("not", "very", "somewhat", "extremely", "seldom")
ANY = ""  # in place of a term's name
AFTER_CLAUSE = (END, "and", "or", "then", "with", ",", ")")


class RuleReader:
    def __init__(self, draft: Draft, is_dialect_sure: bool = True) -> None:
        self.dialect, self.is_dialect_sure = draft.dialect, is_dialect_sure
        self.outputs = {variable.name: variable for variable in draft.outputs}
        self.variables = self.outputs | {variable.name: variable for variable in draft.inputs}
        self.known: dict[tuple[str, ...], Clause] = {}  # premises, by their words

    def rule(self, words: Words) -> Rule:
        words.expect("if")
        premise = self.premise(words, 0)
        words.expect("then", "AND, OR or THEN")
        conclusions = [self.conclusion(words)]
        while words.accept("and") or words.accept(","):
            conclusions.append(self.conclusion(words))
        weight = words.number() if words.accept("with") else 1.0
        if not 0 <= weight <= 1:
            raise LineError(words.line, f"a rule's weight must be from 0 to 1, not {weight:g}.")
        words.expect(END, "the end of the rule")
        return Rule(premise, tuple(conclusions), weight)

    def premise(self, words: Words, depth: int) -> Premise:
        alternatives: list[Premise] = []
        operands = [self.operand(words, depth)]
        while (operator := words.keys[words.at]) in ("and", "or"):
            words.at += 1
            if operator == "or":
                alternatives.append(joined("and", operands))
                operands = []
            elif alternatives and not self.is_dialect_sure:
                raise LineError(
                    words.line,
                    "the standard reads 'a OR b AND c' as 'a OR (b AND c)', but jFuzzyLogic as "
                    f"'(a OR b) AND c'. Add brackets, or pass {spelled('dialect', 'iec')} or "
                    f"{spelled('dialect', 'jfuzzylogic')}.",
                )
            elif alternatives and self.dialect == JFUZZYLOGIC:  # It works from left to right.
                operands, alternatives = [joined("or", [*alternatives, *operands])], []
                depth += 1
            operands.append(self.operand(words, depth))
        return joined("or", [*alternatives, joined("and", operands)])

    def operand(self, words: Words, depth: int) -> Premise:
        if depth > DEEPEST:
            raise LineError(words.line, f"brackets and NOT may nest at most {DEEPEST} deep.")
        first = words.at
        phrase = tuple(words.words[first : first + 3])
        if phrase in self.known and words.keys[first + 3] in AFTER_CLAUSE:
            words.at += 3
            return self.known[phrase]
        if words.accept("("):
            premise = self.premise(words, depth + 1)
            words.expect(")", "AND, OR or ')'")
            return premise
        if words.peek(1) != "is" and words.accept("not"):
            return Compound("not", (self.operand(words, depth + 1),))
        clause = self.clause(words, self.variables, "a variable")
        if words.at == first + 3:
            self.known[phrase] = clause
        return clause

    def conclusion(self, words: Words) -> Clause:
        is_bracketed = words.accept("(")
        clause = self.clause(words, self.outputs, "an output")
        if is_bracketed:
            words.expect(")")
        if clause.term == ANY:
            raise LineError(words.line, "a rule cannot conclude 'any'.")
        return clause

    def clause(self, words: Words, variables: Mapping[str, DraftVariable], role: str) -> Clause:
        variable = variables[self.name(words, variables, role)]
        words.expect("is")
        hedges = []
        while words.peek() in HEDGES and words.peek(1) not in AFTER_CLAUSE:
            hedges.append(words.take("a hedge").lower())
        if len(hedges) > DEEPEST:
            raise LineError(words.line, f"a clause may have at most {DEEPEST} hedges.")
        if set(hedges) - {"not"} and self.dialect != FUZZYLITE:
            advice = f"Pass {spelled('dialect', 'fuzzylite')}."
            raise LineError(words.line, f"only fuzzylite has hedges. {advice}")
        if self.dialect == FUZZYLITE and "any" not in variable.terms and words.accept("any"):
            return Clause(variable.name, ANY, tuple(hedges))
        term = self.name(words, variable.terms, f"a term of {variable.name!r:.60}")
        return Clause(variable.name, term, tuple(hedges))

    def name(self, words: Words, names: Mapping[str, Any], role: str) -> str:
        line, word = words.line, words.take(role)
        if word in names:
            return word
        alike = [name for name in names if name.lower() == word.lower()]  # FCL ignores case.
        if len(alike) != 1:
            raise LineError(line, f"{word!r:.60} is not {role}. {suggestion(word, names)}")
        return alike[0]
