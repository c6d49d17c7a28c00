"""Fuzzy c-means on a stream: each batch adds one pass to running sums, which move the centres.

Such steps cannot leave the optimum they start near, nor choose m again, and a first batch may say
little about the rest. So a small sample of all rows is kept too, and is sometimes fitted afresh.
"""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats
from cfuzzy._core.cluster import binding
from cfuzzy._migrations import stream_pickle
from cfuzzy.cluster._cmeans import fit_rows, open_to_fit, with_defaults
from cfuzzy.cluster._data.features import Features
from cfuzzy.cluster._data.rows import ArrayRows, Rows
from cfuzzy.cluster._data.sparse import check_sparse_options
from cfuzzy.cluster._fitting import unfitted_model
from cfuzzy.cluster._model import EXPONENT, MASS, MOMENTS, Model
from cfuzzy.cluster._reservoir import Reservoir
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._settings import check_settings, seed_from
from cfuzzy.cluster._used_columns import widened
from cfuzzy.cluster._validity.partition import permuted
from cfuzzy.cluster._validity.sampling import joined

LEAST_SAMPLE, SAMPLE_PER_VECTOR = 1000, 50  # rows
GROWTH = 8  # of the sample, at most
SAMPLE_TOL = 0.01  # A sample is rougher than this anyway.
SHIFT = 0.05  # in the clusters' shares, after which the centres are checked on the sample
SURPRISE = 0.15  # a rise in the objective per row that calls for a fresh fit at once
# As measured: fitting a sampled row takes about as long as streaming FIT_COST rows, and a call to
# `partial_fit` is worth as much as fitting CALL_COST / (c·√d) rows.
FIT_COST, CALL_COST = 200, 1200


def can_stream(metric: object, method: object) -> bool:
    """Running sums give means, but neither medians nor medoids."""
    return binding.METRICS.get(str(metric), {}).get("means", True) and method != "medoids"


