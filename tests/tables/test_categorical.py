import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import cfuzzy as cf

KIND = np.arange(600) % 3
NUMBERS, CATEGORIES = ["spend", "age"], ["plan", "region", "paper"]


def fitted(table, **options):
    return cf.fcm(table, 3, 1.5, **({"categorical": "auto", "scale": "z-score"} | options))


@pytest.mark.parametrize("scale", [None, "z-score", "range", "robust"])
def test_neither_kind_drowns_the_other(customers, scale):
    assert adjusted_rand_score(KIND, fitted(customers, scale=scale).labels) > 0.9


def test_equals_a_fit_to_weighted_indicators(customers):
    numbers = customers[NUMBERS] / customers[NUMBERS].std(ddof=0)
    indicators = pd.get_dummies(customers[CATEGORIES].astype(str), dtype=float)
    weight = np.sqrt(0.5)
    expected = cf.fcm(numbers.join(indicators * weight), 3, 1.5)
    assert_allclose(fitted(customers).memberships, expected.memberships, atol=1e-5)


def test_centres_are_means_and_shares(customers):
    fit = fitted(customers, tol=1e-10)
    weights = fit.memberships**fit.m / (fit.memberships**fit.m).sum(axis=0)
    assert fit.feature_names[:5] == ("spend", "plan=basic", "plan=plus", "plan=pro", "age")
    assert_allclose(fit.centers_frame()["spend"], customers["spend"] @ weights)
    assert list(fit.category_shares) == CATEGORIES
    assert list(fit.category_shares["region"]) == ["north", "south"]
    for column, shares in fit.category_shares.items():
        for category, share in shares.items():
            assert_allclose(share, (customers[column] == category) @ weights, atol=1e-8)


