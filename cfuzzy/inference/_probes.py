"""Reads a system's inner values from the kernel, which gives only outputs.

A probe has the system's inputs and premises, and an output for each value to read. A rule that
concludes the constant 1, under a weighted sum, gives its own strength.
"""

import functools
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from cfuzzy.inference._compile import compile_system
from cfuzzy.inference._definition import Definition
from cfuzzy.inference._rules import ALWAYS, Clause, Rule
from cfuzzy.inference._variables import Term, Variable

# One output of a probe: its range, its only term, and the rules that conclude it, with hedges.
Reading: TypeAlias = tuple[tuple[float, float], Term, Sequence[tuple[Rule, Clause]]]
PLAIN = Clause("", "")


class _SugenoProbe(Definition):
    kind = "sugeno"


class _TsukamotoProbe(Definition):
    kind = "tsukamoto"


def _cached_for_each_system(
    build: Callable[[Definition], Definition],
) -> Callable[[Definition], Definition]:
    """Compiles a system's probe once, and lets it go with the system."""
    probes: weakref.WeakKeyDictionary[Definition, Definition] = weakref.WeakKeyDictionary()

    @functools.wraps(build)
    def probe_of(system: Definition) -> Definition:
        if system not in probes:
            probes[system] = build(system)
        return probes[system]

    return probe_of


@_cached_for_each_system
def strength_probe(system: Definition) -> Definition:
    """An output for each rule: its strength."""
    return _probe(system, (_strength([(rule, PLAIN)]) for rule in system.rules))


@_cached_for_each_system
def activation_probe(system: Definition) -> Definition:
    """An output for each key of `rules_by_term`: the aggregate of those rules' strengths."""
    groups = rules_by_term(system).values()
    return _probe(system, map(_strength, groups), aggregation=system.aggregation)


@_cached_for_each_system
def weight_probe(system: Definition) -> Definition:
    """An output for each conclusion of a Sugeno system: its rule's strength, after any hedges."""
    return _probe(system, (_strength([pair]) for pair in conclusions_of(system)))


@_cached_for_each_system
def value_probe(system: Definition) -> Definition:
    """An output for each conclusion of a Sugeno or Tsukamoto system: the value that it gives."""
    outputs = {variable.name: variable for variable in system.outputs}
    readings: list[Reading] = []
    for rule, clause in conclusions_of(system):
        variable = outputs[clause.variable]
        source = (Rule(ALWAYS, ()), PLAIN) if system.kind == "sugeno" else (rule, clause)
        readings.append((variable.range, variable[clause.term], [source]))
    kind = _SugenoProbe if system.kind == "sugeno" else _TsukamotoProbe
    return _probe(system, readings, kind, defuzzifier="weighted-average")


def conclusions_of(system: Definition) -> Iterator[tuple[Rule, Clause]]:
    return ((rule, clause) for rule in system.rules for clause in rule.conclusions)


def rules_by_term(system: Definition) -> dict[Clause, list[tuple[Rule, Clause]]]:
    """Each output term's rules. A hedged set is a term of its own, but a hedged number is not."""
    groups: dict[Clause, list[tuple[Rule, Clause]]] = {
        Clause(variable.name, term): [] for variable in system.outputs for term in variable.terms
    }
    for rule, clause in conclusions_of(system):
        if system.kind == "sugeno":
            groups[clause._replace(hedges=())].append((rule, clause))
        else:
            groups.setdefault(clause, []).append((rule, PLAIN))
    return groups


def _strength(sources: Sequence[tuple[Rule, Clause]]) -> Reading:
    return (0, 1), 1.0, sources


def _probe(
    system: Definition,
    readings: Iterable[Reading],
    kind: type[Definition] = _SugenoProbe,
    defuzzifier: str = "weighted-sum",
    aggregation: str = "sum",
) -> Definition:
    outputs, rules = [], []
    # A program needs an output, even if the system has no rule.
    for index, (span, term, sources) in enumerate([*readings] or [_strength([])]):
        name = str(index)
        outputs.append(Variable(name, span, {name: term}, default=0))
        for rule, clause in sources:
            rules.append(rule._replace(conclusions=(Clause(name, name, clause.hedges),)))
    probe = kind()
    shared = "name", "inputs", "conjunction", "disjunction", "clip", "_names"
    vars(probe).update({field: getattr(system, field) for field in shared})
    vars(probe).update(outputs=tuple(outputs), rules=tuple(rules))
    vars(probe).update(defuzzifier=defuzzifier, aggregation=aggregation)
    probe._install(compile_system(probe))
    return probe
