"""Sparse matrices, memory maps and streams."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.utils import get_tags
from textbook import BLOB_CENTERS, blobs, finds_all

import softmeans as sm
from softmeans import FuzzyCMeans
from softmeans.analyzer.methods import METHODS

PLAIN = {"m": 1.4, "accelerate": False, "tol": 0, "max_iter": 5}


def peak_bytes(work):
    work()  # Compiling allocates too.
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("k", [2, 3, 20, 37])
def test_sparse_equals_dense(distance, k):
    matrix = sparse.random_array((20_000, 60), density=0.05, random_state=0, format="csr")
    rows, weights = matrix.toarray(), np.arange(20_000) % 3
    model = FuzzyCMeans(
        init=np.random.default_rng(0).random((k, 60)) / 9, distance=distance, **PLAIN
    )
    wanted = model.fit(rows, sample_weight=weights).predict_proba(rows)
    centers, objective = model.cluster_centers_, model.objective_
    assert_allclose(model.predict_proba(matrix), wanted, atol=1e-9)
    model.fit(matrix, sample_weight=weights)
    assert_allclose(model.cluster_centers_, centers, atol=1e-9)
    assert_allclose(model.predict_proba(matrix), wanted, atol=1e-9)
    assert model.objective_ == pytest.approx(objective, rel=1e-9)


def test_a_sparse_matrix_is_never_made_dense():
    rng, topics = np.random.default_rng(0), np.arange(6000) % 3
    words = rng.zipf(1.3, (6000, 30)) % 10_000 + topics[:, None] * 10_000
    matrix = sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(6001) * 30))
    model = FuzzyCMeans(3, distance="cosine", random_state=0)
    assert peak_bytes(lambda: model.fit(matrix)) < 6000 * 30_000 * 8 / 20
    assert len(set(zip(model.labels_, topics, strict=True))) == len(set(model.labels_)) == 3
    assert not matrix.has_canonical_format


def test_a_memory_map_is_read_block_by_block(tmp_path):
    rows = blobs(size=1_000_000).astype(np.float32)
    np.save(tmp_path / "rows.npy", rows)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    model = FuzzyCMeans(3, compute_labels=False, random_state=0, n_threads=2)
    assert peak_bytes(lambda: model.fit(mapped)) < peak_bytes(lambda: model.fit(mapped[::3])) + 2e6
    assert (model.fit(mapped).cluster_centers_ == model.fit(rows).cluster_centers_).all()


@pytest.mark.parametrize("is_sorted", [True, False])
def test_one_pass_over_a_stream_is_as_good_as_a_fit(is_sorted):
    centers = np.argwhere(np.ones((4, 3))) * 8
    rows = blobs(centers, 8000)
    stream = rows if is_sorted else np.random.default_rng(0).permutation(rows)
    model = FuzzyCMeans(12, m=2, random_state=0)
    for batch in np.array_split(stream, 30):
        model.partial_fit(batch)
    best = FuzzyCMeans(12, m=2, random_state=0).fit(rows).objective_
    assert -model.score(rows) < 1.01 * best
    assert model.objective_ == pytest.approx(best, rel=0.05)
    assert len(model.labels_) == len(batch)
    assert len(pickle.dumps(model)) < rows.nbytes / 2


def test_a_stream_keeps_its_numbers_and_takes_any_later_batch():
    rows = np.random.default_rng(0).permutation(blobs())
    model = FuzzyCMeans(init=BLOB_CENTERS[::-1]).partial_fit(rows[:100])
    for batch in (rows[100:101], np.full((3, 2), np.nan), sparse.csr_array(rows[101:])):
        model.partial_fit(batch)
        assert_allclose(model.cluster_centers_, BLOB_CENTERS[::-1], atol=0.5)


@pytest.mark.parametrize("preset", [FuzzyCMeans, sm.GathGeva])
def test_a_stream_goes_on_from_a_fit(preset):
    model = preset(3, random_state=0).fit(blobs(BLOB_CENTERS[:2]))
    assert finds_all(model.partial_fit(blobs(BLOB_CENTERS[2:])).cluster_centers_, BLOB_CENTERS)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "medoids"])
def test_one_more_row_changes_a_fit_little(method):
    rows = blobs(12 * np.eye(3, 10), 1000)
    model = METHODS[method](n_clusters=3, random_state=0)
    given = sparse.csr_array(rows) if get_tags(model).input_tags.sparse else rows
    before = model.fit(given).predict_proba(rows)
    assert_allclose(model.partial_fit(given[:1]).predict_proba(rows), before, atol=0.05)


def test_a_stored_fit_holds_no_rows_and_goes_on_from_its_centers():
    rows = blobs()
    stored = pickle.dumps(FuzzyCMeans(4, m=1.5, random_state=0).fit(rows))
    assert rows[7].tobytes() not in stored
    model = pickle.loads(stored).partial_fit(blobs([[30, 30]]))
    assert finds_all(model.cluster_centers_, [*BLOB_CENTERS, [30, 30]])
    with pytest.raises(ValueError, match="covariances"):
        pickle.loads(pickle.dumps(sm.GathGeva(3).fit(rows))).partial_fit(rows)
