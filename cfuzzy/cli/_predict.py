"""cfuzzy predict"""

from argparse import Namespace
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import polars as pl

import cfuzzy as cf
from cfuzzy.cli import _columns, _destinations, _output
from cfuzzy.cli._cells import rough_number
from cfuzzy.cli._messages import joined, tell
from cfuzzy.cli._progress import progress_bar
from cfuzzy.cli._table import Table
from cfuzzy.cluster._frames import result_columns
from cfuzzy.cluster._result import Missing


def run(options: Namespace) -> None:
    _output.check_table_name(options.output)
    _destinations.check_destinations([options.output], [options.file, options.model])
    fit = cf.load(options.model)
    if not isinstance(fit, cf.Clustering):
        raise ValueError(f"{options.model} holds a rule system. Run it with cfuzzy infer.")
    if fit.metric == "precomputed":
        raise ValueError(f"{options.model} was fitted to dissimilarities, not to a table's rows.")
    with progress_bar("reading", 3) as step:
        table = Table(options)
        X = _inputs(table, fit, options)
        step("predicting")
        missing: Missing = "ignore" if options.allow_missing and _has_gaps(X) else "raise"
        results = result_columns(fit._assign(X, missing, *fit._outputs))
        step("writing")
        data = _output.table_bytes(table, results, options.output)
    for sentence in _output.left_out(table, {}):
        tell("note", sentence)
    _destinations.write(options.output, data)


def _has_gaps(X: Any) -> bool:
    """Only some metrics allow gaps, so they are not asked to without need. Categories always do."""
    return isinstance(X, pl.DataFrame) or bool(np.isnan(X).any())


def _inputs(table: Table, fit: cf.Clustering, options: Namespace) -> Any:
    """The model's columns, in its order."""
    labels, shares = fit._features.labels, fit.category_shares
    names = [label if isinstance(label, str) else "" for label in labels]
    columns = _columns.for_inputs(table, names, options.columns, "The model", shares)
    pairs = list(zip(labels, columns, strict=True))
    X = table.numbers([j for label, j in pairs if label not in shares], options.allow_missing)
    if not shares:
        return X
    cells = {}
    for label, j in pairs:
        if label in shares:
            texts = table.categories(j, options.allow_missing)
            cells[str(label)] = _as_known(texts, list(shares[label]), table.names[j])
        else:
            cells[str(label)] = pl.Series(table.parsed[j])
    return pl.DataFrame(cells)


def _as_known(texts: pl.Series, known: Sequence[Hashable], name: str) -> pl.Series:
    """Cells as the model's own categories, which may be numbers or truth values."""

    def key(category: object) -> object:
        text = str(category).strip()
        return text.casefold() if np.isnan(number := rough_number(text)) else number

    exact, loose = {str(each): each for each in known}, {key(each): each for each in known}
    distinct = texts.drop_nulls().unique(maintain_order=True).to_list()
    found = {text: exact.get(text, loose.get(key(text), text)) for text in distinct}
    if unseen := [repr(text) for text in distinct if key(text) not in loose]:
        new = f"The model has not seen {joined(unseen)} in the column {name!r}"
        tell("warning", f"{new}, so those rows are placed by their other columns.")
    return pl.Series(list(map(found.get, texts.to_list())), dtype=pl.Object)
