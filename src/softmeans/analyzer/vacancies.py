"""New places for centers that no row supports."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from softmeans.engine.data import Data
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.engine.view import framed_rows
from softmeans.parts.base import Distance


@dataclass
class _Farthest:
    dissimilarity: float
    place: int

    def __add__(self, other: "_Farthest") -> "_Farthest":
        return other if other.dissimilarity > self.dissimilarity else self


def fill_vacancies(updated: State, before: State, data: Data, distance: Distance) -> State:
    """Move each center that is all NaN to the row that is served worst. Other NaNs stay put."""
    unknown = np.isnan(updated.centers)
    centers = np.where(unknown, before.centers, updated.centers)
    is_vacant = unknown.all(axis=1)
    centers[is_vacant] = centers[is_vacant.argmin()]
    worst = None
    for cluster in np.flatnonzero(is_vacant):
        # One at a time, or two copies of a far row would get a center each.
        if worst is None or worst.dissimilarity != 0:
            worst = _worst_served(data, updated.with_clusters(centers=centers), distance)
            row = framed_rows(data.take(np.array([worst.place])))
            row = np.nan_to_num(row.toarray() if issparse(row) else row)
        centers[cluster] = row[0]
    return updated.with_clusters(centers=centers)


def _worst_served(data: Data, state: State, distance: Distance) -> _Farthest:
    def search(tile: Tile, sums: Sums) -> None:
        distance.measure(tile, state)
        nearest = np.where(tile.w > 0, tile.d.min(axis=0), -np.inf)
        sums.add("worst", _Farthest(nearest.max(), tile.offset + int(nearest.argmax())))

    return data.fold(search, state.n_clusters)["worst"]
