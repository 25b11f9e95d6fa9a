"""Quadratic forms and second moments about each center, on a tile's p×n columns."""

import numpy as np

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import GROUP, add_products
from softmeans.engine.kernels.lanes import load, store, width, zeros

PIECE = 17 * 32  # Whole vectors of any width.


@kernel
def mapped_distances(
    columns: np.ndarray, centers: np.ndarray, maps: np.ndarray, out: np.ndarray
) -> None:
    """out[j, i] = ‖map j @ (column i − center j)‖². A map's lines come in whole groups."""
    for j in range(len(centers)):
        for i in range(0, columns.shape[1], width(out)):
            total = zeros(out)
            for r in range(0, maps.shape[1], GROUP):
                a0, a1, a2, a3 = maps[j, r], maps[j, r + 1], maps[j, r + 2], maps[j, r + 3]
                y0 = y1 = y2 = y3 = zeros(out)
                for f in range(len(columns)):
                    x = load(columns, f, i) - centers[j, f]
                    y0, y1, y2, y3 = y0 + x * a0[f], y1 + x * a1[f], y2 + x * a2[f], y3 + x * a3[f]
                total = total + y0 * y0 + y1 * y1 + y2 * y2 + y3 * y3
            store(out, j, i, total)


@kernel
def add_moments(
    columns: np.ndarray, centers: np.ndarray, weights: np.ndarray, moments: np.ndarray
) -> None:
    """moments[j] += Σ weight · g gᵀ, where g is a column less center j, and then a 1."""
    p, n_rows = columns.shape
    gaps, weighted = (
        np.zeros((p + 1, PIECE), weights.dtype),
        np.zeros((p + 1, PIECE), weights.dtype),
    )
    for first in range(0, n_rows, PIECE):
        for j in range(len(centers)):
            for i in range(0, PIECE, width(gaps)):
                w = load(weights, j, first + i)  # Past the last row, it is 0.
                for f in range(p):
                    gap = load(columns, f, first + i) - centers[j, f]
                    store(gaps, f, i, gap)
                    store(weighted, f, i, gap * w)
                store(gaps, p, i, zeros(gaps) + 1)
                store(weighted, p, i, w)
            add_products(weighted, gaps, moments[j])
