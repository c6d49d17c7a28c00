"""Finds the boxes of input space in which no rule fires, without sampling it.

Each input's range splits into stretches where every clause is 0, between 0 and 1, or 1. Where a
premise is above 0 is then a union of boxes, each a bit mask of stretches for every input.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.inference._cells import cut_range, turning_points
from cfuzzy.inference._definition import Definition
from cfuzzy.inference._formulas import clause_formula
from cfuzzy.inference._rules import Clause, Premise, Rule, clauses_of
from cfuzzy.inference._variables import Variable
from cfuzzy.sets._formula import run

MOST_GAPS = 100_000
MOST_BOXES = 100_000  # of one premise
MOST_WORK = 20_000_000  # boxes handled: a few seconds
MOST_INPUTS = 250

Box = tuple[int, ...]
Interval = tuple[float, float]
# The gaps in the remaining inputs: runs of this input's stretches, each with the gaps under it.
Gaps = tuple[tuple[int, int, "Gaps"], ...] | None


class Gap(NamedTuple):
    """A box of inputs in which no rule concludes an output, as `coverage_gaps` finds it.

    Attributes
    ----------
    output : str
    region : dict
        (low, high) for each input, ends included.
    example : dict
        The middle of the box, ready to pass to the system.

    Examples
    --------
    >>> x = cf.Variable("x", (0, 10), {"low": cf.triangle(0, 0, 4)})
    >>> (gap,) = cf.Mamdani(x, cf.Variable.partition("y", (0, 1)), [("low", "low")]).coverage_gaps()
    >>> gap.region, gap.example
    ({'x': (4.0, 10.0)}, {'x': 7.0})
    """

    output: str
    region: Mapping[str, Interval]

    @property
    def example(self) -> dict[str, float]:
        """The middle of the box, ready to pass to the system.

        Examples
        --------
        >>> x = cf.Variable("x", (0, 10), {"low": cf.triangle(0, 0, 4)})
        >>> y = cf.Variable("y", (0, 1), {"on": 1})
        >>> cf.Sugeno(x, y, [("low", "on")]).coverage_gaps()[0].example
        {'x': 7.0}
        """
        return {name: (low + high) / 2 for name, (low, high) in self.region.items()}


def coverage_gaps(system: Definition) -> list[Gap]:
    if len(system.inputs) > MOST_INPUTS:
        raise _too_hard(f"{MOST_INPUTS} inputs")
    space = _Space(system)
    names = [variable.name for variable in system.inputs]
    boxes: dict[str, set[Box]] = {variable.name: set() for variable in system.outputs}
    outputs = {variable.name: variable for variable in system.outputs}
    is_empty = functools.cache(lambda clause: _is_empty(clause, outputs[clause.variable]))
    for rule in system.rules:
        for clause in rule.conclusions if rule.weight else ():
            if system.kind != "mamdani" or not is_empty(clause):
                is_negated = system.kind == "sugeno" and clause.hedges.count("not") % 2 == 1
                boxes[clause.variable].update(space.fired(rule, is_negated))
    gaps = (
        Gap(output, dict(zip(names, region, strict=True)))
        for output, covered in boxes.items()
        for region in space.regions(space.uncovered(covered), 0)
    )
    found = list(islice(gaps, MOST_GAPS + 1))
    if len(found) > MOST_GAPS:
        raise _too_hard(f"{MOST_GAPS:,} separate gaps, such as {found[0]},")
    return found


def _is_empty(clause: Clause, variable: Variable) -> bool:
    """Whether a Mamdani conclusion has no area in its output's range."""
    cells = cut_range(variable, [clause], may_order=False)
    return cells.form != "singletons" and not len(cells.consequents)


def _too_hard(limit: str) -> ValueError:
    return ValueError(
        f"This system needs more than {limit} to describe its coverage. "
        "Evaluate it on a sample of rows instead: the warning counts those that fire no rule."
    )


