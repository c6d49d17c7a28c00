"""Chooses the number of clusters, and m if asked, by a validity index."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._options import choice, whole_number
from cfuzzy.cluster._cmeans import fit_rows, open_to_fit, with_defaults
from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.rows import ArrayRows, Rows
from cfuzzy.cluster._fitting import rows_for
from cfuzzy.cluster._progress import progress_bar
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._settings import MAX_CLUSTERS, Settings, check_m, check_settings, seed_from
from cfuzzy.cluster._used_columns import narrowed, used_columns, widened
from cfuzzy.cluster._validity.candidates import fit_candidates, fuzziness
from cfuzzy.cluster._validity.indices import FROM_LABELS, HIGHER_IS_BETTER
from cfuzzy.cluster._validity.partition import METRICS
from cfuzzy.cluster._validity.sampling import count_distinct, gather
from cfuzzy.cluster._validity.space import Space
from cfuzzy.cluster._validity.span import span_of
from cfuzzy.cluster._validity.table import ScoredRows, Table, rank, tabulate

USUAL_MOST = 10
CANDIDATE_EFFORT = 0.3  # The last hundredths of a per cent of the objective change no ranking.
SECOND_LOOK = 4  # times as many rows, before the verdict is that there is no structure
MAX_CANDIDATES = 10_000
SAMPLED_PER_CLUSTER = 300  # A sample has room for this many, whatever max_rows says.


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The result of `select_clusters`.

    Attributes
    ----------
    best : Clustering
        The chosen candidate, fitted to all rows.
    has_structure : bool
        False if no candidate divides the rows better than it would divide a single cloud of the
        same shape. `best` is then only a way to cut that cloud up. None if version 0.1 stored it.
    table : dict of ndarray
        An entry for each candidate under "n_clusters", "m", "objective", "min_center_distance",
        the name of every index, "merged", "converged" and "best". `pandas.DataFrame` takes it.
    index : str
        The name of the index that chose.
    fits : tuple of Clustering
        Each candidate as it was scored, without per-row results.
    sample_size : int or None
        The number of rows that candidates were fitted and scored on, if those were a sample.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(500, 2))
    >>> cf.select_clusters(noise).has_structure
    False
    """

    best: Clustering
    table: Table
    index: str
    fits: tuple[Clustering, ...]
    sample_size: int | None
    has_structure: bool | None = None

    def __repr__(self) -> str:
        c, counts = self.best.n_clusters, self.table["n_clusters"]
        ((name, level),) = fuzziness(self.best).items()
        title = f"Selection: {c} clusters, {name}={level:.4g}, by {self.index}"
        if self.sample_size:
            title += f" on a sample of {self.sample_size:,} rows"
        if self.has_structure is False:
            title += (
                "\nNo cluster structure was found: no candidate beats a one-cluster null, "
                "so these rows may be one cluster."
            )
        elif c == counts.max() > counts.min():
            title += ". That is the most that were tried: more may be better."
        return f"{title}\n{self.table}"


