import numpy as np
import pytest
from numpy.testing import assert_allclose
from published import IRIS, IRIS_PROBES, IRIS_START, X12
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

from softmeans import FuzzyCMeans, GustafsonKessel, PossibilisticFuzzyCMeans
from softmeans.parts import Entropy, NoiseCluster, Polynomial

FLOWERS = load_iris().data
MODELS = {
    **{f"fcm_m{m}": FuzzyCMeans(m=m) for m in (1.2, 1.5, 2, 3)},
    "weighted": FuzzyCMeans(m=2),
    "manhattan": FuzzyCMeans(m=2, distance="manhattan"),
    "gustafson_kessel": GustafsonKessel(m=2),
    "noise": FuzzyCMeans(m=2, membership_rule=NoiseCluster(2)),
    "entropy": FuzzyCMeans(membership_rule=Entropy(1.5)),
    "polynomial": FuzzyCMeans(fuzzifier=Polynomial(0.5)),
}


@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("name", IRIS)
def test_iris_as_r_has_it(name, accelerate):
    model = MODELS[name].set_params(init=IRIS_START, tol=1e-10, accelerate=accelerate)
    model.fit(FLOWERS, sample_weight=1 + np.arange(150) % 3 if name == "weighted" else None)
    wanted = IRIS[name]
    assert model.converged_
    assert_allclose(model.cluster_centers_, wanted["centers"], atol=1e-6, rtol=0)
    assert_allclose(model.predict_proba(FLOWERS[IRIS_PROBES]), wanted["memberships"], atol=1e-6)
    if "objective" in wanted:
        assert model.objective_ == pytest.approx(wanted["objective"], abs=1e-6)


@pytest.mark.parametrize("init", ["auto", [[-4, 0], [4, 1]]])
def test_x12_as_pal_has_it(init):
    points = np.array(X12["points"])
    settings = {"m": 2, "init": init, "tol": 1e-10, "random_state": 0}
    fuzzy = FuzzyCMeans(2, **settings).fit(points)
    assert_allclose(fuzzy.cluster_centers_, X12["fcm_centers"], atol=1e-6)
    model, probes = PossibilisticFuzzyCMeans(2, **settings).fit(points), points[X12["probe_rows"]]
    assert_allclose(model.omega_, X12["omega"], atol=1e-6)
    assert_allclose(model.cluster_centers_, X12["pfcm_centers"], atol=1e-6)
    assert_allclose(model.predict_proba(probes), X12["pfcm_memberships"], atol=1e-6)
    assert_allclose(model.typicalities(probes), X12["pfcm_typicalities"], atol=1e-6)


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_m_of_1_is_lloyds_k_means(n_rows):
    X = np.random.default_rng(0).normal(size=(n_rows, 3))
    ours = FuzzyCMeans(m=1, init=X[:5], tol=1e-12).fit(X)
    lloyd = KMeans(5, init=X[:5], tol=0, max_iter=1000).fit(X)
    assert_allclose(ours.cluster_centers_, lloyd.cluster_centers_, atol=1e-9)
    assert (ours.labels_ == lloyd.labels_).all()
    assert ours.objective_ == pytest.approx(lloyd.inertia_)
