"""Distances and weighted sums on compressed sparse rows, with the clusters along the inner loop."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.lanes import load, prefetch, store, width, zeros

LOOK_AHEAD = 24


@kernel
def _ask_ahead(by_feature: np.ndarray, indices: np.ndarray, at: int, j: int) -> None:
    """Features come in no order that the processor could guess, and their lines are far away."""
    feature = indices[min(at + uint64(LOOK_AHEAD), uint64(len(indices) - 1))]
    last = by_feature.shape[1] - 1
    for offset in (0, 8, 16, 24):
        prefetch(by_feature, feature, min(j + offset, last))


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
    products, step = np.empty((1, n_clusters), out.dtype), width(out)
    for i in range(out.shape[1]):
        first, last = bounds[i], bounds[i + 1]
        for j in range(0, n_clusters, 2 * step):
            low = high = zeros(out)
            for at in range(uint64(first), uint64(last)):
                value, feature = values[at], indices[at]
                _ask_ahead(centers_by_feature, indices, at, j)
                low = low + load(centers_by_feature, feature, j) * value
                if j + step < n_clusters:
                    high = high + load(centers_by_feature, feature, j + step) * value
            store(products, 0, j, low)
            store(products, 0, j + step, high)
        for j in range(n_clusters):
            both = lengths[i] + center_lengths[j]
            out[j, i] = both - products[0, j] - products[0, j]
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
    totals = totals_by_feature
    row_weights, step = np.empty((1, n_clusters)), width(totals)
    for i in range(weights.shape[1]):
        for j in range(n_clusters):
            row_weights[0, j] = weights[j, i]
        for j in range(0, n_clusters, 2 * step):
            low, high = load(row_weights, 0, j), load(row_weights, 0, j + step)
            for at in range(uint64(bounds[i]), uint64(bounds[i + 1])):
                value, f = values[at], indices[at]
                _ask_ahead(totals, indices, at, j)
                if j + step < n_clusters:
                    store(totals, f, j + step, load(totals, f, j + step) + high * value)
                store(totals, f, j, load(totals, f, j) + low * value)


@kernel
def squared_lengths(values: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for at in range(uint64(bounds[i]), uint64(bounds[i + 1])):
            total += values[at] * values[at]
        out[i] = total
