"""Turns a fitted clustering into a Sugeno system, with one rule for each cluster."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, column_names
from cfuzzy._core.learning.binding import descend
from cfuzzy._names import suggestion
from cfuzzy._options import whole_number
from cfuzzy.cluster import Clustering
from cfuzzy.cluster._frames import check_row_order
from cfuzzy.inference import Rule, Sugeno, Variable
from cfuzzy.inference._evaluation import as_name
from cfuzzy.inference._rules import Clause, joined
from cfuzzy.learning._examples import FEWEST_ROWS, Columns, gather, read_columns, read_named
from cfuzzy.learning._export import conclusion_terms, premise_terms
from cfuzzy.learning._network import Network
from cfuzzy.learning._starts import CLUSTERED_ROWS, Line, moments, regression
from cfuzzy.learning._table import Rows, Table, tabulate
from cfuzzy.sets import gaussian

NARROWEST = 0.05  # a term's least sigma, as a fraction of its input's standard deviation
FAINTEST = 400  # minus the logarithm of the strongest rule's strength, at any row
PULLS = np.logspace(4, -7, 23)  # the strengths of the prior that are tried
CAUTION = 1.4  # Plain generalised cross-validation fits small tables too closely.
MOST_SOLVED = 2000  # coefficients; more are fitted by L-BFGS, under the usual prior
N_STEPS = 200


def sugeno_from_clusters(
    fit: Clustering,
    X: Any,
    y: Any = None,
    *,
    outputs: Hashable | Iterable[Hashable] | None = None,
    order: int = 1,
) -> Sugeno:
    """A Sugeno system with one rule for each cluster of a clustering.

    Each rule has a Gaussian term for each input, at its cluster's centre and as wide as the
    cluster. The conclusions are fitted by least squares, and drawn toward one common line as far
    as cross-validation advises. `learn_rules` also trains the terms, and predicts better.

    Parameters
    ----------
    fit : Clustering
        A clustering of the columns of X.
    X : array_like or data frame of shape (n, d)
        The rows to learn from.
    y : array_like of shape (n,) or (n, k), optional
        What to predict.
    outputs : label, position or list of them, optional
        Columns of X to predict from the others, in place of `y`.
    order : {1, 0}
        Whether rules conclude linear functions or constants.

    Returns
    -------
    Sugeno
        Its terms are called cluster0, cluster1, ...

    References
    ----------
    Chiu, S. L. (1994). Fuzzy model identification based on cluster estimation. Journal of
    Intelligent and Fuzzy Systems, 2, 267-278.

    Examples
    --------
    >>> x = np.linspace(0, 6, 200)[:, None]
    >>> system = cf.sugeno_from_clusters(cf.fcm(x, 4, 2), x, np.sin(x[:, 0]))
    >>> print(system.rules[0])
    if x0 is cluster0 then y is cluster0
    >>> round(system(1.5)["y"])
    1
    """
    order = whole_number(order, "order", 0, 1)
    if (y is None) == (outputs is None):
        raise TypeError("Give exactly one of y, the values to predict, and outputs, columns of X.")
    if not isinstance(fit, Clustering):
        raise TypeError(f"fit must be the result of fcm, but got {type(fit).__name__}.")
    if fit.category_shares:
        raise ValueError(
            f"Rules need numbers, but the fit has categories in {list(fit.category_shares)}. "
            "Encode them before the fit, as pandas.get_dummies does."
        )
    check_row_order(X, y, ("X", "y"))
    shares = np.nan_to_num(np.asarray(fit.predict_memberships(X), np.float64).T) ** fit.m
    labels = fit.feature_names or column_names(X)
    values, names = (
        read_named(X, "X", list(map(as_name, labels))) if labels else read_columns(X, "X")
    )
    chosen = [] if y is not None else _positions(outputs, labels, names)
    kept = [i for i in range(len(names)) if i not in chosen]
    if not kept:
        raise ValueError("X must have a column that is not an output.")
    inputs = Columns(values[:, kept] if chosen else values, [names[i] for i in kept])
    targets = Columns(values[:, chosen], [names[i] for i in chosen])
    examples = gather(inputs, targets if y is None else read_columns(y, "y"), None, FEWEST_ROWS)
    table = tabulate(examples, np.random.default_rng(0))

    standardized = table.inputs.standardize(inputs.values)
    if fit._model.traits["spherical"] or fit._model.standardize_rows:  # Its centres have no units.
        centers = moments(standardized.T, shares)[0]
    else:
        centers = table.inputs.standardize(np.asarray(fit.centers, np.float64)[:, kept])
    sharpness = _sharpness(standardized, centers, shares)
    line = Line(table.rows.head(CLUSTERED_ROWS), order)
    terms = np.arange(centers.size).reshape(centers.shape)
    network = replace(
        regression(terms, centers, sharpness, table.rows, line), n_fixed=2 * terms.size
    )
    network.split(network.parameters)[2][:] = line.fit(table.rows)
    _fit_conclusions(network, table.rows)
    return _system(network, table)


def _fit_conclusions(network: Network, rows: Rows) -> None:
    """Ridge regression toward the shared line, as hard as generalised cross-validation advises."""
    trainer = network.trainer(network.prior(0, 0, rows.n_rows), rows)
    descend([trainer], 0, None)
    n_cells, n_shared = rows.n_rows * network.n_targets, network.n_targets * network.n_basis
    own = slice(network.n_fixed + n_shared, network.size)
    if own.stop - own.start > MOST_SOLVED:
        trainer.set_prior(network.prior(1, trainer.loss / n_cells, rows.n_rows))
        descend([trainer], N_STEPS, None)
        return
    widths = network.prior(1, 0.5, rows.n_rows).pulls[own] ** -0.5
    matrix = network.gauss_newton(rows)[n_shared:, n_shared:] * widths * widths[:, None]
    values, axes = np.linalg.eigh(matrix)
    values, slopes = np.maximum(values, 0), -(trainer.gradient[own] * widths) @ axes
    steps = slopes / (values + PULLS[:, None])
    errors = np.maximum(2 * trainer.loss - (steps * (2 * slopes - steps * values)).sum(axis=1), 0)
    n_used = n_shared + CAUTION * (values / (values + PULLS[:, None])).sum(axis=1)
    scores = (errors + 1e-12 * trainer.loss) / np.maximum(n_cells - n_used, 1e-9) ** 2
    network.parameters[own] = axes @ steps[np.argmin(scores)] * widths


def _positions(outputs: Any, labels: Sequence[Hashable] | None, names: list[str]) -> list[int]:
    is_one = isinstance(outputs, str) or not isinstance(outputs, Iterable)
    positions = []
    for output in [outputs] if is_one else outputs:
        if isinstance(output, str) and as_name(output) not in names:
            raise ValueError(f"X has no column {output!r}. {suggestion(output, names)}")
        if isinstance(output, str) or output in (labels or ()):
            positions.append(names.index(as_name(output)))
        else:
            last = len(names) - 1
            positions.append(whole_number(output, "An output's position", ~last, last) % len(names))
    return positions


def _sharpness(X: Floats, centers: Floats, shares: Floats) -> Floats:
    """One over each cluster's spread along each input."""
    sharpness, nearest = np.empty(centers.shape), np.full(len(X), np.inf)
    for i, (center, share) in enumerate(zip(centers, shares, strict=True)):
        squares = (X - center) ** 2
        variances = share @ squares / max(share.sum(), 1e-300)
        sharpness[i] = 1 / np.maximum(np.sqrt(variances), NARROWEST)
        nearest = np.minimum(nearest, squares @ sharpness[i] ** 2 / 2)
    # Widened, if need be, until some rule fires at every row: a product of many terms underflows.
    sharpness /= np.sqrt(max(1, nearest.max() / FAINTEST))
    return np.where(X.any(axis=0), sharpness, 1)


def _system(network: Network, table: Table) -> Sugeno:
    terms = [f"cluster{i}" for i in range(network.n_rules)]
    centers, sigmas = premise_terms(network, table)
    inputs = [
        Variable(name, ends, dict(zip(terms, map(gaussian, center, sigma), strict=True)))
        for name, ends, center, sigma in zip(
            table.inputs.names, table.inputs.ranges(0), centers.T, sigmas.T, strict=True
        )
    ]
    outputs = [
        Variable(name, (low, high), dict(zip(terms, functions, strict=True)))
        for name, low, high, functions in zip(
            *table.targets[:3], conclusion_terms(network, table), strict=True
        )
    ]
    rules = [
        Rule(
            joined("and", [Clause(name, term) for name in table.inputs.names]),
            tuple(Clause(name, term) for name in table.targets.names),
        )
        for term in terms
    ]
    return Sugeno(inputs, outputs, rules, clip=False)
