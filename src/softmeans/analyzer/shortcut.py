"""The sweep of plain fuzzy c-means, with its parts' own kernels called back to back.

Called from Python, kernels need long tiles to outweigh the wait for the GIL, and long tiles
overflow the cache. Called from here, they can take a tile in short pieces.
"""

import numpy as np

from softmeans.engine.dense_tile import DenseTile
from softmeans.engine.jit import kernel
from softmeans.engine.kernels import lanes
from softmeans.engine.kernels.dense import IN_ROWS, add_products, squared_distances, weighted_total
from softmeans.engine.kernels.gaps import add_present, scale_up
from softmeans.engine.kernels.loading import Source, ahead_of, load_columns
from softmeans.engine.kernels.rowwise import add_rows, measure_long_rows
from softmeans.engine.points import Points
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile, piece_length
from softmeans.parts.memberships.shares import LARGEST_PLAIN_M, share_out

PIECE_BYTES = 500_000
LONG_ROWS_BYTES = 125_000  # They are read twice as they lie, and must stay near meanwhile.
LONGEST_PIECE = 1024
SHORTEST_PIECE = 256


def sweep_plainly(tile: Tile, state: State, sums: Sums) -> bool:
    """Add a tile's sums, if it is large and pieces of it fit the cache."""
    if not isinstance(tile, DenseTile) or not tile.goes_in_pieces:
        return False
    k, p, size = state.n_clusters, tile.n_features, tile.dtype.itemsize
    coverage, products = tile.coverage, None
    has_long_rows = coverage is None and tile.has_long_rows
    along_rows = has_long_rows and tile.works_in_place(k)
    n_lines = p + 2 * k + 2 + (0 if coverage is None else p)
    if p * size * SHORTEST_PIECE <= PIECE_BYTES and not along_rows:
        piece = min(max(PIECE_BYTES // (n_lines * size), SHORTEST_PIECE), LONGEST_PIECE)
        piece = piece_length(tile.n, -(-tile.n // piece), tile.dtype)
    elif has_long_rows:
        piece, products = 2 * lanes.BYTES // size, np.zeros((k, p + 1), tile.dtype)
        piece *= max(LONG_ROWS_BYTES // (piece * n_lines * size), 1)
    else:
        return False
    totals = sums.zeros("totals, mass", (k, p + 1))
    objective, descent = _sweep_in_pieces(
        tile.source,
        Points.centers_of(state, tile.dtype).array,
        state.m,
        tile.w,
        tile.memory("pieces", n_lines * piece).reshape(n_lines, piece),
        totals,
        products,
        along_rows or None,
        coverage,
        None if coverage is None else sums.zeros("partial mass", (k, p)),
    )
    if products is not None:
        totals += products
    sums.add("objective", objective)
    sums.add("descent", descent)
    return True


@kernel
def _sweep_in_pieces(
    source: Source,
    centers: np.ndarray,
    m: float,
    w: np.ndarray,
    memory: np.ndarray,
    totals: np.ndarray,
    products: np.ndarray | None,
    along_rows: bool | None,
    coverage: np.ndarray | None,
    partial_mass: np.ndarray | None,
) -> tuple[float, float]:
    """Long rows add into `products`, and gaps need `coverage`. A None compiles its branch out."""
    (k, p), (n_lines, longest) = centers.shape, memory.shape
    objective = descent = 0.0
    for first in range(0, len(w), longest):
        n = min(longest, len(w) - first)
        lines = memory.reshape(-1)[: n_lines * n].reshape(n_lines, n)
        d, weights, cost, rest = lines[:k], lines[k : 2 * k], lines[2 * k], lines[2 * k + 1 :]
        columns = rest[:p]
        if along_rows is not None:
            measure_long_rows(source, first, centers, None, d)
        else:
            load_columns(source, first, columns)
            ahead = ahead_of(source, first + n)
            if coverage is None:
                squared_distances(columns, centers, None, d, np.intp(0), ahead)
            else:
                squared_distances(columns, centers, np.intp(IN_ROWS), d, np.intp(0), ahead)
                scale_up(d, coverage[first:])
        objective += share_out(d, m, m > LARGEST_PLAIN_M, w[first:], lines[:0], weights, cost)
        if products is not None:
            add_rows(source, first, weights, products)
        elif coverage is None:
            for i in range(n):
                rest[p, i] = 1
            add_products(weights, rest, totals)
        else:
            for i in range(n):
                cost[i] *= coverage[first + i]
            descent += weighted_total(cost, w[first:])
            add_present(weights, columns, rest[p + 1 :], totals, partial_mass)
    return objective, objective if coverage is None else descent
