# ruff: noqa: NPY002  (the global generator is part of scikit-fuzzy's interface)
import inspect

import numpy as np
import pytest
import skfuzzy
from numpy.testing import assert_allclose, assert_array_equal
from skfuzzy.cluster.tests import test_cmeans as their_tests
from sklearn.datasets import load_digits
from textbook import blobs, finds_all

from softmeans import MergedCentersWarning
from softmeans.compat import skfuzzy as ours

DATA = blobs([[1, 1, 6], [7, 1, 1], [1, 7, 2]]).T
METRICS = ["euclidean", "cityblock", "sqeuclidean", "cosine", "seuclidean", "mahalanobis"]


def assert_same(results, wanted):
    for result, value in zip(results, wanted, strict=True):
        assert np.shape(result) == np.shape(value)
        assert_allclose(result, value, atol=1e-9, rtol=1e-7)


@pytest.mark.filterwarnings("ignore::softmeans.MergedCentersWarning")
@pytest.mark.parametrize("metric", [*METRICS, lambda a, b: np.abs(a - b).max()])
@pytest.mark.parametrize(("m", "error", "maxiter"), [(2, 0.005, 100), (1.3, 0, 4), (5, 1e-4, 30)])
def test_all_results_are_scikit_fuzzys(metric, m, error, maxiter):
    settings = {"m": m, "error": error, "maxiter": maxiter, "metric": metric, "seed": 3}
    wanted = skfuzzy.cmeans(DATA, 3, **settings)
    assert_same(ours.cmeans(DATA, 3, **settings), wanted)
    new = DATA[:, ::3] + 0.1
    assert_same(
        ours.cmeans_predict(new, wanted[0], **settings),
        skfuzzy.cmeans_predict(new, wanted[0], **settings),
    )


def test_a_given_start_on_many_rows():
    data, init = np.tile(DATA, 120).astype(np.float32), np.random.default_rng(0).random((4, 36_000))
    assert_same(
        ours.cmeans(data, 4, 2, 0.5, 15, init=init), skfuzzy.cmeans(data, 4, 2, 0.5, 15, init=init)
    )


def test_the_global_generator_is_drawn_from_but_not_reseeded():
    np.random.seed(1)
    wanted, following = skfuzzy.cmeans(DATA, 3, 2, 0.005, 100), np.random.rand()
    np.random.seed(1)
    assert_same(ours.cmeans(DATA, 3, 2, 0.005, 100), wanted)
    ours.cmeans(DATA, 3, 2, 0.005, 100, seed=7)
    assert np.random.rand() == following


@pytest.mark.parametrize("name", [name for name in vars(their_tests) if name.startswith("test_")])
def test_scikit_fuzzys_own_tests(name, monkeypatch):
    monkeypatch.setattr(their_tests.fuzz, "cluster", ours)
    inspect.unwrap(their_tests.setup)()
    getattr(their_tests, name)(None)


def test_where_scikit_fuzzy_is_wrong():
    centers, u, *_ = ours.cmeans(DATA, 3, 2, 1e-6, 100, seed=0)
    assert_allclose(ours.cmeans(DATA * 1e-150, 3, 2, 1e-6, 100, seed=0)[1], u, atol=1e-9)
    assert_array_equal(ours.cmeans_predict(centers.T, centers, 2, 0.005, 10)[0], np.eye(3))
    flat = ours.cmeans(DATA, 3, 1000, 0.005, 1000, seed=0)[0]
    assert finds_all(flat, centers)
    assert set(ours.cmeans(DATA, 3, 1, 0.005, 100, seed=0)[1].ravel()) == {0, 1}
    with pytest.warns(MergedCentersWarning, match="collapsed") as caught:
        ours.cmeans(load_digits().data.T, 10, 2, 0.005, 1000, seed=0)
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match=r"m=0\.5"):
        ours.cmeans(DATA, 3, 0.5, 0.005, 100)
    with pytest.raises(ValueError, match="transposed"):
        ours.cmeans(DATA[:2].T, 3, 2, 0.005, 100)


@pytest.mark.parametrize("maxiter", [2.5, 1e3, np.inf])
def test_maxiter_need_not_be_an_integer(maxiter):
    arguments = DATA, 3, 2, 0.005, maxiter
    assert_same(ours.cmeans(*arguments, seed=0), skfuzzy.cmeans(*arguments, seed=0))


def test_a_sample_with_no_value_gets_equal_memberships():
    u = ours.cmeans_predict(np.full((3, 1), np.nan), DATA.T[::100], 2, 0.005, 10)[0]
    assert_allclose(u, 1 / 3)
