"""Dask arrays and DataFrames on the local scheduler, against the same rows in memory."""

import subprocess
import sys

import numpy as np
import pytest

import cfuzzy as cf
from cfuzzy.cluster._data.rows import ArrayRows

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
pd = pytest.importorskip("pandas")

CHUNKS = {
    "one block": -1,
    "ragged": ((1, 1998, 2, 999), 3),
    "empty": ((0, 1000, 0, 0, 2000, 0), 3),
    "column-split": ((0, 1300, 1700), (1, 0, 2)),
    "a tree": (150, 3),
}


@pytest.fixture
def frame(X):
    return pd.DataFrame(X, columns=["a", "b", "c"], index=np.arange(3000) * 2)


def test_every_additive_option(X, weights, options, fit_from_start, assert_same_fit):
    fit = fit_from_start(
        da.from_array(X, (650, 3)), sample_weight=da.from_array(weights, 777), **options
    )
    assert_same_fit(fit, fit_from_start(X, sample_weight=weights, **options))


@pytest.mark.parametrize("chunks", CHUNKS.values(), ids=CHUNKS)
@pytest.mark.parametrize("lazy_weights", [False, True])
def test_chunks(X, weights, chunks, lazy_weights, assert_same_fit):
    given = da.from_array(weights, ((0, 1234, 1766),)) if lazy_weights else weights
    fit = cf.fcm(da.from_array(X, chunks), 3, sample_weight=given)
    assert isinstance(fit.memberships, da.Array) and isinstance(fit.labels, da.Array)
    assert_same_fit(fit, cf.fcm(X, 3, sample_weight=weights))


def test_unknown_sizes(X, weights, fit_from_start, assert_same_fit):
    kept = (X[:, 0] > 1) & (np.arange(3000) >= 500)
    lazy_kept = da.from_array(kept, 500)
    lazy = da.from_array(X, (500, 2))[lazy_kept]
    fit = fit_from_start(lazy, sample_weight=da.from_array(weights, 500)[lazy_kept])
    assert_same_fit(fit, fit_from_start(X[kept], sample_weight=weights[kept]))
    assert np.isnan(lazy.shape[0])


@pytest.mark.parametrize("dtype", ["f4", "f2", ">f8", "u1"])
def test_dtypes(X, dtype, fit_from_start, assert_same_fit):
    X = np.abs(X).astype(dtype)
    fit = fit_from_start(da.from_array(X, 700))
    assert_same_fit(fit, fit_from_start(X), 1e-4 if dtype == "f4" else 1e-9)


def test_masked_cells_are_missing(X, fit_from_start, assert_same_fit):
    lazy = da.ma.masked_greater(da.from_array(X, (700, 2)), 10)
    expected = fit_from_start(np.ma.masked_greater(X, 10), missing="ignore")
    assert_same_fit(fit_from_start(lazy, missing="ignore"), expected)


def test_vector_series_and_xarray(X, frame, assert_same_fit):
    xarray = pytest.importorskip("xarray")
    expected = cf.fcm(X[:, 0], 2)
    vector = da.from_array(X[:, 0], 700)
    for lazy in (vector, dd.from_pandas(frame, npartitions=3)["a"], xarray.DataArray(vector)):
        fit = cf.fcm(lazy, 2)
        assert isinstance(fit.labels, da.Array)
        assert_same_fit(fit, expected)


def test_dataframe(frame, weights, assert_same_fit):
    frame = frame.assign(flag=frame.a > 5, count=frame.b.round().astype("Int64"), w=weights)
    frame.loc[4000, "count"] = pd.NA
    fits = []
    for table in (dd.from_pandas(frame, npartitions=4), frame):
        table = table[table.w > 0]  # The first partition is left empty.
        fits.append(cf.fcm(table.drop(columns="w"), 3, sample_weight=table.w, missing="ignore"))
    assert fits[0].feature_names == ("a", "b", "c", "flag", "count")
    assert_same_fit(*fits)


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_labels_join_the_frame_they_came_from(tmp_path, frame, kind):
    wide = frame.assign(**{f"unused{i}": 0.5 for i in range(12)})
    getattr(dd.from_pandas(wide, npartitions=6), f"to_{kind}")(tmp_path / "table")
    table = getattr(dd, f"read_{kind}")(tmp_path / "table" / "*")
    table["label"] = cf.fcm(table[["a", "b", "c"]], 3).labels
    np.testing.assert_array_equal(table.compute().label, cf.fcm(frame, 3).labels)


