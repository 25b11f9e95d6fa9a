"""Where the cycle begins. The default, a search, is in `analyzer/search`."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from softmeans.engine.survey import bounds
from softmeans.engine.tile import Tile
from softmeans.parts.base import Init, Partition, Start
from softmeans.parts.context import Context


@dataclass(frozen=True)
class RandomCenters(Init):
    """Centers drawn uniformly in the data's bounding box, as in the lecture."""

    def start(self, context: Context, n_clusters: int) -> Start:
        low, high = bounds(context.data)
        return start_at(context.rng.uniform(low, high, (n_clusters, len(low))), context)


@dataclass(frozen=True)
class RandomPartition(Init):
    """Random memberships that sum to 1 in each row, as in the paper."""

    def start(self, context: Context, n_clusters: int) -> Start:
        return Start(partition=_Drawn(int(context.rng.integers(1 << 62))), rows=context.data)


@dataclass(frozen=True)
class KMeansPlusPlus(Init):
    """The means of the rows around greedy k-means++ seeds.

    The seeds themselves won't do: at large m, a center that sits on a row never leaves it.
    """

    def start(self, context: Context, n_clusters: int) -> Start:
        from sklearn.cluster import kmeans_plusplus
        from sklearn.metrics import pairwise_distances_argmin

        view = context.view
        seeds, _ = kmeans_plusplus(
            view.points,
            n_clusters,
            sample_weight=view.weights,
            random_state=int(context.rng.integers(1 << 32)),
        )
        labels = pairwise_distances_argmin(view.points, seeds)
        return Start(partition=Labels(labels), rows=context.sample)


@dataclass(frozen=True, eq=False)
class GivenCenters(Init):
    """Start from these k×p centers, and keep their order."""

    centers: ArrayLike
    is_drawn: ClassVar[bool] = False

    @property
    def n_clusters(self) -> int:
        return len(_as_table(self.centers, "init"))

    def start(self, context: Context, n_clusters: int) -> Start:
        centers = _as_table(self.centers, "init")
        if centers.shape[1] != context.data.n_features:
            raise ValueError(
                f"init has shape {centers.shape}, but X has {context.data.n_features} features. "
                "Give one center a row, or wrap memberships in GivenPartition."
            )
        return start_at(centers, context)


@dataclass(frozen=True, eq=False)
class GivenPartition(Init):
    """Start from these n×k memberships, and keep their order. Each row is scaled to sum to 1."""

    memberships: ArrayLike
    is_drawn: ClassVar[bool] = False

    @property
    def n_clusters(self) -> int:
        return int(_as_table(self.memberships, "GivenPartition").shape[1])

    def start(self, context: Context, n_clusters: int) -> Start:
        memberships = _as_table(self.memberships, "GivenPartition")
        if len(memberships) != context.data.n_rows:
            raise ValueError(
                f"GivenPartition has shape {memberships.shape}, but X has "
                f"{context.data.n_rows} rows. Give a row of memberships for each row of X."
            )
        if memberships.min() < 0:
            raise ValueError(
                f"GivenPartition contains {memberships.min()}. Give memberships of 0 or more."
            )
        return Start(partition=_Shares(memberships), rows=context.data)


def start_at(centers: np.ndarray, context: Context) -> Start:
    """A start from centers in the data's units."""
    return Start(centers=context.distance.centers_at(context.data.frame.enter(centers)))


@dataclass(frozen=True, eq=False)
class Labels(Partition):
    """A hard partition. A row labeled −1 belongs nowhere."""

    labels: np.ndarray

    def fill(self, tile: Tile) -> None:
        labels = self.labels[tile.offset : tile.offset + tile.n]
        np.equal(np.arange(tile.n_clusters)[:, None], labels, out=tile.u)


@dataclass(frozen=True)
class _Drawn(Partition):
    seed: int

    def fill(self, tile: Tile) -> None:
        tile.u[:] = np.random.default_rng([self.seed, tile.offset]).random(tile.u.shape)
        _sum_to_one(tile.u)


@dataclass(frozen=True, eq=False)
class _Shares(Partition):
    memberships: np.ndarray

    def fill(self, tile: Tile) -> None:
        tile.u[:] = self.memberships[tile.offset : tile.offset + tile.n].T
        _sum_to_one(tile.u)


def _sum_to_one(u: np.ndarray) -> None:
    totals = u.sum(axis=0)
    u /= np.where(totals > 0, totals, 1)


def _as_table(values: ArrayLike, name: str) -> np.ndarray:
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind == "f":  # noqa: SIM102
        if values.size and np.isfinite(values).all():  # `check_array` costs more than a small fit.
            return np.asarray(values, np.float64)
    try:
        return np.asarray(check_array(values, dtype=np.float64, input_name=name))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a 2-D array of finite numbers. {str(error).splitlines()[0]}"
        ) from error
