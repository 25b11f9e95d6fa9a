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
from softmeans.parts.memberships.shares import LARGEST_PLAIN_M, add_typicalities, log_gain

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

    def typicalities(self, tile: Tile, state: State) -> np.ndarray:
        """k×n, from `tile.d`."""
        tile.weights.fill(0)
        tile.cost.fill(0)
        self._add_typicalities(tile, state, tile.u)
        return tile.u

    @abstractmethod
    def _add_typicalities(self, tile: Tile, state: State, t: np.ndarray) -> None: ...


@dataclass(frozen=True)
class Possibilistic(TypicalityRule):
    """Centers weigh rows by t^m, with t = 1/(1 + (d/Ω)^(1/(m−1))) (Krishnapuram and Keller)."""

    def assign(self, tile: Tile, state: State) -> float:
        if tile.wants_u:
            FUZZY.assign(tile, state)
        tile.raised = True
        tile.weights.fill(0)
        tile.cost.fill(0)
        self._add_typicalities(tile, state, tile.nothing)
        return tile.total(tile.cost)

    def log_gain(self, state: State) -> float:
        return log_gain(2, state.m)

    def _add_typicalities(self, tile: Tile, state: State, t: np.ndarray) -> None:
        rule = state.clusters["omega"], state.m, state.m > LARGEST_PLAIN_M, 1.0
        add_typicalities(tile.d, *rule, tile.w, t, tile.weights, tile.cost)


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
        if (a := float(self.a) * math.exp(-FUZZY.log_gain(state))) != 1:
            tile.weights *= a
            tile.cost *= a
        self._add_typicalities(tile, state, tile.nothing)
        return tile.total(tile.cost)

    def _add_typicalities(self, tile: Tile, state: State, t: np.ndarray) -> None:
        rule = state.clusters["omega"], float(self.eta), False, float(self.b)
        add_typicalities(tile.d, *rule, tile.w, t, tile.weights, tile.cost)