def test_predictions_are_lazy_and_match_columns_by_name(X, frame):
    fit = cf.fcm(frame, 3, method="pfcm")
    lazy = dd.from_pandas(frame[["c", "a", "b"]].assign(name="x"), npartitions=3)
    names = "predict predict_memberships predict_typicalities distances outlier_scores"
    for name in names.split():
        result = getattr(fit, name)(lazy)
        assert isinstance(result, da.Array)
        np.testing.assert_allclose(result.compute(), getattr(fit, name)(X), atol=1e-12)
    memberships = cf.update_memberships(da.from_array(X, 700), fit.centers)
    np.testing.assert_allclose(memberships.compute(), cf.update_memberships(X, fit.centers))


def test_lazy_results_of_two_fits_stay_apart(X):
    lazy = da.from_array(X, 700)
    results = dask.compute(*[cf.fcm(lazy, 3, m).memberships for m in (1.5, 2.5)])
    for result, m in zip(results, (1.5, 2.5), strict=True):
        np.testing.assert_allclose(result, cf.fcm(X, 3, m).memberships, atol=1e-9)


def test_memberships_go_to_the_callers_array(X, fit_from_start):
    out = np.zeros((3000, 3))
    assert fit_from_start(da.from_array(X, CHUNKS["empty"]), memberships=out).memberships is out
    np.testing.assert_allclose(out, fit_from_start(X).memberships, atol=1e-12)


def test_one_thread_and_one_task_for_each_block(X, fit_from_start, monkeypatch):
    threads, add_up = [], ArrayRows.add_up

    def counted(rows, model, prototypes, scatter):
        threads.append(model.n_threads)
        return add_up(rows, model, prototypes, scatter)

    monkeypatch.setattr(ArrayRows, "add_up", counted)
    fit_from_start(da.from_array(X, (1000, 1)), n_threads=8)
    assert threads == [1] * 3 * 6  # five iterations and the final objective


def test_lazy_weights_for_rows_in_memory(X, weights, fit_from_start, assert_same_fit):
    fit = fit_from_start(X, sample_weight=da.from_array(weights, 700))
    assert_same_fit(fit, fit_from_start(X, sample_weight=weights))


def test_first_bad_cell_is_named(frame):
    fit = cf.fcm(frame, 3)
    frame.iloc[2345, 1] = frame.iloc[2999, 0] = np.nan
    lazy = dd.from_pandas(frame, npartitions=40)
    with pytest.raises(ValueError, match="missing value at row 2345, column 'b'"):
        cf.fcm(lazy, 3)
    with pytest.raises(ValueError, match="missing value at row 2345, column 'b'"):
        fit.predict(lazy)[:2500].compute()


def test_text_is_named(frame):
    frame["name"] = pd.array([None] * 2345 + ["x"] * 655, dtype="string")
    with pytest.raises(ValueError, match="text 'x' at row 2345, column 'name'"):
        cf.fcm(dd.from_pandas(frame, npartitions=4), 3, missing="ignore")


def test_bad_input(X, frame):
    lazy, table = da.from_array(X, 700), dd.from_pandas(frame, npartitions=2)
    for data, options, message in [
        (lazy, {"metric": "manhattan"}, "cannot be streamed or distributed"),
        (lazy, {"method": "medoids"}, "cannot be streamed or distributed"),
        (lazy, {"sample_weight": da.ones(2999)}, "each of the 3000 rows"),
        (lazy, {"sample_weight": 2.0}, "each of the 3000 rows"),
        (lazy, {"sample_weight": 2000 - da.arange(3000)}, "-1.0 at row 2001"),
        (lazy[:, :, None], {}, "a row for each sample"),
        (table[table.a > 99], {}, "X is empty"),
        (lazy.map_blocks(lambda block: block[1:]), {}, "same rows each time"),
    ]:
        with pytest.raises(ValueError, match=message):
            cf.fcm(data, 3, **options)


def test_delayed_is_refused(X):
    with pytest.raises(TypeError, match="X is a Dask Delayed"):
        cf.fcm(dask.delayed(X), 3)


def test_dask_is_not_imported_for_other_input():
    script = "import sys, cfuzzy; cfuzzy.fcm([1, 2, 9], 2); sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
