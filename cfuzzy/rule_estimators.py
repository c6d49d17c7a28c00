"""Learned rules as scikit-learn estimators."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats
from cfuzzy._options import choice
from cfuzzy.learning._describe import describe_classes, describe_rules
from cfuzzy.learning._examples import (
    FEWEST_ROWS,
    Columns,
    Examples,
    check_varies,
    gather,
    read_columns,
)
from cfuzzy.learning._fitting import check_count, fit_sugeno

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.class_weight import compute_sample_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "cfuzzy's estimators need scikit-learn 1.6 or later: pip install -U scikit-learn. "
        "cfuzzy.learn_rules learns the same rules without it."
    ) from error


class _RuleEstimator(BaseEstimator):
    def _read(self, X: Any) -> Columns:
        """X has been through validate_data, which kept its names."""
        return read_columns(X, "X", getattr(self, "feature_names_in_", None))

    def _learn(self, examples: Examples, kind: str, order: int) -> Self:
        self.system_ = fit_sugeno(
            *(examples, kind, self.n_rules),
            order=order,
            regularization=self.regularization,
            random_state=check_random_state(None)
            if self.random_state is None
            else self.random_state,
            n_threads=self.n_threads,
            progress=self.progress,
        )
        self.training_, self.n_rules_ = self.system_.training, len(self.system_.rules)
        return self

    def _evaluate(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        return self.system_.evaluate(X, n_threads=self.n_threads)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "system_")


class FuzzyRegressor(MultiOutputMixin, RegressorMixin, _RuleEstimator):
    """Regression by a few readable rules. Printing a fitted model shows them.

    Parameters
    ----------
    n_rules, order, regularization, n_threads, progress
        As for `cfuzzy.learn_rules`.
    method : {"clusters", "grid"}
        Where the rules start.
    random_state : int, RandomState, Generator or None
        Seeds the folds and the clusters. None draws from NumPy's global state.

    Attributes
    ----------
    system_ : Sugeno
        The rules, which can be explained, saved and exported to C.
    n_rules_ : int
    training_ : Training
        The errors during training, for `cfuzzy.plot.training`.

    References
    ----------
    Jang, J.-S. R. (1993). ANFIS: adaptive-network-based fuzzy inference system. IEEE Transactions
    on Systems, Man, and Cybernetics, 23, 665-685.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    >>> model = cf.FuzzyRegressor().fit(X, abs(X[:, 0]) + X[:, 1])
    >>> model.predict([[-0.5, 0.2]]).round(1)
    array([0.7])
    """

    def __init__(
        self,
        n_rules: int | Literal["auto"] = "auto",
        *,
        method: str = "clusters",
        order: int = 1,
        regularization: float | Literal["auto"] = "auto",
        random_state: Any = 0,
        n_threads: int | None = None,
        progress: bool = False,
    ) -> None:
        self.n_rules = n_rules
        self.method = method
        self.order = order
        self.regularization = regularization
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the rules.

        Parameters
        ----------
        X : array_like or data frame of shape (n, d)
        y : array_like of shape (n,) or (n, k)
        sample_weight : array_like of shape (n,), optional

        Returns
        -------
        FuzzyRegressor
            This estimator.

        Examples
        --------
        >>> X = np.arange(10.0)[:, None]
        >>> cf.FuzzyRegressor().fit(X, 2 * X[:, 0]).predict([[4.5]]).round(1)
        array([9.])
        """
        method = choice(self.method, "method", ("clusters", "grid"))
        X, values = validate_data(self, X, y, multi_output=True, y_numeric=True)
        self._is_flat = values.ndim == 1
        targets = read_columns(y if hasattr(y, "to_numpy") else values, "y")
        examples = gather(self._read(X), targets, sample_weight, FEWEST_ROWS)
        check_varies(examples.targets, "y")
        return self._learn(examples, method, self.order)

    def predict(self, X: ArrayLike) -> Floats:
        """The rules' answers.

        Parameters
        ----------
        X : array_like or data frame of shape (n, d)

        Returns
        -------
        ndarray of shape (n,) or (n, k)
            Shaped as y was.

        Examples
        --------
        >>> X = np.arange(10.0)[:, None]
        >>> cf.FuzzyRegressor().fit(X, 2 * X[:, 0]).predict([[2.5]]).round(3)
        array([5.])
        """
        answers = self._evaluate(X)
        return answers[:, 0] if self._is_flat else answers

    def __str__(self) -> str:
        return describe_rules(self.system_) if hasattr(self, "system_") else repr(self)


