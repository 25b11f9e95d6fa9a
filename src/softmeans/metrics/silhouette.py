"""The fuzzy silhouette of Campello and Hruschka (2006)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from softmeans.engine.intake import take_in
from softmeans.metrics.memberships import Memberships
from softmeans.metrics.pairs import EUCLIDEAN, totals_by_cluster

FEWEST_SAMPLED_ROWS = 20  # of each cluster


def fuzzy_silhouette(
    X: Any,
    U: ArrayLike,
    *,
    metric: Any = "euclidean",
    sample_weight: ArrayLike | None = None,
    sample_size: int | None = 5000,
    random_state: Any = 0,
) -> float:
    """Return the rows' silhouettes, weighted by the gap between their two largest memberships.

    It runs from −1 to 1, and higher is better. Memory stays linear in the number of rows.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    U : array-like of shape (n_samples, n_clusters)
    metric : str or function, default="euclidean"
        As in `sklearn.metrics.pairwise_distances`. R's fclust reports "sqeuclidean".
    sample_weight : array-like of shape (n_samples,), optional
    sample_size : int or None, default=5000
        With more rows, about this many are drawn, from every cluster. None is exact, and takes
        time in proportion to n².
    random_state : int or NumPy generator, default=0
    """
    data = take_in(X)
    given = Memberships(U, sample_weight, data.n_rows)
    if sample_size is not None and not sample_size >= 2:
        raise ValueError(f"sample_size={sample_size!r} is not allowed. Give at least 2, or None.")
    w = np.ones(given.n_rows) if given.w is None else given.w.astype(np.float64)
    labels = np.concatenate(given.map(lambda u, _: u.argmax(axis=1)))
    chances = _chances(labels, w, sample_size)
    picks = np.flatnonzero(np.random.default_rng(random_state).random(len(w)) < chances)
    rows = data.take(picks).rows.astype(np.float64, copy=False)
    if metric == "precomputed":
        rows = rows[:, picks]
    elif not issparse(rows) and metric in EUCLIDEAN:
        has_value = ~np.isnan(rows).all(axis=1)
        rows, picks = (rows, picks) if has_value.all() else (rows[has_value], picks[has_value])

    labels = np.unique(labels[picks], return_inverse=True)[1]
    if not labels.any():
        raise ValueError("All rows lie in 1 cluster. This index compares clusters, so give 2.")
    weights, selves = w[picks] / chances[picks], np.minimum(w[picks], 1) / chances[picks]
    second, first = np.sort(given.u[picks].astype(np.float64), axis=1)[:, -2:].T
    emphasis = weights * (first - second)
    scores = _silhouettes(rows, metric, labels, weights, selves)
    return float(emphasis @ scores / emphasis.sum()) if emphasis.any() else 0.0


def _chances(labels: np.ndarray, w: np.ndarray, sample_size: int | None) -> np.ndarray:
    if sample_size is None or np.count_nonzero(w) <= sample_size:
        return (w > 0).astype(np.float64)
    sizes = np.maximum(np.bincount(labels, w), 1e-300)
    rates = np.maximum(sample_size / sizes.sum(), FEWEST_SAMPLED_ROWS / sizes)
    return np.minimum(w * rates[labels], 1)


def _silhouettes(
    rows: Any, metric: Any, labels: np.ndarray, weights: np.ndarray, selves: np.ndarray
) -> np.ndarray:
    """`selves` is the part of each row's weight that is the row itself, and not a copy of it."""
    places = np.arange(len(labels))
    sizes, totals = np.bincount(labels, weights), totals_by_cluster(rows, metric, labels, weights)
    others = sizes[labels] - selves
    is_alone = others <= 1e-9 * sizes[labels]
    within = totals[places, labels] / np.where(is_alone, 1, others)
    totals[places, labels] = np.inf
    between = (totals / sizes).min(axis=1)
    larger = np.maximum(within, between)
    return np.where(is_alone, 0, between - within) / np.where(larger > 0, larger, 1)