class Stream:
    """Takes batches through `add`. `options` are those of `fcm`; `fit` is one to go on from."""

    def __init__(self, options: dict[str, Any], fit: Clustering | None = None) -> None:
        seed = seed_from(options["random_state"])
        self.options: dict[str, Any] = dict(
            options, random_state=seed, memberships=False, progress=False
        )
        self.n_rows = 0 if fit is None else fit._n_rows
        self.sums: Floats | None = None
        # Totals over the rows so far, in the model's frame: of the weights, the objective and the
        # distances to the nearest centre.
        self.weight = self.cost = self.scatter = 0.0
        self.sample: Reservoir | None = None  # A given fit has none, since its rows are gone.
        self.reviewed_rows = 0  # the stream's length at the last fresh fit
        self.checked_shares: Floats | None = None
        self.tolerated_cost = np.inf  # for each unit of weight
        self.credit = 0.0  # the time that batches have taken, counted in fitted rows
        if fit is not None:
            self.fit, self.prototypes = fit._without_rows(), fit._prototypes

    def add(
        self, X: ArrayLike, sample_weight: ArrayLike | None, with_memberships: bool
    ) -> tuple[Clustering, dict[str, Any]]:
        """The clustering so far, and this batch's results. A bad batch changes nothing."""
        rows = self._open(X, sample_weight) if self.n_rows else self._start(X, sample_weight)
        outputs = {"labels": None, "nearest": None}
        if with_memberships:
            outputs["memberships"] = None
        if rows.weights is not None and not rows.weights.any():
            return self._publish(), rows.assign(self.fit._model, self.prototypes, outputs)
        results = self._step(rows, outputs)
        if self.sample is not None:
            self._offer(self.sample, rows, results["labels"], results["nearest"])
            if self._is_due(self.sample) and self._review(self.sample.rows()):
                results = rows.assign(self.fit._model, self.prototypes, outputs)
        return self._publish(), results

    def add_columns(self, count: int) -> None:
        """For sparse rows with no scaling: more columns, in which all rows so far were 0."""
        d = self.fit._model.n_features
        self.fit = widened(self.fit, np.arange(d), Features(d + count))
        self.prototypes = np.pad(self.prototypes, ((0, 0), (0, count)))
        if self.sums is not None:
            self.sums = np.pad(self.sums, ((0, 0), (0, count)))
        for part in self.sample.parts if self.sample else ():
            part.X.resize(part.X.shape[0], d + count)

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes, held = stream_pickle(state)
        vars(self).update(attributes)
        if held:
            self.sample = Reservoir(_least_rows(self.fit._model), self.options["random_state"])
            for X, weights in held:
                self.sample.offer(X, weights, 2 * weights)
            sums, rows = self.sums, self.sample.rows()
            self._restart_sums(rows)  # for the totals, which were not kept then
            self._set_cost_limit(rows, self.cost)
            self.sums = sums

    def _start(self, X: ArrayLike, sample_weight: ArrayLike | None) -> ArrayRows:
        """Fits some rows of the first batch. If they miss a cluster, its step will show that."""
        arguments = with_defaults(X, sample_weight=sample_weight, **self.options)
        settings = check_settings(arguments)
        opened, features = open_to_fit(arguments, settings)
        model = unfitted_model(opened, settings, features)
        rows = some = in_one_array(opened, model)
        self.sample = Reservoir(_least_rows(model), settings.seed)
        if rows.n_rows > self.sample.capacity:
            chosen = self.sample.random.choice(rows.n_rows, self.sample.capacity, replace=False)
            some = ArrayRows(rows.X[chosen], None if rows.weights is None else rows.weights[chosen])
        init, warn = arguments["init"], not settings.chooses_m
        try:
            self.fit = self._fit(some, features, init, warn)
        except ValueError:  # The whole batch may have enough distinct rows, or names the fault.
            some, self.fit = rows, self._fit(rows, features, init, warn)
        self.prototypes = self.fit._prototypes
        self._set_cost_limit(some, _cost(some.add_up(self.fit._model, self.prototypes)))
        self.reviewed_rows = rows.n_rows
        return rows

    def _open(self, X: ArrayLike, sample_weight: ArrayLike | None) -> ArrayRows:
        rows = in_one_array(self.fit._open(X, sample_weight), self.fit._model)
        check_sparse_options(rows, self.fit._model)
        if not self.fit._model.missing and self.fit._model_for(rows).missing:
            raise ValueError(
                "This batch has a category that the first one lacked. Start with a batch that has "
                'them all, or pass missing="ignore" to count new ones as missing.'
            )
        return rows

    def _step(self, rows: ArrayRows, outputs: dict[str, Any]) -> dict[str, Any]:
        model = self.fit._model
        batch = rows.add_up(model, self.prototypes)
        if not np.isfinite(batch).all():
            rows.scan(model)  # which names a bad cell
            model = model.replace(single=False)
            batch = rows.add_up(model, self.prototypes)
            if not np.isfinite(batch).all():
                raise ValueError(
                    "This batch lies so far from the earlier ones that distances overflow."
                )
        if self.sums is None:
            sums = _sums_like(batch, self.fit, self.n_rows / rows.n_rows)
            cost = _cost(sums)
        else:
            sums, cost = self.sums.copy(), self.cost
        # Early rows were weighed against early centres, so they fade: row i counts as i / n.
        sums[:, MASS:] *= self.n_rows / (self.n_rows + rows.n_rows)
        binding.merge_sums(sums, batch)
        prototypes = _advanced(model, sums, self.prototypes)
        results = rows.assign(model, prototypes, outputs)
        if model is not self.fit._model:
            self.fit = dataclasses.replace(self.fit, _model=model)
        self.sums, self.cost, self.prototypes = sums, cost + _cost(batch), prototypes
        self.n_rows += rows.n_rows
        return results

    def _offer(self, sample: Reservoir, rows: ArrayRows, labels: Any, nearest: Floats) -> None:
        """Half of the sample is shared evenly among clusters, and half goes by distance."""
        assert self.sums is not None
        weights, nearest = _weights(rows), np.fmax(nearest, 0)  # An empty row's is NaN.
        self.weight += weights.sum()
        self.scatter += float(weights @ nearest)
        c = self.fit.n_clusters
        rarities = 1 / np.maximum(c * _shares(self.sums), 1 / self.n_rows)
        distances = nearest / (self.scatter or 1) * self.weight
        sample.offer(rows.X, weights, weights * (rarities[labels] + distances))
        self.credit += rows.n_rows / FIT_COST + CALL_COST / (c * rows.n_features**0.5)
        # A long stream can afford a larger sample, which tells close optima apart.
        most = GROWTH * _least_rows(self.fit._model)
        sample.capacity = max(sample.capacity, int(min(self.credit, most)))

    def _is_due(self, sample: Reservoir) -> bool:
        """Unless something is amiss, fresh fits may take about as long as the batches do."""
        if self.cost > self.tolerated_cost * self.weight:
            return True
        if self.n_rows >= 2 * self.reviewed_rows:
            # Too few rows allow too high an m, so a sample that is still filling is always fitted.
            full, before = _least_rows(self.fit._model), self.reviewed_rows
            grown = 2 * before < full and self.n_rows >= min(5 * before, full)
            if grown or self.credit >= min(sample.n_rows, sample.capacity):
                return True
        return self._has_drifted(sample)

    def _has_drifted(self, sample: Reservoir) -> bool:
        """On sorted data, centres follow the latest rows and leave the earlier ones behind."""
        assert self.sums is not None
        shares = _shares(self.sums)
        if self.checked_shares is None:
            self.checked_shares = shares
        by_chance = (len(shares) / self.n_rows) ** 0.5
        if np.abs(shares - self.checked_shares).sum() < 2 * SHIFT + by_chance:
            return False
        self.checked_shares = shares
        rows, model, settled = sample.rows(), self.fit._model, self.prototypes.copy()
        binding.solve(rows, model, settled, 3, SAMPLE_TOL)
        return _is_worse(rows, model, self.prototypes, settled, _optimism(rows, model))

    def _review(self, rows: ArrayRows) -> bool:
        """Fits the sample afresh. Returns whether that fit took over."""
        features, centers = self.fit._features, self.fit._model.centers_of(self.prototypes)
        init = self.options["init"]
        self.reviewed_rows, self.checked_shares = self.n_rows, None
        self.credit = max(self.credit - rows.n_rows, 0)
        try:
            fresh = self._fit(
                rows, features, init if isinstance(init, str) else features.unscaled(centers)
            )
        except ValueError:  # The sample may lack a rare column's only cells, for instance.
            self._set_cost_limit(rows, self.cost)
            return False
        better = self._takes_over(fresh, rows, centers)
        if better:
            self.fit = _in_order_of(fresh, centers)
            self.prototypes = self.fit._prototypes
            self._restart_sums(rows)
        self._set_cost_limit(rows, self.cost)
        return better

    def _fit(
        self, rows: ArrayRows, features: Features, init: Any, warn: bool = False
    ) -> Clustering:
        arguments = with_defaults(None, **self.options)
        arguments |= {"init": init, "tol": max(arguments["tol"], SAMPLE_TOL)}
        if self.n_rows == 0:  # The rows to come will show whether a long search is needed.
            arguments["effort"] /= 4
        return fit_rows(rows, features, arguments, check_settings(arguments), warn)

    def _takes_over(self, fresh: Clustering, rows: ArrayRows, centers: Floats) -> bool:
        """The running fit has seen more rows, so a fresh one must win by more than its luck."""
        model, old = fresh._model, self.fit._model
        if rows.n_rows == self.n_rows or (model.m, model.scale) != (old.m, old.scale):
            return True
        for new, before in (model.noise, old.noise), (model.softness, old.softness):
            if not 0.8 * before <= new <= 1.25 * before:
                return True
        running = self.prototypes.copy()
        model.place_centers(running, centers)
        return _is_worse(rows, model, running, fresh._prototypes, _optimism(rows, model) / 2)

    def _restart_sums(self, rows: ArrayRows) -> None:
        model, weights = self.fit._model, _weights(rows)
        nearest = rows.assign(model, self.prototypes, {"nearest": None})["nearest"]
        self.sums = rows.add_up(model, self.prototypes)
        self.weight, self.cost = weights.sum(), _cost(self.sums)
        self.scatter = float(weights @ np.fmax(nearest, 0))
        self.sums[:, MASS:] *= rows.n_rows / self.n_rows  # A sample knows less than it weighs.

    def _set_cost_limit(self, fitted: ArrayRows, cost: float) -> None:
        rise = SURPRISE + _optimism(fitted, self.fit._model)
        self.tolerated_cost = (cost + rise * abs(cost)) / (self.weight or _weights(fitted).sum())

    def _publish(self) -> Clustering:
        fit, model = self.fit, self.fit._model
        if self.sums is None:
            return fit
        with np.errstate(over="ignore", under="ignore"):
            objective = float(np.ldexp(self.cost, binding.objective_exponent(model)))
        centers = fit._features.unscaled(model.centers_of(self.prototypes))
        return dataclasses.replace(
            fit,
            centers=centers.astype(fit.centers.dtype, copy=False),
            objective=objective,
            _prototypes=self.prototypes,
            _n_rows=self.n_rows,
        )


