"""Writes fuzzylite's FLL, and holds what else is written in fuzzylite's terms."""

import math
from collections.abc import Iterator

from cfuzzy.inference._formats import export
from cfuzzy.inference._formats.description import Description
from cfuzzy.inference._formats.export import Inexpressible, Naming, NoSuchWord, Written, number_text
from cfuzzy.inference._formats.fuzzylite_rules import ON_STRENGTH
from cfuzzy.inference._formats.spelling import ToolTraits, spell, spell_invertible
from cfuzzy.inference._formats.vocabulary import FLL_METHODS, FLL_SHAPES, FUZZYLITE, Shapes
from cfuzzy.inference._rules import Clause, Premise, Rule, power_of
from cfuzzy.inference._variables import Variable

# It parses a premise as a formula, so the names of its functions are taken too.
KEYWORDS = frozenset(
    """if is then and or with not any very somewhat extremely seldom abs acos acosh asin asinh atan
    atan2 atanh ceil cos cosh eq exp fabs floor fmod ge gt le log log10 log1p lt max min neq pi pow
    round sin sinh sqrt tan tanh""".split()  # noqa: SIM905
)
NAMING = Naming(r"[^A-Za-z0-9_]", KEYWORDS, is_identifier=True)
SAMPLES = 1000  # that fuzzylite takes of a Mamdani output


def write_fll(description: Description) -> Written:
    def write(_: str) -> Written:
        notes: list[str] = []
        return Written(list(_lines(prepared(description, NAMING, notes), notes)), notes)

    return export.first_that_fits(write, [FUZZYLITE], "An FLL file")[0]


def prepared(description: Description, naming: Naming, notes: list[str]) -> Description:
    return export.prepared(export.without_singletons(description), naming, notes)


def defuzzifier(description: Description, notes: list[str]) -> str:
    """The method in fuzzylite's sense, with a note where version 6 gives other numbers."""
    ours: str = description.options["defuzzifier"]
    kinds = {getattr(term, "kind", "") for v in description.outputs for term in v.terms.values()}
    if description.kind == "tsukamoto" and kinds & {"s_curve", "z_curve", "concave"}:
        notes.append("fuzzylite 6.0 misplaces Tsukamoto conclusions on S, Z and concave curves.")
    if ours == "mom":
        notes.append("Where separate maxima are equally high, fuzzylite 6 uses only the first.")
    return "mom" if ours == "mom-first" else ours


def spelled_terms(
    description: Description, variable: Variable, shapes: Shapes
) -> Iterator[tuple[str, str, list[float]]]:
    traits = ToolTraits(shapes, has_heights=True)
    inverted = set()
    if description.kind == "tsukamoto" and variable in description.outputs:
        inverted = {clause[:2] for rule in description.rules for clause in rule.conclusions}
    for name in variable.terms:
        speller = spell_invertible if (variable.name, name) in inverted else spell
        yield name, *speller(variable, name, traits)


def in_its_hedges(rule: Rule, kind: str) -> list[Rule]:
    """The rule with fuzzylite's hedges. Those on a conclusion carry over, so each stands alone."""
    premise = _premise(rule.premise)
    if not any(clause.hedges for clause in rule.conclusions):
        return [rule._replace(premise=premise)]
    if kind != "sugeno":
        raise NoSuchWord("'not' or a hedge on a fuzzy conclusion")
    conclusions = [
        clause._replace(hedges=tuple(ON_STRENGTH.get(word, word) for word in _hedges(clause)))
        for clause in rule.conclusions
    ]
    return [Rule(premise, (clause,), rule.weight) for clause in conclusions]


def default_text(output: Variable) -> str:
    return "nan" if output.default is None else number_text(output.default)


def rule_text(rule: Rule) -> str:
    conclusions = " and ".join(map(_text, rule.conclusions))
    weight = "" if rule.weight == 1 else f" with {number_text(rule.weight)}"
    return f"if {_text(rule.premise)} then {conclusions}{weight}"


def _premise(premise: Premise) -> Premise:
    if isinstance(premise, Clause):
        return premise._replace(hedges=_hedges(premise)) if premise.hedges else premise
    if premise.operator == "not":
        raise Inexpressible("'not' before brackets, unless 'and' and 'or' are dual norms")
    return premise._replace(operands=tuple(map(_premise, premise.operands)))


def _hedges(clause: Clause) -> tuple[str, ...]:
    words: list[str] = []
    for hedge in clause.hedges:
        if hedge in ("not", "intensely"):
            words.append("not" if hedge == "not" else "extremely")
        elif (doublings := math.log2(power_of(hedge))).is_integer():
            words += ["very" if doublings > 0 else "somewhat"] * int(abs(doublings))
        else:
            raise NoSuchWord(f"a hedge of power {power_of(hedge):g}")
    return tuple(words)


def _text(premise: Premise) -> str:
    if isinstance(premise, Clause):
        return " ".join([premise.variable, "is", *map(str, premise.hedges), premise.term])
    parts = [_text(p) if isinstance(p, Clause) else f"({_text(p)})" for p in premise.operands]
    return f" {premise.operator} ".join(parts)


def _lines(description: Description, notes: list[str]) -> Iterator[str]:
    kind, inputs, outputs, rules, options = description
    if not rules:
        raise Inexpressible("a system without rules")
    aggregation = export.effective_aggregation(description)
    words = export.method_words(
        description,
        FLL_METHODS,
        aggregation=aggregation,
        defuzzifier=defuzzifier(description, notes),
    )
    if kind != "mamdani":
        words["implication"] = "none"
        words["aggregation"] = "none" if aggregation == "sum" else words["aggregation"]
    detail = {"mamdani": SAMPLES, "sugeno": "TakagiSugeno", "tsukamoto": "Tsukamoto"}[kind]
    is_pooled = kind != "mamdani" and aggregation != "sum"
    if is_pooled:
        notes.append("pyfuzzylite 8 applies a Sugeno aggregation, but fuzzylite 6 ignores it.")
    # Our own reader heeds the version.
    tool = "pyfuzzylite 8" if is_pooled or options["defuzzifier"] == "mom" else "fuzzylite 6"
    yield from (f"# Written by cfuzzy for {tool}.", f"Engine: {options['name']}")
    for role, variables in ("Input", inputs), ("Output", outputs):
        for variable in variables:
            is_locked = role == "Input" and options["clip"] is not False
            yield from (f"{role}Variable: {variable.name}", "  enabled: true")
            yield f"  range: {' '.join(map(number_text, variable.range))}"
            yield f"  lock-range: {str(is_locked).lower()}"
            if role == "Output":
                yield f"  aggregation: {words['aggregation']}"
                yield f"  defuzzifier: {words['defuzzifier']} {detail}"
                yield f"  default: {default_text(variable)}"
                yield "  lock-previous: false"
            for name, shape, p in spelled_terms(description, variable, FLL_SHAPES):
                yield f"  term: {name} {shape} {' '.join(map(number_text, p))}"
    yield from ("RuleBlock: rules", "  enabled: true")
    for method in "conjunction", "disjunction", "implication":
        yield f"  {method}: {words[method]}"
    yield "  activation: General"
    yield from export.each_rule(
        rules, lambda rule: [f"  rule: {rule_text(part)}" for part in in_its_hedges(rule, kind)]
    )
