"""A fast, hard clustering that finds where the clusters are: k-means++, then swaps."""

import math
from typing import NamedTuple

import numpy as np

from softmeans.analyzer.search import kernels
from softmeans.engine.view import View

# For the swaps in a row that fail: the rank of the cluster to split, and of the one to give up.
ATTEMPTS = ((0, 0), (1, 0), (0, 1), (2, 0))
# The neighbors win back much of what a center's rows lose without it, but not this many times.
HOPELESS = 5


class Layout(NamedTuple):
    error: float
    centers: np.ndarray
    labels: np.ndarray


class Scout:
    """Holds up to `capacity` centers on a view. `history` has the layouts that swaps have met."""

    def __init__(self, view: View, capacity: int, rng: np.random.Generator) -> None:
        n_rows, n_features = view.points.shape
        points = np.zeros((n_rows, n_features + n_features % 2))
        points[:, :n_features] = view.points
        self.points, self.w = points, np.array(view.weights, np.float64)
        self.rng = rng
        self.k = 0
        self.error = math.inf
        self.nearest = np.full(n_rows, np.inf)
        self.labels = np.empty(n_rows, np.int32)
        self.history: list[Layout] = []
        self._cloud = points, np.ascontiguousarray(points.T), self.w
        self._centers, self._measured = np.full((2, capacity, points.shape[1]), np.nan)
        self._d = np.empty((capacity, n_rows))

    def grow_to(self, k: int) -> None:
        """Add centers to those that are there, and let them all settle."""
        luck = self.rng.random((k - self.k, 2 + int(math.log(k))))
        kernels.add_seeds(*self._cloud, luck, self.nearest, self._centers[self.k : k])
        self.k = k
        self._refine(20)

    def swap(self) -> None:
        """Spend the center that is needed least on the best split, for as long as that helps."""
        self.history = []
        for _ in range(2 * self.k + 10 if self.k > 1 else 0):
            if not self._try_swaps():
                break

    def layout(self) -> Layout:
        return Layout(self.error, self._centers[: self.k].copy(), self.labels.copy())

    def second_nearest(self) -> np.ndarray:
        second = np.empty_like(self.nearest)
        kernels.find_second(self._d[: self.k], self.labels, second)
        return second

    def _try_swaps(self) -> bool:
        k, centers = self.k, self._centers[: self.k]
        halves, gains = np.empty((k, 2, centers.shape[1])), np.empty(k)
        assigned = centers, self.nearest, self.labels
        kernels.try_splits(self.points, self.w, *assigned, self.rng.random(k), halves, gains)
        losses = np.bincount(self.labels, self.w * (self.second_nearest() - self.nearest), k)
        if losses.min() >= HOPELESS * gains.max():
            return False
        before = self.layout()
        self.history.append(before)
        best, cheapest = np.argsort(-gains), np.argsort(losses)
        for split_rank, spare_rank in ATTEMPTS:
            if split_rank >= k or spare_rank >= k - 1:
                continue
            split = best[split_rank]
            spare = cheapest[cheapest != split][spare_rank]
            if losses[spare] >= HOPELESS * gains[split]:
                continue
            centers[split], centers[spare] = halves[split]
            self._refine(6)
            if self.error < before.error * (1 - 0.01 / k):
                return True
            self.history.append(self.layout())
            centers[:] = before.centers
        self._refine(0)
        return False

    def _refine(self, n_steps: int) -> None:
        k = self.k
        state = self._centers[:k], self._measured[:k], self._d[:k], self.nearest, self.labels
        self.error = kernels.refine(*self._cloud, *state, n_steps, 0.01 / k)
