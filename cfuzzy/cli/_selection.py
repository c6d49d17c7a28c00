"""The columns that `cfuzzy cluster` takes from a table, and why it leaves out the others."""

import shlex
from argparse import Namespace
from typing import NamedTuple

import numpy as np
import polars as pl

from cfuzzy._arrays import Floats
from cfuzzy.cli._cells import NUMBER, WORD
from cfuzzy.cli._codes import not_measurements
from cfuzzy.cli._columns import is_margin, select, unused
from cfuzzy.cli._messages import joined
from cfuzzy.cli._table import Table
from cfuzzy.cluster._data.categories import MOST_CATEGORIES

MOST_VARIANCE = 0.99
UNITLESS_METRICS = ("mahalanobis", "gath-geva")


class Chosen(NamedTuple):
    frame: pl.DataFrame  # numbers, and categories as text
    categorical: list[str]
    ignored: dict[str, str]  # the reason for each other column
    has_gaps: bool


def choose_columns(table: Table, options: Namespace) -> Chosen:
    excluded = select(table, options.exclude)
    categorical = set(select(table, [given for given in options.categorical if given != "auto"]))
    named = [*select(table, options.columns + options.include), *sorted(categorical)]
    if options.columns:
        wanted = list(dict.fromkeys(named))
        reasons = dict.fromkeys(set(range(table.n_columns)).difference(named), "not chosen")
    else:
        wanted, reasons = list(range(table.n_columns)), not_measurements(table, {*named, *excluded})
    if "auto" in options.categorical:
        most = min(table.n_rows / 2, MOST_CATEGORIES)
        texts = [j for j in wanted if table.kinds[j] == WORD and reasons.get(j, "text") == "text"]
        categorical |= {j for j in texts if j in named or table.frame[:, j].n_unique() <= most}
    reasons = {j: reasons[j] for j in reasons.keys() - categorical}
    reasons |= dict.fromkeys(excluded, "excluded")
    names = unused(table.names, [])
    ignored = {names[j]: reasons[j] for j in sorted(reasons) if not is_margin(table, j)}
    if not (columns := [j for j in wanted if j not in reasons]):
        raise _nothing_left(table, ignored)

    numeric = [j for j in columns if j not in categorical]
    for j in numeric:
        if table.kinds[j] != NUMBER:
            what = "text. Pass it to --categorical, or" if table.kinds[j] == WORD else "no values:"
            raise ValueError(f"{table.source}, column {names[j]!r} holds {what} leave it out.")
    X = table.numbers(numeric, options.allow_missing)
    if options.scale is None and options.metric not in UNITLESS_METRICS and len(numeric) > 1:
        _check_units(X, [names[j] for j in numeric], table.source)
    cells = {j: table.categories(j, options.allow_missing) for j in columns if j in categorical}
    frame = _as_frame(X, [names[j] for j in numeric])
    for place, j in enumerate(columns):
        if j in cells:
            category = cells[j].alias(names[j])
            frame = frame.insert_column(place, category) if frame.width else category.to_frame()
    has_gaps = options.allow_missing and (
        np.isnan(X).any() or any(c.has_nulls() for c in cells.values())
    )
    return Chosen(frame, [names[j] for j in cells], ignored, bool(has_gaps))


def _as_frame(X: Floats, names: list[str]) -> pl.DataFrame:
    if X.shape[1] > len(X):  # Two copies of X then cost less than a call for each column.
        return pl.Series(X).arr.to_struct(names).struct.unnest()
    return pl.DataFrame(dict(zip(names, X.T, strict=True)))


def _nothing_left(table: Table, ignored: dict[str, str]) -> ValueError:
    found = joined([f"{name:.40} ({reason})" for name, reason in ignored.items()])
    advice = "If its cells are split wrongly, or it starts far down, pass --delimiter or --skip."
    if set(ignored.values()) - {"text", "empty"}:
        advice = "Choose some with --columns."
    return ValueError(f"{table.source} has no column of measurements, only {found}. {advice}")


def _variances(X: Floats) -> Floats:
    """A few columns at a time, to stay in the cache."""
    blocks = np.array_split(X, min(X.shape[1], X.size // 100_000 + 1), axis=1)
    return np.concatenate([(np.nanvar if np.isnan(b.sum()) else np.var)(b, 0) for b in blocks])


def _check_units(X: Floats, names: list[str], source: str) -> None:
    """Stop if one column's units would decide the clusters."""
    with np.errstate(all="ignore"):
        variances = _variances(X)
        if not 1e-200 < variances.sum() < np.inf:  # The squares are out of range.
            variances = np.nanvar(X / np.nanmax(abs(X)), 0)
    k = int(variances.argmax())
    if not variances[k] > MOST_VARIANCE * variances.sum():
        return
    if np.count_nonzero(np.nanmin(X, 0) < np.nanmax(X, 0)) > 1:
        raise ValueError(
            f"{source}: {names[k]!r} holds over {MOST_VARIANCE:.0%} of the variance, so it alone "
            "would decide the clusters. Pass --standardize to weigh all columns alike, --exclude "
            f"{shlex.quote(names[k])} if it is no measurement, or --no-standardize to go on."
        )
