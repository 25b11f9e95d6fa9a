"""One sweep, in milliseconds, beside k-means, the fastest fuzzy peer and the machine's limit."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np
from common import best_time, blobs, by_turns, in_new_process, once, print_table, sweep_time
from peers import PEERS
from sklearn.cluster import KMeans

from softmeans import FuzzyCMeans
from softmeans.engine.threads import default_thread_count

MS = (2, 1.3)
SHAPES = {
    (1_000_000, 3, 8): (0.8, 1.6),
    (200_000, 16, 10): (1.3, 1.5),
    (50_000, 128, 32): (1.3, 1.9),
}
FIT_IRIS = """
from sklearn.datasets import load_iris
from {} import {} as Model
Model(3, random_state=0).fit(load_iris().data)
"""
MEMORY = """
import time, numpy
from common import with_peak_memory
from softmeans import FuzzyCMeans
X = numpy.random.default_rng(0).random((10_000_000, 3))
FuzzyCMeans(3).fit(X[:20_000])
before = with_peak_memory(lambda: time.sleep(0.1))[1]
model, peak = with_peak_memory(lambda: FuzzyCMeans(50, random_state=0).fit(X))
print(peak - before - model.labels_.nbytes / 1e6)
"""


def ours(X, k, m):
    settings = {"m": m, "init": X[:k], "accelerate": False, "tol": 0}
    return sweep_time(lambda n: FuzzyCMeans(max_iter=n, **settings).fit(X), many=22, budget=0.2)


def k_means(X, k):
    return sweep_time(
        lambda n: KMeans(k, init=X[:k], tol=0, max_iter=n).fit(X).n_iter_, many=22, budget=0.2
    )


def fastest_peer(X, k, m):
    return min(
        (sweep_time(lambda n, fit=fit: fit(X, k, m, n, exact=True)[1], 1, 4, budget=0.3), name)
        for name, fit in PEERS.items()
    )


@numba.njit(nogil=True, fastmath=True)
def _read(values):
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


def limit(X, k):
    """The longer of the times to read X and to do the sweep's two products, on all threads."""
    n_threads = default_thread_count()
    square = np.random.default_rng(0).random((1000, 1000))
    operations_per_second = 2e9 / best_time(lambda: square @ square)
    with ThreadPoolExecutor(n_threads) as pool:
        pieces = np.array_split(X.ravel(), n_threads)
        reading = best_time(lambda: list(pool.map(_read, pieces)))
    return max((reading, "memory"), (4 * X.size * k / operations_per_second, "arithmetic"))


def sweeps():
    for (n, d, k), targets in SHAPES.items():
        X = blobs(n, d, 3 * k, spread=1.0)
        least, bound = limit(X, k)
        measures = [partial(ours, rows, k, m) for m in MS for rows in (X, X.astype(np.float32))]
        hard, *own = by_turns(partial(k_means, X, k), *measures)
        for m, target, double, single in zip(MS, targets, own[::2], own[1::2], strict=True):
            peer, name = fastest_peer(X, k, m)
            times = f"{peer * 1e3:.0f} ({name})", hard * 1e3, double * 1e3
            ratios = double / hard, target, double / single, f"{double / least:.1f} ({bound})"
            yield f"{n:,} × {d}, {k}", m, *times, *ratios


def footprint():
    yield "MB beyond data and labels, 10,000,000 × 3, k = 50", float(in_new_process(MEMORY)), "≤ 64"
    fuzzy, hard = (
        FIT_IRIS.format("softmeans", "FuzzyCMeans"),
        FIT_IRIS.format("sklearn.cluster", "KMeans"),
    )
    runs = (partial(once, partial(in_new_process, code)) for code in (fuzzy, hard))
    times = by_turns(*runs, rounds=11)
    yield "A new process that fits Iris ÷ one with KMeans", times[0] / times[1], "≤ 1.4"
    with tempfile.TemporaryDirectory() as empty:
        cold = once(lambda: in_new_process(fuzzy, env=os.environ | {"NUMBA_CACHE_DIR": empty}))
    yield "Seconds of the first run, which compiles", cold, "≤ 15"


def main():
    header = ["n × d, k", "m", "Fastest peer", "KMeans", "Ours", "÷ KMeans", "At most"]
    print_table([*header, "float32 speed-up", "÷ limit"], sweeps())
    print_table(["Figure", "Measured", "Target"], footprint())
