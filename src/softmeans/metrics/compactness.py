"""Indices that set the objective against how far apart the centers are."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from softmeans.engine.frame import Frame
from softmeans.engine.intake import take_in
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.threads import single_threaded_blas
from softmeans.engine.tile import Tile, weighted_means
from softmeans.metrics.memberships import Memberships


def xie_beni(
    X: Any, U: ArrayLike, centers: ArrayLike, m: float = 2.0, *, sample_weight: Any = None
) -> float:
    """Return J / (n · the least squared gap between two centers). Lower is better.

    It is infinite if two centers coincide.
    """
    totals = _add_up(X, U, centers, m, sample_weight, wants_mean=False)
    if len(totals.centers) < 2:
        raise ValueError("U has 1 cluster. This index compares clusters, so give at least 2.")
    gap = pdist(totals.centers, "sqeuclidean").min()
    return float(totals.sums["objective"] / totals.sums["weight"] / gap) if gap else math.inf


def fukuyama_sugeno(
    X: Any, U: ArrayLike, centers: ArrayLike, m: float = 2.0, *, sample_weight: Any = None
) -> float:
    """Return J − Σ u^m ‖center − the data's mean‖². Lower is better."""
    sums, framed_centers, frame, scale = _add_up(X, U, centers, m, sample_weight, wants_mean=True)
    between = sums["pull"] @ ((framed_centers - weighted_means(sums)) ** 2).sum(axis=1)
    return float(frame.in_data_units(sums["objective"] - between, 2) / scale)


class _Totals(NamedTuple):
    sums: Sums
    centers: np.ndarray
    frame: Frame
    weight_scale: float


def _add_up(
    X: Any, U: ArrayLike, centers: ArrayLike, m: float, sample_weight: Any, wants_mean: bool
) -> _Totals:
    data = take_in(X, sample_weight)
    given, centers = Memberships(U, None, data.n_rows), np.asarray(centers, np.float64)
    if centers.shape != (given.n_clusters, data.n_features) or not np.isfinite(centers).all():
        raise ValueError(
            f"centers has shape {centers.shape}. Give {given.n_clusters}×{data.n_features} finite "
            "numbers: a row for each column of U."
        )
    if m is None or not 1 <= m < math.inf:
        raise ValueError(f"m={m!r} is not allowed. Give a finite number of at least 1.")
    data.dtype = np.promote_types(data.dtype, given.u.dtype)
    middle = np.sort(centers, axis=0)[len(centers) // 2].astype(data.dtype).astype(np.float64)
    shift = data.frame.shift if data.is_sparse else middle
    data.frame = frame = Frame(shift, math.frexp(np.abs(centers - shift).max())[1])
    points = Points(frame.enter(centers), data.dtype)

    def visit(tile: Tile, sums: Sums) -> None:
        tile.squared_distances(points)
        pulls, is_plain = tile.weights, data.weights is None and tile.empty is None
        tile.transpose_into(
            pulls, given.block(slice(tile.offset, tile.offset + tile.n), tile.dtype)
        )
        pulls **= float(m)
        if not is_plain:
            pulls *= tile.w
        sums.add("objective", float(np.vecdot(pulls, tile.d).sum(dtype=np.float64)))
        sums.add("weight", tile.n if is_plain else tile.w.sum(dtype=np.float64))
        if wants_mean:
            sums.add("pull", pulls.sum(axis=1, dtype=np.float64))
            tile.add_weighted_rows(tile.w[None], sums)

    with single_threaded_blas():
        sums = data.fold(visit, given.n_clusters)
    return _Totals(sums, frame.enter(centers), frame, data.weight_scale)
