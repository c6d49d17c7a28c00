"""What happens to users' tables on their way in."""

import datetime

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import cfuzzy as cf
from cfuzzy._arrays import as_numbers

FRAMES = {
    "pandas": pd.DataFrame,
    "pandas on arrow": lambda data: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "dask": lambda data: dd.from_pandas(pa.table(data).to_pandas(types_mapper=pd.ArrowDtype), 2),
}
TIMES = {
    "date": lambda i: datetime.date(2020, 1, i),
    "datetime": lambda i: datetime.datetime(2020, 1, i),
    "zoned": lambda i: datetime.datetime(2020, 1, i, tzinfo=datetime.UTC),
    "time": datetime.time,
    "duration": datetime.timedelta,
}


@pytest.mark.parametrize("beside", [{}, {"a": [0.0, 0, 9, 9]}, {"a": [0, 0, 9, 9]}], ids=str)
@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("frame", FRAMES)
def test_times_are_refused_by_name(frame, time, beside):
    table = FRAMES[frame](beside | {"when": [TIMES[time](i) for i in (1, 20, 2, 21)]})
    with pytest.raises(TypeError, match="column 'when'"):
        cf.fcm(table, 2)


def test_other_areas_refuse_times_too():
    table = pl.DataFrame({"a": [1.0, 2], "when": [datetime.date(2020, 1, 1)] * 2})
    with pytest.raises(TypeError, match="column 'when'"):
        cf.similarity_matrix(table)
    with pytest.raises(TypeError, match="dates or durations"):
        cf.triangle(0, 1, 2)(table["when"])


def test_a_numpy_duration_is_no_integer():
    with pytest.raises(TypeError, match="timedelta64.* at row 1, column 1"):
        as_numbers(np.array([[0.5, 1], [0.5, np.timedelta64(3, "ns")]], object), "X")


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(["1", "2"])])
def test_polars_text_is_never_read_as_numbers(dtype):
    with pytest.raises(ValueError, match="text '1' at row 0, column 'b'"):
        as_numbers(pl.DataFrame({"a": [1.0, 2], "b": pl.Series(["1", "2"], dtype=dtype)}), "X")


def test_a_lazy_frame_is_told_to_collect():
    with pytest.raises(TypeError, match="collect"):
        cf.fcm(pl.LazyFrame({"a": [1.0, 2]}), 2)


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize(
    "listed",
    [list, tuple, lambda X: [list(row) for row in X], lambda X: [[0, 1], *X[1:]]],
    ids=["list", "tuple", "cells", "mixed"],
)
def test_masks_survive_in_lists(dtype, listed):
    X = np.ma.masked_equal(np.array([[0, 1], [-999, 3]], dtype), -999)
    assert_array_equal(as_numbers(listed(X), "X"), [[0, 1], [np.nan, 3]])


def test_tables_on_their_side_get_a_hint():
    X = np.random.default_rng(0).normal(size=(300, 2))
    with pytest.raises(ValueError, match="transpose it"):
        cf.fcm(X.T, 3)
    with pytest.raises(ValueError, match="may need transposing"):
        cf.fcm(X, 3, 2).predict(X.T)


def test_a_wide_frame_gives_the_fit_of_its_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 150)) + 3 * rng.normal(size=(4, 150))[np.arange(200) % 4]
    frame, weights = pd.DataFrame(dict(enumerate(X.T))).add_prefix("g"), rng.random(200)
    fit, expected = (cf.fcm(rows, 4, sample_weight=weights) for rows in (frame, X))
    np.testing.assert_array_equal(fit.centers, expected.centers)
    frame.loc[7, "g120"] = np.inf
    with pytest.raises(ValueError, match="row 7, column 'g120'"):
        cf.fcm(frame, 4)
