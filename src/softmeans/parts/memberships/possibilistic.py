"""Rules with typicalities: how well a row suits a cluster, whatever the other clusters are."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from softmeans.engine.frame import Frame
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.parts.base import Fuzzifier, MembershipRule, Part, require_positive
from softmeans.parts.context import Context
from softmeans.parts.fuzzifiers import Power
from softmeans.parts.memberships.fuzzy import InverseDistance, NearestWins
from softmeans.parts.memberships.shares import LARGEST_PLAIN_M, log_gain, share_out

FUZZY = InverseDistance()


class TypicalityRule(NearestWins):
    """Starts where fuzzy c-means ends, and takes each cluster's reach Ω from there."""

    @property
    def first_stage(self) -> MembershipRule:
        return FUZZY

    def fits(self, other: Part) -> bool:
        return not isinstance(other, Fuzzifier) or isinstance(other, Power)

    def prepare(self, state: State, context: Context) -> State:
        def add_up(tile: Tile, sums: Sums) -> None:
            context.distance.measure(tile, state)
            FUZZY.assign(tile, state)
            sums.add("error", np.einsum("ji,ji->j", tile.weights, tile.d, dtype=np.float64))
            sums.add("mass", tile.weights.sum(axis=1, dtype=np.float64))

        sums = context.data.fold(add_up, state.n_clusters)
        tiny = float(np.finfo(context.data.dtype).tiny)
        omega = sums["error"] / np.maximum(sums["mass"], tiny)
        return state.with_clusters(omega=np.maximum(omega, tiny))

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        return {"omega": frame.in_data_units(state.clusters["omega"], degree)}

    @abstractmethod
    def typicalities(self, tile: Tile, state: State) -> np.ndarray:
        """k×n, from `tile.d`."""


def _against_omega(
    tile: Tile, state: State, factor: float, exponent: float, *, has_gain: bool, wants_t: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return t, t^exponent and the cost, each k×n.

    A typicality is the membership that a row would get if only two clusters shared it: this one,
    and one at the dissimilarity Ω. So all cells go through the usual kernel as one long tile.
    """
    k = state.n_clusters
    d, t, weights = (tile.buffer(f"paired {name}", 2 * k) for name in ("d", "t", "weights"))
    cost, ones = tile.buffer("cell cost", k), tile.buffer("cell ones", k)
    np.multiply(tile.d, factor, out=d[:k])
    d[k:] = state.clusters["omega"][:, None]
    ones.fill(1)
    share_out(
        d.reshape(2, -1),
        exponent,
        has_gain,
        ones.reshape(-1),
        t.reshape(2, -1) if wants_t else tile.nothing,
        weights.reshape(2, -1),
        cost.reshape(-1),
    )
    return t[:k], weights[:k], cost


@dataclass(frozen=True)
class Possibilistic(TypicalityRule):
    """Centers weigh rows by t^m, with t = 1/(1 + (d/Ω)^(1/(m−1))) (Krishnapuram and Keller)."""

    def assign(self, tile: Tile, state: State) -> float:
        if tile.wants_u:
            FUZZY.assign(tile, state)
        has_gain = state.m > LARGEST_PLAIN_M
        _, weights, cost = _against_omega(tile, state, 1, state.m, has_gain=has_gain, wants_t=False)
        np.multiply(weights, tile.w, out=tile.weights)
        cost.sum(axis=0, out=tile.cost)
        tile.raised = True
        return tile.total(tile.cost)

    def log_gain(self, state: State) -> float:
        return log_gain(2, state.m)

    def typicalities(self, tile: Tile, state: State) -> np.ndarray:
        return _against_omega(tile, state, 1, state.m, has_gain=False, wants_t=True)[0]


@dataclass(frozen=True)
class PossibilisticFuzzy(TypicalityRule):
    """Centers weigh rows by a·u^m + b·t^η (Pal, Pal, Keller and Bezdek 2005).

    Parameters
    ----------
    a, b : float
        The weights of memberships and of typicalities.
    eta : float
        The typicalities' exponent, at least 1.
    """

    a: float = 1.0
    b: float = 1.0
    eta: float = 2.0

    def __post_init__(self) -> None:
        for name in ("a", "b", "eta"):
            require_positive(self, name)
        if self.eta < 1:
            raise ValueError(f"PossibilisticFuzzy got eta={self.eta!r}. Give 1 or more.")

    def assign(self, tile: Tile, state: State) -> float:
        FUZZY.assign(tile, state)
        a, b = float(self.a) * math.exp(-FUZZY.log_gain(state)), float(self.b)
        _, weights, cost = self._share(tile, state, wants_t=False)
        weights *= b * tile.w
        tile.weights *= a
        tile.weights += weights
        tile.cost *= a
        tile.cost += cost.sum(axis=0)
        return tile.total(tile.cost)

    def typicalities(self, tile: Tile, state: State) -> np.ndarray:
        return self._share(tile, state, wants_t=True)[0]

    def _share(self, tile: Tile, state: State, wants_t: bool) -> tuple[np.ndarray, ...]:
        b, eta = float(self.b), float(self.eta)
        return _against_omega(tile, state, b, eta, has_gain=False, wants_t=wants_t)
