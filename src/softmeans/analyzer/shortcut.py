"""The sweep of plain fuzzy c-means, with its parts' own kernels called back to back.

Called from Python, kernels need long tiles to outweigh the wait for the GIL, and long tiles
overflow the cache. Called from here, they can take a tile in short pieces.
"""

import numpy as np

from softmeans.engine.dense_tile import DenseTile
from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import add_products, squared_distances
from softmeans.engine.kernels.loading import load_columns
from softmeans.engine.points import Points
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile, piece_length
from softmeans.parts.memberships.shares import LARGEST_PLAIN_M, share_out

PIECE_BYTES = 400_000
LONGEST_PIECE = 1024
SHORTEST_PIECE = 256


def sweep_plainly(tile: Tile, state: State, sums: Sums) -> bool:
    """Add a tile's sums, if it has many short, complete rows that lie one after another."""
    if type(tile) is not DenseTile or not tile.goes_in_pieces:
        return False
    k, p, size = state.n_clusters, tile.n_features, tile.dtype.itemsize
    n_lines = p + 2 * k + 2
    if p * size * SHORTEST_PIECE > PIECE_BYTES:
        return False
    piece = min(max(PIECE_BYTES // (n_lines * size), SHORTEST_PIECE), LONGEST_PIECE)
    piece = piece_length(tile.n, -(-tile.n // piece), tile.dtype)
    cost = _sweep_in_pieces(
        *tile.unloaded(),
        Points.centers_of(state, tile.dtype).array,
        state.m,
        tile.w,
        tile.memory("pieces", n_lines * piece),
        sums.zeros("totals, mass", (k, p + 1)),
    )
    sums.add("objective", cost)
    sums.add("descent", cost)
    return True


@kernel
def _sweep_in_pieces(
    raw: np.ndarray,
    shift: np.ndarray,
    scale: float,
    centers: np.ndarray,
    m: float,
    w: np.ndarray,
    memory: np.ndarray,
    totals: np.ndarray,
) -> float:
    k, p = centers.shape
    n_lines = p + 2 * k + 2
    objective = 0.0
    for first in range(0, len(raw), len(memory) // n_lines):
        n = min(len(memory) // n_lines, len(raw) - first)
        lines = memory[: n_lines * n].reshape(n_lines, n)
        d, weights, cost = lines[p + 1 : p + 1 + k], lines[p + 1 + k : -1], lines[-1]
        for i in range(n):
            lines[p, i] = 1
        load_columns(raw[first : first + n], shift, scale, lines[:p])
        squared_distances(lines[:p], centers, d, np.intp(0))
        objective += share_out(d, m, m > LARGEST_PLAIN_M, w[first:], lines[:0], weights, cost)
        add_products(weights, lines[: p + 1], totals)
    return objective
