"""The center rule of fuzzy c-means."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile, weighted_means
from softmeans.parts.base import ANYTHING, CenterRule, Distance, Traits


@dataclass(frozen=True)
class Means(CenterRule):
    """Weighted means. With missing values, each coordinate averages the rows that have it."""

    traits: ClassVar[Traits] = ANYTHING

    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        tile.add_weighted_rows(tile.weights, sums)

    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        return state.with_clusters(centers=weighted_means(sums))


class KeepsWeights(CenterRule):
    """A rule that is not a sum, and so needs all rows and their weights at once."""

    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        whole = tile.whole("weights")
        whole[:, tile.offset : tile.offset + tile.n] = tile.weights
        sums.add("weights", [whole])

    @staticmethod
    def all_weights(sums: Sums) -> np.ndarray:
        """k×n. The next sweep writes over it."""
        return sums["weights"][0]
