"""Measurements from which a rule takes a scale that the user left unset."""

import numpy as np

from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.parts.context import Context


def least_dissimilarities(state: State, context: Context) -> np.ndarray:
    """From each row of the sample to its nearest center."""

    def measure(tile: Tile) -> np.ndarray:
        context.distance.measure(tile, state)
        return np.asarray(tile.d.min(axis=0))

    return context.sample.collect(measure, state.n_clusters, (), np.float64)


def weighted_median(values: np.ndarray, weights: np.ndarray | None) -> float:
    """Of the values above 0, or 1 if there are none: a scale must not vanish."""
    order = values.argsort()
    order = order[values[order] > 0]
    if not len(order):
        return 1.0
    if weights is None:
        return float(values[order[(len(order) - 1) // 2]])
    cumulative = weights[order].cumsum()
    return float(values[order[cumulative.searchsorted(cumulative[-1] / 2)]])