TABLES = {
    "objects": lambda table: table.astype(object),
    "nullable": lambda table: table.convert_dtypes(),
    "polars": pl.from_pandas,
    "arrow": lambda table: pa.Table.from_pandas(table, preserve_index=False),
    "array": lambda table: table.to_numpy(),
    "lists": lambda table: table.to_numpy().tolist(),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("gaps", [False, True])
def test_every_kind_of_table_gives_the_same_fit(customers, kind, gaps):
    options = {"missing": "ignore" if gaps else "raise"}
    if gaps:
        customers.iloc[::7, [0, 1]] = customers.iloc[::9, 3] = None
    table, expected = TABLES[kind](customers), fitted(customers, **options)
    assert_allclose(fitted(table, **options).centers, expected.centers, atol=1e-9)
    assert_allclose(expected.predict_memberships(table), expected.memberships, atol=1e-12)


def test_numbers_may_be_named_as_categories(customers):
    coded = customers.assign(plan=customers["plan"].factorize(sort=True)[0] * 10)
    fit = fitted(coded, categorical=CATEGORIES)
    assert list(fit.category_shares["plan"]) == [0, 10, 20]
    assert_allclose(fit.centers, fitted(customers).centers)
    by_position = fitted(coded.drop(columns="region").to_numpy(float), categorical=[1, 3])
    assert by_position.feature_names[:2] == (0, "1=0.0")


def test_a_table_of_categories_alone(customers):
    assert adjusted_rand_score(KIND, fitted(customers[CATEGORIES]).labels) > 0.85
    assert adjusted_rand_score(customers["plan"], fitted(customers["plan"]).labels) == 1


def test_auto_changes_nothing_among_numbers(customers):
    table = customers[NUMBERS]
    assert_array_equal(fitted(table, scale=None).centers, cf.fcm(table, 3, 1.5).centers)


def test_an_unseen_category_counts_as_missing(customers):
    fit, new = fitted(customers), customers[:30].iloc[:, ::-1]
    expected = fit.predict_memberships(new.assign(plan=None), missing="ignore")
    assert_array_equal(fit.predict_memberships(new.assign(plan="gold")), expected)
    assert (expected.argmax(axis=1) == fit.labels[:30]).mean() > 0.9
    with pytest.raises(ValueError, match="missing value at row 0, column 'plan'"):
        fit.predict(new.assign(plan=None))


def test_a_start_may_be_rows_or_centres(customers):
    fit = fitted(customers, init=customers[:3])
    assert (fit.labels == KIND).mean() > 0.95
    for init in (fit.centers, fit.centers_frame()):
        assert_allclose(fitted(customers, init=init).centers, fit.centers, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    "change, options, message",
    [
        ({"name": [f"n{i // 1.5}" for i in range(600)]}, {}, "column 'name' has 400 different"),
        ({"note": pd.array([None] * 600, "string")}, {}, "only missing values in column 'note'"),
        ({"when": pd.Timestamp(2020, 1, 1)}, {}, "dates or durations in column 'when'"),
        ({"tags": [["a"]] * 600}, {"categorical": ["tags"]}, "'tags' cannot hold categories"),
        ({}, {"categorical": None}, "text 'basic' at row 0, column 'plan'.*categorical="),
        ({}, {"categorical": ["plan"]}, "text 'north' at row 0, column 'region'"),
        ({}, {"categorical": ["plans"]}, "Did you mean 'plan'"),
        ({}, {"categorical": "plan"}, "or a list of columns"),
        ({}, {"metric": "cosine"}, "only Euclidean"),
        ({}, {"scale": "rows"}, "in one unit"),
        ({"age": np.inf}, {}, "infinite value at row 0, column 'age'"),
    ],
)
def test_errors(customers, change, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fitted(customers.assign(**change), **options)


def test_a_dask_frame_gives_the_same_fit(customers):
    customers = customers.sort_values("plan").reset_index(drop=True)  # Partitions lack categories.
    frame = dd.from_pandas(customers, 4)
    fit, expected = fitted(frame), fitted(customers)
    assert fit.feature_names == expected.feature_names
    assert_allclose(fit.centers, expected.centers, rtol=1e-6)
    assert_allclose(fit.to_frame().compute(), expected.to_frame(), atol=1e-6)
    new = frame.assign(plan="gold")
    assert_array_equal(fit.predict(new).compute(), expected.predict(new.compute()))


def test_a_stream_keeps_its_first_categories(customers):
    model = cf.FuzzyCMeans(3, 1.5, scale="z-score", categorical="auto")
    for start in range(0, 600, 60):
        model.partial_fit(customers[start : start + 60])
    assert adjusted_rand_score(model.predict(customers), fitted(customers).labels) > 0.97
    with pytest.raises(ValueError, match="category that the first one lacked"):
        model.partial_fit(customers.assign(plan="gold"))


@pytest.mark.parametrize(("then", "now"), [(int, str), (str, int), (str, float), (float, str)])
def test_codes_match_whether_read_as_numbers_or_as_text(then, now):
    table = pd.DataFrame({"code": KIND + 7, "size": np.arange(600.0)})
    fit = fitted(table.astype({"code": then}), categorical=["code"])
    assert_allclose(fit.predict_memberships(table.astype({"code": now})), fit.memberships)


def test_an_unseen_category_is_one_gap_however_many_categories_there_are(tmp_path):
    numbers = np.random.default_rng(0).normal(size=(600, 3)) + 6 * np.eye(3)[KIND]
    table = pd.DataFrame(numbers, columns=list("abc")).assign(
        shop=[f"s{i % 40}" for i in range(600)]
    )
    fit, new = fitted(table, noise=2.5), table.assign(shop="new")
    fit.save(tmp_path / "model.json")
    gaps = (numbers[:, None] - fit.centers[:, :3]) / numbers.std(axis=0)
    for model in fit, cf.load(tmp_path / "model.json"):
        assert_allclose(model.distances(new) ** 2, (gaps**2).sum(axis=2) * 4 / 3)
        assert_array_equal(model.predict(new), fit.labels)
    with_gaps = table.assign(shop=table["shop"].mask(np.arange(600) % 7 == 0))
    assert (fitted(with_gaps, noise=2.5, missing="ignore").labels >= 0).all()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
@pytest.mark.parametrize("block_cells", [100, 2**20])
def test_a_wide_table_is_encoded_in_order(convert, block_cells, monkeypatch):
    monkeypatch.setattr("cfuzzy.cluster._data.categories.BLOCK_CELLS", block_cells)
    values = np.random.default_rng(0).normal(size=(8, 90)).round(1) * 10
    table = pd.DataFrame(values).add_prefix("g").astype({"g3": "float32", "g70": "int64"})
    table.insert(40, "tissue", ["leaf"] * 6 + ["root"] * 2)
    means = np.insert(table.drop(columns="tissue").mean().to_numpy(), 40, [0.75, 0.25])
    assert_allclose(cf.fcm(convert(table), 1, categorical="auto").centers[0], means, atol=1e-6)
    table.loc[5, "g60"] = table.loc[2, "g80"] = np.nan
    with pytest.raises(ValueError, match="row 5, column 'g60'"):
        cf.fcm(convert(table), 1, categorical="auto")
