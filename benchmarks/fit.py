"""A whole fit with k and m given, in milliseconds, searches included."""

import warnings

from common import POINT_SETS, best_time, blobs, once, point_set, print_table
from peers import PEERS
from skimage.data import astronaut
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

from softmeans import FuzzyCMeans

SEEDS = range(3)


def cases():
    yield "astronaut, k = 8, m = 2", astronaut().reshape(-1, 3).astype(float), 8, 2, "40", "2"
    yield "200,000 × 16 blobs, k = 10, m = 1.3", blobs(200_000, 16, 10), 10, 1.3, "20", "2"
    if "a3" in POINT_SETS:
        yield "a3, k = 50, m = 2", point_set("a3")[0], 50, 2, "8", "1.5"
    yield "Iris, k = 3, m = 2", load_iris().data, 3, 2, "none", "0.5"


def mean_time(model, X):
    times = [
        best_time(lambda s=s: model.set_params(random_state=s).fit(X), 0.7, fewest=3) for s in SEEDS
    ]
    return sum(times) / len(times)


def objective_at(centers, X, m):
    return FuzzyCMeans(init=centers, m=m, max_iter=0).fit(X).objective_


def rows():
    for name, X, k, m, peer_target, hard_target in cases():
        times, objectives = [], []
        for fit in PEERS.values():
            with warnings.catch_warnings(action="ignore"):
                first = once(lambda: objectives.append(objective_at(fit(X, k, m)[0], X, m)))  # noqa: B023
            times.append(first if first > 3 else best_time(lambda: fit(X, k, m)))  # noqa: B023
        ours, hard = mean_time(FuzzyCMeans(k, m=m), X), mean_time(KMeans(k), X)
        worst = max(FuzzyCMeans(k, m=m, random_state=s).fit(X).objective_ for s in SEEDS)
        yield (
            name,
            *(1e3 * time for time in (min(times), hard, ours)),
            f"{min(times) / ours:.1f} ({peer_target})",
            f"{hard / ours:.2f} ({hard_target})",
            f"{worst / min(objectives):.4f}",
            mean_time(FuzzyCMeans(k), X) / ours,
        )


def main():
    speeds = ["Speed ÷ peer's (target)", "Speed ÷ KMeans' (target)"]
    others = ["J ÷ best peer's (≤ 1.01)", 'm="auto" ÷ m given (≤ 1.5)']
    print_table(["Data", "Fastest peer", "KMeans", "Ours", *speeds, *others], rows())
