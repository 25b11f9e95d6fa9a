"""The polynomial fuzzifier of Klawonn and Höppner (2003), and the rule that goes with it."""

from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np

from softmeans.engine.jit import kernel
from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.parts.base import Fuzzifier, MembershipRule, Part, Traits
from softmeans.parts.memberships.fuzzy import NearestWins


@dataclass(frozen=True)
class Polynomial(Fuzzifier):
    """Weights (1−β)/(1+β) u² + 2β/(1+β) u, which give far clusters exactly 0. There is no m.

    Parameters
    ----------
    beta : float in [0, 1)
        A row belongs wholly to its nearest cluster if the ratio of its two least
        dissimilarities is below β. 0 is fuzzy c-means at m = 2.
    """

    beta: float = 0.5
    traits: ClassVar[Traits] = Traits(True, True, True, True, True)

    def __post_init__(self) -> None:
        if not isinstance(self.beta, Real) or not 0 <= float(self.beta) < 1:
            raise ValueError(f"Polynomial got beta={self.beta!r}. Give a number in [0, 1).")

    def partners(self) -> dict[str, Part]:
        return {"membership_rule": Truncated(self.beta)}

    def fits(self, other: Part) -> bool:
        return not isinstance(other, MembershipRule) or other == Truncated(self.beta)

    def weigh(self, tile: Tile, state: State) -> None:
        beta = float(self.beta)
        np.multiply(tile.u, (1 - beta) / (1 + beta), out=tile.weights)
        tile.weights += 2 * beta / (1 + beta)
        tile.weights *= tile.u
        tile.weights *= tile.w


@dataclass(frozen=True)
class Truncated(NearestWins):
    """Memberships in the nearest clusters only: the partner of `Polynomial`."""

    beta: float = 0.5
    uses_m: ClassVar[bool] = False

    def partners(self) -> dict[str, Part]:
        return {"fuzzifier": Polynomial(self.beta)}

    def fits(self, other: Part) -> bool:
        return not isinstance(other, Fuzzifier) or other == Polynomial(self.beta)

    def assign(self, tile: Tile, state: State) -> float:
        _share_among_nearest(tile.d, float(self.beta), tile.u, tile.cost)
        return tile.total(tile.cost)


@kernel
def _share_among_nearest(d: np.ndarray, beta: float, u: np.ndarray, cost: np.ndarray) -> None:
    """Drop the clusters whose share would be negative, until there are none."""
    n_clusters, n_rows = d.shape
    ratios = np.empty(n_clusters)
    for i in range(n_rows):
        nearest = d[0, i]
        for j in range(n_clusters):
            nearest = min(nearest, d[j, i])
        for j in range(n_clusters):
            ratios[j] = 1.0 if d[j, i] == nearest else nearest / d[j, i]
        level, n_kept = 1.0, -1
        while True:
            count, total = 0, 0.0
            for j in range(n_clusters):
                ratios[j] = ratios[j] if ratios[j] * level > beta else 0.0
                count += ratios[j] > 0
                total += ratios[j]
            if count == n_kept:
                break
            level, n_kept = (1 + (count - 1) * beta) / total, count
        row_cost = 0.0
        for j in range(n_clusters):
            share = min((ratios[j] * level - beta) / (1 - beta), 1.0) if ratios[j] > 0 else 0.0
            u[j, i] = share
            row_cost += ((1 - beta) * share + 2 * beta) * share * d[j, i] if share > 0 else 0.0
        cost[i] = row_cost / (1 + beta)
