"""Inputs that break other packages: for every variant, as they stand, widened, and in float32."""

import copy
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from textbook import BLOB_CENTERS, blobs, finds_all, matching

from softmeans import FuzzyCMeans, FuzzyCMedoids, MergedCentersWarning
from softmeans.analyzer.methods import METHODS

X = blobs()
TRUTH = np.arange(300) // 100
THREE = np.repeat([[0.0, 0], [5, 5], [9, 0]], 50, axis=0)
FORMS = {"plain": (0, np.float64), "wide": (130, np.float64), "float32": (0, np.float32)}
WITHOUT_M = ("entropy", "polynomial")


class Case:
    def __init__(self, method, form):
        self.method, (self.padding, self.dtype) = method, FORMS[form]
        if method in ("gustafson-kessel", "gath-geva"):
            self.padding = min(self.padding, 34)
        self.tol = 1e-6 if self.dtype == np.float64 else 2e-3

    def rows(self, rows):
        return np.pad(rows, [(0, 0), (0, self.padding)]).astype(self.dtype)

    def model(self, k=3, **settings):
        return METHODS[self.method](n_clusters=k, **{"random_state": 0} | settings)

    def fit(self, rows, k=3, weights=None, **settings):
        return self.model(k, **settings).fit(self.rows(rows), sample_weight=weights)

    def memberships(self, rows, **settings):
        return self.fit(rows, **settings).predict_proba(self.rows(rows))

    def assert_valid(self, model, rows):
        U = model.predict_proba(self.rows(rows))
        assert np.isfinite(model.cluster_centers_).all()
        assert 0 <= U.min() <= U.max() <= 1
        sums = U.sum(axis=1)
        assert_allclose(np.maximum(sums, 1) if self.method == "noise" else sums, 1, atol=1e-5)


def cases(*, but=(), forms=FORMS):
    """Cosine is left out throughout, since it depends on the origin."""
    chosen = [(m, form) for m in METHODS if m not in ("cosine", *but) for form in forms]
    return pytest.mark.parametrize(
        "case", [Case(*c) for c in chosen], ids=["-".join(c) for c in chosen]
    )


@cases(but=("entropy", "gath-geva"))
def test_a_row_on_a_center_belongs_to_it_alone(case):
    model = case.fit(X)
    assert_array_equal(model.predict_proba(model.cluster_centers_), np.eye(3))


@cases()
def test_three_distinct_rows_are_the_centers(case):
    model = case.fit(THREE)
    assert_allclose(model.cluster_centers_[:, :2], THREE[::50], atol=case.tol)
    assert case.method == "gath-geva" or abs(model.objective_) < 1e-9


@cases()
@pytest.mark.parametrize("rows", [THREE, np.full((30, 2), 7.0)], ids=["three", "equal"])
def test_fewer_distinct_rows_than_clusters(case, rows):
    with pytest.warns(MergedCentersWarning, match="fewer distinct rows"):
        case.assert_valid(case.fit(rows, 5), rows)


