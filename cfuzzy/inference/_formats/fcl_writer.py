"""Writes the Fuzzy Control Language, as the standard, jFuzzyLogic or fuzzylite has it."""

from collections.abc import Iterator

from cfuzzy._norms import DUALS, T_NORM_OF
from cfuzzy.inference._formats import export, fll_writer, vocabulary
from cfuzzy.inference._formats.description import Description
from cfuzzy.inference._formats.dialects import repeats_a_term
from cfuzzy.inference._formats.export import Inexpressible, Naming, NoSuchWord, Written, number_text
from cfuzzy.inference._formats.spelling import ToolTraits, points, spell
from cfuzzy.inference._formats.vocabulary import FCL_KEYS, FUZZYLITE, IEC, JFUZZYLOGIC, LABELS
from cfuzzy.inference._rules import Clause, Premise, Rule
from cfuzzy.inference._variables import Linear, Variable

KEYWORDS = frozenset(
    """abs accu act and asum bdif bsum coa cog cogf cogs cos cosine default defuzzify dmax dmin
    dsigm einstein end_defuzzify end_function_block end_fuzzify end_options end_ruleblock end_var
    exp function function_block fuzzify gauss gauss2 gbell hamacher if is lm ln log max method min
    mm nc nipmax nipmin not nsum options or probor prod range real rm rule ruleblock sigm sin
    singletons sum tan term then trape trian var var_input var_output with""".split()  # noqa: SIM905
)
NAMING = Naming(r"[^A-Za-z0-9_]|__+|_$", KEYWORDS, is_identifier=True, ignores_case=True)
FUZZYLITE_NAMING = NAMING._replace(keywords=KEYWORDS | fll_writer.KEYWORDS)


def write_fcl(description: Description, dialect: str | None) -> Written:
    def write(target: str) -> Written:
        notes: list[str] = []
        export.check_unclipped(description)
        naming = FUZZYLITE_NAMING if target == FUZZYLITE else NAMING
        ready = fll_writer.prepared(description, naming, notes)
        if target == FUZZYLITE:
            return Written(list(_fuzzylite_lines(ready, notes)), notes)
        return Written(list(_standard_lines(ready, target, is_chosen=dialect is not None)), notes)

    dialects = [dialect] if dialect else vocabulary.FCL_DIALECTS
    return export.first_that_fits(write, dialects, "An FCL file")[0]


def _range(variable: Variable) -> str:
    return f"({' .. '.join(map(number_text, variable.range))})"


def _points(pairs: list[tuple[float, float]]) -> str:
    return " ".join(f"({number_text(x)}, {number_text(degree)})" for x, degree in pairs)


def _declarations(description: Description, has_range_comments: bool) -> Iterator[str]:
    yield from (f"FUNCTION_BLOCK {description.options['name'] or 'system'}", "", "VAR_INPUT")
    for variable in description.inputs:
        yield f"  {variable.name} : REAL;" + f" (* RANGE{_range(variable)} *)" * has_range_comments
    yield from ("END_VAR", "", "VAR_OUTPUT")
    yield from (f"  {variable.name} : REAL;" for variable in description.outputs)
    yield from ("END_VAR", "")


def _fuzzylite_lines(description: Description, notes: list[str]) -> Iterator[str]:
    kind, inputs, outputs, rules, _ = description
    aggregation = export.effective_aggregation(description)
    if kind != "mamdani" and aggregation != "sum":
        raise Inexpressible(f"a Sugeno system with aggregation={aggregation!r}")
    methods = vocabulary.FCL_METHODS[FUZZYLITE]
    words = export.method_words(
        description,
        methods,
        aggregation=aggregation,
        defuzzifier=fll_writer.defuzzifier(description, notes),
    )
    yield "// Written by cfuzzy for fuzzylite 6."
    yield from _declarations(description, has_range_comments=False)
    for section, variables in ("FUZZIFY", inputs), ("DEFUZZIFY", outputs):
        for variable in variables:
            yield from (f"{section} {variable.name}", f"  RANGE := {_range(variable)};")
            terms = fll_writer.spelled_terms(description, variable, vocabulary.FLL_SHAPES)
            for name, shape, p in terms:
                text = " ".join([shape] * (shape != "Constant") + list(map(number_text, p)))
                if shape == "Discrete":
                    text = _points(list(zip(p[::2], p[1::2], strict=True)))
                yield f"  TERM {name} := {text};"
            if section == "DEFUZZIFY":
                yield f"  METHOD : {words['defuzzifier']};"
                if kind == "mamdani":
                    yield f"  ACCU : {words['aggregation']};"
                yield f"  DEFAULT := {fll_writer.default_text(variable)};"
            yield from (f"END_{section}", "")
    yield "RULEBLOCK rules"
    for method in ("conjunction", "disjunction", "implication")[: 2 + (kind == "mamdani")]:
        yield f"  {FCL_KEYS[method]} : {words[method]};"
    texts = export.each_rule(
        rules, lambda rule: list(map(fll_writer.rule_text, fll_writer.in_its_hedges(rule, kind)))
    )
    yield from (f"  RULE {index} : {text}" for index, text in enumerate(texts, 1))
    yield from ("END_RULEBLOCK", "", "END_FUNCTION_BLOCK")


