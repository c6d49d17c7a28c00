"""Runs the compiled fit, and words what it refuses or doubts."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from cfuzzy._arrays import Floats, as_numbers, place
from cfuzzy._core.cluster import binding
from cfuzzy._options import spelled
from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.inputs import is_mapped, transposed_hint
from cfuzzy.cluster._data.rows import ArrayRows, Rows
from cfuzzy.cluster._data.sparse import has_sparse_cells
from cfuzzy.cluster._model import Model
from cfuzzy.cluster._settings import Settings

LONG_ROW, MOST_COPIED_BYTES = 100, 2**28


class ConvergenceWarning(UserWarning):
    """A fit stopped at `max_iter`, before its centres had settled.

    Examples
    --------
    >>> import warnings
    >>> warnings.simplefilter("ignore", cf.ConvergenceWarning)
    """


class MergedCentersWarning(UserWarning):
    """Some of a fit's centres coincide, or own no rows. Usually m is too high for the data.

    Examples
    --------
    >>> import warnings
    >>> warnings.simplefilter("error", cf.MergedCentersWarning)
    """


class NoStructureWarning(UserWarning):
    """The automatic m had to fall, and the clusters are no better than those of uniform noise.

    Examples
    --------
    >>> import warnings
    >>> warnings.simplefilter("ignore", cf.NoStructureWarning)
    """


class Descent(NamedTuple):
    history: Floats
    n_iter: int
    converged: bool
    n_merged: int
    spread: float  # a typical distance, in the model's frame
    structureless: bool


class Solution(NamedTuple):
    model: Model
    prototypes: Floats
    descent: Descent


def rows_for(rows: Rows, settings: Settings) -> Rows:
    """Medians and medoids are no sums, so they need all rows at once."""
    if settings.method == "medoids":
        return rows.in_one_array(spelled("method", "medoids"))
    if not binding.METRICS[settings.metric]["means"]:
        return rows.in_one_array(spelled("metric", settings.metric))
    return rows


def unfitted_model(rows: Rows, settings: Settings, features: Features) -> Model:
    """How rows are measured. The fit adds what the settings say of its rule and noise."""
    return Model(
        settings.n_clusters,
        rows.n_features,
        metric=settings.metric,
        missing=settings.missing,
        single=rows.dtype == np.float32,
        n_threads=settings.n_threads,
        **features.measuring,
    )


def given_centers(init: Any, rows: Rows, model: Model, features: Features) -> Floats | None:
    if model.traits["indexed"]:
        _check_dissimilarities(rows)
    if isinstance(init, str):
        return None
    if model.traits["indexed"]:
        centers = _medoid_numbers(as_numbers(init, "init"), rows.n_features)
    else:
        centers = features.given_centers(init)
    if len(centers) != model.n_clusters:
        raise ValueError(
            f"init has {len(centers)} centres (rows), but n_clusters is {model.n_clusters}."
        )
    return centers


def solve(
    rows: Rows,
    model: Model,
    settings: Settings,
    centers: Floats | None,
    report: Callable[[bool], object] | None = None,
) -> Solution:
    # A matrix of dissimilarities is looked up by column, so it gains nothing from a copy.
    read = rows if model.traits["indexed"] else _row_by_row(rows)
    found = binding.fit(read, model, settings, centers, report)
    if isinstance(found[0], str):
        _refuse(found[0], found[1], rows, model)
    return Solution(found[0], found[1], Descent(*found[2]))


def _row_by_row(rows: Rows) -> Rows:
    """Data frames are stored by column, where the search would gather long rows cell by cell."""
    held = rows.whole
    if held is None or has_sparse_cells(held) or held.n_features < LONG_ROW:
        return rows
    if not held.X.flags.f_contiguous or held.X.nbytes > MOST_COPIED_BYTES or is_mapped(held.X):
        return rows
    return ArrayRows(np.ascontiguousarray(held.X), held.weights, selection=held.selection)


def warn_of_doubts(
    solution: Solution, rows: Rows, unfitted: Model, settings: Settings, stacklevel: int
) -> None:
    model, _, descent = solution
    level = f"m={model.m:g}" if model.rule == "fcm" else f"softness={model.plain_softness:.3g}"
    if not descent.converged:
        message = (
            f"The fit stopped at max_iter={settings.max_iter} before it converged. "
            "Raise max_iter or tol."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel + 1)
    if descent.structureless:
        message = (
            f"X may have no clusters. Its centres stay apart only from {level} down, and they "
            "describe it no better than they would uniform noise. Do not trust their cores."
        )
        warnings.warn(message, NoStructureWarning, stacklevel + 1)
    if descent.n_merged:
        message = (
            f"{descent.n_merged} of the {model.n_clusters} centres have merged with another or own "
            f"no rows at {level}. {_advice_for_merged(model, rows, unfitted, settings)}."
        )
        warnings.warn(message, MergedCentersWarning, stacklevel + 1)


def _advice_for_merged(model: Model, rows: Rows, unfitted: Model, settings: Settings) -> str:
    if settings.possibilistic:
        return 'Typicalities do not keep centres apart: use m="auto", or "pfcm" with a > b'
    if settings.softness is not None:
        return 'The softness is too high for these data: use softness="auto"'
    if settings.m is not None:
        automatic = settings._replace(m=None, start=0, effort=0, max_iter=1)
        suggestion = solve(rows, unfitted, automatic, None).model.m
        if suggestion < model.m:
            return f'm is too high for these data: use m={suggestion:g}, or m="auto"'
    return 'Use init="auto", or ask for fewer clusters'


def _refuse(cause: str, culprit: int, rows: Rows, model: Model) -> NoReturn:
    if cause == "no weight":
        raise ValueError("sample_weight is zero for every row. At least one must be positive.")
    if cause == "empty column":
        column = place((0, culprit), rows.names).removeprefix("row 0, ")
        raise ValueError(f"X has only missing values in {column}. Leave that column out.")
    if cause == "too few rows":
        raise ValueError(
            f"{spelled('n_clusters')} is {model.n_clusters}, but X has only {culprit} distinct "
            f"rows that carry weight (n_samples={rows.n_rows}). Ask for fewer clusters."
            + transposed_hint(rows.n_rows, rows.n_features)
        )
    if cause == "range too wide":
        raise ValueError(
            f"X spans too many orders of magnitude for {rows.dtype}: beside its largest values, "
            "the distances between other rows round to 0. Remove the extreme rows."
        )
    rows.scan(model)  # which names the bad cell
    raise RuntimeError("X changed while cfuzzy was reading it.")


def _check_dissimilarities(rows: Rows) -> None:
    option = spelled("metric", "precomputed")
    if rows.whole is None or rows.n_rows != rows.n_features:
        raise ValueError(
            f"With {option}, X must be a square matrix of dissimilarities in memory, "
            f"but has shape {(rows.n_rows, rows.n_features)}."
        )
    diagonal = rows.whole.X.diagonal()
    row = int(np.argmax(diagonal))
    # Rounding can leave a little on the diagonal. A similarity matrix has its largest values there.
    if diagonal[row] > 1e-3 * rows.whole.X[row].max():
        raise ValueError(
            f"With {option}, X must hold dissimilarities, but row {row} has "
            f"{diagonal[row]} on the diagonal instead of 0. For similarities, pass 1 - X."
        )


def _medoid_numbers(init: Any, n_rows: int) -> Floats:
    if init.ndim != 1 or init.dtype.kind not in "iu" or ((init < 0) | (init >= n_rows)).any():
        raise ValueError(
            f'With metric="precomputed", init must list row numbers from 0 to {n_rows - 1}, '
            f"but got {init.tolist()!r:.60}."
        )
    return init[:, None].astype(np.float64)
