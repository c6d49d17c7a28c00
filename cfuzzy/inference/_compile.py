"""Turns a system into the two flat arrays that _core/inference/layout.pxd describes."""

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfuzzy._core.inference import binding
from cfuzzy.inference._cells import cut_range, find_rise, least_area
from cfuzzy.inference._formulas import (
    CONJUNCTIONS,
    DISJUNCTIONS,
    clause_formula,
    operator_formulas,
    singleton_power,
)
from cfuzzy.inference._rules import Clause, Compound, Premise, Rule
from cfuzzy.inference._variables import Linear, Variable
from cfuzzy.sets._formula import X, step

if TYPE_CHECKING:
    from cfuzzy.inference._systems import InferenceSystem

AGGREGATIONS = DISJUNCTIONS | {"sum": binding.SUM}
Firing = list[int]  # slot, level, weight; the level is known only once all rules are in


class Program(NamedTuple):
    """A compiled system: read-only arrays, of which `codes[0]` is the layout's version.

    `numbers` may hold NaN and infinities.
    """

    codes: NDArray[np.int32]
    numbers: NDArray[np.float64]


def compile_system(system: "InferenceSystem") -> Program:
    return _Compiler(system).program()


class _Compiler:
    def __init__(self, system: "InferenceSystem") -> None:
        self.system = system
        self.inputs = {variable.name: i for i, variable in enumerate(system.inputs)}
        self.operators = operator_formulas(system.conjunction, system.disjunction)
        self.codes = array("i", [0] * binding.HEADER_LENGTH)
        self.numbers = array("d", [end for variable in system.inputs for end in variable.range])
        self.stored: dict[bytes | float, int] = {}
        self.one = len(system.inputs)  # the slot of the constant 1
        self.steps: dict[tuple[int, int, int, int], int] = {}
        self.slots: dict[Premise, tuple[int, int]] = {}
        self.firings: dict[tuple[int, ...], list[Firing]] = {(self.one,): []}
        self.consequents: dict[str, dict[Clause, list[Firing]]] = {
            variable.name: {} for variable in system.outputs
        }
        self.n_levels = 0
        self.nanoseconds = 5.0

    def program(self) -> Program:
        system = self.system
        for rule in system.rules:
            self.add_rule(rule)
        outputs = [self.output(variable) for variable in system.outputs]
        branches, firings = self.tree()
        header = [
            *(binding.LAYOUT_VERSION, len(system.inputs), len(system.outputs)),
            *(CONJUNCTIONS[system.conjunction], CONJUNCTIONS[system.implication]),
            *(AGGREGATIONS[system.aggregation], binding.DEFUZZIFIERS[system.defuzzifier]),
            system.clip,
            *(len(self.steps), len(branches), max(map(len, self.firings)), self.n_levels),
            *(self.table(rows) for rows in (self.steps, branches, firings, outputs)),
            min(int(self.nanoseconds + 0.5 * len(self.steps) + 0.1 * len(firings)), 10**9),
        ]
        self.codes[: len(header)] = array("i", header)
        return Program(
            np.frombuffer(self.codes.tobytes(), np.int32), np.frombuffer(self.numbers.tobytes())
        )

    def table(self, rows: Iterable[Iterable[int]]) -> int:
        start = len(self.codes)
        self.codes.extend(chain.from_iterable(rows))
        return start

    def store(self, values: Sequence[float] | NDArray[np.floating]) -> int:
        start = len(self.numbers)
        self.numbers.frombytes(np.asarray(values, np.float64).tobytes())
        return start

    def store_once(self, value: bytes | float) -> int:
        if value not in self.stored:
            values = np.frombuffer(value) if isinstance(value, bytes) else [value]
            self.stored[value] = self.store(values)
        return self.stored[value]

    def step(self, formula: bytes, x: int, y: int) -> int:
        key = x, y, self.store_once(formula), len(formula) // 8
        return self.steps.setdefault(key, self.one + 1 + len(self.steps))

    def slot(self, premise: Premise) -> tuple[int, int]:
        """The input that a premise tests (compounds come after all), and the slot of its degree."""
        if premise in self.slots:
            return self.slots[premise]
        if isinstance(premise, Clause):
            index = self.inputs[premise.variable]
            slot = self.step(clause_formula(premise, self.system.inputs[index]), index, index)
        else:
            index, formula = self.one, self.operators[premise.operator]
            slot, *others = [self.slot(operand)[1] for operand in premise.operands] or [self.one]
            for other in [slot] if premise.operator == "not" else others:
                slot = self.step(formula, slot, other)
        self.slots[premise] = index, slot
        return index, slot

    def add_rule(self, rule: Rule) -> None:
        if rule.weight == 0:
            return
        premise, known = rule.premise, self.slots.get
        is_and = isinstance(premise, Compound) and premise.operator == "and"
        parts = premise[1] if is_and and premise[1] else (premise,)
        path = [slot for _, slot in sorted([known(part) or self.slot(part) for part in parts])]  # type: ignore[arg-type]
        for clause in rule.conclusions:
            shared, firing = path[:-1], [path[-1], 0, self.store_once(float(rule.weight))]
            if clause.hedges and self.system.kind == "sugeno":
                slot = self.hedged_strength(rule, clause)
                shared, firing = [], [slot, 0, self.store_once(1.0)]
                clause = clause._replace(hedges=())
            self.firings.setdefault((self.one, *shared), []).append(firing)
            self.consequents[clause.variable].setdefault(clause, []).append(firing)

    def hedged_strength(self, rule: Rule, clause: Clause) -> int:
        if "not" in clause.hedges:
            raise ValueError(f"A Sugeno conclusion is a number, so 'not' has no meaning in: {rule}")
        weighted = X + step("divide", 1 / rule.weight)
        slot = self.slot(rule.premise)[1]
        return self.step(weighted + step("power", singleton_power(clause)), slot, slot)

    def tree(self) -> tuple[list[list[int]], list[Firing]]:
        branches: list[list[int]] = []
        firings: list[Firing] = []
        ancestors: list[list[int]] = []
        for path in [*sorted(self.firings), ()]:
            depth = 0
            while depth < min(len(path), len(ancestors)) and ancestors[depth][0] == path[depth]:
                depth += 1
            while len(ancestors) > depth:
                ancestors.pop()[2] = len(branches)
            for slot in path[depth:]:
                ancestors.append([slot, len(ancestors), 0, len(firings), len(firings)])
                branches.append(ancestors[-1])
            if path:
                firings += self.firings[path]
                branches[-1][4] = len(firings)
        return branches, firings

    def levels(self, firings: list[Firing]) -> tuple[int, int]:
        """Gives a consequent's rules their levels: one for all, where the methods allow."""
        system, first = self.system, self.n_levels
        scales = (system.implication, system.aggregation) == ("product", "sum")
        shared = system.aggregation == "max" or scales and system.kind != "tsukamoto"
        for index, firing in enumerate(firings):
            firing[1] = first if shared else first + index
        self.n_levels += 1 if shared else len(firings)
        return first, self.n_levels

    def output(self, variable: Variable) -> list[int]:
        system, consequents = self.system, self.consequents[variable.name]
        clauses, first_level = list(consequents), self.n_levels
        levels = [self.levels(firings) for firings in consequents.values()]
        cell_fields = [0] * 5
        if system.kind == "sugeno":
            form, level_cost = "functions", 0.1 * len(self.inputs)
            sources = [self.function(variable, clause.term) for clause in clauses]
            facts = [0] * len(clauses)
        else:
            formulas = [clause_formula(clause, variable) for clause in clauses]
            sources = [(self.store_once(formula), len(formula) // 8) for formula in formulas]
        if system.kind == "tsukamoto":
            form, level_cost = "inverses", 10
            facts = [self.store(find_rise(variable, clause)) for clause in clauses]
        elif system.kind == "mamdani":
            closed = system.implication in ("min", "product") and system.aggregation in (
                "max",
                "sum",
            )
            cells = cut_range(variable, clauses, closed and system.defuzzifier == "centroid")
            form = cells.form
            level_cost = {"curves": 300, "lines": 50}.get(form, 2)
            facts = [
                self.store([least_area(formula, cells.edges)]) if form in ("lines", "curves") else 0
                for formula in formulas
            ]
            cell_fields = [
                *(len(cells.edges) - 1, self.store(cells.edges)),
                *(
                    self.table([cells.first_pieces.tolist()]),
                    self.table([cells.consequents.tolist()]),
                ),
                self.store(cells.degrees),
            ]
        n_levels = self.n_levels - first_level
        self.nanoseconds += level_cost * n_levels * (1 + n_levels / 100 * (form == "curves"))
        default = math.nan if variable.default is None else variable.default
        rows = [
            (*span, *source, at) for span, source, at in zip(levels, sources, facts, strict=True)
        ]
        bounds = self.store([*variable.range, default])
        return [binding.FORMS[form], bounds, len(rows), self.table(rows), *cell_fields]

    def function(self, variable: Variable, name: str) -> tuple[int, int]:
        term = variable[name]
        if not isinstance(term, Linear):
            return self.store([term]), 1
        coefficients = term.in_order(list(self.inputs), f"Term {name!r} of {variable.name!r}")
        return self.store([term.constant, *coefficients]), 1 + len(coefficients)
