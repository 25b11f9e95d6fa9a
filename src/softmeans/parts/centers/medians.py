"""The center rule that goes with the Manhattan distance."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.jit import kernel
from softmeans.engine.state import State, Sums
from softmeans.engine.threads import run_in_order
from softmeans.parts.base import Distance, Traits
from softmeans.parts.centers.means import KeepsWeights

FEWEST_CELLS_FOR_THREADS = 100_000


@dataclass(frozen=True)
class Medians(KeepsWeights):
    """Weighted medians of each feature. They need the data in memory."""

    traits: ClassVar[Traits] = Traits(
        shifted=True, scaled=True, missing_values=True, streaming=False, skipping_u=True
    )

    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        weights, before = self.all_weights(sums), data.frame.leave(state.centers)
        ranking = data.remember("ranking", lambda: _rank(data))
        medians = np.empty(before.shape)
        run_in_order(
            lambda j: _walk_to_medians(*ranking, weights[j], before[j], medians[j]),
            state.n_clusters,
            lambda _: None,
            _threads_for(data),
        )
        return state.with_clusters(centers=data.frame.enter(medians))


class _Ranking(NamedTuple):
    """A line for each feature: its values, and the rows in the order of those."""

    values: np.ndarray
    rows: np.ndarray
    n_present: np.ndarray


def _rank(data: Data) -> _Ranking:
    shape = data.n_features, data.n_rows
    places = np.uint32 if data.n_rows < 2**32 else np.uint64
    values, rows = np.empty(shape, data.dtype), np.empty(shape, places)

    def sort(feature: int) -> int:
        column = values[feature]
        column[:] = data.rows[:, feature]
        rows[feature] = np.argsort(column)
        return int(np.count_nonzero(column == column))

    n_present: list[int] = []
    run_in_order(sort, data.n_features, n_present.append, _threads_for(data))
    return _Ranking(values, rows, np.array(n_present))


def _threads_for(data: Data) -> int | None:
    return data.n_threads if data.rows.size > FEWEST_CELLS_FOR_THREADS else 1


@kernel
def _walk_to_medians(
    values: np.ndarray,
    rows: np.ndarray,
    n_present: np.ndarray,
    weights: np.ndarray,
    before: np.ndarray,
    medians: np.ndarray,
) -> None:
    """Weigh the rows below the old median, which vectorizes, and walk to the new one from there."""
    for f in range(len(medians)):
        count, at, high = n_present[f], 0, n_present[f]
        while at < high:
            middle = (at + high) // 2
            at, high = (
                (middle + 1, high) if values[f, rows[f, middle]] < before[f] else (at, middle)
            )
        below = total = 0.0
        for i in range(len(weights)):
            weight, value = np.float64(weights[i]), values[f, i]
            below += weight if value < before[f] else 0.0
            total += weight if value == value else 0.0
        medians[f] = 0.0 if total > 0 else np.nan
        # The values that reach and that pass one half. Rounding must not decide an exact tie.
        for side in range(2 if total > 0 else 0):
            target = total * (0.5 + (1e-12 if side else -1e-12))
            while at > 0 and (below >= target or at == count):
                at -= 1
                below -= weights[rows[f, at]]
            while below + weights[rows[f, at]] < target and at < count - 1:
                below += weights[rows[f, at]]
                at += 1
            medians[f] += np.float64(values[f, rows[f, at]]) / 2
