"""The fuzzy peers behind one interface: `fit(X, k, m, ...)` returns the centers and the sweeps.

Each stops by its own default rule, or by that of its documentation, unless `exact`.
"""

import fcmeans
import skfuzzy
from tribbleclustering.fuzzycmeans import FuzzyCMeans as Tribble


def scikit_fuzzy(X, k, m, max_iter=None, seed=0, exact=False):
    result = skfuzzy.cmeans(X.T, k, m, 0 if exact else 0.005, max_iter or 1000, seed=seed)
    return result[0], result[5]


def fuzzy_c_means(X, k, m, max_iter=None, seed=0, exact=False):
    limits = {"max_iter": max_iter or 150, "error": 1e-9 if exact else 1e-5}
    model = fcmeans.FCM(n_clusters=k, m=m, random_state=seed, **limits)
    model.fit(X)
    return model.centers, None


def tribble(X, k, m, max_iter=None, seed=0, exact=False):
    model = Tribble(k, m=m, max_iter=max_iter or 100, random_state=seed).fit(X)
    return model.cluster_centers_, model.n_iter_


PEERS = {"scikit-fuzzy": scikit_fuzzy, "fuzzy-c-means": fuzzy_c_means, "tribble": tribble}
