"""The labels of a discrete set."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Labels


class Universe:
    """Distinct labels in order, shared by the sets on them.

    A range or an array of numbers stays one, so that a large set needs no object for each label.
    """

    values: range | NDArray[Any] | Labels
    order: object  # shared by universes already found to list the same labels in the same order

    def __init__(self, labels: Iterable[Hashable]) -> None:
        if isinstance(labels, str | bytes | set | frozenset) or not isinstance(labels, Iterable):
            raise TypeError(f"labels must be a list or vector, but got {labels!r:.60}.")
        self.order = object()
        if isinstance(labels, range):
            self.values = labels
            return
        array = np.array(labels) if hasattr(labels, "__array__") else None
        if array is not None and array.ndim != 1:
            raise ValueError(f"labels must be a vector, but has shape {array.shape}.")
        if array is not None and array.dtype.kind in "iuf":
            self.values = array
            if (array[1:] > array[:-1]).all() and (array[:1] == array[:1]).all():
                return
        else:
            plain = array is not None and array.dtype.kind in "bUS"
            self.values = tuple(np.asarray(array).tolist() if plain else labels)
        self._check_labels()

    def _check_labels(self) -> None:
        try:
            n_distinct = len(self.positions)
        except TypeError as error:
            raise TypeError(f"Labels must be hashable, like text or tuples: {error}.") from None
        if any(label != label for label in self.labels if isinstance(label, float | np.floating)):
            raise ValueError("labels has a missing value (NaN), which cannot name an element.")
        if n_distinct < len(self.values):
            label, count = Counter(self.labels).most_common(1)[0]
            raise ValueError(f"Labels must be distinct, but {label!r:.60} occurs {count} times.")

    @cached_property
    def labels(self) -> Labels:
        return tuple(self.values.tolist() if isinstance(self.values, np.ndarray) else self.values)

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return dict(zip(self.labels, range(len(self.values)), strict=True))

    def position(self, label: Hashable) -> int:
        """Where a label is. 0.3 finds the 0.30000000000000004 that np.linspace makes."""
        found = self.positions.get(label)
        if found is not None:
            return found
        if isinstance(label, Real) and abs(label) < 1e300 and self.numbers is not None:
            x, places, rounding = self._search_table
            wanted = float(label)
            reach = min(rounding, 1e-6 * abs(wanted))
            first = x.searchsorted(wanted - reach)
            if reach and first < len(x) and x[first] <= wanted + reach:
                return int(places[first])
        raise KeyError(label)

    @cached_property
    def _search_table(self) -> tuple[NDArray[Any], NDArray[np.intp], float]:
        """The labels in rising order, their places, and how far rounding may have moved them."""
        x = self.numbers_for("A search")[self.rising]
        dtype = np.asarray(self.values).dtype
        epsilon = float(np.finfo(dtype).eps) if dtype.kind == "f" else 0
        return x, np.arange(len(x))[self.rising], 4 * epsilon * float(abs(x).max())

    @cached_property
    def numbers(self) -> NDArray[Any] | None:
        """The labels as float64, if they are all finite real numbers."""
        values = self.values
        if isinstance(values, range):
            return values.start + values.step * np.arange(len(values), dtype=np.float64)
        if isinstance(values, tuple) and not all(map(is_number, values)):
            return None
        numbers = np.asarray(values, np.float64)
        return numbers if np.isfinite(numbers).all() else None

    def numbers_for(self, job: str) -> NDArray[Any]:
        if self.numbers is None:
            odd = next(x for x in self.labels if not (isinstance(x, Real) and math.isfinite(x)))
            raise TypeError(f"{job} needs labels that are finite numbers, but got {odd!r:.60}.")
        return self.numbers

    @cached_property
    def rising(self) -> NDArray[np.intp] | slice:
        """An index that puts numeric labels in order, and leaves others as they are."""
        x = self.numbers
        return slice(None) if x is None or (x[1:] > x[:-1]).all() else np.argsort(x)

    def select(self, chosen: NDArray[np.bool_]) -> list[Any]:
        values, indices = self.values, chosen.nonzero()[0]
        if isinstance(values, np.ndarray):
            return values[indices].tolist()
        if values == range(len(values)):
            return indices.tolist()
        return [values[index] for index in indices.tolist()]

    def is_in_same_order(self, other: "Universe") -> bool:
        a, b = self.values, other.values
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
            same = a.shape == b.shape and bool((a == b).all())
        else:
            same = a == b if type(a) is type(b) else self.labels == other.labels
        if same:
            other.order = self.order
        return same

    def has_same_labels(self, other: "Universe") -> bool:
        return self.is_in_same_order(other) or self.positions.keys() == other.positions.keys()

    def index_in(self, other: "Universe") -> list[int] | slice:
        """Where each label is in another universe, which must have the same ones."""
        if self.is_in_same_order(other):
            return slice(None)
        for one, another, which in (self, other, "first"), (other, self, "second"):
            for label in one.labels:
                if label not in another.positions:
                    raise ValueError(
                        f"The sets must have the same universe, but only the {which} has the "
                        f"label {label!r:.60}. Give it degree 0 in the other."
                    )
        return [other.positions[label] for label in self.labels]


def is_number(value: object) -> bool:
    return isinstance(value, Real)
