"""The searches for the start, m and k, and what each variant is for."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale
from textbook import BLOB_CENTERS, blobs, finds_all, matching

import softmeans as sm
from softmeans import FuzzyCMeans
from softmeans.parts import NoiseCluster

IRIS = load_iris()
GRID = np.array([[x, y] for x in range(7) for y in range(6)]) * 7.0


@pytest.mark.parametrize("seed", range(5))
def test_every_cluster_of_a_grid_is_found(seed):
    model = FuzzyCMeans(42, random_state=seed).fit(blobs(GRID, seed=seed))
    assert finds_all(model.cluster_centers_, GRID)


def test_wide_data_gets_a_lower_m():
    digits = load_digits()
    model = FuzzyCMeans(10, random_state=0).fit(digits.data)
    assert adjusted_rand_score(model.labels_, digits.target) >= 0.63
    assert model.m_ == model.m_selection_.choice < 1.5
    assert FuzzyCMeans(3).fit(IRIS.data).m_ == 2


@pytest.mark.parametrize(
    ("rows", "k"),
    [
        (blobs(), 3),
        (blobs(GRID), 42),
        (blobs(np.argwhere(np.ones((10, 7))) * 9, 40), 70),
        (blobs([[0], [9], [20], [45]]), 4),
        (scale(load_wine().data), 3),
        (np.repeat(BLOB_CENTERS, 9, axis=0), 3),
        (np.ones((20, 2)), 1),
    ],
)
def test_the_number_of_clusters_is_found(rows, k):
    model = FuzzyCMeans(random_state=0).fit(rows)
    assert model.n_clusters_ == sm.select_n_clusters(rows, random_state=0).choice == k


def test_the_selection_of_k_shows_its_evidence():
    selection = sm.select_n_clusters(IRIS.data, max_clusters=8, random_state=0)
    assert {selection.choice, selection.runner_up} == {2, 3}
    assert list(selection.table.index) == list(range(2, 9))
    # scikit-learn's KMeans and calinski_harabasz_score give these at k = 2.
    assert selection.table.loc[2, "objective"] == pytest.approx(152.348, abs=1e-3)
    assert selection.table.loc[2, "calinski_harabasz"] == pytest.approx(513.925, abs=1e-3)


def test_the_selection_of_m_shows_its_evidence():
    selection = sm.select_m(IRIS.data, 3, random_state=0)
    assert (selection.choice, selection.runner_up, selection.has_clusters) == (2, 1.7, True)
    assert selection.table.loc[2, "objective"] == pytest.approx(60.5057, abs=1e-3)
    assert selection.table.loc[2, "partition_coefficient"] == pytest.approx(0.7834, abs=1e-3)


@pytest.mark.parametrize("shape", [(60, 2), (500, 1), (500, 5), (20_000, 2), (300, 200)])
@pytest.mark.parametrize("kind", ["uniform", "normal"])
def test_noise_is_said_to_have_no_clusters(kind, shape):
    rows = getattr(np.random.default_rng(0), kind)(size=shape)
    selection = sm.select_n_clusters(rows, random_state=0)
    assert selection.choice <= 10
    assert selection.has_clusters is sm.has_clusters(rows, random_state=0) is False
    assert "no clusters" in selection.reason


def test_more_starts_find_a_better_optimum():
    rows, settings = blobs(GRID, 20), {"m": 2, "init": "random-centers", "random_state": 0}
    once, often = (FuzzyCMeans(42, n_init=n, **settings).fit(rows) for n in (1, 10))
    assert often.objective_ < once.objective_


@pytest.mark.parametrize("stop", ["centers", "cost", "memberships"])
@pytest.mark.parametrize("accelerate", [True, False])
def test_going_on_would_move_no_membership_much(stop, accelerate):
    rows = np.random.default_rng(0).random((3000, 2))
    model = FuzzyCMeans(7, m=2, stop=stop, accelerate=accelerate, random_state=0).fit(rows)
    further = FuzzyCMeans(m=2, init=model.cluster_centers_, tol=1e-10).fit(rows)
    assert np.abs(model.predict_proba(rows) - further.predict_proba(rows)).max() < 0.01


def test_stability_tells_real_clusters_from_an_arbitrary_split():
    rows = blobs([[0, 0], [30, 0]], 300)
    assert (sm.stability(FuzzyCMeans(2), rows, random_state=0).scores > 0.99).all()
    model = FuzzyCMeans(3, random_state=0).fit(rows)
    table = sm.stability(model, rows, random_state=0).table
    assert (table["stability"] < 0.85).sum() >= 2
    assert list(table.index) == [0, 1, 2]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("preset", [sm.GustafsonKessel, sm.GathGeva])
def test_long_parallel_clusters_are_told_apart(preset, seed):
    rows = blobs([[0, 0], [0, 8]], 200, seed) * [8, 0.3] @ [[0.8, 0.6], [-0.6, 0.8]]
    labels = preset(2, random_state=seed).fit_predict(rows)
    assert adjusted_rand_score(labels, np.arange(400) // 200) > 0.97


@pytest.mark.parametrize("preset", [sm.GustafsonKessel, sm.GathGeva])
def test_flat_and_tiny_clusters_have_shapes_too(preset):
    flat = blobs([[0, 0], [0, 0]]) * [3, 0] + np.repeat([[0, 0], [0, 20]], 100, axis=0)
    assert adjusted_rand_score(preset(2).fit_predict(flat), np.arange(200) // 100) == 1
    tiny = blobs(20 * np.eye(3, 10), 4)
    model = preset(3, random_state=0).fit(tiny)
    assert adjusted_rand_score(model.labels_, np.arange(12) // 4) == 1
    assert np.isfinite(model.covariances_).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("reach", [3, 20])
@pytest.mark.parametrize("k", [3, "auto"])
def test_the_noise_cluster_takes_the_outliers(k, reach, seed):
    clean = blobs(seed=seed)
    outliers = 5 + np.random.default_rng(seed).uniform(-8, 8, (75, 2)) * reach
    model = FuzzyCMeans(k, membership_rule=NoiseCluster(), random_state=seed)
    centers = model.fit(np.vstack([clean, outliers])).cluster_centers_
    wanted = clean.reshape(3, 100, 2).mean(axis=1)
    assert np.linalg.norm(centers[matching(centers, wanted)] - wanted, axis=1).max() < 0.3
    assert (model.labels_[300:] == -1).mean() > 0.8


@pytest.mark.parametrize("seed", range(5))
def test_iris_with_a_fifth_of_its_values_missing(seed):
    rows = np.where(np.random.default_rng(seed).random((150, 4)) < 0.2, np.nan, IRIS.data)
    assert adjusted_rand_score(FuzzyCMeans(3, random_state=0).fit_predict(rows), IRIS.target) > 0.6


def test_merged_possibilistic_centers_are_reported():
    with pytest.warns(sm.MergedCentersWarning, match="clusters 1 and 2 merged"):
        sm.PossibilisticCMeans(3, random_state=0).fit(IRIS.data)


def test_medoids_of_many_rows_need_no_table_of_all_pairs():
    rows = blobs(size=40_000)
    model = sm.FuzzyCMedoids(3, metric="chebyshev", random_state=0).fit(rows)
    assert (rows[model.medoid_indices_] == model.cluster_centers_).all()
    assert (
        np.abs(
            model.cluster_centers_[matching(model.cluster_centers_, BLOB_CENTERS)] - BLOB_CENTERS
        ).max()
        < 0.2
    )


@pytest.mark.parametrize("seed", [0, 1, 2, 10])
@pytest.mark.parametrize("width", [8, 25, 80, 120])
def test_shapes_do_not_hide_a_collapse_on_wide_data(width, seed):
    rows = blobs(np.pad([[-7, -7], [10, 0], [0, 10]], [(0, 0), (0, width - 2)]), 300, seed)
    labels = sm.GustafsonKessel(3, random_state=0).fit_predict(rows)
    assert adjusted_rand_score(labels, np.arange(900) // 300) == 1


def test_wide_rows_of_long_doubles_are_clustered():
    rows = blobs(20 * np.eye(3, 90), 40, 0).astype(np.longdouble)
    labels = sm.FuzzyCMeans(3, random_state=0).fit_predict(rows)
    assert adjusted_rand_score(labels, np.arange(120) // 40) == 1
