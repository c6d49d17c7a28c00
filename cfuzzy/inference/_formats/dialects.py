"""Turns a draft into descriptions of systems that give the numbers of the file's own tool."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cfuzzy import sets
from cfuzzy._migrations import OLD_FIS_DIALECT
from cfuzzy.inference._cells import EPSILON, is_singleton
from cfuzzy.inference._formats.description import Description
from cfuzzy.inference._formats.draft import Draft, DraftVariable
from cfuzzy.inference._formats.fuzzylite_rules import restate_rules
from cfuzzy.inference._formats.terms import without_negative_part
from cfuzzy.inference._formats.text import LineError, at, distinct
from cfuzzy.inference._formats.vocabulary import FUZZYLITE, MATLAB, WEIGHTED
from cfuzzy.inference._rules import Clause, Rule, clauses_of
from cfuzzy.inference._variables import Term, Variable
from cfuzzy.sets import MembershipFunction, Shape

SLIVER = 1e-9  # of an output's range: the width given to a term that has none
MOST_SYSTEMS = 50  # in the chain that one file makes
FAINTEST = 1e-6  # the least strength at which fuzzylite fires a rule


class _Group(NamedTuple):
    """Neighbouring outputs that one system can give."""

    kind: str
    methods: dict[str, str]
    outputs: list[DraftVariable]


def interpret(draft: Draft) -> list[tuple[int, Description]]:
    """One description for each run of outputs with the same methods, and the line of the first."""
    _check_variables(draft)
    kinds = {output.name: _kind(output) for output in draft.outputs}
    if draft.dialect == FUZZYLITE:
        restate_rules(draft, kinds)
    else:
        _check_premises(draft)
    inputs = tuple(_variable(variable, draft) for variable in draft.inputs)
    common = {"name": draft.name, "clip": _holds_inputs(draft.inputs)}
    return [
        (group.outputs[0].line, _described(group, inputs, common, draft))
        for group in _groups(draft, kinds)
    ]


def repeats_a_term(rules: Iterable[Rule]) -> bool:
    """Whether a Sugeno system's aggregation has anything to join."""
    counts = Counter(clause[:2] for rule in rules if rule.weight for clause in rule.conclusions)
    return max(counts.values(), default=0) > 1


def _check_variables(draft: Draft) -> None:
    for role, variables in ("input", draft.inputs), ("output", draft.outputs):
        if not variables:
            raise LineError(1, f"the file has no {role} variable. Is it whole?")
        seen = set()
        for variable in variables:
            if variable.name in seen:
                raise LineError(variable.line, f"two {role}s are called {variable.name!r:.60}.")
            seen.add(variable.name)
    for variable in draft.inputs:
        for name, term in variable.terms.items():
            if not isinstance(term, MembershipFunction):
                problem = f"an input's terms must be membership functions, but {name!r:.60} is not."
                raise LineError(variable.line, problem)


def _check_premises(draft: Draft) -> None:
    names = {variable.name for variable in draft.inputs}
    for line, rule in (pair for block in draft.blocks for pair in block.rules):
        for clause in clauses_of(rule.premise):
            if clause.variable not in names:
                raise LineError(
                    line,
                    f"this rule tests the output {clause.variable!r:.60}, which is not supported. "
                    "Make two systems, and join them with chain.",
                )


def _kind(output: DraftVariable) -> str:
    if "defuzzifier" not in output.methods:
        raise LineError(output.line, f"the output {output.name!r:.60} has no defuzzifier.")
    are_sets = {isinstance(term, MembershipFunction) for term in output.terms.values()}
    if output.methods["defuzzifier"] not in WEIGHTED:
        kind = "mamdani"
    else:
        kind = "tsukamoto" if True in are_sets else "sugeno"
    if kind != "sugeno" and False in are_sets:
        raise LineError(
            output.line,
            f"{output.name!r:.60} has constant or linear terms. They need a weighted average or "
            "sum as the defuzzifier, and cannot be mixed with membership functions.",
        )
    return kind


