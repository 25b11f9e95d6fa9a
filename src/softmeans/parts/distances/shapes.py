"""Distances that learn each cluster's shape from its covariance."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.dense_tile import DenseTile
from softmeans.engine.frame import Frame
from softmeans.engine.kernels.dense import GROUP
from softmeans.engine.kernels.quadratic import add_moments, mapped_distances
from softmeans.engine.points import Points
from softmeans.engine.state import State, Sums
from softmeans.engine.survey import bounds, census, probe
from softmeans.engine.tile import Tile
from softmeans.parts.base import CenterRule, Distance, MembershipRule, Part, Traits
from softmeans.parts.centers.means import Means
from softmeans.parts.context import Context
from softmeans.parts.memberships.entropy import Likelihood

# Both bounds are on covariances of columns scaled to their usual spread, so units don't matter.
LARGEST_CONDITION = 1e8
LEAST_VARIANCE = 1e-12
MOST_COVARIANCE_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class _Shapes:
    """Maps A with ‖A(x − c)‖² = (x − c)ᵀ F⁻¹ (x − c), and ln det F, over the varying columns."""

    maps: np.ndarray
    log_determinants: np.ndarray
    n_varying: int

    @staticmethod
    def of(state: State) -> "_Shapes":
        return state.derived("shapes", lambda: _Shapes._decompose(state))

    @staticmethod
    def _decompose(state: State) -> "_Shapes":
        covariances, spreads = state.clusters["covariances"], state.shared["spreads"]
        varying = np.flatnonzero(spreads)
        maps = np.zeros((len(covariances), -(-len(varying) // GROUP) * GROUP, len(spreads)))
        if not len(varying):
            return _Shapes(maps, np.zeros(len(maps)), 1)
        spreads = spreads[varying]
        scaled = covariances[:, varying[:, None], varying] / spreads[:, None] / spreads
        variances, axes = np.linalg.eigh(scaled)
        floors = np.maximum(variances[:, -1:] / LARGEST_CONDITION, LEAST_VARIANCE)
        variances = np.maximum(variances, floors)
        maps[:, : len(varying), varying] = axes.mT / np.sqrt(variances)[:, :, None] / spreads
        log_determinants = np.log(variances).sum(axis=1) + 2 * np.log(spreads).sum()
        return _Shapes(maps, log_determinants, len(varying))


class _CovarianceDistance(Distance):
    learns_shapes: ClassVar[bool] = True

    def fits(self, other: Part) -> bool:
        return not isinstance(other, CenterRule) or isinstance(other, Means)

    def prepare(self, state: State, context: Context) -> State:
        """Clusters begin round."""
        k, p = state.centers.shape
        if k * p * p > MOST_COVARIANCE_CELLS:
            raise ValueError(
                f"{k} covariances of {p} features have over {MOST_COVARIANCE_CELLS:,} cells. "
                "Reduce the features first (with PCA, say), or use FuzzyCMeans."
            )
        spreads = context.data.remember("spreads", lambda: _usual_spreads(context.data))
        variance = np.median(spreads[spreads > 0]) ** 2 if spreads.any() else 1.0
        covariances = np.tile(variance * np.eye(p), (k, 1, 1))
        return state.with_clusters(covariances=covariances).with_shared(spreads=spreads)

    def _measure_through(self, maps: np.ndarray, tile: Tile, state: State) -> None:
        centers = Points.centers_of(state, tile.dtype).array
        columns = cast(DenseTile, tile).columns
        mapped_distances(columns, centers, maps.astype(tile.dtype, copy=False), tile.d)

    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        """Moments about the old centers. Their last line has the first moments and the mass."""
        centers = Points.centers_of(state, tile.dtype).array
        moments = sums.zeros("moments", (state.n_clusters, *[tile.n_features + 1] * 2))
        add_moments(cast(DenseTile, tile).columns, centers, tile.weights, moments)

    def update(self, state: State, sums: Sums, data: Data) -> State:
        mass = sums["moments"][:, -1:, -1:]
        moments = sums["moments"] / np.where(mass > 0, mass, 1)
        covariances = moments[:, :-1, :-1] - moments[:, :-1, -1:] * moments[:, -1:, :-1]
        covariances = np.where(mass > 0, covariances, state.clusters["covariances"])
        return state.with_clusters(covariances=(covariances + covariances.mT) / 2)

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        return {"covariances": frame.in_data_units(state.clusters["covariances"], 2)}


def _usual_spreads(data: Data) -> np.ndarray:
    """For each column a width that outliers don't inflate. It is 0 only for a constant one."""
    low, high = bounds(data)
    rows = np.vstack([probe(data).rows, low])  # One row is sure to have values.
    lower, upper = np.quantile(rows[~np.isnan(rows[:, 0])], [0.1, 0.9], axis=0)
    widths = np.where((upper > lower) & (high > low), upper - lower, high - low)
    return widths * data.frame.scale / 2


