"""Each row's distances to all others, added up by cluster, a block of pairs at a time."""

from typing import Any, cast

import numpy as np
from numba import uint64
from scipy.sparse import csr_array, issparse

from softmeans.engine.dense_tile import DenseTile
from softmeans.engine.intake import take_in
from softmeans.engine.jit import kernel
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.threads import single_threaded_blas
from softmeans.engine.tile import Tile

EUCLIDEAN = ("euclidean", "sqeuclidean")
BLOCK_MEGABYTES = 8
BLOCK_ROWS = 200


def totals_by_cluster(rows: Any, metric: Any, labels: np.ndarray, w: np.ndarray) -> np.ndarray:
    """n×k weighted sums of distances."""
    if metric in EUCLIDEAN and not issparse(rows):
        order = np.argsort(labels, kind="stable")
        totals = _euclidean_totals(rows[order], metric == "sqeuclidean", labels[order], w[order])
        return totals.T[np.argsort(order)]
    from sklearn.metrics import pairwise_distances_chunked

    members = csr_array((w, (np.arange(len(labels)), labels)))

    def add_up(d: np.ndarray, _: int) -> np.ndarray:
        unknown = np.isnan(d)
        if unknown.any():  # Pairs that the metric cannot judge are as far as usual.
            d[unknown] = d[~unknown].mean()
        return np.asarray(d @ members)

    options = (
        {"metric": "euclidean", "squared": True} if metric == "sqeuclidean" else {"metric": metric}
    )
    blocks = pairwise_distances_chunked(
        rows, reduce_func=add_up, working_memory=BLOCK_MEGABYTES, **options
    )
    return np.concatenate(list(blocks))


def _euclidean_totals(
    rows: np.ndarray, is_squared: bool, labels: np.ndarray, w: np.ndarray
) -> np.ndarray:
    """k×n, for rows in the order of their labels, which are overwritten. Each pair counts once."""
    rows -= np.nan_to_num(rows[0])  # On wide data, products would cancel far from the origin.
    gaps, present, usual = np.isnan(rows), None, 0.0
    if gaps.any():
        present = (~gaps).astype(np.float32)  # Counts are exact in it, and twice as fast.
        usual = 2 * float(np.nanvar(rows[:, ~gaps.all(axis=0)], axis=0).mean())
    bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))
    totals = np.zeros((len(bounds) - 1, len(rows)))

    def add_block(first: int) -> None:
        block = slice(first, first + BLOCK_ROWS)
        points = Points(rows[block], rows.dtype)

        def visit(tile: Tile, sums: Sums) -> None:
            start = first + tile.offset
            if present is None:
                tile.squared_distances(points)
            else:
                cast(DenseTile, tile).sum_squares(points.array, tile.d, have_gaps=True)
                shared = present[block] @ present[start : start + tile.n].T
                _scale_up(tile.d, shared, rows.shape[1], usual)
            own = sums.zeros("own", (len(totals), len(points.array)))
            _add_pairs(tile.d, is_squared, first, start, labels, bounds, w, totals, own)

        own = take_in(rows[first:]).fold(visit, len(points.array))["own"]
        totals[:, block] += own

    with single_threaded_blas():
        for first in range(0, len(rows), BLOCK_ROWS):
            add_block(first)
    return totals


@kernel
def _scale_up(d: np.ndarray, shared: np.ndarray, n_features: int, usual: float) -> None:
    """From the features that two rows share to all. With none, they are as far as usual."""
    for j in range(d.shape[0]):
        for i in range(d.shape[1]):
            d[j, i] = n_features * (d[j, i] / shared[j, i] if shared[j, i] else usual)


@kernel
def _add_pairs(
    d: np.ndarray,
    is_squared: bool,
    first: int,
    start: int,
    labels: np.ndarray,
    bounds: np.ndarray,
    w: np.ndarray,
    totals: np.ndarray,
    own: np.ndarray,
) -> None:
    """d[j, i] joins row first + j, which adds to `own`, and row start + i, if that is later."""
    for j in range(len(d)):
        row = first + j
        weight, theirs = w[row], totals[labels[row]]
        for cluster in range(labels[row], len(own)):
            low = max(bounds[cluster], row + 1, start)
            high = max(min(bounds[cluster + 1], start + d.shape[1]), low)
            total = 0.0
            for other in range(uint64(low), uint64(high)):
                square = d[j, other - uint64(start)]
                distance = square if is_squared else np.sqrt(square)
                theirs[other] += weight * distance
                total += w[other] * distance
            own[cluster, j] += total
