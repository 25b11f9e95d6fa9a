"""What scikit-learn, and programs around it, expect of an estimator."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from textbook import blobs
from threadpoolctl import threadpool_info, threadpool_limits

import softmeans as sm
from softmeans.analyzer.methods import METHODS
from softmeans.engine.threads import default_thread_count

X = blobs()
LARGE = blobs(size=20_000)
PRESETS = [
    sm.FuzzyCMeans(),
    sm.GustafsonKessel(2),
    sm.GathGeva(2),
    sm.PossibilisticCMeans(2),
    sm.PossibilisticFuzzyCMeans(2),
    sm.FuzzyCMedoids(2),
    sm.FuzzyCMedoids(2, metric="precomputed"),
]


def exemptions(model):
    exempt = {
        f"check_sample_weight_equivalence_on_{kind}_data": "As for KMeans: the start is drawn."
        for kind in ("dense", "sparse")
    }
    if get_tags(model).input_tags.sparse:
        for container in ("array", "matrix"):
            exempt[f"check_estimator_sparse_{container}"] = (
                "Takes predict_proba for a classifier's."
            )
    if get_tags(model).input_tags.pairwise:
        exempt["check_clustering"] = "Cannot feed dissimilarities."
    return exempt


@pytest.mark.filterwarnings("ignore::softmeans.MergedCentersWarning")
@parametrize_with_checks(PRESETS, expected_failed_checks=exemptions)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csr_matrix])
def test_every_sparse_container(container, form):
    rows = X[::5]
    given = container(rows).asformat(form)
    model = sm.FuzzyCMeans(3, random_state=0)
    wanted = clone(model).fit(rows).predict_proba(rows)
    assert_allclose(model.fit(given).predict_proba(given), wanted, atol=1e-4)
    assert model.predict(given).shape == (len(rows),)


def test_clustering_of_precomputed_dissimilarities():
    model = sm.FuzzyCMedoids(metric="precomputed", random_state=0)
    labels = model.fit_predict(cdist(X, X))
    assert adjusted_rand_score(labels, np.arange(300) // 100) == 1
    assert_array_equal(labels, model.predict(cdist(X, X)))


@pytest.mark.parametrize("method", METHODS)
def test_threads_seeds_and_copies_change_nothing(method):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    rows = LARGE[::2] + 3
    one, three = (METHODS[method](n_clusters=3, random_state=5, n_threads=n) for n in (1, 3))
    assert_array_equal(one.fit(rows).cluster_centers_, three.fit(rows).cluster_centers_)
    assert one.objective_ == three.objective_
    assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002
    restored = type(one)(**one.get_params(deep=False)).import_state(one.export_state())
    for copy in (pickle.loads(pickle.dumps(one)), restored):
        assert_array_equal(copy.predict_proba(X), one.predict_proba(X))
        assert set(vars(one)) - set(vars(copy)) <= {"labels_"}


def test_arrays_that_do_not_fit_together_are_refused():
    arrays = sm.FuzzyCMeans(3).fit(X).export_state()
    with pytest.raises(ValueError, match="do not fit together"):
        sm.FuzzyCMeans(3).import_state(arrays | {"clusters.centers": np.zeros((3, 9))})


def test_pipeline_and_parallel_grid_search():
    model = sm.FuzzyCMeans(3, random_state=0)
    wanted = clone(model).fit(StandardScaler().fit_transform(X)).labels_
    assert_array_equal(make_pipeline(StandardScaler(), model).fit(X).predict(X), wanted)
    search = GridSearchCV(model, {"n_clusters": [1, 3]}, n_jobs=2, cv=2)
    assert search.fit(np.random.default_rng(0).permutation(X)).best_params_ == {"n_clusters": 3}


def centers_of(rows):
    return sm.FuzzyCMeans(3, random_state=0, n_threads=2).fit(rows).cluster_centers_


def test_fits_from_two_threads_leave_blas_as_it_was():
    wanted = centers_of(LARGE)
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        for centers in pool.map(centers_of, [LARGE] * 6):
            assert_array_equal(centers, wanted)
        assert threadpool_info() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fit_after_fork():
    wanted = centers_of(LARGE)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(centers_of(LARGE), wanted), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_ctrl_c_stops_an_endless_fit():
    model = sm.FuzzyCMeans(3, m=2, tol=0, max_iter=10**9, n_threads=2)
    centers_of(LARGE)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(LARGE)
    assert not hasattr(model, "n_features_in_")


def test_omp_num_threads_is_obeyed(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert default_thread_count() == 7


def test_reordered_columns_are_named():
    frame = pd.DataFrame(X, columns=["length", "width"])
    model = sm.FuzzyCMeans(3).fit(frame)
    with pytest.raises(ValueError, match=r"\['length', 'width'\].*\['width', 'length'\]"):
        model.predict(frame[["width", "length"]])
    years = pd.DataFrame(X, columns=[2020, 2021])
    with pytest.raises(ValueError, match=r"\[2020, 2021\].*\[2021, 2020\]"):
        model.fit(years).predict(years[[2021, 2020]])


def test_a_new_fit_forgets_the_old_one():
    model = sm.FuzzyCMeans(3, membership_rule=sm.parts.NoiseCluster()).fit(X)
    model.set_params(membership_rule=None, compute_labels=False).fit(X)
    assert not {"delta_", "labels_"} & set(vars(model))


def test_progress_goes_to_standard_error(capsys):
    sm.FuzzyCMeans(verbose=1).fit(X)
    printed = capsys.readouterr()
    assert "Choosing the number of clusters" in printed.err
    assert "Sweeping all rows" in printed.err
    assert not printed.out


def test_importing_loads_nothing_heavy():
    code = "import sys, softmeans; print({'numpy', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
