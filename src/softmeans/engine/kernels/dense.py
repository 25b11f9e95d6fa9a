"""Distances and weighted sums on dense tiles, whose lines are features or clusters.

The two main kernels hold four clusters by four features in registers. Offsets are unsigned
because a loop that must check for negative indices does not vectorize.
"""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel

GROUP = 4
# Rows at a time, so that a few lines of them stay in the first-level cache.
CHUNK = 512

Four = tuple[float, float, float, float]


def whole_groups(count: int) -> int:
    """Round a number of lines up to what the kernels read and write."""
    return -(-count // GROUP) * GROUP


@kernel
def _squared_gap(x: Four, c: Four) -> float:
    g0, g1, g2, g3 = x[0] - c[0], x[1] - c[1], x[2] - c[2], x[3] - c[3]
    return g0 * g0 + g1 * g1 + g2 * g2 + g3 * g3


@kernel
def squared_distances(columns: np.ndarray, centers: np.ndarray, out: np.ndarray) -> None:
    """out[j, i] = ‖column i − center j‖², with both axes of `centers` in whole groups."""
    n_rows = columns.shape[1]
    zero = out.dtype.type(0)
    for first in range(0, n_rows, CHUNK):
        last = min(first + CHUNK, n_rows)
        for j in range(0, centers.shape[0], GROUP):
            out0, out1, out2, out3 = out[j], out[j + 1], out[j + 2], out[j + 3]
            for f in range(0, centers.shape[1], GROUP):
                x0, x1, x2, x3 = columns[f], columns[f + 1], columns[f + 2], columns[f + 3]
                c = centers[j:, f:]
                c0 = (c[0, 0], c[0, 1], c[0, 2], c[0, 3])
                c1 = (c[1, 0], c[1, 1], c[1, 2], c[1, 3])
                c2 = (c[2, 0], c[2, 1], c[2, 2], c[2, 3])
                c3 = (c[3, 0], c[3, 1], c[3, 2], c[3, 3])
                for i in range(uint64(first), uint64(last)):
                    x = (x0[i], x1[i], x2[i], x3[i])
                    out0[i] = (out0[i] if f else zero) + _squared_gap(x, c0)
                    out1[i] = (out1[i] if f else zero) + _squared_gap(x, c1)
                    out2[i] = (out2[i] if f else zero) + _squared_gap(x, c2)
                    out3[i] = (out3[i] if f else zero) + _squared_gap(x, c3)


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
    """out += weights @ columns.T"""
    last_j, last_f = out.shape[0] - 1, out.shape[1] - 1
    zero = weights.dtype.type(0)
    for j in range(0, last_j + 1, GROUP):
        # A group that runs past the end repeats the last line, and drops those results.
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
def partial_distances(
    columns: np.ndarray, present: np.ndarray, centers: np.ndarray, squared: bool, out: np.ndarray
) -> None:
    """Sum squared or absolute gaps over the present cells. An empty `present` means all."""
    n_rows = columns.shape[1]
    one = out.dtype.type(1)
    masked = present.size > 0
    for first in range(0, n_rows, CHUNK):
        start, stop = uint64(first), uint64(min(first + CHUNK, n_rows))
        for j in range(len(out)):
            for i in range(start, stop):
                out[j, i] = 0
            for f in range(len(columns)):
                center = centers[j, f]
                for i in range(start, stop):
                    gap = (columns[f, i] - center) * (present[f, i] if masked else one)
                    out[j, i] += gap * gap if squared else abs(gap)


@kernel
def finish_gemm_distances(
    rows: np.ndarray,
    lengths: np.ndarray,
    centers: np.ndarray,
    center_lengths: np.ndarray,
    trusted_share: float,
    out: np.ndarray,
) -> None:
    """Turn dot products into squared distances, and redo directly the cells that cancelled."""
    share = out.dtype.type(trusted_share)
    for j in range(out.shape[0]):
        center_length = center_lengths[j]
        n_cancelled = 0
        for i in range(out.shape[1]):
            both = lengths[i] + center_length
            out[j, i] = both - out[j, i] - out[j, i]
            n_cancelled += not out[j, i] > share * both
        for i in range(out.shape[1] if n_cancelled else 0):
            if not out[j, i] > share * (lengths[i] + center_length):
                total = out.dtype.type(0)
                for f in range(rows.shape[1]):
                    gap = rows[i, f] - centers[j, f]
                    total += gap * gap
                out[j, i] = total


@kernel
def squared_lengths(columns: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = 0
    for f in range(len(columns)):
        for i in range(len(out)):
            out[i] += columns[f, i] * columns[f, i]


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
def tally(labels: np.ndarray, w: np.ndarray, sizes: np.ndarray) -> None:
    """Add each row's weight to `sizes[label + 1]`."""
    for i in range(len(labels)):
        sizes[uint64(labels[i] + 1)] += w[i]
