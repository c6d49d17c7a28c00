"""Learning rules from a table: the function that users call."""

from collections.abc import Iterable
from typing import Any, Literal

from numpy.typing import ArrayLike

from cfuzzy._options import choice, whole_number
from cfuzzy.cluster._frames import check_row_order
from cfuzzy.inference import InferenceSystem, Mamdani, Variable
from cfuzzy.inference._base import _as_variables
from cfuzzy.learning._examples import (
    FEWEST_ROWS,
    Columns,
    check_overlap,
    check_varies,
    gather,
    read_columns,
    read_named,
)
from cfuzzy.learning._fitting import fit_sugeno, is_auto
from cfuzzy.learning._wang_mendel import partitions, wang_mendel

METHODS = ("auto", "clusters", "grid", "wang-mendel")


def learn_rules(
    X: ArrayLike,
    y: ArrayLike,
    n_rules: int | Literal["auto"] = "auto",
    *,
    method: str = "auto",
    order: int = 1,
    regularization: float | Literal["auto"] = "auto",
    inputs: Variable | Iterable[Variable] | None = None,
    outputs: Variable | Iterable[Variable] | None = None,
    sample_weight: ArrayLike | None = None,
    random_state: Any = 0,
    n_threads: int | None = None,
    progress: bool = False,
) -> InferenceSystem:
    """Learn a rule system that predicts y from X.

    By default the result is a Sugeno system with Gaussian terms. Its premises and conclusions are
    trained together, and clauses that do not help are dropped. Its inputs are held to a range
    that reaches a quarter past the data on each side.

    Parameters
    ----------
    X : array_like or data frame of shape (n, d)
        Numbers in any units, with no gaps. Inputs take a frame's names, or are x0, x1, ...
    y : array_like, series or data frame of shape (n,) or (n, k)
        The numbers to predict. For classes, use `FuzzyRuleClassifier`.
    n_rules : int or "auto"
        "auto" doubles the rules, up to 16, while that lowers the error on held-out rows.
        With "wang-mendel", a number keeps the rules that have the most rows.
    method : {"auto", "clusters", "grid", "wang-mendel"}
        "clusters" starts with a rule for each fuzzy cluster. "grid" starts with a rule for each
        combination of evenly spaced terms, which suits up to four inputs. "wang-mendel" gives
        Mamdani rules over fixed terms. "auto" is "wang-mendel" if variables are given, and
        otherwise "clusters".
    order : {1, 0}
        Whether Sugeno rules conclude linear functions or constants.
    regularization : float or "auto"
        How hard rules are drawn toward one common line, and clauses toward being dropped.
        1 is usual. "auto" tries multiples of 3 on held-out rows.
    inputs, outputs : Variable or list of Variable, optional
        The variables for "wang-mendel", matched to a frame's columns by name. By default each
        has five evenly spaced terms.
    sample_weight : array_like of shape (n,), optional
        Each row's importance. Only the ratios matter.
    random_state : int, Generator or None
        Seeds the folds and the clusters. None takes a fresh seed.
    n_threads : int, optional
        All cores by default. The result does not depend on it.
    progress : bool
        Show a tqdm counter once training has taken half a second.

    Returns
    -------
    Sugeno or Mamdani
        An ordinary system. A Sugeno system's `training` records its errors.

    See Also
    --------
    tune : Improve a system that you already have.
    describe_rules : Print the rules with their numbers.

    References
    ----------
    Jang, J.-S. R. (1993). ANFIS: adaptive-network-based fuzzy inference system. IEEE Transactions
    on Systems, Man, and Cybernetics, 23, 665-685.

    Wang, L.-X. and Mendel, J. M. (1992). Generating fuzzy rules by learning from examples. IEEE
    Transactions on Systems, Man, and Cybernetics, 22, 1414-1427.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 200)
    >>> system = cf.learn_rules(x, abs(x), n_rules=2)
    >>> [term for term in system.inputs[0].terms]
    ['low', 'high']
    >>> round(system(-0.5)["y"], 1)
    0.5
    """
    has_variables = inputs is not None or outputs is not None
    if choice(method, "method", METHODS) == "auto":
        method = "wang-mendel" if has_variables else "clusters"
    check_row_order(X, y, ("X", "y"))
    if method == "wang-mendel":
        if order != 1 or not is_auto(regularization, "regularization"):
            raise TypeError(
                "method='wang-mendel' gives Mamdani rules and trains nothing, so order and "
                "regularization must be left out."
            )
        return _learn_mamdani(X, y, n_rules, inputs, outputs, sample_weight)
    if has_variables:
        raise TypeError(
            f"method={method!r} makes its own variables, so inputs and outputs must be left out. "
            "For rules over your variables, use method='wang-mendel' and then tune."
        )
    examples = gather(read_columns(X, "X"), read_columns(y, "y"), sample_weight, FEWEST_ROWS)
    check_varies(examples.targets, "y")
    return fit_sugeno(
        *(examples, method, n_rules),
        order=order,
        regularization=regularization,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )


def _learn_mamdani(
    X: Any, y: Any, n_rules: Any, inputs: Any, outputs: Any, weights: Any
) -> Mamdani:
    def read(table: Any, what: str, variables: Any) -> Columns:
        if variables:
            return read_named(table, what, [variable.name for variable in variables])
        return read_columns(table, what)

    n_rules = None if is_auto(n_rules, "n_rules") else whole_number(n_rules, "n_rules", 1)
    inputs = () if inputs is None else _as_variables(inputs, "inputs")
    outputs = () if outputs is None else _as_variables(outputs, "outputs")
    if inputs or outputs:  # This says so if their terms are not fuzzy sets.
        Mamdani(inputs or outputs, outputs or inputs, [])
    examples = gather(read(X, "X", inputs), read(y, "y", outputs), weights, 1)
    check_overlap(examples.inputs.values, inputs, "X")
    check_overlap(examples.targets.values, outputs, "y")
    if not outputs:
        check_varies(examples.targets, "y")
    # Gaussian terms reach everywhere, so some rule fires even where there were no rows.
    inputs = inputs or partitions(examples.inputs, "gaussian")
    return wang_mendel(
        examples, inputs, outputs or partitions(examples.targets, "triangle"), n_rules
    )
