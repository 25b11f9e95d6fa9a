import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import ortho_group
from textbook import blobs, matching

from softmeans import FuzzyCMeans
from softmeans.analyzer.methods import METHODS

quickly = settings(max_examples=20, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**31)


def clustered(seed):
    rng = np.random.default_rng(seed)
    k, width = rng.integers(2, 6), rng.choice([5, 9, 40])
    return blobs(12 * np.eye(k, width), rng.integers(15, 60), seed), int(k), rng


@quickly
@given(seeds, st.floats(-1e6, 1e6), st.floats(-40, 40), st.booleans())
def test_moving_scaling_turning_and_reordering_change_nothing(seed, shift, log_unit, is_auto):
    rows, k, rng = clustered(seed)
    turn, order = ortho_group.rvs(rows.shape[1], random_state=rng), rng.permutation(len(rows))

    def moved(points):
        return (points @ turn + shift) * np.exp(log_unit)

    model = FuzzyCMeans("auto" if is_auto else k, tol=1e-8, random_state=0)
    wanted, centers, m = model.fit(rows).predict_proba(rows), model.cluster_centers_, model.m_
    model.fit(moved(rows)[order])
    assert (model.n_clusters_, model.m_) == (k, m)
    places = matching(model.cluster_centers_, moved(centers))
    assert_allclose(model.predict_proba(moved(rows))[:, places], wanted, atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", [name for name in METHODS if name != "gath-geva"])
@quickly
@given(seeds, st.sampled_from([1, 1.2, 2, 3.5, 8]))
def test_the_objective_never_rises(method, seed, m):
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(80, 3)) ** 3, rng.uniform(0, 2, 80)
    m = "auto" if method in ("entropy", "polynomial") else m
    model = METHODS[method](m=m, init=rows[:4] + (method != "medoids") * 0.1, max_iter=25)
    steps = list(model.steps(rows, weights))
    last_stage = [
        s.objective
        for s in steps
        if s.learned.keys() >= steps[-1].learned.keys() - {"medoid_indices"}
    ]
    for objectives in (last_stage, model.fit(rows, sample_weight=weights).objective_history_):
        assert (np.diff(objectives) <= 1e-10 * np.abs(objectives[:-1])).all()