@dataclass(frozen=True)
class Mahalanobis(_CovarianceDistance):
    """(x − c)ᵀ det(F)^(1/p) F⁻¹ (x − c): any shape, but equal volumes (Gustafson and Kessel)."""

    traits: ClassVar[Traits] = Traits(True, True, extrapolation=True, skipping_u=True)
    degree: ClassVar[int] = 2

    def measure(self, tile: Tile, state: State) -> None:
        def maps_of_unit_volume() -> np.ndarray:
            shapes = _Shapes.of(state)
            widths = np.exp(shapes.log_determinants / (2 * shapes.n_varying))
            return np.asarray(shapes.maps * widths[:, None, None])

        self._measure_through(state.derived("maps", maps_of_unit_volume), tile, state)


@dataclass(frozen=True)
class Gaussian(_CovarianceDistance):
    """Any shape, volume and size (Gath and Geva): d = √det F / prior · exp(½ Mahalanobis²).

    Tiles hold ln d, and `transform` returns the Mahalanobis distance.
    """

    traits: ClassVar[Traits] = Traits(shifted=True, scaled=True)
    degree: ClassVar[int] = 0

    def partners(self) -> dict[str, Part]:
        return {"membership_rule": Likelihood()}

    def fits(self, other: Part) -> bool:
        is_foreign = isinstance(other, MembershipRule) and not isinstance(other, Likelihood)
        return super().fits(other) and not is_foreign

    def prepare(self, state: State, context: Context) -> State:
        priors = np.full(state.n_clusters, 1 / state.n_clusters)
        return super().prepare(state, context).with_clusters(priors=priors)

    def measure(self, tile: Tile, state: State) -> None:
        shapes = _Shapes.of(state)
        self._measure_through(shapes.maps, tile, state)
        tile.d += (shapes.log_determinants - 2 * np.log(state.clusters["priors"]))[:, None]
        tile.d *= 0.5

    def update(self, state: State, sums: Sums, data: Data) -> State:
        mass = sums["moments"][:, -1, -1]
        # A cluster that lost all its rows has a new place, and needs a chance to win some there.
        mass = np.where(mass > 0, mass, mass.sum() / len(mass) / 100)
        priors = np.maximum(mass / mass.sum(), np.finfo(np.float64).tiny)
        return super().update(state, sums, data).with_clusters(priors=priors)

    def lengths(self, tile: Tile, state: State) -> np.ndarray:
        self._measure_through(_Shapes.of(state).maps, tile, state)
        return np.sqrt(tile.d)

    def objective_in_data_units(self, objective: Any, state: State, data: Data) -> Any:
        log_volume = np.count_nonzero(state.shared["spreads"]) * data.frame.exponent * math.log(2)
        return objective + census(data).weight * log_volume

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        return super().report(state, frame, degree) | {"priors": state.clusters["priors"].copy()}
