import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore

from softmeans.extractors import TableExtractor

N = 60
GENERATOR = np.random.default_rng(0)
BASE = pd.DataFrame(GENERATOR.normal([5, -300, 0], [1, 40, 0.01], (N, 3)), columns=[*"abc"])
DAYS = pd.date_range("2024-01-01", periods=N)


def integers(low, high):
    return GENERATOR.integers(low, high, N)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("species", ["a", "b"] * 30, "text"),
        ("flag", [True, False] * 30, "text"),
        ("when", DAYS, "date"),
        ("when", DAYS.strftime("%d.%m.%Y"), "date"),
        ("when", DAYS.strftime("%b %d, %Y"), "date"),
        ("when", DAYS.strftime("%Y%m%d").astype(int), "date"),
        ("timestamp", integers(1_600_000_000, 1_700_000_000), "date"),
        ("created_at", np.repeat([1_200_000_000.5, 1_700_000_000], 30), "date"),
        ("season", integers(2007, 2010), "year"),
        ("Year built", integers(1700, 2000), "year"),
        ("customerID", integers(1, 20), "identifier"),
        ("zip_code", integers(10_000, 99_999), "identifier"),
        ("patientid", np.arange(N) ** 2, "identifier"),
        ("subject", np.arange(N) ** 2, "identifier"),
        ("bird", GENERATOR.permutation(N) + 100, "identifier"),
        ("agent", [f"{number:03}" for number in integers(1, 200)], "identifier"),
        ("gene", [f"YDR{number}C" for number in range(N)], "identifier"),
        ("seconds", np.arange(N) / 10, "counter"),
        ("label", integers(0, 3), "label"),
        ("cluster", integers(0, 3), "earlier result"),
        ("membership_0", GENERATOR.random(N), "earlier result"),
        ("batch", [0.1] * N, "constant"),
        ("remark", [np.nan] * N, "empty"),
        ("ticket", ["12", "A5", "PC17"] * 20, "numbers mixed with text such as 'A5'"),
        ("dose", ["5 mg", "2 g"] * 30, "numbers with differing units, such as '5 mg'"),
    ],
)
def test_what_is_left_out_and_why(name, values, reason):
    extractor = TableExtractor().fit(BASE.assign(**{name: values}))
    assert extractor.columns_ == ["a", "b", "c"]
    assert extractor.left_out_ == {name: reason}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("number_of_rooms", integers(1, 9)),
        ("years_employed", integers(0, 40)),
        ("income_per_year", integers(20_000, 90_000)),
        ("steps_per_day", integers(10_001, 30_000)),
        ("population", np.sort(GENERATOR.choice(10**7, N, replace=False))),
        ("mass", integers(1500, 2500)),
        ("time", integers(1, 5000)),
        ("humid", integers(0, 100)),
        ("refractive_index", GENERATOR.uniform(1, 2, N)),
        ("cluster_2", GENERATOR.random(N)),
    ],
)
def test_measurements_that_look_like_something_else_stay(name, values):
    assert name in TableExtractor().fit(BASE.assign(**{name: values})).columns_


def test_a_stray_word_costs_one_value_and_is_reported():
    frame = BASE.astype({"b": object})
    frame.loc[7, "b"] = "lost"
    with pytest.warns(UserWarning, match="Column 'b' has 'lost' in row 8: read as missing"):
        features = TableExtractor(scale="none").fit_transform(frame)
    assert_array_equal(features, BASE.mask(frame == "lost"))


def test_a_likely_code_for_missing_is_pointed_out():
    with pytest.warns(UserWarning, match="'a' has -999, read as a number"):
        TableExtractor().fit_transform(BASE.assign(a=[-999, *BASE["a"][1:]]))


@pytest.mark.parametrize("factor", [1, 1e-200, 1e200])
def test_columns_become_z_scores_and_come_back(factor):
    frame = BASE.mask(BASE > 6)
    extractor = TableExtractor()
    features = extractor.fit_transform(frame * factor)
    assert_allclose(features, zscore(frame, nan_policy="omit"), atol=1e-12)
    assert_allclose(extractor.inverse_transform(features), frame * factor)


