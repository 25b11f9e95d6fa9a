"""Distances and weighted sums on dense tiles, whose lines are features or clusters.

The two main kernels work on four clusters at a time; a group that runs past the last cluster
repeats it. Offsets are unsigned because a check for negative indices stops vectorization.
"""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.lanes import known, load, prefetch, store, width, zeros

GROUP = 4
# Rows at a time, so that a few lines of them stay in the first-level cache.
CHUNK = 512

IN_ROWS, IN_CENTERS_TOO = 1, 2
Gaps = int | None
"""Where values may be missing. Unlike a third number, None is compiled out of the inner loop."""
Ahead = tuple[np.ndarray, int, int, int]
"""The memory to ask for, as one line: where to start, and the steps for a row and a feature."""
Four = tuple[float, float, float, float]


@kernel
def squared_distances(
    columns: np.ndarray, centers: np.ndarray, gaps: Gaps, out: np.ndarray, at: int, ahead: Ahead
) -> None:
    """out[j, at + i] = ‖column i − center j‖². With `gaps`, a NaN difference counts as 0.

    Meanwhile it asks for as many rows `ahead`, so that memory and arithmetic work side by side.
    """
    last, step = len(centers) - 1, width(out)
    upcoming, start, row_step, feature_step = ahead
    share = len(columns) // (last // GROUP + 1) + 1 if row_step else 0
    for i in range(0, columns.shape[1], step):
        for j0 in range(0, last + 1, GROUP):
            j1, j2, j3 = min(j0 + 1, last), min(j0 + 2, last), min(j0 + 3, last)
            d0 = d1 = d2 = d3 = zeros(out)
            for f in range(j0 // GROUP * share, min((j0 // GROUP + 1) * share, len(columns))):
                prefetch(upcoming, 0, start + i * row_step + f * feature_step)
                prefetch(upcoming, 0, start + i * row_step + f * feature_step + step // 2)
            for f in range(len(columns)):
                x = load(columns, f, i)
                g0, g1 = x - centers[uint64(j0), f], x - centers[uint64(j1), f]
                g2, g3 = x - centers[uint64(j2), f], x - centers[uint64(j3), f]
                if gaps is not None and gaps == IN_CENTERS_TOO:
                    g0, g1, g2, g3 = known(g0, g0), known(g1, g1), known(g2, g2), known(g3, g3)
                elif gaps is not None:  # One test serves all four.
                    g0, g1, g2, g3 = known(g0, x), known(g1, x), known(g2, x), known(g3, x)
                d0, d1, d2, d3 = d0 + g0 * g0, d1 + g1 * g1, d2 + g2 * g2, d3 + g3 * g3
            store(out, j3, at + i, d3)
            store(out, j2, at + i, d2)
            store(out, j1, at + i, d1)
            store(out, j0, at + i, d0)


@kernel
def _add_scaled(total: Four, factor: float, x: Four) -> Four:
    return (
        total[0] + factor * x[0],
        total[1] + factor * x[1],
        total[2] + factor * x[2],
        total[3] + factor * x[3],
    )


@kernel
def add_products(weights: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    """Add weights @ columns.T to the first columns of `out`."""
    last_j, last_f = len(weights) - 1, len(columns) - 1
    zero = weights.dtype.type(0)
    for j in range(0, last_j + 1, GROUP):
        w0, w1 = weights[j], weights[min(j + 1, last_j)]
        w2, w3 = weights[min(j + 2, last_j)], weights[min(j + 3, last_j)]
        for f in range(0, last_f + 1, GROUP):
            x0, x1 = columns[f], columns[min(f + 1, last_f)]
            x2, x3 = columns[min(f + 2, last_f)], columns[min(f + 3, last_f)]
            t0 = t1 = t2 = t3 = (zero, zero, zero, zero)
            for i in range(weights.shape[1]):
                x = (x0[i], x1[i], x2[i], x3[i])
                t0 = _add_scaled(t0, w0[i], x)
                t1 = _add_scaled(t1, w1[i], x)
                t2 = _add_scaled(t2, w2[i], x)
                t3 = _add_scaled(t3, w3[i], x)
            totals = (t0, t1, t2, t3)
            for a in range(min(GROUP, last_j + 1 - j)):
                for b in range(min(GROUP, last_f + 1 - f)):
                    out[j + a, f + b] += totals[a][b]


@kernel
def add_mass(weights: np.ndarray, totals: np.ndarray) -> None:
    """Add each cluster's weights, summed in float64, to the last column of `totals`."""
    for j in range(len(weights)):
        mass = 0.0
        for i in range(weights.shape[1]):
            mass += weights[j, i]
        totals[j, -1] += mass


@kernel
def absolute_distances(columns: np.ndarray, centers: np.ndarray, out: np.ndarray) -> None:
    """out[j, i] = Σ |column i − center j|, over the values that are present."""
    for i in range(0, columns.shape[1], width(out)):
        for j in range(len(out)):
            total = zeros(out)
            for f in range(len(columns)):
                gap = load(columns, f, i) - centers[j, f]
                total = total + abs(known(gap, gap))
            store(out, j, i, total)


@kernel
def weighted_total(values: np.ndarray, w: np.ndarray) -> float:
    """Σ w·value in float64. A row without weight counts for nothing, even if it is infinite."""
    total = 0.0
    for i in range(len(values)):
        term = np.float64(values[i]) * w[i]
        total += term if w[i] > 0 else 0.0
    return total


@kernel
def find_nearest(d: np.ndarray, nearest: np.ndarray, labels: np.ndarray) -> None:
    """Each row's least distance, and the first cluster that has it."""
    n_rows = d.shape[1]
    for first in range(0, n_rows, CHUNK):
        start, stop = uint64(first), uint64(min(first + CHUNK, n_rows))
        for i in range(start, stop):
            nearest[i] = d[0, i]
            labels[i] = 0
        for j in range(1, len(d)):
            for i in range(start, stop):
                distance, least, label = d[j, i], nearest[i], labels[i]
                labels[i] = j if distance < least else label
                nearest[i] = min(distance, least)


@kernel
def least_squared_gap(centers: np.ndarray) -> float:
    """Between two of the centers; infinite if there is only one."""
    least = np.inf
    for j in range(len(centers)):
        for other in range(j):
            total = 0.0
            for f in range(centers.shape[1]):
                total += (centers[j, f] - centers[other, f]) ** 2
            least = min(least, total)
    return least


@kernel
def tally(labels: np.ndarray, w: np.ndarray, sizes: np.ndarray) -> None:
    """Add each row's weight to `sizes[label + 1]`."""
    for i in range(len(labels)):
        sizes[uint64(labels[i] + 1)] += w[i]
