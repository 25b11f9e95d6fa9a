"""Distances and weighted sums on compressed sparse rows, with the clusters along the inner loop."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.lanes import (
    line_width,
    load_line,
    load_long,
    long_width,
    long_zeros,
    prefetch,
    store,
)

LOOK_AHEAD = 24


@kernel
def _upcoming(indices: np.ndarray, at: int) -> int:
    """A feature to ask for: they come in no order that the processor could guess."""
    return indices[min(at + uint64(LOOK_AHEAD), uint64(len(indices) - 1))]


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
    products, step = np.empty((1, centers_by_feature.shape[1]), out.dtype), long_width(out)
    for i in range(out.shape[1]):
        first, last = bounds[i], bounds[i + 1]
        for j in range(0, n_clusters, step):
            total = long_zeros(out)
            for at in range(uint64(first), uint64(last)):
                for line in range(j, min(j + step, n_clusters), line_width(out)):
                    prefetch(centers_by_feature, _upcoming(indices, at), line)
                total = total + load_long(centers_by_feature, indices[at], j) * values[at]
            store(products, 0, j, total)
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
    row_weights = np.zeros((1, totals.shape[1]))
    for i in range(weights.shape[1]):
        for j in range(n_clusters):
            row_weights[0, j] = weights[j, i]
        for at in range(uint64(bounds[i]), uint64(bounds[i + 1])):
            value, f, upcoming = values[at], indices[at], _upcoming(indices, at)
            for j in range(0, n_clusters, line_width(totals)):
                prefetch(totals, upcoming, j)
                store(totals, f, j, load_line(totals, f, j) + load_line(row_weights, 0, j) * value)


@kernel
def squared_lengths(values: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for at in range(uint64(bounds[i]), uint64(bounds[i + 1])):
            total += values[at] * values[at]
        out[i] = total
