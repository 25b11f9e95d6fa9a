"""The center rule that goes with the Manhattan distance."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numba import uint64

from softmeans.engine.data import Data
from softmeans.engine.jit import kernel
from softmeans.engine.state import State, Sums
from softmeans.engine.threads import run_in_order
from softmeans.parts.base import Distance, Traits
from softmeans.parts.centers.means import KeepsWeights

STRETCH = 128
FEWEST_CELLS_FOR_THREADS = 200_000


@dataclass(frozen=True)
class Medians(KeepsWeights):
    """Weighted medians of each feature. They need the data in memory."""

    traits: ClassVar[Traits] = Traits(
        shifted=True, scaled=True, missing_values=True, streaming=False, skipping_u=True
    )

    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        weights = self.all_weights(sums)

        def medians_of(feature: int) -> np.ndarray:
            order = data.remember(("order", feature), lambda: _present_in_order(data, feature))
            lower, upper = _find_middle(order, weights)
            if not len(order):
                return np.full(state.n_clusters, np.nan)
            below, above = (data.rows[order[at], feature].astype(float) for at in (lower, upper))
            return np.where(lower < 0, np.nan, below + (above - below) / 2)

        medians: list[np.ndarray] = []
        n_threads = data.n_threads if weights.size > FEWEST_CELLS_FOR_THREADS else 1
        run_in_order(medians_of, data.n_features, medians.append, n_threads)
        return state.with_clusters(centers=data.frame.enter(np.column_stack(medians)))


def _present_in_order(data: Data, feature: int) -> np.ndarray:
    column = data.rows[:, feature].astype(np.float64)
    return np.argsort(column)[: np.count_nonzero(~np.isnan(column))]


@kernel
def _find_middle(order: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cluster, the places in `order` that reach and that pass half of its weight."""
    n_clusters = weights.shape[1]
    n_stretches = -(-len(order) // STRETCH)
    before = np.zeros((n_stretches + 1, n_clusters))
    running = np.zeros(n_clusters)
    for stretch in range(n_stretches):
        for at in range(stretch * STRETCH, min((stretch + 1) * STRETCH, len(order))):
            row = uint64(order[at])
            for j in range(n_clusters):
                running[j] += weights[row, j]
        for j in range(n_clusters):
            before[stretch + 1, j] = running[j]

    places = np.full((2, n_clusters), -1)
    for j in range(n_clusters):
        for side in range(2 if running[j] > 0 else 0):
            # An exact tie must not be decided by rounding.
            target = running[j] * (0.5 + (1e-12 if side else -1e-12))
            stretch = 0
            while before[stretch + 1, j] < target:
                stretch += 1
            at, reached = stretch * STRETCH - 1, before[stretch, j]
            while reached < target and at < len(order) - 1:
                at += 1
                reached += weights[order[at], j]
            places[side, j] = at
    return places[0], places[1]
