"""The measurement from which a scale is taken that the user left unset."""

import numpy as np

from softmeans.engine.data import LocalData
from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.parts.base import Distance


def median_dissimilarity(distance: Distance, rows: LocalData, state: State) -> float:
    """To the nearest center, by weight. Zeros don't count, since a scale must not vanish."""

    def measure(tile: Tile) -> np.ndarray:
        distance.measure(tile, state)
        tile.find_nearest()
        return tile.nearest if tile.empty is None else np.where(tile.empty, 0, tile.nearest)

    values = rows.collect(measure, state.n_clusters, (), np.float64)
    order = values.argsort()
    order = order[values[order] > 0]
    if not len(order):
        return 1.0
    if rows.weights is None:
        return float(values[order[(len(order) - 1) // 2]])
    cumulative = rows.weights[order].cumsum(dtype=np.float64)
    return float(values[order[cumulative.searchsorted(cumulative[-1] / 2)]])
