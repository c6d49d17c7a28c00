"""The array that a relation between labelled sets comes back as, where pandas is not in use."""

from typing import Any

import numpy as np

from cfuzzy._arrays import Labels


class LabelledMatrix(np.ndarray[Any, Any]):
    """An array that remembers the labels of its `rows` and `columns`.

    Only `T` keeps them: a slice, copy or sum may order its cells in any way.
    """

    rows: Labels | None = None
    columns: Labels | None = None

    @property
    def T(self) -> Any:
        return with_labels(self.transpose(), self.columns, self.rows)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array) if array.ndim else array[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return with_labels, (np.asarray(self), self.rows, self.columns)

    def __repr__(self) -> str:
        axes = {"rows": self.rows, "columns": self.columns}
        shown = [f"{name}: {labels!r:.200}" for name, labels in axes.items() if labels]
        return "\n".join([repr(np.asarray(self)), *shown])


def with_labels(values: Any, rows: Any, columns: Any) -> LabelledMatrix:
    matrix = values.view(LabelledMatrix)
    matrix.rows, matrix.columns = (None if a is None else tuple(a) for a in (rows, columns))
    return matrix
