"""C that takes a system's inputs `x` to its `level`s: how strongly each conclusion is asserted."""

import functools
import math
from collections import Counter
from typing import NamedTuple

from cfuzzy.inference._c.formulas import conjunction, expression, steps_of, trapezoid_corners
from cfuzzy.inference._c.source import Source, comment, indented, index_type, table
from cfuzzy.inference._compile import SLOTS, Compiler
from cfuzzy.inference._rules import Clause, Premise, joined

FAINTEST_EXPONENT = 690  # A strength of exp(-690) is where the kernel stops counting it as fired.


class Firing(NamedTuple):
    premises: tuple[int, ...]  # indices into `degree`, whose first entry is the constant 1
    level: int
    weight: float
    conclusion: Clause


class Step(NamedTuple):
    """How an entry of `degree` is found."""

    formula: bytes
    x: int  # slots of the compiled system
    y: int
    premise: Premise | None


def fire_rules(source: Source, compiled: Compiler) -> list[str]:
    """Statements that add to `level`, which starts as zeros."""
    steps, firings = _steps(compiled), _firings(compiled)
    if not firings:
        return ["(void)x;"]
    if _is_gaussian_network(compiled, steps, firings):
        return _gaussian_rules(source, compiled, steps, firings)
    return _degrees(source, compiled, steps) + _rules(source, compiled, steps, firings)


def _steps(compiled: Compiler) -> list[Step]:
    premises = {rank % SLOTS: premise for premise, rank in reversed(compiled.ranks.items())}
    return [
        Step(compiled.numbers[start : start + length].tobytes(), x, y, premises.get(slot))
        for (x, y, start, length), slot in compiled.steps.items()
    ]


def _firings(compiled: Compiler) -> list[Firing]:
    clauses = {at: clause for clause, starts in compiled.consequents.items() for at in starts}
    firings = []
    for path, starts in compiled.paths.items():
        for start in starts:
            last, level, weight = compiled.firings[start : start + 3]
            premises = tuple(rank % SLOTS - compiled.one for rank in (*path, last))
            firings.append(Firing(premises, level, compiled.numbers[weight], clauses[start]))
    return sorted(firings, key=lambda firing: firing.premises)


def _text(firing: Firing, steps: list[Step]) -> str:
    premises = [steps[index - 1].premise for index in firing.premises if index]
    if None in premises:
        return str(firing.conclusion)
    return f"if {joined('and', list(filter(None, premises)))} then {firing.conclusion}"


def _rule_table(
    steps: list[Step], firings: list[Firing], columns: dict[str, list[str]]
) -> list[str]:
    """The rules, each with its premises, padded with zeros, its level, and any other columns."""
    width = max(len(firing.premises) for firing in firings)
    fields = [f"{index_type(len(steps) + 1)} premises[{width}];"]
    fields += [f"{index_type(max(firing.level for firing in firings))} level;", *columns]
    rows = []
    for firing, *others in zip(firings, *columns.values(), strict=True):
        premises = ", ".join(map(str, firing.premises + (0,) * (width - len(firing.premises))))
        rows.append("{" + ", ".join([f"{{{premises}}}", str(firing.level), *others]) + "}")
    notes = [_text(firing, steps) for firing in firings]
    lines = ["struct rule {", *indented(fields), "};", *table("struct rule rules[]", rows, notes)]
    return [*lines, f"const struct rule *rule, *end = rules + {len(rows)};"]


def _degrees(source: Source, compiled: Compiler, steps: list[Step]) -> list[str]:
    def value(slot: int) -> str:
        return f"x[{slot}]" if slot < compiled.one else f"degree[{slot - compiled.one}]"

    lines = [f"{source.real} degree[{len(steps) + 1}];", "degree[0] = 1;"]
    corners = {index: trapezoid_corners(step.formula) for index, step in enumerate(steps, 1)}
    # Triangles and trapezoids go in a table, by input, which is smaller than a call for each.
    tabled = sorted((steps[i - 1].x, corners[i], i) for i in corners if corners[i])
    if tabled:
        rows = [f"{{{source.numbers(points)}, {index}}}" for _, points, index in tabled]
        notes = [str(steps[index - 1].premise) for *_, index in tabled]
        lines += table("struct straight_term terms[]", rows, notes)
    first = 0
    for x, count in Counter(x for x, *_ in tabled).items():
        lines.append(source.call("fuzzify", value(x), f"terms + {first}", count, "degree") + ";")
        first += count
    for index, step in enumerate(steps, 1):
        if not corners[index]:
            degree = expression(source, step.formula, value(step.x), value(step.y), lines)
            note = "" if step.premise is None else f" {comment(str(step.premise))}"
            lines.append(f"degree[{index}] = {degree};{note}")
    return lines + ["(void)x;"] * all(step.x >= compiled.one for step in steps) + [""]