def _holds_inputs(inputs: Sequence[DraftVariable]) -> bool:
    locked = [variable.locked_on for variable in inputs if variable.locked_on]
    if 0 < len(locked) < len(inputs):
        problem = "this input is locked to its range, but another is not. Lock all or none."
        raise LineError(locked[0], problem)
    return bool(locked)


def _groups(draft: Draft, kinds: dict[str, str]) -> list[_Group]:
    methods = {output.name: dict(output.methods) for output in draft.outputs}
    for block in draft.blocks:
        for name in {clause.variable for _, rule in block.rules for clause in rule.conclusions}:
            for method, value in block.methods.items():
                if method == "implication" and kinds[name] != "mamdani":
                    continue
                if methods[name].setdefault(method, value) != value:
                    raise LineError(
                        block.line,
                        f"these rules conclude {name!r:.60} with another {method} than is given "
                        "for it elsewhere. An output can have only one.",
                    )
    groups: list[_Group] = []
    for output in draft.outputs:
        own, last = methods[output.name], groups[-1] if groups else None
        own.setdefault("aggregation", "max" if kinds[output.name] == "mamdani" else "sum")
        if last and last.kind == kinds[output.name] and last.methods | own == own | last.methods:
            last.methods.update(own)
            last.outputs.append(output)
        elif len(groups) == MOST_SYSTEMS:
            raise LineError(
                output.line, f"the outputs would need more than {MOST_SYSTEMS} systems."
            )
        else:
            groups.append(_Group(kinds[output.name], own, [output]))
    return groups


def _described(
    group: _Group, inputs: tuple[Variable, ...], common: dict[str, Any], draft: Draft
) -> Description:
    kind, methods, drafts = group
    rules = _rules_about(drafts, draft)
    if kind == "tsukamoto":
        del methods["aggregation"]
    elif kind == "sugeno":
        rules = _sugeno_rules(group, rules, draft)
    for output in drafts:
        _check_locks(output, group, draft)
        if kind == "tsukamoto":
            output.range = _covering(output)
    outputs = tuple(_variable(output, draft) for output in drafts)
    if kind == "mamdani":
        outputs = tuple(map(_with_slivers, outputs))
    has_negatives = any(output.range[0] < 0 for output in outputs)
    if draft.dialect == MATLAB and methods["defuzzifier"] in ("som", "lom") and has_negatives:
        methods["defuzzifier"] += "-magnitude"
    if draft.dialect == FUZZYLITE and methods["defuzzifier"] == "mom" and (draft.version or 6) < 8:
        methods["defuzzifier"] = "mom-first"
    return Description(kind, inputs, outputs, tuple(rules), methods | common)


def _rules_about(outputs: Sequence[DraftVariable], draft: Draft) -> list[Rule]:
    rules = [rule for block in draft.blocks for _, rule in block.rules]
    if len(outputs) == len(draft.outputs):
        return rules
    names = {output.name for output in outputs}
    kept = (tuple(c for c in rule.conclusions if c.variable in names) for rule in rules)
    return [rule._replace(conclusions=c) for rule, c in zip(rules, kept, strict=True) if c]


def _variable(variable: DraftVariable, draft: Draft) -> Variable:
    if variable.range is None:
        raise LineError(variable.line, f"{variable.name!r:.60} has no range.")
    with at(variable.line):
        made = Variable(variable.name, variable.range, variable.terms, default=variable.default)
        if draft.dialect in (MATLAB, FUZZYLITE, OLD_FIS_DIALECT):
            return made
        terms = {name: without_negative_part(term, made.range) for name, term in made.terms.items()}
        return with_terms(made, terms)


def with_terms(variable: Variable, terms: dict[str, Term]) -> Variable:
    return Variable(variable.name, variable.range, terms, default=variable.default)


def _sugeno_rules(group: _Group, rules: list[Rule], draft: Draft) -> list[Rule]:
    methods = group.methods
    if draft.dialect == MATLAB:
        methods["aggregation"] = "sum"
        is_average = methods["defuzzifier"] == "weighted-average"
        return _concluding_all(group.outputs, rules) if is_average else rules
    if draft.dialect != FUZZYLITE and methods["aggregation"] != "sum":
        rules = by_value(group.outputs, rules)
    if not repeats_a_term(rules) or (draft.dialect == FUZZYLITE and (draft.version or 8) < 7):
        methods["aggregation"] = "sum"
    if draft.dialect == FUZZYLITE and draft.version is None and methods["aggregation"] != "sum":
        note = (
            "rules that conclude the same term are joined by the aggregation, as in pyfuzzylite 8. "
            'For the numbers of fuzzylite 6, which adds them, use replace(aggregation="sum").'
        )
        draft.notes.append((group.outputs[0].line, note))
    return rules


