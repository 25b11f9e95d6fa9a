"""Any dissimilarity that SciPy knows, or that the user has computed. Centers are medoids."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from softmeans.engine.data import LocalData
from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.engine.view import framed_rows
from softmeans.parts.base import CenterRule, Distance, Part, Traits
from softmeans.parts.centers.medoids import Medoids
from softmeans.parts.context import Context

N_LANDMARKS = 128
# In these, rows that are near in space are near in the metric.
SPATIAL_METRICS = ("chebyshev", "cityblock", "euclidean", "minkowski", "sqeuclidean")


class _ForMedoids(Distance):
    traits: ClassVar[Traits] = Traits(skipping_u=True)

    def partners(self) -> dict[str, Part]:
        return {"center_rule": Medoids()}

    def fits(self, other: Part) -> bool:
        return not isinstance(other, CenterRule) or isinstance(other, Medoids)


@dataclass(frozen=True)
class Metric(_ForMedoids):
    """A metric of `scipy.spatial.distance.cdist`, not squared.

    Parameters
    ----------
    metric : str or callable
        Its name, or a function of two rows.
    """

    metric: str | Callable[[np.ndarray, np.ndarray], float] = "euclidean"

    def prepare(self, state: State, context: Context) -> State:
        return state.with_shared(**self._settings(context.sample))

    def _settings(self, sample: LocalData) -> dict[str, np.ndarray]:
        """Left to itself, `cdist` would estimate these anew from each tile."""
        if self.metric not in ("seuclidean", "mahalanobis"):
            return {}
        covariance = np.atleast_2d(np.cov(sample.rows.T, aweights=sample.weights))
        if self.metric == "mahalanobis":
            return {"VI": np.linalg.pinv(covariance, hermitian=True)}
        return {"V": np.where(covariance.diagonal() > 0, covariance.diagonal(), 1)}

    def measure(self, tile: Tile, state: State) -> None:
        tile.d[:] = self._between(state.centers, tile.raw, state.shared)

    def _between(self, centers: np.ndarray, rows: np.ndarray, known: dict[str, Any]) -> np.ndarray:
        settings = {name: known[name] for name in ("V", "VI") if name in known}
        try:
            d = cdist(centers, np.asarray(rows, np.float64), self.metric, **settings)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"metric={self.metric!r} failed: {error}. Give the name of a metric of "
                "scipy.spatial.distance.cdist, a function of two rows, or 'precomputed'."
            ) from error
        if not np.isfinite(d).all():
            raise ValueError(
                f"metric={self.metric!r} is undefined for some rows, such as constant or zero "
                "ones. Remove them, or choose another metric."
            )
        return np.asarray(np.maximum(d, 0, out=d))

    def embed(self, sample: LocalData) -> np.ndarray:
        rows = framed_rows(sample)
        if self.metric in SPATIAL_METRICS:
            return np.asarray(rows)
        landmarks = _landmarks(len(rows))
        d = self._between(rows[landmarks], rows, self._settings(sample))
        return _unfold(d.T, landmarks)


@dataclass(frozen=True)
class Precomputed(_ForMedoids):
    """X holds the dissimilarities from each object to each training object.

    In the state, a center is the number of its column.
    """

    is_precomputed: ClassVar[bool] = True

    def measure(self, tile: Tile, state: State) -> None:
        tile.d[:] = tile.raw[:, state.centers[:, 0].astype(np.intp)].T

    def centers_at(self, rows: np.ndarray) -> np.ndarray:
        return rows.argmin(axis=1)[:, None].astype(np.float64)

    def embed(self, sample: LocalData) -> np.ndarray:
        landmarks = _landmarks(sample.n_rows)
        return _unfold(sample.rows[:, sample.origin_of(landmarks)].astype(np.float64), landmarks)


def _landmarks(n_rows: int) -> np.ndarray:
    return np.linspace(0, n_rows - 1, min(n_rows, N_LANDMARKS)).astype(np.intp)


def _unfold(to_landmarks: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Points that lie about this far from the landmarks (landmark multidimensional scaling)."""
    squares = (to_landmarks / (to_landmarks.max() or 1)) ** 2
    centered = squares - squares[landmarks].mean(axis=0)
    products = -0.5 * (centered - centered.mean(axis=1, keepdims=True))
    variances, axes = np.linalg.eigh((products[landmarks] + products[landmarks].T) / 2)
    # Directions no larger than the most negative one only show that the metric is not Euclidean.
    kept = variances >= min(max(-variances[0], 1e-12 * variances[-1]), variances[-1])
    return np.asarray(products @ axes[:, kept] / np.sqrt(np.maximum(variances[kept], 1e-300)))
