import os
import pickle
import signal
from dataclasses import dataclass

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from textbook import BLOB_CENTERS, blobs, finds_all

from softmeans import FuzzyCMeans
from softmeans.analyzer.methods import METHODS
from softmeans.parts import Power

X = blobs(size=7000) + 2
CHUNKS = ((0, 5000, 1, 0, 15_999), (1, 1))
PLAIN = {"init": BLOB_CENTERS + 3, "accelerate": False, "tol": 0, "max_iter": 4}
NOT_SUMS = ("medoids", "manhattan")


@pytest.mark.parametrize("method", [name for name in METHODS if name not in NOT_SUMS])
def test_uneven_and_empty_chunks_equal_one_array(method):
    weights, lazy = np.arange(len(X)) % 3, da.from_array(X, CHUNKS)
    wanted = METHODS[method](**PLAIN).fit(X, sample_weight=weights)
    model = METHODS[method](**PLAIN).fit(lazy, sample_weight=da.from_array(weights, 999))
    assert_allclose(model.cluster_centers_, wanted.cluster_centers_, atol=1e-9)
    assert model.objective_ == pytest.approx(wanted.objective_, rel=1e-9)
    assert_array_equal(model.labels_.compute(), wanted.labels_)
    assert_allclose(model.predict_proba(lazy).compute(), wanted.predict_proba(X), atol=1e-9)


def test_a_data_frame_with_gaps_and_default_settings():
    frame = pd.DataFrame(X.copy(), columns=["a", "b"])
    frame.iloc[::500, 0] = np.nan
    lazy = dd.from_pandas(frame, npartitions=3)
    model = FuzzyCMeans(random_state=0).fit(lazy)
    assert finds_all(model.cluster_centers_, BLOB_CENTERS + 2)
    assert_array_equal(model.predict(lazy).compute(), model.predict(frame))
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(frame), model.predict(frame))
    with pytest.raises(ValueError, match="same order"):
        model.predict(lazy[["b", "a"]])


def test_a_column_of_weights_and_a_mask():
    wanted = FuzzyCMeans(m=2, **PLAIN).fit(X).cluster_centers_
    rows = np.vstack([X, [1e6, 1e6]])
    frame = dd.from_pandas(pd.DataFrame(rows).assign(w=rows[:, 0] < 1e5), npartitions=3)
    model = FuzzyCMeans(m=2, **PLAIN).fit(frame[[0, 1]], sample_weight=frame["w"])
    assert_allclose(model.cluster_centers_, wanted)
    masked = da.ma.masked_greater(da.from_array(rows, (9000, 2)), 1e5)
    assert_allclose(model.fit(masked).cluster_centers_, wanted)


@pytest.mark.parametrize("cell", ["text", pd.Timestamp(0)])
def test_a_column_that_is_no_numbers_is_named(cell):
    lazy = dd.from_pandas(pd.DataFrame(X).assign(odd=cell), npartitions=2)
    with pytest.raises(ValueError, match="Column 'odd'"):
        FuzzyCMeans(3).fit(lazy)


def test_sparse_chunks_are_refused():
    with pytest.raises(ValueError, match="must be NumPy arrays"):
        FuzzyCMeans(3).fit(da.from_array(X).map_blocks(csr_array))


@pytest.mark.parametrize("method", NOT_SUMS)
def test_a_rule_that_is_no_sum_says_so(method):
    with pytest.raises(ValueError, match="not a sum"):
        METHODS[method](n_clusters=3).fit(da.from_array(X))


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_fit_may_run_within_a_task_of_the_only_worker():
    def fit():
        return FuzzyCMeans(m=2, **PLAIN).fit(da.from_array(X, (9000, 2))).cluster_centers_

    settings = {
        "dashboard_address": None,
        "processes": False,
        "host": "127.0.0.1",
        "protocol": "tcp",
    }
    with Client(n_workers=1, threads_per_worker=1, **settings) as client:
        centers = client.submit(fit).result(timeout=60)
    assert_allclose(centers, FuzzyCMeans(m=2, **PLAIN).fit(X).cluster_centers_, atol=1e-9)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_worker_may_die_during_a_fit(tmp_path):
    marker = tmp_path / "killed"

    @dataclass(frozen=True)
    class Fatal(Power):
        """Kills the first worker that gets to sweep with centers past the start."""

        def weigh(self, tile, state):
            has_moved = not np.allclose(tile.frame.leave(state.centers), PLAIN["init"])
            if has_moved and tile.offset == 0 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            super().weigh(tile, state)

    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster):
        lazy = da.from_array(X, (3000, 2)).persist()
        model = FuzzyCMeans(m=2, fuzzifier=Fatal(), **PLAIN).fit(lazy)
        labels = model.labels_.compute()
    wanted = FuzzyCMeans(m=2, **PLAIN).fit(X)
    assert marker.exists()
    assert_allclose(model.cluster_centers_, wanted.cluster_centers_, atol=1e-9)
    assert_array_equal(labels, wanted.labels_)
