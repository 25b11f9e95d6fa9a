"""The rule of fuzzy c-means, without and with a noise cluster."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from softmeans.engine.frame import Frame
from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.parts.base import ANYTHING, MembershipRule, Traits, require_positive
from softmeans.parts.context import Context
from softmeans.parts.memberships.scales import median_dissimilarity
from softmeans.parts.memberships.shares import LARGEST_PLAIN_M, log_gain, share_out


class NearestWins(MembershipRule):
    """A rule whose largest membership is in the nearest cluster."""

    traits: ClassVar[Traits] = ANYTHING
    labels_by_distance: ClassVar[bool] = True

    def label(self, tile: Tile, state: State) -> np.ndarray:
        return tile.find_nearest()


@dataclass(frozen=True)
class InverseDistance(NearestWins):
    """Memberships in proportion to d^(−1/(m−1)): the rule of fuzzy c-means."""

    def assign(self, tile: Tile, state: State) -> float:
        tile.raised = True
        u = tile.u if tile.wants_u else tile.nothing
        has_gain = state.m > LARGEST_PLAIN_M
        return share_out(tile.d, state.m, has_gain, tile.w, u, tile.weights, tile.cost)

    def log_gain(self, state: State) -> float:
        return log_gain(state.n_clusters, state.m)


@dataclass(frozen=True)
class NoiseCluster(NearestWins):
    """One more cluster, equally far from every row, takes up the outliers (Davé 1991).

    Memberships then sum to less than 1, and a row that is mostly noise has the label −1.

    Parameters
    ----------
    delta : float, optional
        The noise cluster lies at a dissimilarity of δ² from every row. By default, δ² is 16
        times the median dissimilarity to the nearest center.
    """

    delta: float | None = None
    expects_outliers: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_positive(self, "delta", may_be_unset=True)

    @property
    def n_calibrations(self) -> int:
        return 4 if self.delta is None else 0

    def prepare(self, state: State, context: Context) -> State:
        if self.delta is None:
            usual = median_dissimilarity(context.distance, context.sample, state)
            return state.with_shared(noise=16 * usual)
        noise = context.data.frame.in_data_units(self.delta * self.delta, -context.distance.degree)
        return state.with_shared(noise=float(noise))

    def assign(self, tile: Tile, state: State) -> float:
        tile.raised = True
        n_shares = state.n_clusters + 1
        d, weights = tile.buffer("d", n_shares), tile.buffer("weights", n_shares)
        u = tile.buffer("u", n_shares) if tile.wants_u else tile.nothing
        d[-1] = min(state.shared["noise"], float(np.finfo(tile.dtype).max))
        return share_out(d, state.m, state.m > LARGEST_PLAIN_M, tile.w, u, weights, tile.cost)

    def label(self, tile: Tile, state: State) -> np.ndarray:
        labels = tile.find_nearest()
        labels[tile.nearest > np.float64(state.shared["noise"])] = -1
        return labels

    def log_gain(self, state: State) -> float:
        return log_gain(state.n_clusters + 1, state.m)

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        return {"delta": float(np.sqrt(frame.in_data_units(state.shared["noise"], degree)))}
