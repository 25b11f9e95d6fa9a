"""Time and memory at ten times the rows. The target is at most twelve times as much."""

import tracemalloc
import warnings

from common import best_time, blobs, print_table

import softmeans as sm
from softmeans.analyzer.methods import METHODS
from softmeans.compat.skfuzzy import cmeans

USUAL_ROWS = 200_000
K = 6


def features(X):
    model = sm.FuzzyCMeans(K, random_state=0).fit(X)
    U, centers = model.predict_proba(X), model.cluster_centers_
    fits = {name: build(n_clusters=K, random_state=0) for name, build in METHODS.items()}
    fits["medoids, any metric"] = sm.FuzzyCMedoids(K, metric="euclidean", random_state=0)
    return {f"fit: {name}": lambda each=each: each.fit(X) for name, each in fits.items()} | {
        "partial_fit": lambda: sm.FuzzyCMeans(K, random_state=0).partial_fit(X),
        "predict_proba": lambda: model.predict_proba(X),
        "transform": lambda: model.transform(X),
        "select_n_clusters": lambda: sm.select_n_clusters(X, random_state=0),
        "select_m": lambda: sm.select_m(X, K, random_state=0),
        "stability": lambda: sm.stability(model, X, random_state=0),
        "xie_beni": lambda: sm.metrics.xie_beni(X, U, centers),
        "partition_entropy": lambda: sm.metrics.partition_entropy(U),
        "fuzzy_silhouette": lambda: sm.metrics.fuzzy_silhouette(X, U),
        "cmeans, 10 sweeps": lambda: cmeans(X.T, K, 2, 0, 10, seed=0),
    }


def cost(work):
    seconds = best_time(work, 0.5, fewest=2)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def rows():
    X = blobs(10 * USUAL_ROWS, 8, K)
    usual, large = features(X[:USUAL_ROWS]), features(X)
    for name in usual:
        (time, memory), (more_time, more_memory) = cost(usual[name]), cost(large[name])
        yield name, time * 1e3, more_time / time, more_memory / memory


def main():
    with warnings.catch_warnings(action="ignore"):
        print_table(["Feature", f"ms at {USUAL_ROWS:,} × 8", "Time grows", "Memory grows"], rows())
