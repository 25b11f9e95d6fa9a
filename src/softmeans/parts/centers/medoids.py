"""Centers that are rows of the data, so that any dissimilarity will do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np

from softmeans.engine.data import Data, LocalData
from softmeans.engine.frame import Frame
from softmeans.engine.points import Points
from softmeans.engine.state import State, Sums
from softmeans.engine.survey import census
from softmeans.engine.tile import Tile, weighted_means
from softmeans.engine.view import framed_rows
from softmeans.parts.base import Distance, Traits
from softmeans.parts.centers.means import KeepsWeights
from softmeans.parts.context import Context

MOST_ROWS_FOR_ALL_PAIRS = 4000
CANDIDATES_PER_CLUSTER = 32


@dataclass(frozen=True)
class Medoids(KeepsWeights):
    """For each cluster, the row with the least weighted sum of dissimilarities.

    That row is found exactly for squared Euclidean, cosine and precomputed dissimilarities, and
    for any other up to 4,000 rows. Above that, a step tries the 32 rows with the most weight in
    the cluster and the present medoid, so that time and memory stay linear.
    """

    traits: ClassVar[Traits] = Traits(shifted=True, scaled=True, streaming=False, skipping_u=True)
    picks_rows: ClassVar[bool] = True

    def prepare(self, state: State, context: Context) -> State:
        return state.with_shared(medoids_by_means=context.distance.is_squared_euclidean)

    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        if state.shared["medoids_by_means"]:
            tile.add_weighted_rows(tile.weights, sums)
        else:
            super().gather(tile, state, sums)

    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        data = cast(LocalData, data)
        if distance.is_precomputed:
            return _among_columns(state, self.all_weights(sums), data)
        if distance.is_squared_euclidean:
            costs = _to_the_means(weighted_means(sums), data)
        elif data.n_rows <= MOST_ROWS_FOR_ALL_PAIRS:
            pairs = data.remember("all pairs", lambda: _all_pairs(state, data, distance))
            costs = self.all_weights(sums) @ pairs
        else:
            costs = _of_likely_rows(state, self.all_weights(sums), data, distance)
        if census(data).n_rows < data.n_rows:
            costs[:, data.remember("ignored", lambda: _rows_without_weight(data))] = np.inf

        places = _choose(costs, state, data.rows, lambda row: (data.rows == row).all(axis=1))
        chosen = data.take(places)
        return state.with_clusters(
            centers=framed_rows(chosen),
            medoids=chosen.rows.astype(np.float64),
            medoid_indices=data.origin_of(places),
        )

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        indices = state.clusters.get("medoid_indices")
        return {} if indices is None else {"medoid_indices": indices.copy()}


def _choose(
    costs: np.ndarray,
    state: State,
    candidates: np.ndarray,
    copies_of: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Each cluster's cheapest candidate that no other has: two equal medoids would never part."""
    places = costs.argmin(axis=1)
    if len({row.tobytes() for row in candidates[places] + 0.0}) == len(places):
        return places
    held = dict(enumerate(state.clusters.get("medoids", ())))
    for cluster, cluster_costs in enumerate(costs):
        held.pop(cluster, None)
        taken = {(medoid + 0.0).tobytes() for medoid in held.values()}
        places[cluster] = place = cluster_costs.argmin()
        while cluster_costs[place] < np.inf:
            if (candidates[place].astype(np.float64) + 0.0).tobytes() not in taken:
                places[cluster] = place
                break
            cluster_costs[copies_of(candidates[place])] = np.inf
            place = cluster_costs.argmin()
        held[cluster] = candidates[places[cluster]].astype(np.float64)
    return places


def _rows_without_weight(data: LocalData) -> np.ndarray:
    return np.flatnonzero(data.collect(lambda tile: tile.w == 0, 1, (), bool))


def _among_columns(state: State, weights: np.ndarray, data: LocalData) -> State:
    """Precomputed dissimilarities name all candidates, even in a sample of the rows."""
    costs = (weights.astype(np.result_type(data.rows, np.float32)) @ data.rows).astype(np.float64)
    if data.origins is None:
        costs[:, _rows_without_weight(data)] = np.inf
    numbers = np.arange(data.n_features)[:, None]
    places = _choose(costs, state, numbers, lambda number: number)
    centers = numbers[places].astype(np.float64)
    return state.with_clusters(centers=centers, medoids=centers, medoid_indices=places)


def _to_the_means(means: np.ndarray, data: LocalData) -> np.ndarray:
    """A row's sum of squares is a constant plus a multiple of its squared distance to the mean."""
    points = Points(np.where(means == means, means, 0), data.dtype)

    def measure(tile: Tile, sums: Sums) -> None:
        tile.squared_distances(points)
        tile.whole("costs")[:, tile.offset : tile.offset + tile.n] = tile.d
        sums.add("costs", [tile.whole("costs")])

    return data.fold(measure, len(means))["costs"][0]


def _all_pairs(state: State, data: LocalData, distance: Distance) -> np.ndarray:
    everyone = State({"centers": framed_rows(data)}, state.shared)

    def measure(tile: Tile) -> np.ndarray:
        distance.measure(tile, everyone)
        return tile.d.T

    return data.collect(measure, data.n_rows, (data.n_rows,), data.dtype)


def _of_likely_rows(
    state: State, weights: np.ndarray, data: LocalData, distance: Distance
) -> np.ndarray:
    """Costs of each cluster's heaviest rows (Krishnapuram et al. 2001); infinite for the rest."""
    k, count = len(weights), CANDIDATES_PER_CLUSTER
    shares = weights if data.weights is None else weights / np.where(data.weights, data.weights, 1)
    places = np.argpartition(shares, -count, axis=1)[:, -count:]
    if data.origins is None and "medoid_indices" in state.clusters:
        places = np.column_stack([state.clusters["medoid_indices"], places])
    candidates = State({"centers": framed_rows(data.take(places.ravel()))}, state.shared)

    def add_costs(tile: Tile, sums: Sums) -> None:
        distance.measure(tile, candidates)
        block = weights[:, tile.offset : tile.offset + tile.n, None]
        sums.add("costs", (tile.d.reshape(k, -1, tile.n) @ block)[:, :, 0].astype(np.float64))

    costs = np.full(weights.shape, np.inf)
    np.put_along_axis(costs, places, data.fold(add_costs, places.size)["costs"], axis=1)
    return costs