class FuzzyRuleClassifier(ClassifierMixin, _RuleEstimator):
    """Classification by a few readable rules. Printing a fitted model shows them.

    Each rule concludes a probability for each class. They are averaged by the rules' strengths,
    and trained with the premises for the least log loss.

    Parameters
    ----------
    n_rules : int or "auto"
        At least one for each class. "auto" doubles that, up to 16, while held-out rows gain.
    regularization : float or "auto"
        More gives fewer clauses and softer probabilities. 1 is usual.
    class_weight : dict, "balanced" or None
        The importance of each class.
    random_state, n_threads, progress
        As for `FuzzyRegressor`.

    Attributes
    ----------
    classes_ : ndarray
    system_ : Sugeno
        The rules, with an output for each class's probability.
    n_rules_ : int
    training_ : Training

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> model = cf.FuzzyRuleClassifier().fit(X, np.where(np.hypot(*X.T) < 1, "near", "far"))
    >>> model.predict([[0.1, 0.2], [2, 0]]).tolist()
    ['near', 'far']
    """

    def __init__(
        self,
        n_rules: int | Literal["auto"] = "auto",
        *,
        regularization: float | Literal["auto"] = "auto",
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        random_state: Any = 0,
        n_threads: int | None = None,
        progress: bool = False,
    ) -> None:
        self.n_rules = n_rules
        self.regularization = regularization
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the rules.

        Parameters
        ----------
        X : array_like or data frame of shape (n, d)
        y : array_like of shape (n,)
            Labels, of two or more classes.
        sample_weight : array_like of shape (n,), optional

        Returns
        -------
        FuzzyRuleClassifier
            This estimator.

        Examples
        --------
        >>> X = np.arange(10.0)[:, None]
        >>> cf.FuzzyRuleClassifier().fit(X, X[:, 0] > 4).classes_
        array([False,  True])
        """
        X, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        examples = gather(self._read(X), read_columns(codes, "y"), sample_weight, FEWEST_ROWS)
        if self.class_weight is not None:
            kept = classes[examples.targets.values[:, 0].astype(int)]
            weights = examples.weights * compute_sample_weight(self.class_weight, kept)
            examples = gather(examples.inputs, examples.targets, weights, FEWEST_ROWS)
        present = np.unique(examples.targets.values).astype(int)
        if len(present) < 2:
            raise ValueError(
                f"y has only one class, {classes[present].tolist()[0]!r}, but needs two or more."
            )
        check_count(len(present), "classes")
        self.classes_ = classes[present]
        one_hot = read_columns(examples.targets.values == present, "y", self.classes_)
        return self._learn(examples._replace(targets=one_hot), "classes", 0)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        X : array_like or data frame of shape (n, d)

        Returns
        -------
        ndarray of shape (n, n_classes)
            In the order of `classes_`. Each row sums to 1.

        Examples
        --------
        >>> X = np.arange(10.0)[:, None]
        >>> cf.FuzzyRuleClassifier().fit(X, X[:, 0] > 4).predict_proba([[9]]).round()
        array([[0., 1.]])
        """
        return self._evaluate(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class.

        Parameters
        ----------
        X : array_like or data frame of shape (n, d)

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> X = np.arange(10.0)[:, None]
        >>> cf.FuzzyRuleClassifier().fit(X, X[:, 0] > 4).predict([[1], [8]])
        array([False,  True])
        """
        likeliest = self._evaluate(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __str__(self) -> str:
        return describe_classes(self.system_) if hasattr(self, "system_") else repr(self)
