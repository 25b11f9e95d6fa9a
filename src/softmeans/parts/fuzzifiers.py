"""From memberships to the rows' weights in each center."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from softmeans.engine.kernels.power import largest_exponent, raise_and_weigh
from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.parts.base import ANYTHING, Fuzzifier, Traits
from softmeans.parts.memberships.shares import log_gain


@dataclass(frozen=True)
class Power(Fuzzifier):
    """u^m: the fuzzifier of fuzzy c-means."""

    traits: ClassVar[Traits] = ANYTHING

    def weigh(self, tile: Tile, state: State) -> None:
        if tile.raised:
            return
        gain = log_gain(state.n_clusters, state.m)
        if gain:
            with np.errstate(divide="ignore"):
                logarithms = state.m * np.log(tile.u) + gain
            ceiling = largest_exponent(tile.dtype) * math.log(2)
            np.exp(np.minimum(logarithms, ceiling), out=tile.weights)
            tile.weights *= tile.w
        else:
            raise_and_weigh(tile.u, state.m, tile.w, tile.weights)


@dataclass(frozen=True)
class Identity(Fuzzifier):
    """The memberships themselves: the partner of `Entropy`."""

    traits: ClassVar[Traits] = Traits(True, True, True, True, True)

    def weigh(self, tile: Tile, state: State) -> None:
        np.multiply(tile.u, tile.w, out=tile.weights)
