"""How right the default settings are."""

import warnings

import numpy as np
import pandas as pd
from common import DATA, POINT_SETS, best_time, once, point_set, print_table
from peers import PEERS, scikit_fuzzy
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from softmeans import FuzzyCMeans, select_n_clusters

SEEDS = range(10)
PEER_SEEDS = range(3)
MOST_ROWS_FOR_PEERS = 10_000


def finds_all(centers, true):
    return len(set(cdist(centers, true).argmin(axis=1))) == len(true)


def choices(X):
    selections = [select_n_clusters(X, random_state=seed) for seed in SEEDS]
    counts = pd.Series([f"{s.choice}" for s in selections]).value_counts()
    runner_up = pd.Series([s.runner_up for s in selections]).mode()[0]
    return ", ".join(f"{k} ({count}×)" for k, count in counts.items()), runner_up


def point_sets():
    for name in POINT_SETS:
        X, true = point_set(name)
        k = len(true)
        ours = [
            finds_all(FuzzyCMeans(k, random_state=s).fit(X).cluster_centers_, true) for s in SEEDS
        ]
        runs = [
            (fit, s) for fit in PEERS.values() for s in PEER_SEEDS if len(X) <= MOST_ROWS_FOR_PEERS
        ]
        theirs = [finds_all(fit(X, k, 2, seed=seed)[0], true) for fit, seed in runs]
        found = [f"{sum(each)} of {len(each)}" if each else "not run" for each in (ours, theirs)]
        yield name, k, *found, *choices(X)


def tables():
    yield "wine, z-scores", 3, *choices(scale(load_wine().data))
    yield "Iris", 3, *choices(load_iris().data)
    if (DATA / "penguins.csv").exists():
        birds = pd.read_csv(DATA / "penguins.csv").filter(regex="_mm$|_g$").dropna()
        yield "penguins, z-scores", 3, *choices(scale(birds))


def figures():
    X, digits = load_digits(return_X_y=True)
    ours = [
        adjusted_rand_score(digits, FuzzyCMeans(10, random_state=s).fit_predict(X)) for s in SEEDS
    ]
    theirs = [
        adjusted_rand_score(digits, cdist(X, f(X, 10, 2)[0]).argmin(1)) for f in PEERS.values()
    ]
    yield "Digits: adjusted Rand index, the worst of ten seeds", min(ours), "≥ 0.63"
    yield "Digits: the best peer's", max(theirs), ""
    yield "Iris: m", FuzzyCMeans(3).fit(load_iris().data).m_, "2"
    if "s1" in POINT_SETS:
        X = point_set("s1")[0]
        candidates = select_n_clusters(X).table.index
        loop = once(lambda: [scikit_fuzzy(X, k, 2) for k in candidates])
        speed = loop / best_time(lambda: select_n_clusters(X, random_state=0))
        yield "s1: speed of choosing k ÷ a scikit-fuzzy fit for each k", speed, "≥ 10"


def main():
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        found = ["All found: ours", "All found: peers"]
        print_table(["Set", "k", *found, "Chosen k", "Runner-up"], point_sets())
        print_table(["Table", "k", "Chosen k", "Runner-up"], tables())
        print_table(["Figure", "Measured", "Target"], figures())