def _rules(
    source: Source, compiled: Compiler, steps: list[Step], firings: list[Firing]
) -> list[str]:
    system = compiled.system
    alike = Counter(firing.premises[0] for firing in firings)
    count = index_type(max(alike.values()))
    columns = {
        f"{count} n_alike; {comment('rules in a row that have this first premise')}": [
            str(alike[firing.premises[0]]) for firing in firings
        ]
    }
    width = max(len(firing.premises) for firing in firings)
    body = [
        f"{source.real} strength = " + ("degree[rule->premises[1]];" if width > 1 else "first;")
    ]
    if width > 1:
        both = functools.partial(source.call, conjunction(system.conjunction), "strength")
        operands = ["first", *(f"degree[rule->premises[{i}]]" for i in range(2, width))]
        body += ["if (strength <= 0) continue;", *(f"strength = {both(x)};" for x in operands)]
    if any(firing.weight != 1 for firing in firings):
        columns[f"{source.real} weight;"] = [source.number(firing.weight) for firing in firings]
        body.append("strength *= rule->weight;")
    if system.aggregation == "sum":
        body.append("level[rule->level] += strength;")
    else:
        body.append("if (strength > level[rule->level]) level[rule->level] = strength;")
    return [
        *_rule_table(steps, firings, columns),
        "for (const struct rule *next = rules; next < end;) {",
        f"    {source.real} first = degree[next->premises[0]];",
        "    rule = next;",
        "    next += next->n_alike;",
        "    if (first <= 0) continue;",
        "    for (; rule < next; rule++) {",
        *indented(indented(body)),
        "    }",
        "}",
    ]


def _is_gaussian_network(compiled: Compiler, steps: list[Step], firings: list[Firing]) -> bool:
    """Whether every strength is an exponential, and a factor common to all changes no output."""
    system = compiled.system
    premises: dict[str, set[tuple[int, ...]]] = {
        variable.name: set() for variable in system.outputs
    }
    for firing in firings:
        premises[firing.conclusion.variable].add(firing.premises)
    return (
        (system.kind, system.defuzzifier) == ("sugeno", "weighted-average")
        and system.conjunction in ("product", "min")
        and len(set(map(frozenset, premises.values()))) == 1
        and {kind for step in steps for kind, _ in steps_of(step.formula)} == {"gaussian"}
    )


def _gaussian_rules(
    source: Source, compiled: Compiler, steps: list[Step], firings: list[Firing]
) -> list[str]:
    """Works with exponents, since float's range ends 13 sigmas from a rule and double's 37."""
    real, rows = source.real, []
    for step in steps:
        ((_, (mean, sigma)),) = steps_of(step.formula)
        rows.append(f"{{{step.x}, {source.numbers([mean, math.sqrt(0.5) / sigma])}}}")
    width = max(len(firing.premises) for firing in firings)
    join = "plus" if compiled.system.conjunction == "product" else "greater"
    added = source.call(join, "total", "cost[rule->premises[i]]")
    weights = [source.number(-math.log(firing.weight) + 0.0) for firing in firings]
    return [
        comment("Each degree and strength is exp(-cost). Levels are relative to the strongest."),
        f"struct term {{ {index_type(compiled.one)} input; {real} mean, scale; }};",
        *table("struct term terms[]", rows, [str(step.premise) for step in steps]),
        *_rule_table(steps, firings, {f"{real} weight_cost;": weights}),
        f"{real} cost[{len(steps) + 1}], rule_cost[{len(firings)}], least = INFINITY;",
        "long i;",
        "cost[0] = 0;",
        f"for (i = 0; i < {len(steps)}; i++) {{",
        f"    cost[i + 1] = {source.use('squared')}"
        "((x[terms[i].input] - terms[i].mean) * terms[i].scale);",
        "}",
        "for (rule = rules; rule < end; rule++) {",
        f"    {real} total = 0;",
        f"    for (i = 0; i < {width}; i++) total = {added};",
        "    rule_cost[rule - rules] = total + rule->weight_cost;",
        f"    least = {source.use('lesser')}(least, rule_cost[rule - rules]);",
        "}",
        f"for (rule = rules; rule < end && least < {FAINTEST_EXPONENT}; rule++) {{",
        f"    level[rule->level] += {source.typed('expf')}(least - rule_cost[rule - rules]);",
        "}",
    ]
