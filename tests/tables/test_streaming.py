import json
import socket
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from softmeans import cluster_table
from softmeans.io import blocks
from softmeans.models import table_stream

ROWS = make_blobs(3000, 3, centers=3, random_state=3)[0] * [1, 10, 100]
SHARES = ["membership_0", "membership_1", "membership_2"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "STREAM_CELLS", 1000)
    monkeypatch.setattr(blocks, "_PIECE_CELLS", 4000)
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 500)


@pytest.fixture
def frame():
    frame = pd.DataFrame(ROWS, columns=["a", "b", "c"]).mask(ROWS[:, [1, 2, 0]] > 90)
    frame.iloc[1700] = np.nan
    return frame.assign(
        name=[f"=row{number}" for number in range(3000)],
        key=pd.array([2**60 + 1, None, 5] * 1000, "Int64"),
        year=np.repeat([2020, 2021], 1500),
    )


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "i4"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_on_disk_gives_the_result_in_memory(tmp_path, dtype, order):
    rows = ROWS.astype(dtype, order=order)
    np.save(tmp_path / "rows.npy", rows)
    streamed, held = cluster_table(tmp_path / "rows.npy", 3), cluster_table(rows.astype(float), 3)
    assert_allclose(streamed.memberships, held.memberships, atol=1e-4)
    assert_allclose(streamed.centers, held.centers, atol=1e-2)
    assert_array_equal(streamed.labels, held.labels)
    assert streamed.sizes == np.bincount(held.labels).tolist()


def test_parquet_streams_to_parquet_with_every_value_intact(softmeans, frame):
    frame.to_parquet("rows.parquet", row_group_size=350)
    summary = json.loads(softmeans("table rows.parquet -k 3 --out fit --json").stdout)
    held = cluster_table(frame, 3)
    assert summary["columns"] == ["a", "b", "c"]
    assert summary["sizes"] == held.sizes
    assert summary["n_ambiguous"] == held.summary()["n_ambiguous"]
    written = pd.read_parquet("fit/memberships.parquet", dtype_backend="pyarrow")
    assert written[list(frame)].equals(pd.read_parquet("rows.parquet", dtype_backend="pyarrow"))
    assert_allclose(written[SHARES].to_numpy(float), held.memberships, atol=1e-6)
    assert_array_equal(written["ambiguous"], held.ambiguous)
    softmeans("predict fit rows.parquet --out again")
    assert pd.read_parquet("again/memberships.parquet", dtype_backend="pyarrow").equals(written)


def test_a_folder_of_parquet_files_is_one_table(softmeans, frame):
    frame.to_parquet("rows", partition_cols=["year"])
    softmeans("table rows -k 3")
    written = pd.read_parquet("rows-clusters/memberships.parquet")
    assert written["year"].tolist() == frame["year"].tolist()
    assert_array_equal(written["cluster"], cluster_table(frame, 3).labels)


def test_a_stray_value_is_reported_with_its_row(tmp_path):
    rows = ROWS.copy()
    rows[[2222, 2999], 1] = np.inf
    np.save(tmp_path / "rows.npy", rows)
    with pytest.warns(UserWarning, match="'column_2' has 'inf' in row 2,223"):
        assert len(cluster_table(tmp_path / "rows.npy", 3).notes) == 1


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((4, 4, 4)), "shape (4, 4, 4)"),
        (np.zeros((4, 2), complex), "complex"),
        (np.zeros((0, 2)), "no rows"),
        (np.array([[{}, 1]]), "not an array of numbers"),
    ],
)
def test_an_array_that_is_no_table(softmeans, array, cause):
    np.save("rows.npy", array)
    assert cause in softmeans("table rows.npy", fails=True).stderr


@pytest.mark.parametrize("length", [0, 40, 5000])
def test_a_cut_off_array(softmeans, length):
    np.save("rows.npy", ROWS)
    Path("rows.npy").write_bytes(Path("rows.npy").read_bytes()[:length])
    assert "cut off" in softmeans("table rows.npy", fails=True).stderr


def test_a_missing_extra_gives_the_command_that_installs_it(softmeans, monkeypatch):
    np.save("rows.npy", ROWS)
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = softmeans("table rows.npy --scheduler unused", fails=True)
    assert 'pip install "softmeans[dask]"' in result.stderr


def test_a_scheduler_that_does_not_answer(softmeans, monkeypatch):
    np.save("rows.npy", ROWS)
    monkeypatch.setattr(table_stream, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        result = softmeans(f"table rows.npy --scheduler {address}", fails=True)
    assert f"No Dask scheduler answers at {address}" in result.stderr


def test_workers_give_the_local_result(softmeans, frame):
    from distributed import LocalCluster

    frame.to_parquet("rows.parquet", row_group_size=350)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        softmeans(f"table rows.parquet -k 3 --scheduler {cluster.scheduler_address} --out fit")
        assert cluster.scheduler.n_tasks > 0
    written = pd.read_parquet("fit/memberships.parquet")
    assert_allclose(written[SHARES], cluster_table(frame, 3).memberships, atol=0.01)
