"""Pattern recognition by closeness: a sample is the pattern that it is most like."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cfuzzy._arrays import check_fits_memory
from cfuzzy._core.evaluation import binding
from cfuzzy._options import choice
from cfuzzy.relations._evaluation import Evaluation, as_labels
from cfuzzy.relations._operands import Operand, is_fuzzy_set, refuse
from cfuzzy.relations._ratings import named_rows


def recognize(
    samples: Any, patterns: Any, method: str = "min-over-max", *, n_threads: int | None = None
) -> Evaluation:
    """Find the pattern that each sample is closest to, as fuzzy sets on one universe.

    Parameters
    ----------
    samples : array_like of shape (elements,) or (samples, elements)
        Degrees in [0, 1]: one fuzzy set, or a table, list or dict of them.
    patterns : array_like of shape (patterns, elements)
        The known types, in the same forms. Labelled elements are matched by label.
    method : {"min-over-max", "arithmetic-mean-min", "lattice", "hamming", "euclidean", "chebyshev"}
        The measure, as in `FuzzySet.closeness`.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    Evaluation
        Its grades are the patterns: `scores` holds each closeness, and `grade` the closest.

    References
    ----------
    Ross, T. J. (2010). Fuzzy Logic with Engineering Applications, 3rd edition. Wiley.

    Examples
    --------
    >>> teas = {"green": [0.9, 0.2, 0.1], "black": [0.2, 0.8, 0.7]}
    >>> found = cf.recognize([[0.8, 0.3, 0.1], [0.1, 0.6, 0.9]], teas, "lattice")
    >>> found.scores
    array([[0.8, 0.3],
           [0.2, 0.7]])
    >>> found.grade.tolist()
    ['green', 'black']
    """
    method = choice(method, "method", binding.CLOSENESS, {"manhattan": "hamming"})
    known = named_rows(patterns, "patterns")
    has_names = isinstance(samples, Mapping) and not is_fuzzy_set(samples)
    if has_names and not all(map(np.isscalar, samples.values())):
        seen = named_rows(samples, "samples")
    else:
        seen = Operand(samples, "samples")
    known.check()
    known.align(1, seen, -1)
    rows = np.atleast_2d(seen.values)
    check_fits_memory((len(rows), len(known.values)), 8, "The closeness of every pair")
    scores = binding.match(rows, known.values, binding.CLOSENESS[method], n_threads)
    if scores is None:
        refuse(seen)
    scores = scores.astype(np.result_type(rows, known.values), copy=False)
    scores.flags.writeable = False
    if seen.values.ndim == 1:
        return Evaluation(scores[0], as_labels(known.axes[0]), method)
    return Evaluation(scores, as_labels(known.axes[0]), method, as_labels(seen.axes[0]))
