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
        sums.add("weights", [tile.weights.T.copy()])

    @staticmethod
    def all_weights(sums: Sums) -> np.ndarray:
        """n×k."""
        return np.concatenate(sums["weights"])
