"""What the writers share: a description restated in the fewest features, under a tool's names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfuzzy import sets
from cfuzzy._norms import DUALS
from cfuzzy._options import spelled
from cfuzzy.inference._cells import is_singleton
from cfuzzy.inference._formats.description import Description
from cfuzzy.inference._formats.dialects import by_value, repeats_a_term, with_terms
from cfuzzy.inference._formats.terms import INF
from cfuzzy.inference._formats.text import distinct
from cfuzzy.inference._formats.vocabulary import LABELS, Methods, word_for
from cfuzzy.inference._rules import ALWAYS, Clause, Compound, Premise, Rule
from cfuzzy.inference._variables import Linear, Variable, linear


class Inexpressible(Exception):
    """What a system has that a format has not, and what to do about it."""

    def __init__(self, what: str, advice: str = "system.save keeps any system whole.") -> None:
        self.what, self.advice = what, advice


class NoSuchWord(Inexpressible):
    """A hedge or a norm that the tool lacks."""


class Naming(NamedTuple):
    """The names that a tool takes."""

    forbidden: str  # a pattern
    keywords: frozenset[str] = frozenset()
    is_identifier: bool = False  # A name starts with a letter, and no two variables share one.
    ignores_case: bool = False

    def allowed(self, names: Sequence[str], stem: str) -> list[str]:
        return distinct([self._allowed(name, stem) for name in names], stem, self.ignores_case)

    def _allowed(self, name: str, stem: str) -> str:
        if re.search(self.forbidden, name):
            name = "_".join(filter(None, re.split(self.forbidden, name)))
        if self.is_identifier and name and not name[0].isalpha():
            return f"{stem}_{name.lstrip('_')}"
        is_keyword = (name.lower() if self.ignores_case else name) in self.keywords
        return f"{name}_{stem}" if is_keyword else name


class Written(NamedTuple):
    lines: list[str]
    notes: list[str]  # for a warning


def first_that_fits(
    write: Callable[[str], Written], dialects: Sequence[str], file: str
) -> tuple[Written, Inexpressible | None]:
    """The file in the first dialect that can hold the system, and why the very first could not."""
    reasons: list[Inexpressible] = []
    for dialect in dialects:
        try:
            return write(dialect), reasons[0] if reasons else None
        except Inexpressible as reason:
            reasons.append(reason)
    whats = dict.fromkeys(reason.what for reason in reasons)
    if len(whats) == 1 and len(dialects) > 1:
        raise ValueError(f"{file} cannot hold {reasons[0].what}. {reasons[0].advice}")
    parts = [
        f"for {LABELS[d]} cannot hold {r.what}" for d, r in zip(dialects, reasons, strict=True)
    ]
    raise ValueError(f"{file} {'; one '.join(parts)}. {reasons[0].advice}")


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def prepared(description: Description, naming: Naming, notes: list[str]) -> Description:
    """The same system with no idle rule, no "always", and "not" on clauses where possible."""
    first, *others = description.inputs
    everywhere = Clause(first.name, distinct([*first.terms, "anything"], "")[-1])
    options = description.options
    is_dual = DUALS[options["conjunction"]] == options["disjunction"]

    def plain(premise: Premise, is_negated: bool) -> Premise:
        if premise == ALWAYS:
            terms[everywhere.term], premise = sets.trapezoid(-INF, -INF, INF, INF), everywhere
        if isinstance(premise, Clause):
            return _negated(premise) if is_negated else premise
        operator, operands = premise
        if operator == "not":
            return plain(operands[0], not is_negated)
        if is_negated and not is_dual:
            return Compound("not", (plain(premise, False),))
        if is_negated:  # De Morgan's laws
            operator = "or" if operator == "and" else "and"
        return Compound(operator, tuple(plain(operand, is_negated) for operand in operands))

    terms = dict(first.terms)
    rules = [
        r._replace(premise=plain(r.premise, False)) for r in description.rules if r.conclusions
    ]
    inputs = (with_terms(first, terms), *others)
    return _renamed(description._replace(inputs=inputs, rules=tuple(rules)), naming, notes)


def _negated(clause: Clause) -> Clause:
    hedges = clause.hedges
    return clause._replace(hedges=hedges[1:] if hedges[:1] == ("not",) else ("not", *hedges))


def _renamed(description: Description, naming: Naming, notes: list[str]) -> Description:
    """Linear terms also get a coefficient for each input, in order."""
    kind, inputs, outputs, rules, options = description
    input_names, output_names = [v.name for v in inputs], [v.name for v in outputs]
    new_names = naming.allowed(input_names, "input") + naming.allowed(output_names, "output")
    if naming.is_identifier:
        new_names = distinct(new_names, "", naming.ignores_case)
    (name,) = naming.allowed([options["name"]], "system") if options["name"] else [""]
    changes = [(options["name"], name)]
    variables = []
    clauses: list[dict[tuple[str, str], tuple[str, str]]] = [{}, {}]  # in premises, in conclusions
    for index, (variable, new) in enumerate(zip(inputs + outputs, new_names, strict=True)):
        pairs = list(zip(variable.terms, naming.allowed(list(variable.terms), "term"), strict=True))
        changes += [(variable.name, new), *pairs]
        terms = {}
        for old, fresh in pairs:
            term = terms[fresh] = variable[old]
            if isinstance(term, Linear):
                terms[fresh] = linear(term._in_order(input_names, old), term.constant)
            clauses[index >= len(inputs)][variable.name, old] = new, fresh
        variables.append(Variable(new, variable.range, terms, default=variable.default))
    if changed := [
        f"{old!r:.60} to {new!r:.60}" for old, new in dict.fromkeys(changes) if old != new
    ]:
        more = ", ..." * (len(changed) > 12)
        notes.append(
            f"Names that the tool would not take were changed: {', '.join(changed[:12])}{more}."
        )
        rules = tuple(
            Rule(
                _with_names(premise, clauses[0]),
                tuple(Clause(*clauses[1][clause[:2]], clause.hedges) for clause in conclusions),
                weight,
            )
            for premise, conclusions, weight in rules
        )
    inputs, outputs = tuple(variables[: len(inputs)]), tuple(variables[len(inputs) :])
    return Description(kind, inputs, outputs, rules, {**options, "name": name})


def _with_names(premise: Premise, names: dict[tuple[str, str], tuple[str, str]]) -> Premise:
    if isinstance(premise, Clause):
        return Clause(*names[premise[:2]], premise.hedges)
    return premise._replace(operands=tuple(_with_names(part, names) for part in premise.operands))


def without_singletons(description: Description, n_points: int | None = None) -> Description:
    """Tools sample a Mamdani output, and would miss singletons that lie between their `n_points`.

    The centroid of singletons is a Sugeno system's average, so that is written instead.
    """
    kind, inputs, outputs, rules, options = description
    concluded = {clause for rule in rules for clause in rule.conclusions}
    by_name = {variable.name: variable for variable in outputs}
    missed = [
        clause
        for clause in concluded
        if is_singleton(term := by_name[clause.variable][clause.term])
        and not _is_sampled(term.vertices[0][0], by_name[clause.variable].range, n_points)
    ]
    if kind != "mamdani" or not missed:
        return description
    terms = [term for variable in outputs for term in variable.terms.values()]
    are_points = all(is_singleton(term) and getattr(term, "height", 0) == 1 for term in terms)
    if not are_points or options["defuzzifier"] != "centroid":
        raise Inexpressible(
            f"the singleton '{min(missed)}', unless all are averaged by the centroid"
        )
    outputs = tuple(with_terms(v, {t: v[t].vertices[0][0] for t in v.terms}) for v in outputs)
    options = {**options, "defuzzifier": "weighted-average"}
    del options["implication"]
    rules = tuple(
        r._replace(conclusions=tuple(Clause(*c[:2]) for c in r.conclusions)) for r in rules
    )
    return Description("sugeno", inputs, outputs, tuple(by_value(outputs, rules)), options)


def _is_sampled(x: float, span: tuple[float, float], n_points: int | None) -> bool:
    low, high = span
    return n_points is not None and x in np.linspace(low, high, n_points)


def check_unclipped(description: Description) -> None:
    if description.options["clip"]:
        advice = f"Replace that with {spelled('clip', False)}, or write an FLL file."
        raise Inexpressible(spelled("clip", True), advice)


def effective_aggregation(description: Description) -> str:
    """The aggregation, or "sum" for a weighted system in which it has nothing to join."""
    if description.kind == "mamdani" or repeats_a_term(description.rules):
        return description.options["aggregation"]
    return "sum"


def has_equal_conclusions(description: Description) -> bool:
    """Whether different Sugeno terms have one value, so that Octave and FCL would join them."""
    rules = description.rules
    return description.kind == "sugeno" and by_value(description.outputs, rules) != list(rules)


def operators_in(rules: Iterable[Rule]) -> set[str]:
    """Which of "conjunction" and "disjunction" the rules use."""
    found = {operator for rule in rules for operator in _operators(rule.premise)}
    return {
        method for word, method in [("and", "conjunction"), ("or", "disjunction")] if word in found
    }


def _operators(premise: Premise) -> Iterator[str]:
    if isinstance(premise, Compound):
        yield premise.operator
        for operand in premise.operands:
            yield from _operators(operand)


def method_words(description: Description, methods: Methods, **changes: str) -> dict[str, str]:
    """The format's word for each method. One that nothing uses may become the format's first."""
    options = {"implication": "product", **description.options, **changes}
    unused = {"conjunction", "disjunction"} - operators_in(description.rules)
    words = {}
    for method, table in methods.items():
        word = word_for(options[method], table) or (next(iter(table)) if method in unused else None)
        if word is None:
            error = Inexpressible if method == "defuzzifier" else NoSuchWord
            advice = f"Write system.replace({method}=...) with another, or use system.save."
            raise error(f"{method}={options[method]!r}", advice)
        words[method] = word
    return words


def each_rule(rules: Iterable[Rule], write: Callable[[Rule], list[str]]) -> Iterator[str]:
    for rule in rules:
        try:
            yield from write(rule)
        except Inexpressible as reason:
            reason.what += f", as in the rule '{rule!s:.200}'"
            raise