def test_blocks_give_the_scales_of_the_whole():
    frame = BASE.assign(
        late=[1.5] * 30 + list(BASE["a"][30:]), gap=BASE["b"].where(BASE.index > 40)
    )
    extractor = TableExtractor().fit_blocks([frame[:25], frame[25:26], frame[26:]])
    assert_allclose(extractor.mean_, frame.mean())
    assert_allclose(extractor.std_, frame.std(ddof=0))


def test_a_row_needs_three_values_and_a_spread_to_have_a_profile():
    nan = np.nan
    rows = np.array([[0, 2.5, 3, 9], [0, nan, 1, 5], [0, nan, nan, 2], [nan, 0.1, 0.1, 0.1]])
    features = TableExtractor(scale="rows").fit_transform(rows)
    assert_allclose(features[:2], zscore(rows[:2], axis=1, nan_policy="omit"))
    assert np.isnan(features[2:]).all()


def test_named_columns_are_used_whatever_they_look_like():
    frame = BASE.assign(year=integers(2000, 2020), **{"x, y": BASE["a"]})
    assert TableExtractor(["YEAR,a", "x, y"]).fit(frame).columns_ == ["year", "a", "x, y"]
    assert TableExtractor(["X,_y"]).fit(frame).columns_ == ["x, y"]
    assert TableExtractor(exclude="b,c").fit(frame).columns_ == ["a", "x, y"]


def test_new_tables_are_matched_by_name_and_left_unchanged():
    extractor = TableExtractor().fit(BASE)
    other = BASE[["c", "a", "b"]].rename(columns=str.upper)
    assert_array_equal(extractor.transform(other), extractor.transform(BASE))
    assert_array_equal(other["A"], BASE["a"])


@pytest.mark.parametrize(
    ("extractor", "message"),
    [
        (TableExtractor(["lenght"]), "no column 'lenght'. Did you mean 'length'"),
        (TableExtractor(exclude=["zzz"]), "no column 'zzz'. It has length, name"),
        (TableExtractor(["name"]), "'name' holds no numbers, but text such as 'x'"),
        (TableExtractor(exclude=["length"]), r"no measurements.*name \(text\)"),
        (TableExtractor(scale="rows"), "at least three columns"),
        (TableExtractor(scale="z"), "scale must be one of"),
    ],
)
def test_errors_name_the_cause(extractor, message):
    with pytest.raises(ValueError, match=message):
        extractor.fit(pd.DataFrame({"length": [1.5, 2, 4], "name": ["x", "y", "x"]}))


@pytest.mark.parametrize("scale", ["columns", "rows"])
def test_float32_stays_float32_and_loses_no_digits_to_its_mean(scale):
    narrow = (BASE + 3000).astype(np.float32)
    features = TableExtractor(scale=scale).fit_transform(narrow)
    assert features.dtype == np.float32
    assert_allclose(features, zscore(narrow.astype(float), int(scale == "rows")), atol=1e-6)
    assert TableExtractor().fit_transform(narrow.assign(d=BASE["a"])).dtype == np.float64


def test_typed_columns_are_doubted_as_text_is_and_stay_unchanged():
    table = BASE.copy()
    table.loc[3, "a"], table.loc[5, "b"] = np.inf, -999
    before = table.copy()
    with pytest.warns(UserWarning, match="Column") as caught:
        features = TableExtractor().fit_transform(table)
    first, second = (str(each.message) for each in caught)
    assert "'a' has 'inf' in row 4" in first
    assert "'b' has -999" in second
    assert_allclose(features, zscore(table.replace(np.inf, np.nan), nan_policy="omit"))
    assert table.equals(before)


def test_an_excluded_column_need_not_be_readable():
    table = BASE.assign(price=["1,234", "2,345"] * 30)
    assert TableExtractor(exclude="price").fit(table).columns_ == [*"abc"]


def test_sparse_columns_are_read():
    features = TableExtractor().fit_transform(BASE.astype(pd.SparseDtype(float, 0)))
    assert_allclose(features, zscore(BASE))


@pytest.mark.parametrize("unit", [1, 1e-50])
def test_z_scores_beyond_float32_stay_right(unit):
    fitted, new = BASE * unit, BASE.astype(np.float32)
    new.loc[0, "c"] = 1e37
    expected = (new.astype(float) - fitted.mean()) / fitted.std(ddof=0)
    assert_allclose(TableExtractor().fit(fitted).transform(new), expected, rtol=1e-9)
