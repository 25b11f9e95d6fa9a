"""Weighted samples that stand in for the data, and keep its small, far groups."""

import numpy as np
from numba import uint64

from softmeans.engine.data import Data, LocalData
from softmeans.engine.jit import kernel
from softmeans.engine.state import Sums
from softmeans.engine.survey import census, distinct_rows, has_distinct_rows
from softmeans.engine.tile import Tile


@kernel
def _draw(
    lengths: np.ndarray,
    w: np.ndarray,
    base_rate: float,
    length_rate: float,
    first_ticket: int,
    picks: np.ndarray,
    chances: np.ndarray,
) -> int:
    """Give each row its chance. Its luck is a hash of its place, so chunks change nothing."""
    for i in range(len(w)):
        mixed = uint64(first_ticket + i) * uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> uint64(27))) * uint64(0x94D049BB133111EB)
        luck = np.int32(mixed >> uint64(33)) * 2.0**-31 + 2.0**-32
        chance = w[i] * (base_rate + length_rate * lengths[i])
        chances[i] = min(chance, 1.0) if luck < chance else 0.0
    n_picked = 0
    for i in range(len(w)):
        if chances[i] > 0:
            picks[n_picked], chances[n_picked] = i, chances[i] / w[i]
            n_picked += 1
    return n_picked


def draw_sample(data: Data, size: int, seed: int, *, favor_far_rows: bool = True) -> LocalData:
    """About `size` rows, weighted so that sums over them estimate sums over the data.

    Half of the chances go by weight, and half by weight times squared distance from the median
    (a lightweight coreset). Small data is returned whole, less the rows that count for nothing.
    """
    totals = census(data)
    if totals.n_rows <= size:
        if isinstance(data, LocalData) and totals.n_rows == data.n_rows:
            return data
        counted = data.fold(lambda t, sums: sums.add("places", [t.offset + np.flatnonzero(t.w)]))
        return data.take(np.concatenate(counted["places"]))
    far_share = 0.5 if favor_far_rows and 0 < totals.spread < np.inf else 0.0
    base_rate = (1 - far_share) * size / totals.weight
    length_rate = far_share * size / totals.spread if far_share else 0.0

    def pick(tile: Tile, sums: Sums) -> None:
        picks, rates = np.empty(tile.n, np.intp), np.empty(tile.n)
        lengths = tile.squared_lengths() if far_share else tile.w
        count = _draw(lengths, tile.w, base_rate, length_rate, seed + tile.offset, picks, rates)
        if count:
            sums.add("places", [picks[:count] + tile.offset])
            sums.add("rates", [rates[:count].copy()])

    drawn = data.fold(pick)
    weights = 1 / (np.concatenate(drawn["rates"]) * data.weight_scale)
    return data.take(np.concatenate(drawn["places"]), weights)


def with_distinct_rows(sample: LocalData, data: Data, count: int) -> LocalData:
    """The sample, with rare rows added if it has fewer than `count` distinct ones."""
    if sample.origins is None or has_distinct_rows(sample, count):
        return sample
    rare = data.take(np.setdiff1d(distinct_rows(data, count), sample.origins))
    places = np.concatenate([sample.origins, rare.origin_of(np.arange(rare.n_rows))])
    return data.take(places, np.concatenate([sample.row_weights(), rare.row_weights()]))