@cases(forms=["plain", "float32"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_extreme_numbers_of_clusters(case):
    few = X[::30]
    centers = case.fit(few, 10).cluster_centers_
    assert_allclose(centers[matching(centers, few)], few, atol=case.tol * 10)
    for k in (1, 120):
        case.assert_valid(case.fit(X, k), X)


@pytest.mark.parametrize("form", FORMS)
def test_one_cluster_is_the_mean(form):
    case = Case("fcm", form)
    assert_allclose(case.fit(X, 1).cluster_centers_[0, :2], X.mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("form", FORMS)
def test_an_emptied_cluster_gets_a_new_center(form):
    case = Case("fcm", form)
    start = case.rows([[0, 0], [5, 5], [500, 500]])
    model = case.fit(X, m=1, init=start)
    assert finds_all(model.cluster_centers_[:, :2], BLOB_CENTERS)
    assert model.objective_ == pytest.approx(KMeans(3, random_state=0).fit(X).inertia_, rel=1e-5)


@cases(but=(*WITHOUT_M, "gath-geva"))
@pytest.mark.parametrize("m", [1, 1.001, 10, 100, 1000])
def test_extreme_m(case, m):
    if case.method == "possibilistic" and m >= 10:  # Its objective is then least at one center.
        with pytest.warns(MergedCentersWarning):
            case.assert_valid(case.fit(X, m=m), X)
        return
    model = case.fit(X, m=m)
    case.assert_valid(model, X)
    assert finds_all(model.cluster_centers_[:, :2], BLOB_CENTERS)


@cases()
def test_a_far_origin_changes_nothing(case):
    offsets = [1e9, [500_000, 5_400_000]] if case.dtype == np.float64 else [1e4]
    for offset in offsets:
        assert_allclose(case.memberships(X + offset), case.memberships(X), atol=case.tol * 10)


@cases()
def test_the_unit_changes_nothing(case):
    for factor in [1e-150, 1e-8, 1e150] if case.dtype == np.float64 else [1e-30, 1e-8, 1e30]:
        assert_allclose(case.memberships(X * factor), case.memberships(X), atol=case.tol)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("padding", [0, 130])
def test_any_form_of_array_is_as_a_float64_copy(method, padding):
    if method in ("gustafson-kessel", "gath-geva"):
        padding = min(padding, 34)
    pixels = np.pad((X * 10 + 60).round(), [(0, 0), (0, padding)])
    read_only = pixels.copy()
    read_only.flags.writeable = False
    forms = [pixels.astype(np.uint8), pixels.tolist(), np.asfortranarray(pixels), read_only]
    forms += [pixels.repeat(2, axis=1)[:, ::2], pixels.astype(">f8"), pixels > 100]
    model = METHODS[method](n_clusters=2 + (method != "cosine"), random_state=0)
    for form in forms:
        plain = np.array(form, np.float64)
        assert_allclose(model.fit(form).predict_proba(form), model.fit(plain).predict_proba(plain))
        assert_array_equal(form, plain)


@cases(forms=["plain", "float32"])
def test_a_constant_column_changes_nothing(case):
    widened = np.column_stack([np.full(300, 0.1), X])
    assert_allclose(case.memberships(widened), case.memberships(X), atol=case.tol)


@cases(but=["noise"])
def test_one_far_row_does_not_hide_the_blobs(case):
    model = case.fit(np.vstack([X, [1e8, 1e8]]), 4)
    assert adjusted_rand_score(model.labels_[:300], TRUTH) == 1


@cases(but=["noise"])
def test_a_small_far_cluster_is_found(case):
    rows = np.vstack([blobs([[0, 0]], 2000), blobs([[100, 0]], 10)])
    assert finds_all(case.fit(rows, 2).cluster_centers_[:, :2], [[0, 0], [100, 0]])


@pytest.mark.parametrize("seed", range(3))
def test_fifty_far_rows_among_a_million_are_found(seed):
    rows = np.vstack([blobs([[0, 0]], 1_000_000), blobs([[1000, 0]], 50)]).astype(np.float32)
    model = FuzzyCMeans(2, random_state=seed).fit(rows)
    assert_array_equal(np.bincount(model.labels_), [1_000_000, 50])


@pytest.mark.parametrize(
    ("method", "k", "width", "gap"),
    [(name, 25, 8, 10) for name in METHODS if name != "cosine"]
    # β = 0.5 blurs so many dimensions as m = 2 does, and the fit warns of that.
    + [(name, 10, 100, 8) for name in METHODS if name not in ("cosine", "polynomial")],
)
def test_many_blobs_in_many_dimensions_are_all_found(method, k, width, gap):
    corners = (np.arange(k)[:, None] >> np.arange(8)) % 2
    centers = gap * (corners if width == 8 else np.eye(k, width) / np.sqrt(2))
    model = METHODS[method](n_clusters=k, random_state=0).fit(blobs(centers))
    assert finds_all(model.cluster_centers_, centers)


def test_a_given_m_is_respected_but_its_collapse_is_told():
    digits = load_digits().data
    with pytest.warns(MergedCentersWarning, match=r"collapsed at m=2.*m=1\.\d+ keeps") as caught:
        assert FuzzyCMeans(10, m=2, random_state=0).fit(digits).m_ == 2
    assert caught[0].filename == __file__
    FuzzyCMeans(10, m=float(str(caught[0].message).split("m=")[2].split()[0])).fit(digits)


@pytest.mark.parametrize("stop", ["centers", "cost", "memberships"])
@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_slow_first_steps_are_not_convergence(stop, accelerate, dtype):
    settings = {"m": 2, "init": "random-partition", "stop": stop, "accelerate": accelerate}
    model = FuzzyCMeans(3, random_state=0, **settings).fit(blobs(size=100_000).astype(dtype))
    assert finds_all(model.cluster_centers_, BLOB_CENTERS)
    assert model.converged_


@cases()
def test_predicting_leaves_the_model_alone(case):
    model = case.fit(X)
    before, rows = copy.deepcopy(model.export_state()), case.rows(X)
    case.assert_valid(model, [[1e12, -1e12]])
    assert_array_equal(model.predict(rows), model.labels_)
    assert_allclose(model.predict_proba(rows[7:8]), model.predict_proba(rows)[7:8], atol=1e-5)
    np.testing.assert_equal(model.export_state(), before)


@cases()
def test_weights_are_repeated_or_absent_rows(case):
    counts, start = np.arange(300) % 4, case.rows(BLOB_CENTERS + 1)
    settings = {"init": start, "tol": 0, "max_iter": 5, "accelerate": False}
    weighted = case.fit(X, weights=counts, **settings)
    repeated = case.fit(X.repeat(counts, axis=0), **settings)
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, atol=case.tol)
    assert weighted.objective_ == pytest.approx(repeated.objective_, rel=case.tol)


@cases(forms=["plain"])
def test_reaching_max_iter_is_told(case):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        assert not case.fit(X, init=X[:3] + 0.1, max_iter=1).converged_
    with warnings.catch_warnings(action="error"):
        assert case.fit(X, init=X[:3] + 0.1, max_iter=1, tol=0).n_iter_ == 1


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("method", METHODS)
def test_a_row_with_no_value_takes_no_part(method, form):
    case = Case(method, form)
    rows = np.vstack([case.rows(X), np.full((2, 2 + case.padding), np.nan, case.dtype)])
    model = case.model().fit(rows)
    assert_allclose(model.cluster_centers_, case.fit(X).cluster_centers_, atol=2e-3)
    assert list(model.labels_[-2:]) == [-1, -1]
    assert_allclose(model.predict_proba(rows[-1:]), 1 / 3)


def test_a_zero_row_has_no_direction():
    model = FuzzyCMeans(2, distance="cosine").fit(np.vstack([X[100:], [0, 0]]))
    assert model.labels_[-1] == -1
    assert adjusted_rand_score(model.labels_[:-1], TRUTH[100:]) == 1


@pytest.mark.parametrize(
    "model",
    [
        FuzzyCMeans(3, center_rule=lambda X, W: W.T @ X / W.sum(0)[:, None]),
        FuzzyCMedoids(3, metric="chebyshev"),
    ],
)
def test_parts_that_see_all_rows_never_meet_an_empty_one(model):
    labels = model.fit_predict(np.vstack([[np.nan, np.nan], X]))
    assert labels[0] == -1
    assert adjusted_rand_score(labels[1:], TRUTH) == 1
