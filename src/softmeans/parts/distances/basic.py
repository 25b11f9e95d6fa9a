"""Distances that are the same for every cluster."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.dense_tile import DenseTile
from softmeans.engine.frame import Frame
from softmeans.engine.points import Points
from softmeans.engine.state import State, Sums
from softmeans.engine.survey import total_variance
from softmeans.engine.tile import Tile
from softmeans.parts.base import ANYTHING, CenterRule, Distance, Part, Traits, require_positive
from softmeans.parts.centers.means import Means
from softmeans.parts.centers.medians import Medians
from softmeans.parts.context import Context


@dataclass(frozen=True)
class Euclidean(Distance):
    """The squared Euclidean distance. With missing values, the partial one."""

    traits: ClassVar[Traits] = ANYTHING
    degree: ClassVar[int] = 2
    is_squared_euclidean: ClassVar[bool] = True

    def fits(self, other: Part) -> bool:
        return not isinstance(other, Medians)

    def measure(self, tile: Tile, state: State) -> None:
        tile.squared_distances(Points.centers_of(state, tile.dtype))


@dataclass(frozen=True)
class Manhattan(Distance):
    """Σ|x − c|, not squared. Centers are then weighted medians, which outliers hardly move."""

    traits: ClassVar[Traits] = replace(ANYTHING, sparse_rows=False)

    def partners(self) -> dict[str, Part]:
        return {"center_rule": Medians()}

    def fits(self, other: Part) -> bool:
        return not isinstance(other, Means)

    def measure(self, tile: Tile, state: State) -> None:
        cast(DenseTile, tile).absolute_distances(Points.centers_of(state, tile.dtype))


@dataclass(frozen=True)
class Cosine(Distance):
    """1 − cos(x, c): only directions count. Centers have length 1, and a zero row has no value."""

    traits: ClassVar[Traits] = replace(ANYTHING, shifted=False, scaled=False, missing_values=False)
    degree: ClassVar[int] = 0
    unit_rows: ClassVar[bool] = True
    is_squared_euclidean: ClassVar[bool] = True

    def fits(self, other: Part) -> bool:
        return not isinstance(other, Medians)

    def measure(self, tile: Tile, state: State) -> None:
        # Between unit vectors this is half the squared distance, which does not cancel.
        key = ("unit centers", tile.dtype)
        tile.squared_distances(
            state.derived(key, lambda: Points(self.centers_at(state.centers), tile.dtype))
        )
        tile.d *= 0.5

    def update(self, state: State, sums: Sums, data: Data) -> State:
        return state.with_clusters(centers=self.centers_at(state.centers))

    def centers_at(self, rows: np.ndarray) -> np.ndarray:
        peaks = np.abs(rows).max(axis=1, keepdims=True)
        rows = np.where(peaks == 0, 1.0, rows / np.where(peaks == 0, 1, peaks))  # Any direction.
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


@dataclass(frozen=True)
class GaussianKernel(Distance):
    """2(1 − K) with K = exp(−γ‖x − c‖²), so that far rows lose their pull on the centers.

    Parameters
    ----------
    gamma : float, optional
        By default, 1 / (2 × the data's total variance).
    """

    gamma: float | None = None
    traits: ClassVar[Traits] = ANYTHING
    degree: ClassVar[int] = 0

    def __post_init__(self) -> None:
        require_positive(self, "gamma", may_be_unset=True)

    def fits(self, other: Part) -> bool:
        return not isinstance(other, CenterRule) or isinstance(other, Means)

    def prepare(self, state: State, context: Context) -> State:
        if self.gamma is None:
            return state.with_shared(gamma=0.5 / (total_variance(context.data) or 1.0))
        return state.with_shared(gamma=float(context.data.frame.in_data_units(self.gamma, 2)))

    def measure(self, tile: Tile, state: State) -> None:
        tile.squared_distances(Points.centers_of(state, tile.dtype))
        exponents = tile.buffer("exponents", state.n_clusters)
        gamma = min(state.shared["gamma"], float(np.finfo(tile.dtype).max))
        with np.errstate(over="ignore"):
            np.multiply(tile.d, -gamma, out=exponents)
        np.expm1(exponents, out=tile.d)
        tile.d *= -2

    def reweigh(self, tile: Tile, state: State) -> None:
        exponents = tile.buffer("exponents", state.n_clusters)
        tile.weights *= np.exp(exponents, out=exponents)

    def lengths(self, tile: Tile, state: State) -> np.ndarray:
        return np.sqrt(tile.d)

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        return {"gamma": float(frame.in_data_units(state.shared["gamma"], -2))}
