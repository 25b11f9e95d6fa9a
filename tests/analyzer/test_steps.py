import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose
from textbook import blobs, fuzzy_memberships, means, squared

from softmeans import FuzzyCMeans

X = blobs()


def test_the_lecture_goes_from_random_centers_to_memberships_to_means():
    model = FuzzyCMeans(3, m=2, init="random-centers", random_state=1, accelerate=False)
    steps = list(model.steps(X))
    assert not hasattr(model, "cluster_centers_")
    assert [step.updated for step in steps[:4]] == ["memberships", "centers"] * 2
    assert (steps[0].centers >= X.min(axis=0)).all()
    assert (steps[0].centers <= X.max(axis=0)).all()
    for step in steps:
        D = squared(X, step.centers)
        if step.updated == "memberships":
            assert_allclose(step.memberships, fuzzy_memberships(D, 2))
            assert_allclose(step.predict_proba(X[:5]), step.memberships[:5])
        else:
            assert_allclose(step.centers, means(X, step.memberships**2))
        assert step.objective == pytest.approx((step.memberships**2 * D).sum())
    assert steps[-1].iteration == model.fit(X).n_iter_
    assert_allclose(sorted(steps[-1].centers.tolist()), model.cluster_centers_)


def test_the_paper_goes_from_a_random_partition_and_stops_on_the_cost():
    model = FuzzyCMeans(3, m=2, init="random-partition", stop="cost", tol=1e-6, random_state=0)
    first, *steps = model.steps(X)
    assert (first.updated, first.iteration) == ("centers", 0)
    assert_allclose(first.memberships.sum(axis=1), 1)
    assert_allclose(first.centers, means(X, first.memberships**2))
    costs = np.array([step.objective for step in steps[::2]])
    changes = -np.diff(costs) / costs[:-1]
    assert changes[-1] <= 1e-6 < changes[-2]


def test_a_step_cannot_be_changed():
    step = next(FuzzyCMeans(3, random_state=0).steps(X))
    with pytest.raises(dataclasses.FrozenInstanceError):
        step.objective = 0
    for array in (step.centers, step.memberships):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 1