class _Space:
    def __init__(self, system: Definition) -> None:
        self.norms = {"and": system.conjunction, "or": system.disjunction}
        self.stretches: list[list[Interval]] = []
        self.masks: dict[Clause, tuple[int, int, int]] = {}  # its input, where above 0, where 1
        used = {clause for rule in system.rules for clause in clauses_of(rule.premise)}
        for index, variable in enumerate(system.inputs):
            clauses = [clause for clause in used if clause.variable == variable.name]
            stretches, states = _stretches(variable, clauses)
            self.stretches.append(stretches)
            for clause, state in zip(clauses, states, strict=True):
                self.masks[clause] = index, _as_bits(state > 0), _as_bits(state == 2)
        self.everywhere = tuple((1 << len(stretches)) - 1 for stretches in self.stretches)
        self.boxes = functools.cache(self.find_boxes)

    def fired(self, rule: Rule, is_negated: bool) -> list[Box]:
        """A negated Sugeno conclusion has no weight where its rule has full strength."""
        boxes = self.boxes(rule.premise, False, True)
        if is_negated and rule.weight == 1:
            return self.overlap([boxes, self.boxes(rule.premise, True, False)])
        return boxes

    def find_boxes(self, premise: Premise, is_full: bool, holds: bool) -> list[Box]:
        """Where the premise is 1 (if `is_full`) or above 0; or, unless `holds`, where it is not."""
        if isinstance(premise, Clause):
            index, above_zero, full = self.masks[premise]
            mask = (full if is_full else above_zero) ^ (0 if holds else self.everywhere[index])
            return [(*self.everywhere[:index], mask, *self.everywhere[index + 1 :])] if mask else []
        operator, operands = premise
        if operator == "not":
            return self.boxes(operands[0], not is_full, not holds)
        # Under other norms, "and" is above 0 just where all are, and "or" is 1 just where one is.
        norm = self.norms[operator] if operands and is_full == (operator == "or") else None
        if norm == "lukasiewicz":
            raise ValueError(
                f"With the lukasiewicz '{operator}', where '{premise}' applies is not made of "
                "boxes. Evaluate the system on a sample of rows instead."
            )
        parts = [self.boxes(operand, is_full, holds) for operand in operands]
        is_union = holds == (operator == "or")
        if norm == "drastic":  # It matters, too, whether two operands are between 0 and 1.
            duals = [self.boxes(operand, not is_full, holds) for operand in operands]
            if is_union:
                parts += map(self.overlap, combinations(duals, 2))
            else:
                parts = [
                    self.overlap([part, *duals[:i], *duals[i + 1 :]])
                    for i, part in enumerate(parts)
                ]
        elif not is_union:
            return self.overlap(parts)
        return [box for part in parts for box in part]

    def overlap(self, parts: Sequence[list[Box]]) -> list[Box]:
        boxes = [self.everywhere]
        for part in parts:
            if len(boxes) * len(part) > MOST_BOXES:
                raise _too_hard(f"{MOST_BOXES:,} boxes for one rule")
            overlaps = {tuple(map(int.__and__, a, b)) for a in boxes for b in part}
            boxes = [box for box in overlaps if all(box)]
        return boxes

    def uncovered(self, boxes: set[Box]) -> Gaps:
        # Splits on one input after another. Boxes forget the inputs already passed, so that the
        # many corners of a regular rule base come down to a few cases.
        known: dict[tuple[int, frozenset[Box]], Gaps] = {}
        interned: dict[tuple[tuple[int, int, int], ...], Gaps] = {}
        work = 0

        def search(index: int, tails: frozenset[Box]) -> Gaps:
            nonlocal work
            if self.everywhere[index:] in tails:
                return None
            if index == len(self.stretches):
                return ()
            if (key := (index, tails)) in known:
                return known[key]
            by_mask: dict[int, set[Box]] = {}
            for tail in tails:
                by_mask.setdefault(tail[0], set()).add(tail[1:])
            runs: list[tuple[int, int, Gaps]] = []
            for i in range(len(self.stretches[index])):
                rest = frozenset().union(*(by_mask[mask] for mask in by_mask if mask >> i & 1))
                if (work := work + len(rest) + 10) > MOST_WORK:
                    raise _too_hard(f"{len(known):,} cases")
                if (below := search(index + 1, rest)) is not None:
                    extends = runs and runs[-1][1] == i - 1 and runs[-1][2] is below
                    runs.append((runs.pop()[0] if extends else i, i, below))
            layout = tuple((first, last, id(below)) for first, last, below in runs)
            known[key] = interned.setdefault(layout, tuple(runs) or None)
            return known[key]

        return search(0, frozenset(boxes))

    def regions(self, gaps: Gaps, index: int) -> Iterator[tuple[Interval, ...]]:
        if gaps == ():
            yield ()
        for first, last, below in gaps or ():
            interval = self.stretches[index][first][0], self.stretches[index][last][1]
            for rest in self.regions(below, index + 1):
                yield interval, *rest


def _as_bits(truths: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little")


def _states(formula: bytes, x: Floats) -> NDArray[np.int8]:
    degrees = run(formula, x)
    return (degrees > 0).astype(np.int8) + (degrees == 1)


def _stretches(
    variable: Variable, clauses: Sequence[Clause]
) -> tuple[list[Interval], NDArray[np.int8]]:
    """The input's stretches, and each clause's state in each: 0, 1 for between, or 2 for full."""
    formulas = [clause_formula(clause, variable) for clause in clauses]
    found = [np.array(variable.range)]
    for clause, formula in zip(clauses, formulas, strict=True):
        knots = [*turning_points(variable[clause.term]), *variable.range]
        x = np.unique(np.clip(knots, *variable.range))
        # Between knots the degree is monotonic, so each end's state lasts up to one change.
        near, far = np.append(x[:-1], x[1:]), np.append(x[1:], x[:-1])
        state = _states(formula, near)
        for _ in range(64):
            middle = (near + far) / 2
            same = _states(formula, middle) == state
            near, far = np.where(same, middle, near), np.where(same, far, middle)
        found += [x, near, far]
    x = np.unique(np.concatenate(found))
    states = np.array([_states(formula, x) for formula in formulas], np.int8).reshape(-1, len(x))
    starts = np.flatnonzero(np.append(True, np.diff(states).any(axis=0)))
    ends = np.append(starts[1:], len(x)) - 1
    return list(zip(x[starts].tolist(), x[ends].tolist(), strict=True)), states[:, starts]
