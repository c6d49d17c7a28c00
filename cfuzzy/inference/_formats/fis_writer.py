"""Writes a .fis file for MATLAB, Octave or fuzzylite."""

import math
from collections.abc import Iterable, Iterator

from cfuzzy._migrations import is_old_fis
from cfuzzy._options import spelled
from cfuzzy.inference._formats import export, fll_writer, vocabulary
from cfuzzy.inference._formats.description import Description
from cfuzzy.inference._formats.export import Inexpressible, Naming, NoSuchWord, Written, number_text
from cfuzzy.inference._formats.spelling import ToolTraits, spell
from cfuzzy.inference._formats.vocabulary import FUZZYLITE, LABELS, MATLAB, OCTAVE
from cfuzzy.inference._rules import Clause, Premise, Rule, power_of
from cfuzzy.inference._variables import Variable

NAMINGS = {
    MATLAB: Naming(r"['\x00-\x1f]"),  # It runs each line as code, which a quote would break into.
    OCTAVE: Naming(r"[\s=':,\[\]\x00-\x1f]"),
    FUZZYLITE: fll_writer.NAMING,
}
SAMPLES = 101  # that MATLAB and Octave take of a Mamdani output
FUZZYLITE_FRACTIONS: dict[tuple[str | float, ...], str] = {
    ("somewhat",): ".05",
    ("very",): ".2",
    ("extremely",): ".3",
    ("very", "very"): ".4",
}
Indices = dict[str, dict[str, int]]  # by variable, then by term


def write_fis(description: Description, dialect: str | None) -> Written:
    """Without a dialect, the file is MATLAB's if possible, with corners that Octave takes too."""

    def write(target: str) -> Written:
        notes: list[str] = []
        export.check_unclipped(description)
        ready = export.without_singletons(description, None if target == FUZZYLITE else SAMPLES)
        ready = export.prepared(ready, NAMINGS[target], notes)
        lines = list(_lines(ready, target, notes, needs_slopes=dialect != MATLAB))
        if target != MATLAB or is_old_fis("\n".join(lines)):  # Our own reader needs telling.
            comment = "%" if target == MATLAB else "#"
            lines.insert(0, f"{comment} Written by cfuzzy for {LABELS[target]}.")
        return Written(lines, notes)

    dialects = [dialect] if dialect else vocabulary.FIS_DIALECTS
    written, reason = export.first_that_fits(write, dialects, "A .fis file")
    if reason and not isinstance(reason, NoSuchWord):
        written.notes.append(
            f"MATLAB's .fis files cannot hold {reason.what}, so this one is for "
            f"{written.lines[0].rpartition(' for ')[2]} "
            f"Pass {spelled('dialect')} to choose without a warning."
        )
    return written


def _lines(
    description: Description, dialect: str, notes: list[str], needs_slopes: bool
) -> Iterator[str]:
    kind, inputs, outputs, rules, options = description
    if kind == "tsukamoto" and dialect != FUZZYLITE:
        raise Inexpressible("a Tsukamoto system")
    indices = _term_indices(inputs), _term_indices(outputs)
    rows = list(export.each_rule(rules, lambda rule: _rows(rule, kind, dialect, *indices)))
    words = export.method_words(
        description,
        vocabulary.FIS_METHODS[dialect],
        aggregation=_aggregation(description, dialect),
        defuzzifier=_defuzzifier(description, dialect, notes),
    )
    yield from ("[System]", f"Name='{options['name']}'", f"Type='{kind}'")
    yield f"Version={6.0 if dialect == FUZZYLITE else 2.0}"
    yield from (f"NumInputs={len(inputs)}", f"NumOutputs={len(outputs)}", f"NumRules={len(rows)}")
    yield from (f"{key}='{words[method]}'" for method, key in vocabulary.FIS_KEYS.items())
    for role, variables in ("Input", inputs), ("Output", outputs):
        for index, variable in enumerate(variables, 1):
            yield from ("", f"[{role}{index}]", f"Name='{variable.name}'")
            yield f"Range={_vector(variable.range)}"
            if role == "Output":
                yield from _default(variable, dialect)
            yield f"NumMFs={len(variable.terms)}"
            terms = _terms(description, variable, dialect, needs_slopes)
            for number, (name, shape, p) in enumerate(terms, 1):
                yield f"MF{number}='{name}':'{shape}',{_vector(p)}"
    yield from ("", "[Rules]", *rows)


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(map(number_text, values))}]"


