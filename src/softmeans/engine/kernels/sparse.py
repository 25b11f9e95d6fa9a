"""Distances and weighted sums on compressed sparse rows, with the clusters along the inner loop."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel


@kernel
def _direct_distance(values: np.ndarray, indices: np.ndarray, center: np.ndarray) -> float:
    total = 0.0
    at = 0
    for f in range(len(center)):
        gap = center[f]
        if at < len(indices) and indices[at] == f:
            gap -= values[at]
            at += 1
        total += gap * gap
    return total


@kernel
def squared_distances(
    values: np.ndarray,
    indices: np.ndarray,
    bounds: np.ndarray,
    lengths: np.ndarray,
    centers_by_feature: np.ndarray,
    center_lengths: np.ndarray,
    trusted_share: float,
    out: np.ndarray,
) -> None:
    """‖x‖² + ‖c‖² − 2 x·c, redone directly where that cancels."""
    n_clusters = len(out)
    products = np.empty(n_clusters, out.dtype)
    for i in range(out.shape[1]):
        first, last = bounds[i], bounds[i + 1]
        products[:] = 0
        for at in range(uint64(first), uint64(last)):
            value, feature = values[at], uint64(indices[at])
            for j in range(n_clusters):
                products[j] += value * centers_by_feature[feature, j]
        for j in range(n_clusters):
            both = lengths[i] + center_lengths[j]
            out[j, i] = both - products[j] - products[j]
            if not out[j, i] >= trusted_share * both:
                out[j, i] = _direct_distance(
                    values[first:last], indices[first:last], centers_by_feature[:, j]
                )


@kernel
def add_weighted_rows(
    values: np.ndarray,
    indices: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    totals_by_feature: np.ndarray,
) -> None:
    n_clusters = len(weights)
    row_weights = np.empty(n_clusters)
    for i in range(weights.shape[1]):
        for j in range(n_clusters):
            row_weights[j] = weights[j, i]
        for at in range(uint64(bounds[i]), uint64(bounds[i + 1])):
            value, feature = values[at], uint64(indices[at])
            for j in range(n_clusters):
                totals_by_feature[feature, j] += value * row_weights[j]


@kernel
def squared_lengths(values: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for at in range(uint64(bounds[i]), uint64(bounds[i + 1])):
            total += values[at] * values[at]
        out[i] = total
