"""Distances and weighted sums straight from rows as they lie, with no copy of the whole tile."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import GROUP, Gaps, add_mass, squared_distances
from softmeans.engine.kernels.lanes import (
    VALUES_AHEAD,
    known,
    load,
    load_long,
    long_width,
    long_zeros,
    prefetch,
    store,
    sum_of,
    width,
    zeros,
)
from softmeans.engine.kernels.loading import Source, ahead_of, load_columns

ROWS_AT_ONCE = 64


@kernel
def measure_rows(
    source: Source, centers: np.ndarray, gaps: Gaps, piece: np.ndarray, out: np.ndarray
) -> None:
    """Squared distances, by way of a transposed `piece` that stays in the cache."""
    for first in range(0, out.shape[1], piece.shape[1]):
        load_columns(source, first, piece)
        squared_distances(
            piece, centers, gaps, out, first, ahead_of(source, first + piece.shape[1])
        )


@kernel
def measure_long_rows(
    source: Source, first: int, centers: np.ndarray, gaps: Gaps, out: np.ndarray
) -> None:
    """Squared distances along the contiguous rows from `first` on, two rows by two centers."""
    memory, n_rows, _, origins, scale = source
    raw = memory.reshape(n_rows, len(origins))[first : first + out.shape[1]]
    shift, step = origins.reshape(1, len(origins)), width(memory)
    for i0 in range(0, len(raw), 2):
        i1 = min(i0 + 1, len(raw) - 1)
        for j0 in range(0, len(centers), 2):
            j1 = min(j0 + 1, len(centers) - 1)
            d0 = d1 = d2 = d3 = zeros(raw)
            for f in range(0, raw.shape[1], step):
                if j0 == 0:
                    for line in range(4):
                        prefetch(raw, i0 + 2, VALUES_AHEAD + 2 * f + line * step // 2)
                origin, a, b = load(shift, 0, f), load(centers, j0, f), load(centers, j1, f)
                x, y = (load(raw, i0, f) - origin) * scale, (load(raw, i1, f) - origin) * scale
                g0, g1, g2, g3 = x - a, x - b, y - a, y - b
                if gaps is not None:
                    g0, g1, g2, g3 = known(g0, g0), known(g1, g1), known(g2, g2), known(g3, g3)
                d0, d1, d2, d3 = d0 + g0 * g0, d1 + g1 * g1, d2 + g2 * g2, d3 + g3 * g3
            out[j0, i0], out[j1, i0] = sum_of(d0), sum_of(d1)
            out[j0, i1], out[j1, i1] = sum_of(d2), sum_of(d3)


@kernel
def add_rows(source: Source, first_row: int, weights: np.ndarray, totals: np.ndarray) -> None:
    """Add weights @ the contiguous rows from `first_row` on, and in a last column the weights."""
    memory, n_rows, _, origins, scale = source
    raw = memory.reshape(n_rows, len(origins))[first_row : first_row + weights.shape[1]]
    shift, last = origins.reshape(1, len(origins)), len(totals) - 1
    for first in range(0, len(raw), ROWS_AT_ONCE):
        for f in range(0, raw.shape[1], long_width(raw)):
            origin = load_long(shift, 0, f)
            for j0 in range(0, last + 1, GROUP):
                j1, j2, j3 = min(j0 + 1, last), min(j0 + 2, last), min(j0 + 3, last)
                w0, w1, w2, w3 = weights[j0], weights[j1], weights[j2], weights[j3]
                t0 = t1 = t2 = t3 = long_zeros(raw)
                for i in range(uint64(first), uint64(min(first + ROWS_AT_ONCE, len(raw)))):
                    x = load_long(raw, i, f) - origin
                    x = x if scale == 1 else x * scale
                    t0, t1, t2, t3 = t0 + x * w0[i], t1 + x * w1[i], t2 + x * w2[i], t3 + x * w3[i]
                t0, t1 = t0 + load_long(totals, j0, f), t1 + load_long(totals, j1, f)
                t2, t3 = t2 + load_long(totals, j2, f), t3 + load_long(totals, j3, f)
                store(totals, j3, f, t3)
                store(totals, j2, f, t2)
                store(totals, j1, f, t1)
                store(totals, j0, f, t0)
    add_mass(weights, totals)