def _aggregation(description: Description, dialect: str) -> str:
    aggregation = export.effective_aggregation(description)
    if description.kind != "sugeno":
        return aggregation
    if aggregation != "sum" and dialect != OCTAVE:
        raise Inexpressible(f"a Sugeno system with aggregation={aggregation!r}")
    if aggregation != "sum" and export.has_equal_conclusions(description):
        raise Inexpressible(f"equal terms that aggregation={aggregation!r} keeps apart")
    is_average = description.options["defuzzifier"] == "weighted-average"
    for rule in description.rules if dialect == MATLAB and is_average else ():
        if len(rule.conclusions) < len(description.outputs):
            what = f"a Sugeno rule that skips an output, such as '{rule!s:.200}'"
            advice = f"MATLAB would count it as 0. Pass {spelled('dialect', 'octave')}."
            raise Inexpressible(what, advice)
    return aggregation


def _defuzzifier(description: Description, dialect: str, notes: list[str]) -> str:
    """MATLAB ranks maxima by magnitude. That is their order too if all are on one side of 0."""
    ours: str = description.options["defuzzifier"]
    word, _, magnitude = ours.partition("-")
    if word not in ("som", "lom"):
        return fll_writer.defuzzifier(description, notes) if dialect == FUZZYLITE else ours
    if bool(magnitude) == (dialect == MATLAB) or all(v.range[0] >= 0 for v in description.outputs):
        return word
    if all(variable.range[1] <= 0 for variable in description.outputs):
        return "lom" if word == "som" else "som"
    raise Inexpressible(f"defuzzifier={ours!r} on a range with both signs")


def _default(output: Variable, dialect: str) -> Iterator[str]:
    if output.default is None or (dialect == MATLAB and output.default == sum(output.range) / 2):
        return
    if dialect != FUZZYLITE:
        raise Inexpressible(f"the default of {output.name!r}", "Write system.with_default(None).")
    yield f"Default={number_text(output.default)}"


def _terms(
    description: Description, variable: Variable, dialect: str, needs_slopes: bool
) -> Iterator[tuple[str, str, list[float]]]:
    if dialect == FUZZYLITE:
        yield from fll_writer.spelled_terms(description, variable, vocabulary.FUZZYLITE_FIS_SHAPES)
        return
    traits = ToolTraits(
        vocabulary.OCTAVE_SHAPES, needs_slopes, dialect == OCTAVE, dialect == MATLAB
    )
    for name in variable.terms:
        shape, p = spell(variable, name, traits)
        if dialect == OCTAVE and shape == "gbellmf" and p[1] % 1:
            raise Inexpressible(f"the bell {name!r} of {variable.name!r}, whose slope is not whole")
        yield name, shape, p


def _term_indices(variables: Iterable[Variable]) -> Indices:
    return {v.name: {term: index for index, term in enumerate(v.terms, 1)} for v in variables}


def _rows(rule: Rule, kind: str, dialect: str, inputs: Indices, outputs: Indices) -> list[str]:
    if dialect == MATLAB and kind == "sugeno" and any(c.hedges for c in rule.conclusions):
        raise NoSuchWord("'not' or a hedge on a Sugeno conclusion")
    rows = []
    for premise, conclusions, weight in (
        fll_writer.in_its_hedges(rule, kind) if dialect == FUZZYLITE else [rule]
    ):
        operator = "or" if getattr(premise, "operator", None) == "or" else "and"
        left = _indices(_flattened(premise, operator), inputs, dialect)
        right = _indices(conclusions, outputs, dialect)
        rows.append(f"{left}, {right} ({number_text(weight)}) : {1 + (operator == 'or')}")
    return rows


def _flattened(premise: Premise, operator: str) -> list[Clause]:
    if isinstance(premise, Clause):
        return [premise]
    if premise.operator != operator:
        raise Inexpressible(
            "'not' before brackets" if premise.operator == "not" else "both 'and' and 'or'"
        )
    return [clause for operand in premise.operands for clause in _flattened(operand, operator)]


def _indices(clauses: Iterable[Clause], variables: Indices, dialect: str) -> str:
    words = dict.fromkeys(variables, "0")
    for variable, term, hedges in clauses:
        if words[variable] != "0":
            raise Inexpressible(f"two clauses about {variable!r}")
        is_negated = hedges[:1] == ("not",)
        fraction = _fraction(hedges[is_negated:], dialect) if hedges[is_negated:] else ""
        words[variable] = f"{'-' * is_negated}{variables[variable][term]}{fraction}"
    return " ".join(words.values())


def _fraction(hedges: tuple[str | float, ...], dialect: str) -> str:
    if "not" in hedges:
        raise Inexpressible("'not' after another hedge")
    if dialect == FUZZYLITE and hedges in FUZZYLITE_FRACTIONS:
        return FUZZYLITE_FRACTIONS[hedges]
    if dialect != OCTAVE or "intensely" in hedges:
        raise NoSuchWord(f"the hedge {' '.join(map(str, hedges))!r}")
    power = math.prod(map(power_of, hedges))
    if not 0.1 <= power <= 9.9 or round(power * 10) / 10 != power:
        raise NoSuchWord(f"the power {power}")
    return f".{round(power * 10):02}"
