"""Bad arguments get an error that names the value and the cure."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from textbook import blobs

import softmeans as sm
from softmeans import FuzzyCMeans, parts

X = blobs()


def changed(value):
    rows = X.copy()
    rows[7, 1] = value
    return rows


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"m": 0.5}, "m=0.5.*at least 1"),
        ({"m": np.nan}, "m=nan"),
        ({"m": np.inf}, "m=inf"),
        ({"m": "two"}, "m='two'"),
        ({"n_clusters": 0}, "n_clusters=0"),
        ({"n_clusters": 2.5}, "n_clusters=2.5"),
        ({"n_clusters": 301}, "n_clusters=301.*at most 300"),
        ({"tol": -1}, "tol=-1"),
        ({"max_iter": -1}, "max_iter=-1"),
        ({"n_init": 0}, "n_init=0"),
        ({"n_threads": 0}, "n_threads=0"),
        ({"stop": "never"}, "stop='never'.*cost"),
        ({"accelerate": "no"}, "accelerate='no'"),
        ({"random_state": "x"}, "random_state='x'"),
        ({"init": "random"}, "init='random'.*random-centers"),
        ({"init": np.zeros((3, 5))}, r"\(3, 5\).*2 features"),
        ({"init": [[0, 0], [1, np.nan]]}, "init.*finite"),
        ({"init": X[:3], "n_clusters": 4}, "n_clusters=4.*init has 3"),
        ({"init": X[:3], "n_init": 2}, "n_init=2.*init"),
        ({"distance": "chebyshev"}, "distance='chebyshev'.*manhattan"),
        ({"distance": parts.Manhattan}, r"Manhattan\(\)"),
        ({"distance": parts.Entropy()}, "Pass it as membership_rule"),
        ({"m": 2, "membership_rule": parts.Entropy()}, "m=2.*Entropy"),
        ({"m": 2, "fuzzifier": parts.Polynomial()}, "m=2.*Polynomial"),
        ({"distance": "manhattan", "center_rule": parts.Means()}, "Manhattan.*Means"),
        ({"fuzzifier": parts.Polynomial(), "membership_rule": parts.Entropy()}, "Polyn.*Entropy"),
    ],
)
def test_bad_settings(settings, words):
    with pytest.raises(ValueError, match=words):
        FuzzyCMeans(**settings).fit(X)


@pytest.mark.parametrize(
    ("rows", "weights", "words"),
    [
        (changed(np.inf), None, "contains inf"),
        (changed(-np.inf), None, "contains -inf"),
        (X[:0], None, "0 sample"),
        (X[:, 0], None, "Reshape"),
        ([["1", "tall"]] * 5, None, "'tall'.*cluster_table"),
        (pd.DataFrame({"a": range(5), "day": pd.date_range("2020", periods=5)}), None, "'day'"),
        (np.full((9, 2), np.nan), None, "all NaN"),
        (X * [1, np.nan], None, "Column 1"),
        (sparse.csr_array(changed(np.nan)), None, "toarray"),
        (X.T, None, r"transposed.*X\.T"),
        (X, np.full(300, -2.0), "contains -2"),
        (X, np.full(300, np.nan), "contains nan"),
        (X, np.zeros(300), "zero"),
        (X, np.ones(7), r"\(7,\).*300 rows"),
    ],
)
def test_bad_data(rows, weights, words):
    with pytest.raises(ValueError, match=words):
        FuzzyCMeans(3).fit(rows, sample_weight=weights)


def test_bad_rows_to_predict():
    model = FuzzyCMeans(3).fit(X)
    with pytest.raises(ValueError, match=r"3 features.*2 features"):
        model.predict(np.ones((4, 3)))
    with pytest.raises(ValueError, match="contains inf"):
        model.predict_proba(changed(np.inf))


@pytest.mark.parametrize("model", [sm.GustafsonKessel(3), FuzzyCMeans(3, distance="cosine")])
def test_a_part_that_cannot_take_nan_says_so(model):
    for call in (model.fit, model.fit(X + 3).predict):
        with pytest.raises(ValueError, match=r"(Mahalanobis|Cosine).*NaN"):
            call(changed(np.nan))


def test_a_part_that_cannot_take_sparse_rows_says_so():
    with pytest.raises(ValueError, match=r"Manhattan.*sparse"):
        FuzzyCMeans(3, distance="manhattan").fit(sparse.csr_array(X))


@pytest.mark.parametrize("part", [parts.NoiseCluster, parts.Entropy, parts.GaussianKernel])
def test_a_scale_must_be_positive(part):
    with pytest.raises(ValueError, match=r"=-1.*above 0"):
        part(-1)


def test_what_is_to_be_selected_cannot_be_given():
    with pytest.raises(ValueError, match="m=2 is what select_m chooses"):
        sm.select_m(X, 3, m=2)
    with pytest.raises(ValueError, match="n_clusters=3 is what"):
        sm.select_n_clusters(X, n_clusters=3)


def test_pandas_na_among_objects_is_a_missing_value():
    frame = pd.DataFrame(X).astype(object)
    frame.iloc[7, 1] = pd.NA
    found, wanted = (FuzzyCMeans(3, random_state=0).fit(rows) for rows in (frame, changed(np.nan)))
    assert found.cluster_centers_ == pytest.approx(wanted.cluster_centers_)


def test_warnings_point_at_the_callers_line():
    for method in ("fit", "fit_predict", "partial_fit"):
        with pytest.warns(UserWarning, match="max_iter=1") as caught:
            getattr(FuzzyCMeans(3, m=2, init="random-centers", max_iter=1), method)(X)
        assert caught[0].filename == __file__


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("shape", [(9000, 1), (9000, 3), (300, 70)])
def test_an_infinite_value_is_found_wherever_it_lies(shape, has_gaps, order):
    rows = np.asarray(np.random.default_rng(0).random(shape), order=order)
    model = sm.FuzzyCMeans(init=rows[:2], m=2, max_iter=0).fit(rows)
    rows[0, 0] = np.nan if has_gaps else 0
    rows[-1, -1] = -np.inf
    with pytest.raises(ValueError, match="contains -inf"):
        model.predict(rows)