def _concluding_all(outputs: Sequence[DraftVariable], rules: list[Rule]) -> list[Rule]:
    """MATLAB divides by the strength of all rules, so one that skips an output concludes 0."""
    zeros = [Clause(output.name, distinct([*output.terms, "zero"], "")[-1]) for output in outputs]
    completed = []
    for rule in rules:
        if len(rule.conclusions) < len(outputs):
            given = {clause.variable: clause for clause in rule.conclusions}
            for output, zero in zip(outputs, zeros, strict=True):
                if output.name not in given:
                    output.terms[zero.term] = 0.0
            rule = rule._replace(conclusions=tuple(given.get(z.variable, z) for z in zeros))
        completed.append(rule)
    return completed


def by_value(outputs: Sequence[DraftVariable | Variable], rules: Iterable[Rule]) -> list[Rule]:
    """Octave and FCL join equal conclusions whatever their names, so rules use the first name."""
    first: dict[tuple[str, Term], str] = {}
    names = {
        (output.name, name): first.setdefault((output.name, term), name)
        for output in outputs
        for name, term in output.terms.items()
    }
    return [
        rule._replace(conclusions=tuple(c._replace(term=names[c[:2]]) for c in rule.conclusions))
        for rule in rules
    ]


def _check_locks(output: DraftVariable, group: _Group, draft: Draft) -> None:
    if output.keeps_last_on:
        output.default = None
        note = (
            f"a system has no memory, so where no rule fires {output.name!r:.60} is NaN and not "
            "its last value. Use with_default for a number."
        )
        draft.notes.append((output.keeps_last_on, note))
    if not output.locked_on or output.range is None:
        return
    low, high = output.range
    if output.default is not None:
        output.default = min(max(output.default, low), high)
    if group.kind == "tsukamoto":
        stays_within = _covering(output) == output.range
    else:
        values = output.terms.values() if group.kind == "sugeno" else ()
        stays_within = all(isinstance(value, float) and low <= value <= high for value in values)
    if not stays_within or group.methods["defuzzifier"] == "weighted-sum":
        raise LineError(
            output.locked_on,
            f"{output.name!r:.60} can leave its range, and holding an output there is not "
            "supported. Unlock it, and clip the results.",
        )


def _covering(output: DraftVariable) -> tuple[float, float] | None:
    """fuzzylite inverts a Tsukamoto term on the whole line, so the range must hold all its rise."""
    if output.range is None:
        return None
    points = list(output.range)
    for term in output.terms.values():
        if isinstance(term, Shape) and term.kind == "concave":
            inflection, end = term.parameters
            points += end, end + (inflection - end) / FAINTEST
        elif isinstance(term, Shape) and term.kind == "sigmoid":
            center, slope = term.parameters
            points += center + math.log(FAINTEST) / slope, center - math.log(EPSILON) / slope
        elif isinstance(term, Shape):
            points += term.landmarks
    return min(points), max(points)


def _with_slivers(output: Variable) -> Variable:
    """Beside terms that have area, one with no width counts only where nothing else fires."""
    points = {
        name: output[name].vertices[0][0] for name in output.terms if is_singleton(output[name])
    }
    if len(points) in (0, len(output.terms)):
        return output
    low, high = output.range
    width = max(SLIVER * (high - low), 64 * math.ulp(max(-low, high)))
    terms = dict(output.terms)
    for name, x in points.items():
        left = min(max(x - width / 2, low), high - width) if low <= x <= high else x - width / 2
        right, height = max(left + width, x), output[name].height
        terms[name] = sets.piecewise_linear([left, left, right, right], [0, height, height, 0])
    return with_terms(output, terms)
