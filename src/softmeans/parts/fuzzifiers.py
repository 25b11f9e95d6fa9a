"""From memberships to the rows' weights in each center."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from softmeans.engine.kernels.power import largest_exponent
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
        else:
            tile.weights[:] = tile.u**state.m
        tile.weights *= tile.w


@dataclass(frozen=True)
class Identity(Fuzzifier):
    """The memberships themselves: the partner of `Entropy`."""

    traits: ClassVar[Traits] = Traits(True, True, True, True, True)

    def weigh(self, tile: Tile, state: State) -> None:
        np.multiply(tile.u, tile.w, out=tile.weights)
