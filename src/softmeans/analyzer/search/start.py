"""The default start: a few layouts that a scout has found, for the fit to choose from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from softmeans.analyzer.search.scout import Layout, Scout
from softmeans.engine.view import View
from softmeans.parts.base import Init, Start
from softmeans.parts.context import Context
from softmeans.parts.inits import KMeansPlusPlus, Labels

MOST_SCOUTED_CELLS = 16_000_000
MOST_LAYOUTS = 3
# With more clusters, one center elsewhere changes the objective too little to be worth a fit.
MOST_CLUSTERS_WITH_RIVALS = 20
NEIGHBOR = 10


@dataclass(frozen=True)
class Search(Init):
    """Greedy k-means++ and swaps on a weighted sample: `init="auto"`."""

    def start(self, context: Context, n_clusters: int) -> Start:
        return next(self.starts(context, n_clusters))

    def starts(self, context: Context, n_clusters: int) -> Iterator[Start]:
        view = context.view
        if n_clusters * len(view.points) > MOST_SCOUTED_CELLS:
            yield KMeansPlusPlus().start(context, n_clusters)
            return
        for kept in _row_sets(context, n_clusters):
            rows = view if kept is None else view.take(kept)
            # With few rows for each feature, whitening leaves only noise.
            has_rows_enough = len(rows.points) >= 3 * n_clusters * rows.points.shape[1]
            whitens = context.distance.learns_shapes and has_rows_enough
            for cloud in (rows, rows.whitened()) if whitens else (rows,):
                for layout in _best_layouts(cloud, n_clusters, context.rng):
                    labels = layout.labels
                    if kept is not None:
                        labels = np.full(len(view.points), -1)
                        labels[kept] = layout.labels
                    yield Start(partition=Labels(labels), rows=context.sample)


def _row_sets(context: Context, n_clusters: int) -> list[np.ndarray | None]:
    """The rows to scout. Where outliers are expected: the dense ones, those near them, and all."""
    if context.favor_far_rows:
        return [None]
    sets = {len(kept): kept for kept in dense_rows(context.view, slacks=(1, 2.5, np.inf))}
    return [kept for count, kept in sets.items() if count >= n_clusters]


def dense_rows(view: View, slacks: tuple[float, ...]) -> list[np.ndarray]:
    """For each slack, the rows whose tenth neighbor is at most that many times as far as usual.

    At a slack of 1, these are three quarters of the rows.
    """
    from sklearn.neighbors import NearestNeighbors

    count = min(NEIGHBOR, len(view.points) // 10) + 1
    reach = NearestNeighbors(n_neighbors=count).fit(view.points).kneighbors(view.points)[0][:, -1]
    usual = np.quantile(reach, 0.75)
    return [np.flatnonzero(reach / slack <= usual) for slack in slacks]


def _best_layouts(view: View, k: int, rng: np.random.Generator) -> list[Layout]:
    """The best for k-means need not be the best for the fit's own objective, so keep near ties."""
    scout = Scout(view, k, rng)
    scout.grow_to(k)
    scout.swap()
    layouts = [scout.layout()]
    if k <= MOST_CLUSTERS_WITH_RIVALS:
        for rival in sorted(scout.history, key=lambda layout: layout.error):
            is_close = rival.error < scout.error * (1 + 0.5 / k) and len(layouts) < MOST_LAYOUTS
            if is_close and all(_differ(rival, layout) for layout in layouts):
                layouts.append(rival)
    return layouts


def _differ(one: Layout, other: Layout) -> bool:
    """Whether some center has no counterpart."""
    gaps = cdist(one.centers, other.centers, "sqeuclidean")
    return any(len(set(gaps.argmin(axis))) < len(gaps) for axis in (0, 1))