def _standard_lines(description: Description, dialect: str, is_chosen: bool) -> Iterator[str]:
    kind, inputs, outputs, rules, _ = description
    if kind == "tsukamoto":
        raise Inexpressible("a Tsukamoto system")
    words = _standard_methods(description, dialect)
    if words["aggregation"] == "NSUM" and not is_chosen:  # The best-known readers bound it at 1.
        raise NoSuchWord("aggregation='sum'")
    names = [variable.name for variable in inputs]
    yield f"(* Written by cfuzzy for {LABELS[dialect]}. *)"
    yield from _declarations(description, has_range_comments=True)
    for section, variables in ("FUZZIFY", inputs), ("DEFUZZIFY", outputs):
        for variable in variables:
            yield f"{section} {variable.name}"
            has_functions = any(isinstance(term, Linear) for term in variable.terms.values())
            for name in variable.terms:
                if has_functions and dialect == JFUZZYLOGIC:
                    yield f"  TERM {name} := FUNCTION {_formula(variable[name], names)};"
                else:
                    yield f"  TERM {name} := {_standard_term(variable, name, dialect)};"
            if section == "DEFUZZIFY":
                yield f"  METHOD : {'COGF' if has_functions else words['defuzzifier']};"
                if variable.default is not None:
                    yield f"  DEFAULT := {number_text(variable.default)};"
                if variable.range[0] < variable.range[1]:
                    yield f"  RANGE := {_range(variable)};"
            yield from (f"END_{section}", "")
    yield "RULEBLOCK rules"
    for method in "conjunction", "disjunction", "implication", "aggregation":
        yield f"  {FCL_KEYS[method]} : {words[method]};"
    texts = export.each_rule(rules, _standard_rule)
    yield from (f"  RULE {index} : {text};" for index, text in enumerate(texts, 1))
    yield from ("END_RULEBLOCK", "", "END_FUNCTION_BLOCK")


def _standard_methods(description: Description, dialect: str) -> dict[str, str]:
    options, used = description.options, export.operators_in(description.rules)
    pairs = DUALS | vocabulary.JFUZZYLOGIC_PAIRS
    conjunction = options["conjunction"]
    if "conjunction" not in used:
        conjunction = (T_NORM_OF | vocabulary.JFUZZYLOGIC_PAIRS)[options["disjunction"]]
    if len(used) == 2 and pairs[conjunction] != options["disjunction"]:
        raise Inexpressible(f"the norms {conjunction!r} and {options['disjunction']!r} together")
    aggregation = export.effective_aggregation(description)
    if export.has_equal_conclusions(description):
        if aggregation != "sum":
            raise Inexpressible(f"equal terms that aggregation={aggregation!r} keeps apart")
    elif description.kind == "sugeno" and not repeats_a_term(description.rules):
        aggregation = "max"  # which every reader has, and which has nothing to join
    return export.method_words(
        description,
        vocabulary.FCL_METHODS[dialect],
        conjunction=conjunction,
        disjunction=pairs[conjunction],
        aggregation=aggregation,
    )


def _standard_term(variable: Variable, name: str, dialect: str) -> str:
    term = variable[name]
    if isinstance(term, float):
        return number_text(term)
    if vertices := getattr(term, "vertices", None):
        return _points(points(vertices))
    is_overlapped = getattr(term, "kind", "") == "two_sided_gaussian" and not term.core
    if dialect == IEC or is_overlapped:
        raise Inexpressible(f"term {name!r} of {variable.name!r}, which is {term!r:.80}")
    shape, p = spell(
        variable, name, ToolTraits(vocabulary.JFUZZYLOGIC_SHAPES, drops_negatives=True)
    )
    return " ".join([shape, *map(number_text, p)])


def _formula(term: Linear | float, names: list[str]) -> str:
    if not isinstance(term, Linear):
        return f"({number_text(term)})"
    pairs = zip(names, term.coefficients, strict=True)
    products = [f"({name} * {number_text(value)})" for name, value in pairs if value]
    return " + ".join([*products, f"({number_text(term.constant)})"])


def _standard_rule(rule: Rule) -> list[str]:
    if any(clause.hedges for clause in rule.conclusions):
        raise NoSuchWord("'not' or a hedge on a conclusion")
    conclusions = ", ".join(map(_standard_premise, rule.conclusions))
    weight = "" if rule.weight == 1 else f" WITH {number_text(rule.weight)}"
    return [f"IF {_standard_premise(rule.premise)} THEN {conclusions}{weight}"]


def _standard_premise(premise: Premise) -> str:
    if isinstance(premise, Clause):
        if premise.hedges not in ((), ("not",)):
            raise NoSuchWord("hedges")
        return f"{premise.variable} IS {'NOT ' * len(premise.hedges)}{premise.term}"
    parts = [
        _standard_premise(part) if isinstance(part, Clause) else f"({_standard_premise(part)})"
        for part in premise.operands
    ]
    if premise.operator == "not":
        return f"NOT {parts[0]}"
    return f" {premise.operator.upper()} ".join(parts)
