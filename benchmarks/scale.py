"""Memory maps, Dask, sparse matrices and streams."""

import os
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import dask.array as da
import numpy as np
from common import (
    POINT_SETS,
    best_time,
    blobs,
    by_turns,
    in_new_process,
    point_set,
    print_table,
    sweep_time,
    with_peak_memory,
)
from distributed import Client, LocalCluster, wait
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from softmeans import FuzzyCMeans

PLAIN = {"m": 2, "accelerate": False, "tol": 0, "compute_labels": False}


def fit_mapped(path, n_rows):
    """Print the seconds of a fit, and the most memory that this process owned meanwhile."""
    rows = np.load(path, mmap_mode="r")[:n_rows]
    fit = partial(FuzzyCMeans(8, compute_labels=False, random_state=0).fit, rows)
    memory = with_peak_memory(fit)[1]
    print(best_time(fit, 4), memory)


def memory_map():
    with tempfile.TemporaryDirectory() as folder:
        path, n_rows = str(Path(folder, "rows.npy")), 200_000_000
        rows, rng = (
            np.lib.format.open_memmap(path, "w+", np.float32, (n_rows, 3)),
            np.random.default_rng(0),
        )
        block = blobs(2_000_000, 3, 8).astype(np.float32)
        for start in range(0, n_rows, len(block)):
            rows[start : start + len(block)] = block + rng.random(block.shape, np.float32)
        rows.flush()
        (tenth, _), (whole, memory) = (
            map(
                float,
                in_new_process(f"import scale; scale.fit_mapped({path!r}, {n})").split(),
            )
            for n in (n_rows // 10, n_rows)
        )
    yield "200,000,000 × 3 from a memory map: seconds", whole, ""
    yield "… the process's own MB", memory, "< 300"
    yield "… time ÷ that of a tenth of the rows", whole / tenth, "≤ 12"


def two_workers():
    X = blobs(20_000_000, 8, 8)

    def sweep(rows, **settings):
        return sweep_time(
            lambda n: FuzzyCMeans(init=X[:8], max_iter=n, **PLAIN, **settings).fit(rows), budget=0.1
        )

    def on_workers(n_chunks):
        pieces = client.scatter(np.array_split(X, n_chunks), hash=False)
        shape = len(X) // n_chunks, 8
        lazy = da.concatenate([da.from_delayed(piece, shape, float) for piece in pieces]).persist()
        wait(lazy)
        return partial(sweep, lazy)

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        patch.dict(os.environ),  # The cluster sets OMP_NUM_THREADS=1, and leaves it so.
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        threads, few, many = by_turns(
            partial(sweep, X, n_threads=2), on_workers(10), on_workers(100)
        )
    yield "20,000,000 × 8, k = 8: ms a sweep on two threads", threads * 1e3, ""
    yield "… on two Dask workers, in 10 chunks ÷ that", few / threads, "≤ 1.5"
    yield "… on two Dask workers, in 100 chunks ÷ that", many / threads, ""


def documents():
    rng, (n, width, length) = np.random.default_rng(0), (100_000, 50_000, 100)
    ranks = (width ** rng.random((n, length))).astype(np.int32) - 1
    words = np.where(ranks < 100, ranks, (ranks + rng.integers(20, size=(n, 1)) * 2477) % width)
    bounds = np.arange(n + 1, dtype=np.int32) * length
    X = sparse.csr_array((np.ones(words.size), words.ravel().astype(np.int32), bounds), (n, width))
    X.sum_duplicates()
    X = normalize(X.log1p())
    start = X[:20].toarray()
    fits = (
        lambda n: FuzzyCMeans(init=start, max_iter=n, **PLAIN | {"m": 1.05}).fit(X),
        lambda n: KMeans(20, init=start, tol=0, max_iter=n).fit(X).n_iter_,
    )
    ours, hard = by_turns(*(partial(sweep_time, fit, 1, 7, 0.1) for fit in fits), rounds=3)
    yield "100,000 × 50,000 sparse, k = 20: a sweep ÷ KMeans'", ours / hard, "≤ 1.5"


def streams():
    for name in sorted({"s1", "a3"} & set(POINT_SETS)):
        X, true = point_set(name)
        best = FuzzyCMeans(len(true), random_state=0).fit(X).objective_
        for order, rows in (("sorted", X), ("shuffled", np.random.default_rng(0).permutation(X))):
            model = FuzzyCMeans(len(true), random_state=0)
            for batch in np.array_split(rows, 100):
                model.partial_fit(batch)
            yield (
                f"{name}, {order}, in 100 batches: J ÷ the fit's",
                f"{-model.score(X) / best:.4f}",
                "≤ 1.01",
            )


def main():
    parts = (memory_map, two_workers, documents, streams)
    print_table(["Figure", "Measured", "Target"], (row for part in parts for row in part()))
