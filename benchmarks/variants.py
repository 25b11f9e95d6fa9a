"""A sweep of each variant on 100,000 × 8 with k = 8, and the drop-in, in milliseconds."""

import fcmeans
import numpy as np
import skfuzzy
from common import best_time, blobs, print_table, sweep_time

import softmeans as sm
from softmeans.compat.skfuzzy import cmeans
from softmeans.parts import Entropy, GaussianKernel, NoiseCluster, Polynomial

K = 8
X = blobs(100_000, 8, K, spread=1.5)
# For each: our estimator and its settings, then the peer's.
VARIANTS = {
    "Gustafson–Kessel": (sm.GustafsonKessel, {}, fcmeans.GK, {}),
    "Gath–Geva": (sm.GathGeva, {}, fcmeans.GG, {}),
    "Possibilistic": (sm.PossibilisticCMeans, {}, fcmeans.PCM, {}),
    "Possibilistic-fuzzy": (sm.PossibilisticFuzzyCMeans, {}, fcmeans.FPCM, {}),
    "Gaussian kernel": (sm.FuzzyCMeans, {"distance": GaussianKernel()}, fcmeans.KFCM, {}),
    "Manhattan": (
        sm.FuzzyCMeans,
        {"distance": "manhattan"},
        fcmeans.FCM,
        {"distance": "minkowski"},
    ),
    "Cosine": (sm.FuzzyCMeans, {"distance": "cosine"}, fcmeans.FCM, {"distance": "cosine"}),
    "Medoids": (sm.FuzzyCMedoids, {}, fcmeans.FCMedoids, {}),
}


def ours(kind, rows=X, **settings):
    fixed = {"init": rows[:K], "accelerate": False, "tol": 0}
    m = (
        {}
        if {"fuzzifier"} & set(settings) or isinstance(settings.get("membership_rule"), Entropy)
        else {"m": 2}
    )
    return sweep_time(lambda n: kind(max_iter=n, **fixed, **m, **settings).fit(rows))


def theirs(kind, rows, **settings):
    """Its two half steps, called as its own loop calls them."""
    model = kind(n_clusters=K, max_iter=3, random_state=0, **settings)
    model.fit(rows)
    return best_time(lambda: (model._update_centers(rows), model._update_u(rows)))


def numpy_distance(X, C):
    return np.maximum((X**2).sum(axis=1)[:, None] - 2 * X @ C.T + (C**2).sum(axis=1), 0)


def beside_the_peer():
    plain = ours(sm.FuzzyCMeans)
    for name, (kind, settings, peer, peer_settings) in VARIANTS.items():
        own = ours(kind, **settings)
        own -= plain if name.startswith("Possibilistic") else 0  # Its first stage ran as often.
        other = theirs(peer, X, **peer_settings)
        yield name, own * 1e3, other * 1e3, own / other


def beside_plain():
    plain = ours(sm.FuzzyCMeans)
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    gaps[:K] = X[:K]
    others = {
        "Fuzzy c-means": plain,
        "A NumPy distance (≤ 5)": ours(sm.FuzzyCMeans, distance=numpy_distance),
        "Noise cluster": ours(sm.FuzzyCMeans, membership_rule=NoiseCluster(9)),
        "Entropy": ours(sm.FuzzyCMeans, membership_rule=Entropy(2)),
        "Polynomial": ours(sm.FuzzyCMeans, fuzzifier=Polynomial()),
        "10% missing values": ours(sm.FuzzyCMeans, gaps),
    }
    return [(name, time * 1e3, time / plain) for name, time in others.items()]


def drop_in():
    data = blobs(200_000, 16, 10).T
    init = np.random.default_rng(0).dirichlet(np.ones(10), 200_000).T.copy()
    for m in (2, 1.3):
        times = [
            best_time(lambda f=f, m=m: f(data, 10, m, 0.005, 100, init=init), fewest=2)
            for f in (cmeans, skfuzzy.cmeans)
        ]
        yield f"200,000 × 16, k = 10, m = {m}", times[0] * 1e3, times[1] * 1e3, times[1] / times[0]


def main():
    print_table(["Variant", "Ours", "fuzzy-c-means", "Ratio (≤ 0.25)"], beside_the_peer())
    print_table(["Variant", "Ours", "÷ fuzzy c-means"], beside_plain())
    print_table(["cmeans", "Ours", "scikit-fuzzy", "Speed-up (≥ 5)"], drop_in())
