"""Turns a fitted clustering into a Sugeno system, with one rule for each cluster."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from cfuzzy._arrays import Floats, as_floats, check_finite, column_names
from cfuzzy._names import suggestion
from cfuzzy._options import whole_number
from cfuzzy.inference._rules import Clause, Rule, joined
from cfuzzy.inference._systems import Sugeno
from cfuzzy.inference._variables import Variable, linear
from cfuzzy.sets import gaussian

NARROWEST = 0.05  # a term's least sigma, as a fraction of its input's standard deviation
PULL = 1e-4  # toward each cluster's own fit, for each row that it holds
BLOCK_CELLS = 1 << 20
MOST_JOINT = 4000  # coefficients; past this, each rule is fitted alone


def sugeno_from_clusters(
    fit: Any,
    X: Any,
    y: Any = None,
    *,
    outputs: Hashable | Iterable[Hashable] | None = None,
    order: int = 1,
) -> Sugeno:
    """A system that predicts from the clusters of `fit`, which was fitted to the columns of X.

    Give what to predict as `y`, or name columns of X (by label or position) as `outputs`.
    Each rule has a Gaussian term for each input, at its cluster's centre and as wide as the
    cluster. It concludes a linear function (`order=1`) or a constant (0), found by least squares.
    """
    order = whole_number(order, "order", 0, 1)
    if (y is None) == (outputs is None):
        raise TypeError("Give exactly one of y, the values to predict, and outputs, columns of X.")
    weights = np.asarray(fit.predict_memberships(X), np.float64) ** fit.m
    labels = fit.feature_names or column_names(X)
    if fit.feature_names and set(fit.feature_names) <= set(column_names(X) or ()):
        X = np.column_stack([as_floats(X[label], "X") for label in fit.feature_names])
    table: Floats = as_floats(X, "X").astype(np.float64, copy=False).reshape(len(weights), -1)
    check_finite(table, "X", labels, advice="Drop or fill incomplete rows.")
    names = [str(label) for label in labels or (f"x{i}" for i in range(table.shape[1]))]
    if y is None:
        chosen = _positions(outputs, labels, names)
        targets: Floats = table[:, chosen]
        output_names = [names[i] for i in chosen]
    else:
        chosen = []
        targets, output_names = _targets(y, len(table))
    kept = [i for i in range(len(names)) if i not in chosen]
    if not kept or not len(table):
        raise ValueError("X must have rows, and a column that is not an output.")
    return _system(
        table[:, kept] if chosen else table,
        targets,
        np.asarray(fit.centers, np.float64)[:, kept],
        weights,
        [names[i] for i in kept],
        output_names,
        order,
    )


def _positions(outputs: Any, labels: Sequence[Hashable] | None, names: list[str]) -> list[int]:
    is_one = isinstance(outputs, str) or not isinstance(outputs, Iterable)
    positions = []
    for output in [outputs] if is_one else outputs:
        if isinstance(output, str) and output not in names:
            raise ValueError(f"X has no column {output!r}. {suggestion(output, names)}")
        if isinstance(output, str) or output in (labels or ()):
            positions.append(names.index(str(output)))
        else:
            last = len(names) - 1
            positions.append(whole_number(output, "An output's position", ~last, last) % len(names))
    return positions


def _targets(y: Any, n_rows: int) -> tuple[Floats, list[str]]:
    targets, labels = as_floats(y, "y").astype(np.float64), column_names(y)
    if targets.ndim not in (1, 2) or len(targets) != n_rows:
        raise ValueError(
            f"y must have a row for each of X's {n_rows}, but has shape {targets.shape}."
        )
    check_finite(targets, "y", labels, advice="Drop or fill incomplete rows.")
    if targets.ndim == 1:
        return targets[:, None], [str(getattr(y, "name", None) or "y")]
    return targets, [str(label) for label in labels or (f"y{i}" for i in range(targets.shape[1]))]


def _system(
    X: Floats,
    targets: Floats,
    centers: Floats,
    weights: Floats,
    input_names: list[str],
    output_names: list[str],
    order: int,
) -> Sugeno:
    low, high = X.min(axis=0), X.max(axis=0)
    spread = np.where(high > low, X.std(axis=0), np.maximum(abs(high), 1))
    weights = weights / np.maximum(weights.sum(axis=0), 1e-300)
    variances = [w @ (X - center) ** 2 for w, center in zip(weights.T, centers, strict=True)]
    sigmas = np.where(high > low, np.maximum(np.sqrt(variances), NARROWEST * spread), spread)
    # Widened, if need be, until some rule fires at every row: a product of many terms underflows.
    faintest = np.min(list(_exponents(X, centers, sigmas)), axis=0).max()
    sigmas *= np.sqrt(max(1, faintest / 400))
    slopes, constants = _least_squares(X, targets, centers, sigmas, spread, order)

    terms = [f"cluster{i}" for i in range(len(centers))]
    margin = np.where(high > low, 0, spread)
    inputs = [
        Variable(name, ends, dict(zip(terms, map(gaussian, center, sigma), strict=True)))
        for name, center, sigma, *ends in zip(
            input_names, centers.T, sigmas.T, low - margin, high + margin, strict=True
        )
    ]
    outputs = []
    for j, name in enumerate(output_names):
        functions = map(linear, slopes[:, :, j], constants[:, j]) if order else constants[:, j]
        ends = [targets[:, j].min(), targets[:, j].max()]
        outputs.append(Variable(name, ends, dict(zip(terms, functions, strict=True))))
    rules = [
        Rule(
            joined("and", [Clause(name, term) for name in input_names]),
            tuple(Clause(name, term) for name in output_names),
        )
        for term in terms
    ]
    return Sugeno(inputs, outputs, rules)


def _exponents(X: Floats, centers: Floats, sigmas: Floats) -> Iterable[Floats]:
    """For each rule, minus the logarithm of its strength at each row."""
    for center, sigma in zip(centers, sigmas, strict=True):
        z = (X - center) / sigma
        yield np.einsum("ij,ij->i", z, z) / 2


def _least_squares(
    X: Floats, targets: Floats, centers: Floats, sigmas: Floats, spread: Floats, order: int
) -> tuple[Floats, Floats]:
    """Slopes (rule, input, output) and constants (rule, output) that minimise the system's error.

    A slight pull toward each rule's own weighted fit keeps overlapping rules from cancelling.
    """
    n_rules, n_terms = len(centers), 1 + order * X.shape[1]
    size, mean = n_rules * n_terms, targets.mean(axis=0)
    is_joint = size <= MOST_JOINT
    own_gram = np.zeros((n_rules, n_terms, n_terms))
    own_right = np.zeros((n_rules, n_terms, len(mean)))
    gram = np.zeros((size, size) if is_joint else 0)
    for start in range(0, len(X), n_rows := max(BLOCK_CELLS // size, 1)):
        x, y = X[start : start + n_rows], targets[start : start + n_rows] - mean
        exponents = np.array(list(_exponents(x, centers, sigmas)))
        shares = np.exp(np.maximum(exponents.min(axis=0) - exponents, -300))
        shares /= shares.sum(axis=0)
        basis = np.ones((n_rules, n_terms, len(x)))
        if order:
            basis[:, 1:] = (x.T - centers[:, :, None]) / spread[:, None]
        design = basis * shares[:, None]
        own_gram += design @ basis.transpose(0, 2, 1)
        own_right += design @ y
        if is_joint:
            flat = design.reshape(size, -1)
            gram += flat @ flat.T
    counts = own_gram[:, 0, 0] + 1e-6
    solution = np.linalg.solve(own_gram + 1e-9 * counts[:, None, None] * np.eye(n_terms), own_right)
    if is_joint:
        pull = np.repeat(PULL * counts, n_terms)
        right = own_right.reshape(size, -1) + pull[:, None] * solution.reshape(size, -1)
        solution = np.linalg.solve(gram + np.diag(pull), right).reshape(solution.shape)
    if not order:
        return solution[:, 1:], solution[:, 0] + mean
    slopes = solution[:, 1:] / spread[:, None]
    return slopes, solution[:, 0] + mean - np.einsum("ij,ijk->ik", centers, slopes)