def select_clusters(
    X: ArrayLike,
    n_clusters: Iterable[int] | None = None,
    m: float | str | Iterable[float] = "auto",
    *,
    index: str = "combined_index",
    sample_weight: ArrayLike | None = None,
    max_rows: int = 3000,
    progress: bool = False,
    **options: Any,
) -> Selection:
    """Choose the number of clusters, and test whether there are clusters at all.

    Each candidate is fitted and scored. The best by one index wins, among those whose centres stay
    apart.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The rows, in any form that `fcm` takes.
    n_clusters : iterable of int, optional
        The numbers of clusters to try, each at least 2. By default 2 to 10, or to the number of
        distinct rows if that is less.
    m : "auto", float or iterable of float, default "auto"
        "auto" gives all candidates the lowest m that any needs, so that their scores can be
        compared. Several numbers are each tried with each number of clusters.
    index : str, default "combined_index"
        A name from `validity`. If it reads only labels, as the default does, the winner is fitted
        with its own automatic m. Otherwise it keeps the m at which it won.
    sample_weight : array-like of shape (n,), optional
        A whole weight acts as that many repeats of the row.
    max_rows : int, default 3,000
        Above this many rows, and above 300 for each cluster, candidates are fitted and scored on
        one weighted sample of about a third as many. The winner is then fitted to all rows.
    progress : bool, default False
        Show a tqdm bar once the work has taken half a second.
    **options
        Passed to `fcm`.

    Returns
    -------
    Selection

    References
    ----------
    The test for structure follows Tibshirani, R., Walther, G. and Hastie, T. (2001). Estimating
    the number of clusters in a data set via the gap statistic. Journal of the Royal Statistical
    Society B, 63, 411-423.

    Examples
    --------
    >>> corners = np.repeat([[0, 0], [8, 0], [0, 8]], 50, axis=0)
    >>> X = corners + np.random.default_rng(0).normal(size=(150, 2))
    >>> selection = cf.select_clusters(X)
    >>> selection.best.n_clusters, selection.has_structure
    (3, True)
    """
    choice(index, "index", HIGHER_IS_BETTER)
    memberships = options.pop("memberships", True)
    if not isinstance(options.get("init", ""), str):
        raise ValueError(
            "init must be a name here: given centres would fix the number of clusters."
        )
    options["random_state"] = seed_from(options.get("random_state", 0))
    arguments = with_defaults(X, 2, "auto", sample_weight=sample_weight, **options)
    settings = check_settings(arguments)
    all_rows, all_features = open_to_fit(arguments, settings)
    features, columns = all_features, used_columns(all_rows)
    if columns is not None:
        all_rows, features = narrowed(all_rows, features, columns)
    if n_clusters is None:
        n_clusters = range(2, max(count_distinct(all_rows, settings.metric, USUAL_MOST), 2) + 1)
    grid = _grid(n_clusters, m)
    most = max(grid)[0]
    capacity = max(whole_number(max_rows, "max_rows", 1), SAMPLED_PER_CLUSTER * most)
    rows, is_sample = _sample(all_rows, features, settings, most, capacity)

    span = span_of(rows, features, settings)

    def fit(rows: Rows, features: Features, warn: bool = False, **changes: Any) -> Clustering:
        changed = arguments | changes
        return fit_rows(rows, features, changed, check_settings(changed), warn)

    def candidate(**changes: Any) -> Clustering:
        changes |= {"memberships": False, "effort": settings.effort * CANDIDATE_EFFORT}
        if span is None:
            return fit(rows, features, **changes)
        return span.restored(fit(span.coordinates, Features(rows.n_rows), **changes))

    with progress_bar(progress, " candidates", len(grid)) as report:
        fits = fit_candidates(grid, candidate, settings, report)
    if settings.noise is None and any(found.noise for found in fits):
        # Spare centres go to outliers, and then find a wider cut. All must use the strictest.
        strict = functools.partial(candidate, noise=min(f.noise for f in fits if f.noise))
        fits = fit_candidates(grid, strict, settings, None)
    scored = ScoredRows.of(rows, fits)
    table = tabulate(scored, fits)
    ranking = rank(table, index)
    winner = ranking[0]
    table["best"] = np.arange(len(fits)) == winner

    counts = list(dict.fromkeys(table["n_clusters"][ranking].tolist()))
    is_structured = scored.has_structure(counts, settings.seed)
    if is_sample and not is_structured:  # Weak structure may show only in more rows.
        more, _ = _sample(all_rows, features, settings, most, SECOND_LOOK * capacity)
        is_structured = ScoredRows.of(more, fits).has_structure(counts, settings.seed)

    c, given_m = grid[winner]
    level = {"m": given_m} if index in FROM_LABELS else fuzziness(fits[winner])
    best = fit(
        all_rows, features, True, n_clusters=c, memberships=memberships, progress=progress, **level
    )
    if columns is not None:
        best, *fits = (widened(found, columns, all_features) for found in (best, *fits))
    sample_size = rows.n_rows if is_sample else None
    return Selection(best, table, index, tuple(fits), sample_size, is_structured)


def _grid(n_clusters: Any, m: Any) -> list[tuple[int, Any]]:
    if not isinstance(n_clusters, Iterable):
        raise TypeError(
            f"n_clusters must list the numbers to try, such as range(2, 9), but got {n_clusters!r}."
        )
    counts = [
        whole_number(c, "Each of n_clusters", 2, MAX_CLUSTERS)
        for c in itertools.islice(n_clusters, MAX_CANDIDATES + 1)
    ]
    several = isinstance(m, Iterable) and not isinstance(m, str)
    ms = [check_m(value) for value in itertools.islice(m, MAX_CANDIDATES + 1)] if several else [m]
    if not 0 < len(counts) * len(ms) <= MAX_CANDIDATES:
        raise ValueError(
            f"n_clusters and m must give from 1 to {MAX_CANDIDATES:,} candidates, "
            f"but list {len(counts):,} and {len(ms):,} values."
        )
    return list(itertools.product(dict.fromkeys(counts), dict.fromkeys(ms)))


def _sample(
    rows: Rows, features: Features, settings: Settings, most: int, capacity: int
) -> tuple[ArrayRows, bool]:
    metric = settings.metric if settings.metric in METRICS else "euclidean"
    space = Space(metric, settings.missing, settings.n_threads, features)
    model = space.model(most, rows.n_features)
    held, numbers = gather(rows_for(rows, settings), model, capacity, settings.seed)
    return held, numbers is not None
