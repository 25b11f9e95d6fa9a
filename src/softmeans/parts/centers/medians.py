"""The center rule that goes with the Manhattan distance."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.frame import Frame
from softmeans.engine.jit import kernel
from softmeans.engine.state import State, Sums
from softmeans.engine.threads import run_in_order
from softmeans.engine.tile import Tile
from softmeans.parts.base import Distance, Traits
from softmeans.parts.centers.means import KeepsWeights

FEWEST_CELLS_FOR_THREADS = 100_000
ALL_BUT_SIGN = 2**63 - 1


@dataclass(frozen=True)
class Medians(KeepsWeights):
    """Weighted medians of each feature. They need the data in memory."""

    traits: ClassVar[Traits] = Traits(
        shifted=True,
        scaled=True,
        missing_values=True,
        extrapolation=True,
        streaming=False,
        skipping_u=True,
    )

    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        """Weigh the rows below the old medians, from where it is a short walk to the new ones."""
        super().gather(tile, state, sums)
        values = tile.buffer("unframed", tile.n_features)
        tile.transpose_into(values, tile.raw)
        before = _in_data_units(state, tile.frame)
        _weigh_below(values, tile.weights, before, sums.zeros("below, total", (2, *before.shape)))

    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        weights, before = self.all_weights(sums), _in_data_units(state, data.frame)
        ranking = data.remember("ranking", lambda: _rank(data))
        below, total = sums["below, total"]
        medians = np.empty(before.shape)
        for j in range(state.n_clusters):
            _walk_to_medians(*ranking, weights[j], before[j], below[j], total[j], medians[j])
        return state.with_clusters(centers=data.frame.enter(medians))


def _in_data_units(state: State, frame: Frame) -> np.ndarray:
    """The old medians. The walk begins at the very values that rows were weighed against."""
    return state.derived("unframed", lambda: frame.leave(state.centers))


class _Ranking(NamedTuple):
    """A line for each feature: its values, and the rows in the order of those."""

    values: np.ndarray
    rows: np.ndarray
    n_present: np.ndarray


def _rank(data: Data) -> _Ranking:
    shape = data.n_features, data.n_rows
    places = np.uint32 if data.n_rows < 2**32 else np.uint64
    values, rows = np.empty(shape, data.dtype), np.empty(shape, places)
    data.fold(lambda tile, _: np.copyto(values[:, tile.offset : tile.offset + tile.n], tile.raw.T))

    def sort(feature: int) -> int:
        _sort_places(values[feature], rows[feature])
        return int(np.count_nonzero(values[feature] == values[feature]))

    n_present: list[int] = []
    n_threads = data.n_threads if data.rows.size > FEWEST_CELLS_FOR_THREADS else 1
    run_in_order(sort, data.n_features, n_present.append, n_threads)
    return _Ranking(values, rows, np.array(n_present))


def _sort_places(values: np.ndarray, order: np.ndarray) -> None:
    """`argsort` keeps missing the cache. Sorting numbers that end in their own place does not."""
    keys, last_bits = values.astype(np.float64).view(np.int64), 2 ** len(values).bit_length() - 1
    _end_in_places(keys, values, last_bits)
    keys.sort()
    is_close = np.zeros(len(keys), bool)
    _read_places(keys, last_bits, order, is_close)
    close = order[is_close]
    order[is_close] = close[np.argsort(values[close], kind="stable")]


@kernel
def _end_in_places(keys: np.ndarray, values: np.ndarray, last_bits: int) -> None:
    """Make the bits of floats sort as the floats do, NaN last, and end each in its place."""
    for i in range(len(keys)):
        key = keys[i] ^ ALL_BUT_SIGN if keys[i] < 0 else keys[i]
        keys[i] = (key if values[i] == values[i] else ALL_BUT_SIGN) & ~last_bits | i


@kernel
def _read_places(keys: np.ndarray, last_bits: int, order: np.ndarray, is_close: np.ndarray) -> None:
    """Also mark the neighbors that only the lost bits could have told apart."""
    for i in range(len(keys)):
        order[i] = keys[i] & last_bits
        if i and keys[i] | last_bits == keys[i - 1] | last_bits:
            is_close[i - 1] = is_close[i] = True


@kernel
def _weigh_below(
    values: np.ndarray, weights: np.ndarray, before: np.ndarray, sums: np.ndarray
) -> None:
    for j in range(len(weights)):
        for f in range(len(values)):
            below = total = 0.0
            for i in range(weights.shape[1]):
                weight, value = np.float64(weights[j, i]), values[f, i]
                below += weight if value < before[j, f] else 0.0
                total += weight if value == value else 0.0
            sums[0, j, f] += below
            sums[1, j, f] += total


@kernel
def _walk_to_medians(
    values: np.ndarray,
    rows: np.ndarray,
    n_present: np.ndarray,
    weights: np.ndarray,
    before: np.ndarray,
    weight_below: np.ndarray,
    total_weight: np.ndarray,
    medians: np.ndarray,
) -> None:
    for f in range(len(medians)):
        count, at, high = n_present[f], 0, n_present[f]
        while at < high:
            middle = (at + high) // 2
            at, high = (
                (middle + 1, high) if values[f, rows[f, middle]] < before[f] else (at, middle)
            )
        below, total = weight_below[f], total_weight[f]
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
