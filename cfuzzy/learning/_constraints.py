"""What `tune` may do to a system's parameters: the ways to move them, and the gaps to keep open."""

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.inference import InferenceSystem, Variable
from cfuzzy.inference._parameters import COEFFICIENT, CONSTANT
from cfuzzy.inference._variables import Linear
from cfuzzy.sets._parameters import CORNER, NUMBER, POSITION, SLOPE, WIDTH

LinearForm = dict[int, float]  # Σ factor · parameter; the key ONE holds a constant
ONE = -1
TIE = 1e-6  # A gap below this, in its variable's range, counts as closed.


def span_of(variable: Variable, values: Floats | None = None) -> float:
    """The width of its range, stretched to hold `values`. A Sugeno output's may be one point."""
    ends = np.append(variable.range, [] if values is None else [values.min(), values.max()])
    return float(np.ptp(ends) or max(abs(ends[0]), 1))


class Constraints:
    """parameters = start + moves @ step, and gaps @ step + 1 must stay above 0.

    A step of 1 is about as large as an input's range, or an output's span. Each gap is relative to
    its first size.
    """

    def __init__(
        self, system: InferenceSystem, fixed: NDArray[np.bool_], keep_order: bool, spans: Floats
    ) -> None:
        self.catalog, self.start = system._catalog, system._values
        self.variables = (*system.inputs, *system.outputs)
        self.spans = [*map(span_of, system.inputs), *spans.tolist()]
        self.ties = [TIE * span_of(variable) for variable in self.variables]
        self.n_inputs, self.fixed = len(system.inputs), fixed.copy()
        self.leaders = np.arange(len(self.start))  # Tied parameters move with the first of them.
        self.open: list[LinearForm] = []
        for index in range(len(self.variables)):
            self.constrain(index, keep_order)
        for i in self.catalog.having(WIDTH, NUMBER, SLOPE):
            self.open.append({int(i): math.copysign(1, self.start[i])})
        self.moves = self.list_moves()
        forms = np.zeros((len(self.open), len(self.start) + 1))
        for row, form in zip(forms, self.open, strict=True):
            row[list(form)] = list(form.values())
        self.gaps = forms[:, :-1] @ self.moves / (forms @ np.append(self.start, 1))[:, None]

    def constrain(self, index: int, keep_order: bool) -> None:
        variable = self.variables[index]
        low, high = ({ONE: end} for end in variable.range)
        peaks, supports = [], []
        for key in variable.terms:
            term, span = variable[key], self.catalog.spans[index, key]
            if not span or isinstance(term, Linear):
                continue
            peaks.append(self.peak(span, term))
            if self.catalog.slots[span[0]].role != CORNER:
                continue
            for left, right in pairwise(span):
                if not self.keep_open(index, {left: 1}, {right: 1}):  # A vertical edge stays one.
                    self.leaders[right] = self.leaders[left]
            # A foot is a corner beyond which the term is 0.
            feet = [
                {ONE: side * math.inf} if term(side * 1e200) else {corner: 1.0}
                for side, corner in ((-1, span[0]), (1, span[-1]))
            ]
            supports.append(feet)
            self.keep_open(index, feet[0], high)
            self.keep_open(index, low, feet[1])
        if keep_order:
            self.order(index, peaks)
        if index < self.n_inputs:
            self.cover(index, supports, low, high)

    def peak(self, span: range, term: object) -> LinearForm:
        """The middle of where a term is highest."""
        roles = {i: self.catalog.slots[i].role for i in span}
        places = [i for i, role in roles.items() if role in (CORNER, POSITION, CONSTANT)]
        if roles[span[0]] == CORNER and callable(term):
            degrees = term(self.start[places])
            places = [i for i, d in zip(places, degrees, strict=True) if d == degrees.max()]
        return dict.fromkeys(places, 1 / len(places))

    def order(self, index: int, peaks: list[LinearForm]) -> None:
        """Terms that begin level with each other may pass each other, but not the rest."""
        levels: list[list[LinearForm]] = []
        for peak in sorted(peaks, key=self.value):
            if not levels or self.value(peak) - self.value(levels[-1][-1]) > self.ties[index]:
                levels.append([])
            levels[-1].append(peak)
        for lower, upper in pairwise(levels):
            for below in lower:
                for above in upper:
                    self.keep_open(index, below, above)

    def cover(
        self, index: int, supports: list[list[LinearForm]], reached: LinearForm, high: LinearForm
    ) -> None:
        """Walks up the range from term to overlapping term, and keeps each overlap."""
        while supports and self.value(reached) < self.value(high):
            here = self.value(reached)
            supports = [feet for feet in supports if self.value(feet[1]) > here]
            if not supports:
                break
            begun = [feet for feet in supports if self.value(feet[0]) < here]
            nearest = min(supports, key=lambda feet: self.value(feet[0]))
            left, right = max(begun or [nearest], key=lambda feet: self.value(feet[1]))
            self.keep_covered(index, left, reached)
            reached = right
        self.keep_covered(index, high, reached)

    def keep_covered(self, index: int, below: LinearForm, above: LinearForm) -> None:
        self.keep_open(index, below, above)
        if abs(self.value(above) - self.value(below)) <= self.ties[index]:  # They touch.
            self.fixed[[i for i in (*below, *above) if i != ONE]] = True

    def keep_open(self, index: int, below: LinearForm, above: LinearForm) -> bool:
        """Keeps one place under another. False if it is not so to begin with."""
        size = self.value(above) - self.value(below)
        if math.isinf(size) or not size > self.ties[index]:
            return size == math.inf
        gap: LinearForm = defaultdict(float, above)
        for i, factor in below.items():
            gap[i] -= factor
        self.open.append(gap)
        return True

    def value(self, form: LinearForm) -> float:
        return sum(factor * (1 if i == ONE else self.start[i]) for i, factor in form.items())

    def list_moves(self) -> Floats:
        free = np.setdiff1d(self.leaders, self.leaders[self.fixed])
        moves = (self.leaders[:, None] == free).astype(np.float64)
        inputs = {f"slope.{v.name}": j for j, v in enumerate(self.variables[: self.n_inputs])}
        for move, i in zip(moves.T, free, strict=True):
            slot = self.catalog.slots[i]
            if slot.role in (WIDTH, NUMBER, SLOPE):
                move *= 4 * abs(self.start[i])
                continue
            move *= self.spans[slot.variable]
            if slot.role == COEFFICIENT:
                j, constant = inputs[slot.name], self.catalog.spans[slot.variable, slot.term][-1]
                move /= self.spans[j]
                if not self.fixed[constant]:  # The line turns about the middle of the range.
                    move[constant] = -move[i] * sum(self.variables[j].range) / 2
        return moves
