"""Reads rules from text. Signs such as `==` and `=>` arrive as the keywords that they stand for.

rule       = "if" premise [","] "then" (effects | "nothing") [weight]
effects    = conclusion {("and" | ",") conclusion}
premise    = both {"or" both}
both       = operand {"and" operand}
operand    = "not" operand | "(" premise ")" | "always" | clause
conclusion = clause | "(" clause ")"
clause     = name "is" {"not" | hedge} name ["^" number]
weight     = "with" number | "(" number ")"
"""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

from cfuzzy._names import suggestion
from cfuzzy.inference._rules import (
    ALWAYS,
    HEDGE_WORDS,
    Clause,
    Compound,
    Premise,
    Rule,
    joined,
    quoted,
)
from cfuzzy.inference._tokens import END, Tokens
from cfuzzy.inference._variables import Variable

PUNCTUATION = frozenset([END, *"(),;^"])
AFTER_NAME = PUNCTUATION | {"and", "or", "then", "with", "if"}
AFTER_CLAUSE = AFTER_NAME - {"^"}
MOST_WORDS = 40  # in a name or a run of hedges
DEEPEST = 100
_new = tuple.__new__  # makes a named tuple in half the time that its class takes


@functools.lru_cache(1024)
def _shared_tuple(conclusion: Clause) -> tuple[Clause]:
    """Shared between rules, since each new tuple is work for the garbage collector."""
    return (conclusion,)


class _Phrases(dict[str, Any]):
    """The clause that three words such as "a is low" make, or None if they need parsing."""

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self.variables = variables

    def __missing__(self, phrase: str) -> Clause | None:
        name, _, term = phrase.partition(" is ")
        is_known = name in self.variables and term in self.variables[name].terms
        is_plain = is_known and (quoted(name), quoted(term)) == (name, term)
        return self.setdefault(phrase, Clause(name, term) if is_plain else None)


