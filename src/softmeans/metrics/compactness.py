"""Indices that set the objective against how far apart the centers are."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from softmeans.engine.frame import Frame
from softmeans.engine.intake import take_in
from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import least_squared_gap, weighted_total
from softmeans.engine.kernels.power import raise_and_weigh
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.threads import single_threaded_blas
from softmeans.engine.tile import Tile, weighted_means
from softmeans.metrics.memberships import LARGEST, Memberships


def xie_beni(
    X: Any, U: ArrayLike, centers: ArrayLike, m: float = 2.0, *, sample_weight: Any = None
) -> float:
    """Return J / (n · the least squared gap between two centers). Lower is better.

    It is infinite if two centers coincide.
    """
    totals = _add_up(X, U, centers, m, sample_weight, wants_mean=False)
    if len(totals.centers) < 2:
        raise ValueError("U has 1 cluster. This index compares clusters, so give at least 2.")
    gap = least_squared_gap(totals.centers)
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
    framed_centers = frame.enter(centers)
    points = Points(framed_centers, data.dtype)

    def visit(tile: Tile, sums: Sums) -> None:
        tile.squared_distances(points)
        rows = slice(tile.offset, tile.offset + tile.n)
        tile.transpose_into(tile.u, given.u[rows])
        objective, weight = _add_costs(tile.u, float(m), tile.w, tile.d, tile.weights)
        if math.isnan(objective):
            given.block(rows)  # Names the value that is no membership.
        sums.add("objective", objective)
        sums.add("weight", weight)
        if wants_mean:
            sums.add("pull", tile.weights.sum(axis=1, dtype=np.float64))
            tile.add_weighted_rows(tile.w[None], sums)

    with single_threaded_blas():
        sums = data.fold(visit, given.n_clusters)
    return _Totals(sums, framed_centers, frame, data.weight_scale)


@kernel
def _add_costs(
    u: np.ndarray, m: float, w: np.ndarray, d: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    """Leave w·u^m. Return Σ w·u^m·d, or NaN if some u is out of range, and Σ w."""
    largest, objective, weight, n_bad = u.dtype.type(LARGEST), 0.0, 0.0, 0
    for j in range(len(u)):
        for i in range(len(w)):
            n_bad += not (u[j, i] >= 0) & (u[j, i] <= largest)
        raise_and_weigh(u[j : j + 1], m, w, weights[j : j + 1])
        objective += weighted_total(d[j], weights[j])
    for i in range(len(w)):
        weight += w[i]
    return np.nan if n_bad else objective, weight
