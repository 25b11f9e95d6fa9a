"""Our fit beside the lecture's other algorithms, on the same points."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from softmeans.playground.questions import Compare
from softmeans.playground.variants import VARIANTS, build


def compare(question: Compare) -> dict[str, Any]:
    """Fit four algorithms, each from its own library's start, in matching colors."""
    points, k = np.array(question.points), question.k
    if k < 2:
        raise ValueError("With one cluster there is nothing to compare. Raise k.")
    ours = build(question.variant, question.m, n_clusters=k).fit(points)
    kmeans = KMeans(k, n_init=10, random_state=0).fit(points)
    # From k-means alone, expectation–maximization would miss the long clusters that it can model.
    mixtures = (
        GaussianMixture(k, init_params=start, n_init=tries, random_state=0).fit(points)
        for start, tries in (("kmeans", 1), ("random_from_data", 8))
    )
    mixture = max(mixtures, key=lambda fitted: fitted.lower_bound_)
    branches = fcluster(linkage(points, "ward"), k, "maxclust") - 1

    reference = ours.predict_proba(points)
    crisp = np.eye(k)

    def panel(title: str, source: str, u: np.ndarray, means: np.ndarray | None) -> dict[str, Any]:
        _, order = linear_sum_assignment(reference.T @ u, maximize=True)
        # What a row's memberships leave over belongs to the noise cluster.
        labels = np.column_stack([u, 1 - u.sum(axis=1)]).argmax(axis=1)
        return {
            "title": title,
            "source": source,
            "memberships": u[:, order].round(3).ravel().tolist(),
            "means": [] if means is None else means[order].tolist(),
            "agreement": question.groups and adjusted_rand_score(question.groups, labels),
        }

    return {
        "panels": [
            panel(VARIANTS[question.variant].title, "softmeans", reference, ours.cluster_centers_),
            panel("k-means", "scikit-learn", crisp[kmeans.labels_], kmeans.cluster_centers_),
            panel(
                "Expectation–maximization",
                "scikit-learn",
                mixture.predict_proba(points),
                mixture.means_,
            ),
            panel("Hierarchical (Ward)", "SciPy", crisp[branches], None),
        ]
    }