class Parser:
    """Parses rules over given variables, and remembers the clauses that it has met."""

    def __init__(self, inputs: Sequence[Variable], outputs: Sequence[Variable]) -> None:
        self.variables = {
            "input": {variable.name: variable for variable in inputs},
            "output": {variable.name: variable for variable in outputs},
        }
        self.phrases = {role: _Phrases(variables) for role, variables in self.variables.items()}

    @functools.cached_property
    def tokens(self) -> Tokens:
        variables = [*self.variables["input"].values(), *self.variables["output"].values()]
        return Tokens(name for variable in variables for name in (variable.name, *variable.terms))

    def rules(self, text: str, first_number: int) -> Iterator[Rule]:
        """A rule may run over several lines, and a line may hold several rules."""
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        has_lines = "\n" in text
        number, line = first_number, 1
        for part in re.split(r"\n(?=[ \t]*+if )", text) if has_lines else [text]:
            if rule := self.plain_rule(part):
                yield rule
                number += 1
            else:
                tokens = self.tokens
                tokens.start(part, "", line if has_lines else None)
                while tokens.keys[tokens.at] != END:
                    if not tokens.accept(";"):
                        tokens.where = f"Rule {number}"
                        yield self.rule()
                        number += 1
            line += 1 + part.count("\n")

    def plain_rule(self, text: str) -> Rule | None:
        """A short cut for "if a is b and ... then c is d", of which large systems are made."""
        before, _, after = text.strip().partition(" then ")
        if before[:3] == "if " and (conclusion := self.phrases["output"][after]):
            premises = tuple(map(self.phrases["input"].__getitem__, before[3:].split(" and ")))
            if all(premises):
                premise = _new(Compound, ("and", premises)) if len(premises) > 1 else premises[0]
                return _new(Rule, (premise, _shared_tuple(conclusion), 1.0))
        return None

    def cell(self, text: str, role: str, variable: str, where: str) -> Clause:
        """The clause for a table's cell, which holds what would follow `is`."""
        if text in self.variables[role][variable].terms:
            return Clause(variable, text)
        self.tokens.start(text, where)
        clause = self.term(self.variables[role][variable], [])
        self.tokens.expect(END, "nothing more")
        return clause

    def rule(self) -> Rule:
        tokens = self.tokens
        if not tokens.accept("if") and tokens.at not in tokens.symbolic:
            tokens.fail_wanting("'if'")
        premise = self.premise(0)
        tokens.accept(",")
        tokens.expect("then", "'and', 'or' or 'then'")
        is_idle = tokens.keys[tokens.at] == "nothing" and not self.variable_ahead("output")
        conclusions = [] if is_idle and tokens.accept("nothing") else [self.conclusion()]
        while conclusions and (tokens.accept("and") or tokens.accept(",")):
            conclusions.append(self.conclusion())
        weight = 1.0
        bracketed = tokens.at not in tokens.symbolic and tokens.accept("(")
        if bracketed or tokens.accept("with"):
            weight = tokens.number("a weight from 0 to 1", 0, 1)
            if bracketed:
                tokens.expect(")", "')'")
        if tokens.keys[tokens.at] not in (END, ";", "if") and tokens.at not in tokens.symbolic:
            tokens.fail_wanting("'and', 'with' or the 'if' of another rule")
        return Rule(premise, tuple(conclusions), weight)

    def premise(self, depth: int) -> Premise:
        tokens = self.tokens
        alternatives, operands = [], []
        while True:
            operands.append(self.known_clause("input") or self.operand(depth))
            key = tokens.keys[tokens.at]
            if key != "and":
                alternatives.append(joined("and", operands))
                if key != "or":
                    return joined("or", alternatives)
                operands = []
            tokens.at += 1

    def operand(self, depth: int) -> Premise:
        tokens = self.tokens
        if depth > DEEPEST:
            tokens.fail(f"brackets and 'not' may nest at most {DEEPEST} deep.")
        if tokens.accept("("):
            premise = self.premise(depth + 1)
            tokens.expect(")", "'and', 'or' or ')'")
            return premise
        if tokens.keys[tokens.at] in ("not", "always") and not self.variable_ahead("input"):
            if tokens.accept("always"):
                return ALWAYS
            tokens.at += 1
            return Compound("not", (self.operand(depth + 1),))
        return self.clause("input")

    def conclusion(self) -> Clause:
        bracketed = self.tokens.accept("(")
        clause = self.known_clause("output") or self.clause("output")
        if bracketed:
            self.tokens.expect(")", "')'")
        return clause

    def known_clause(self, role: str) -> Clause | None:
        tokens = self.tokens
        at = tokens.at
        if tokens.keys[at + 1] != "is" or tokens.keys[at + 3] not in AFTER_CLAUSE:
            return None
        clause: Clause | None = self.phrases[role][" ".join(tokens.words[at : at + 3])]
        if clause:
            tokens.at += 3
        return clause

    def variable_ahead(self, role: str) -> tuple[Variable, int] | None:
        """The variable that the coming words name, and the position of the `is` after them."""
        tokens = self.tokens
        for end in range(tokens.at + 1, tokens.at + MOST_WORDS):
            if tokens.keys[end - 1] in PUNCTUATION:
                break
            if tokens.keys[end] == "is" and tokens.name(tokens.at, end) in self.variables[role]:
                return self.variables[role][tokens.name(tokens.at, end)], end
        return None

    def clause(self, role: str) -> Clause:
        tokens = self.tokens
        first = tokens.at
        variable, verb = self.variable_ahead(role) or self.fail_on_variable(role)
        tokens.at = verb + 1
        clause = self.term(variable, ["not"] if tokens.words[verb] in ("~=", "!=") else [])
        if tokens.at == first + 3:
            self.phrases[role][" ".join(tokens.words[first : tokens.at])] = clause
        return clause

    def term(self, variable: Variable, hedges: list[str | float]) -> Clause:
        tokens = self.tokens
        if tokens.keys[tokens.at] in PUNCTUATION:
            tokens.fail_wanting(f"a term of {variable.name!r}")
        last = self.end_of_name()
        # A term that is itself called "very high" wins over the hedge.
        while not (end := self.longest_term(variable.terms, last)):
            if tokens.at + 1 >= last or tokens.keys[tokens.at] not in HEDGE_WORDS:
                name = tokens.name(tokens.at, last)
                advice = self.other_owner(name) + suggestion(name, variable.terms)
                tokens.fail(f"{variable.name!r} has no term {name!r:.60}. {advice}")
            hedges.append(tokens.keys[tokens.at])
            tokens.at += 1
        name, tokens.at = tokens.name(tokens.at, end), end
        if tokens.accept("^"):
            hedges.append(tokens.number("a power from 0.001 to 1000", 0.001, 1000))
        return Clause(variable.name, name, tuple(hedges))

    def end_of_name(self, stops: frozenset[str] = AFTER_NAME) -> int:
        tokens = self.tokens
        for end in range(tokens.at + 1, tokens.at + MOST_WORDS):
            if tokens.keys[end] in stops or end in tokens.symbolic:
                break
        return end

    def longest_term(self, terms: Mapping[str, object], last: int) -> int | None:
        first = self.tokens.at
        ends = range(last, first, -1)
        return next((end for end in ends if self.tokens.name(first, end) in terms), None)

    def other_owner(self, term: str) -> str:
        """A sentence with a variable that has this term, if there is one."""
        for variables in self.variables.values():
            for name, variable in variables.items():
                if term in variable.terms:
                    return f"It is a term, as in: {Clause(name, term)}. "
        return ""

    def fail_on_variable(self, role: str) -> NoReturn:
        tokens = self.tokens
        if tokens.keys[tokens.at] in AFTER_CLAUSE:
            tokens.fail_wanting(f"the name of an {role}")
        end = self.end_of_name(AFTER_CLAUSE | {"is"})
        name = tokens.name(tokens.at, end if tokens.keys[end] == "is" else tokens.at + 1)
        if name in self.variables[role]:
            tokens.at += 1
            tokens.fail_wanting("'is'")
        other = "output" if role == "input" else "input"
        problem = f"is not an {role}" + f" but an {other}" * (name in self.variables[other])
        advice = self.other_owner(name) + suggestion(name, self.variables[role])
        tokens.fail(f"{name!r:.60} {problem}. {advice}")
