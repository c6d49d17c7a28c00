"""A real cluster: worker processes on loopback."""

import gc
import logging
import os
import signal

import numpy as np
import pytest

import cfuzzy as cf
from cfuzzy.cluster._data.dask_rows import DaskRows

da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
pd = pytest.importorskip("pandas")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # any free port for its HTTP
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("options", ["missing", "noise", "gath-geva"], indirect=True)
def test_options(client, X, weights, options, fit_from_start, assert_same_fit):
    lazy = da.from_array(X, ((700, 0, 1, 2299), (2, 1))).persist()
    fit = fit_from_start(lazy, sample_weight=weights, **options)
    assert_same_fit(fit, fit_from_start(X, sample_weight=weights, **options))


def test_search_equals_the_local_schedulers(client, assert_same_fit):
    noise = da.random.default_rng(0).normal(size=(100_000, 2), chunks=(5000, 2))
    lazy = noise + 9 * (da.arange(100_000, chunks=5000) % 3)[:, None]
    fit = cf.fcm(lazy.persist(), 3, noise="auto", memberships=False)
    with pytest.importorskip("dask").config.set(scheduler="synchronous"):
        assert_same_fit(fit, cf.fcm(lazy, 3, noise="auto", memberships=False), tol=0)
    np.testing.assert_allclose(fit.centers, [[0, 0], [9, 9], [18, 18]], atol=0.05)


def test_dataframe_into_the_callers_array(client, X, assert_same_fit):
    frame, out = pd.DataFrame(X, columns=["a", "b", "c"]), np.zeros((3000, 3))
    fit = cf.fcm(dd.from_pandas(frame, npartitions=5).persist(), 3, memberships=out)
    assert fit.memberships is out
    assert_same_fit(fit, cf.fcm(frame, 3))


@pytest.mark.parametrize("kind", ["array", "frame"])
def test_lazy_results_keep_persisted_data_alive(client, X, kind):
    def persisted():
        lazy = da.from_array(X, (700, 3)) * 2
        return (lazy if kind == "array" else dd.from_dask_array(lazy)).persist()

    fit = cf.fcm(persisted(), 3)
    gc.collect()
    da.ones(3).sum().compute()  # By now the scheduler has heard of anything released.
    np.testing.assert_array_equal(fit.labels.compute(), cf.fcm(X, 3).labels)


def test_bad_cell_has_its_global_row(client, X):
    X[2345, 1] = X[2999, 0] = np.inf
    with pytest.raises(ValueError, match="X has an infinite value at row 2345, column 1"):
        cf.fcm(da.from_array(X, (100, 3)).persist(), 3)


def test_killed_worker_changes_nothing(client, X, fit_from_start, assert_same_fit, monkeypatch):
    lazy = (da.from_array(X, (150, 3)) + 0).persist()
    expected = fit_from_start(lazy)
    held = client.has_what()
    victim = max(held, key=lambda worker: len(held[worker]))
    process = client.run(os.getpid, workers=[victim])[victim]
    add_up, passes = DaskRows.add_up, []

    def add_up_and_kill(rows, *arguments):
        passes.append(rows)
        if len(passes) == 3:
            os.kill(process, getattr(signal, "SIGKILL", signal.SIGTERM))
        return add_up(rows, *arguments)

    monkeypatch.setattr(DaskRows, "add_up", add_up_and_kill)
    assert_same_fit(fit_from_start(lazy), expected, tol=0)
    client.wait_for_workers(2, timeout=60)
    assert len(passes) > 3 and process not in client.run(os.getpid).values()
