"""Plain NumPy functions as parts.

A function sees rows, centers and dissimilarities in the data's own units, with one row for each
object. It is called on one block of rows at a time, from several threads, unless said otherwise.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.parts.base import Distance, Fuzzifier, Init, MembershipRule, Start, Traits
from softmeans.parts.centers.means import KeepsWeights
from softmeans.parts.context import Context
from softmeans.parts.inits import GivenPartition, start_at


@dataclass(frozen=True, repr=False)
class Function:
    function: Callable[..., Any]
    parameter: ClassVar[str]

    def __repr__(self) -> str:
        return str(getattr(self.function, "__name__", self.function))

    def _checked(self, result: Any, shape: tuple[int, ...], least: float = 0) -> np.ndarray:
        values = np.asarray(result)
        if values.shape != shape:
            fault = f"an array of shape {values.shape}, where {shape} was needed"
        elif not values.min() >= least:
            fault = f"{values.min()}, where only numbers of {least:g} or more make sense"
        else:
            return values
        raise ValueError(
            f"{self.parameter}={self!r} returned {fault}. "
            "softmeans.check_part tells more about what a part gets wrong."
        )


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _present_rows(data: Data) -> np.ndarray:
    """A row with no value has no weight either, but its NaN would spoil a weighted sum."""
    rows = np.asarray(data.rows, data.dtype)
    return _read_only(rows if data.is_complete else np.nan_to_num(rows))


class InitFunction(Function, Init):
    """`init(X, k, rng)` returns k×p centers or n×k memberships. It sees all rows at once."""

    parameter: ClassVar[str] = "init"

    def start(self, context: Context, n_clusters: int) -> Start:
        data = context.data
        data = data if data.is_local and data.is_complete else context.sample
        rows = data.rows if data.is_sparse else _read_only(np.asarray(data.rows, data.dtype))
        result = np.asarray(self.function(rows, n_clusters, context.rng))
        if result.shape == (data.n_rows, n_clusters) != (n_clusters, data.n_features):
            on_these_rows = Context(data, context.distance, n_clusters, context.seed)
            return GivenPartition(result).start(on_these_rows, n_clusters)
        return start_at(self._checked(result, (n_clusters, data.n_features), -np.inf), context)


class FuzzifierFunction(Function, Fuzzifier):
    """`fuzzifier(U, m)` returns n×k weights."""

    parameter: ClassVar[str] = "fuzzifier"
    traits: ClassVar[Traits] = Traits(True, True, missing_values=True, sparse_rows=True)

    def weigh(self, tile: Tile, state: State) -> None:
        weights = self._checked(self.function(_read_only(tile.u.T), state.m), tile.u.T.shape)
        np.multiply(weights.T, tile.w, out=tile.weights)


class CenterFunction(Function, KeepsWeights):
    """`center_rule(X, W)` returns k×p centers. It sees all rows at once."""

    parameter: ClassVar[str] = "center_rule"
    traits: ClassVar[Traits] = Traits(streaming=False, skipping_u=True)

    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        weights = self.all_weights(sums).T / data.weight_scale
        has_weight = weights.any(axis=0)
        rows = data.remember("present rows", lambda: _present_rows(data))
        found = self.function(rows, weights[:, has_weight])
        centers = np.full(state.centers.shape, np.nan)
        centers[has_weight] = self._checked(found, centers[has_weight].shape, -np.inf)
        return state.with_clusters(centers=centers)


class DistanceFunction(Function, Distance):
    """`distance(X, C)` returns n×k dissimilarities, which are used as they are."""

    parameter: ClassVar[str] = "distance"
    traits: ClassVar[Traits] = Traits(skipping_u=True)

    def measure(self, tile: Tile, state: State) -> None:
        centers = _read_only(state.centers.astype(tile.dtype, copy=False))
        d = self.function(_read_only(tile.rows), centers)
        if np.shape(d) != tile.d.T.shape or not np.min(d) >= 0:
            # A formula that subtracts leaves −1e-16 where it means 0.
            rounding = -(np.finfo(tile.dtype).eps ** 0.5) * abs(np.nanmax(d, initial=0))
            d = np.maximum(self._checked(d, tile.d.T.shape, rounding), 0)
        tile.transpose_into(tile.d, np.asarray(d))


class MembershipFunction(Function, MembershipRule):
    """`membership_rule(D, m)` returns n×k memberships, or those and each row's cost.

    Without a cost, it is Σ u^m d.
    """

    parameter: ClassVar[str] = "membership_rule"
    traits: ClassVar[Traits] = replace(FuzzifierFunction.traits, scaled=False, skipping_u=True)

    def assign(self, tile: Tile, state: State) -> float:
        if tile.empty is not None:
            tile.d[:, tile.empty] = 1  # These rows count for nothing; spare the function a 0/0.
        result = self.function(_read_only(tile.d.T), state.m)
        u, cost = result if isinstance(result, tuple) else (result, None)
        tile.u[:] = self._checked(u, tile.u.T.shape).T
        if (most := tile.u.max()) > 1 + 1e-5:
            raise ValueError(
                f"membership_rule={self!r} returned {most:.3g}. Memberships must lie in [0, 1], "
                "and should sum to 1."
            )
        if cost is None:
            np.einsum("ji,ji->i", tile.u**state.m, tile.d, out=tile.cost)
        else:
            tile.cost[:] = self._checked(cost, (tile.n,), -np.inf)
        return tile.total(tile.cost)