def in_one_array(rows: Rows, model: Model) -> ArrayRows:
    return rows.map_reduce(lambda block, _: block, joined, model)


def _weights(rows: ArrayRows) -> Floats:
    return np.ones(rows.n_rows) if rows.weights is None else rows.weights.astype(np.float64)


def _n_vectors(model: Model) -> int:
    """How many rows' worth of numbers a fit estimates: the centres, and any covariances."""
    return model.n_clusters * (1 + (model.n_features + 1) // 2 if model.has_shapes else 1)


def _least_rows(model: Model) -> int:
    return max(LEAST_SAMPLE, SAMPLE_PER_VECTOR * _n_vectors(model))


def _optimism(fitted: ArrayRows, model: Model) -> float:
    """About how much higher the objective is on new rows than on those that were fitted."""
    return 2 * _n_vectors(model) / max(fitted.n_rows - _n_vectors(model), 1)


def _is_worse(rows: ArrayRows, model: Model, first: Floats, second: Floats, margin: float) -> bool:
    least = _cost(rows.add_up(model, second))
    return _cost(rows.add_up(model, first)) > least + margin * abs(least)


def _shares(sums: Floats) -> Floats:
    """Each cluster's part of the total mass."""
    masses = sums[:-1, MASS]
    exponents = np.where(masses > 0, sums[:-1, EXPONENT], -1e300)
    masses = masses * np.exp2(exponents - exponents.max())
    return masses / (masses.sum() or 1)


def _advanced(model: Model, sums: Floats, before: Floats) -> Floats:
    d, prototypes = model.n_features, before.copy()
    binding.advance(model, sums, prototypes)
    if model.has_shapes:  # The next pass takes its second moments about the new centres.
        shifts = (prototypes - before)[:, :d]
        squares = np.einsum("k,kf,kg->kfg", sums[:-1, MASS], shifts, shifts)
        sums[:-1, MOMENTS + d :] -= squares.reshape(len(shifts), -1)
    return prototypes


def _cost(sums: Floats) -> float:
    return float(sums[-1, MASS] * 2.0 ** sums[-1, EXPONENT])


def _sums_like(batch: Floats, fit: Clustering, n_batches: float) -> Floats:
    """Sums that give the fit's prototypes, and weigh as much as so many batches."""
    model, d = fit._model, fit._model.n_features
    sums = np.ones_like(batch)
    clusters, exponent = sums[:-1], batch[:-1, EXPONENT].max()
    clusters[:, MOMENTS : MOMENTS + d] = fit._prototypes[:, :d]
    if model.has_shapes:
        unscaled = dataclasses.replace(model, scale=1.0).covariances_of(fit._prototypes)
        clusters[:, MOMENTS + d :] = unscaled.reshape(len(clusters), -1)
        clusters *= fit._prototypes[:, -1:] * len(clusters)  # their priors
    clusters *= np.mean(batch[:-1, MASS] * 2.0 ** (batch[:-1, EXPONENT] - exponent))
    clusters[:, EXPONENT], sums[-1] = exponent, batch[-1]
    sums[:, MASS:] *= n_batches
    return sums


def _in_order_of(fit: Clustering, centers: Floats) -> Clustering:
    """Pairs its clusters with these centres, closest first, so that labels keep their meaning."""
    unscaled = fit._model.replace(offsets=None, factors=None, standardize_rows=False)
    gaps = ArrayRows(centers).distances(unscaled, fit._prototypes).T
    order, free = np.full(len(centers), -1), np.ones(len(centers), bool)
    for old, new in zip(*np.unravel_index(np.argsort(gaps, axis=None), gaps.shape), strict=True):
        if order[old] < 0 and free[new]:
            order[old], free[new] = new, False
            if not free.any():
                break
    return permuted(fit, order)
