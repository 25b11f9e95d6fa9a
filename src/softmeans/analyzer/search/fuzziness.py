"""The choice of m: as near to 2 as keeps the clusters apart."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from softmeans.analyzer.search.selection import Selection
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.engine.view import View, top_eigenvalue

USUAL_M = 2.0
BLURRED = 0.9
# Shapes fit the noise, and so keep memberships apart even where all centers lie at the mean.
BLURRED_WITH_SHAPES = 0.7
# With no more features than this, the mean cannot attract the centers at the usual m.
FEW_FEATURES = 3
MOST_FITS = 8


class Blur(NamedTuple):
    """`overlap` is the largest cosine between two clusters' memberships, and `pair` has them."""

    objective: float
    overlap: float
    partition_coefficient: float
    pair: tuple[int, int]


def blur_of(cycle: Cycle, rows: Data, state: State) -> Blur:
    def add_products(tile: Tile, sums: Sums) -> None:
        tile.wants_u = True
        cycle.distance.measure(tile, state)
        sums.add("objective", cycle.membership_rule.assign(tile, state))
        sums.add("products", ((tile.u * tile.w) @ tile.u.T).astype(np.float64))

    sums = rows.fold(add_products, state.n_clusters)
    products = sums["products"]
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    cosines = products / lengths / lengths[:, None]
    cosines.flat[:: len(cosines) + 1] = 0
    first, second = sorted(divmod(int(cosines.argmax()), len(cosines)))
    objective = cycle.objective_in_data_units(sums["objective"], rows, state)
    sharpness = products.trace() / max(products.sum(), 1e-300)
    return Blur(objective, float(cosines[first, second]), float(sharpness), (first, second))


def blur_to_choose_by(cycle: Cycle, rows: Data, state: State) -> Blur:
    """On wide data, shapes can part clusters whose centers have collapsed. One shape must do."""
    blur, shapes = blur_of(cycle, rows, state), state.clusters.get("covariances")
    if shapes is None or rows.n_features <= FEW_FEATURES:
        return blur
    alike = state.with_clusters(covariances=np.repeat(shapes.mean(axis=0)[None], len(shapes), 0))
    return blur._replace(overlap=max(blur.overlap, blur_of(cycle, rows, alike).overlap))


def first_m(view: View) -> float:
    """Halfway to the m above which the mean attracts all centers (Yu, Cheng and Huang 2004)."""
    if view.points.shape[1] <= FEW_FEATURES:  # The eigenvalue below is at least 1/3.
        return USUAL_M
    centered = view.centered()
    squares = np.vecdot(centered, centered) + view.residuals
    weights = np.where(squares > 0, view.weights, 0)
    if not weights.any():
        return USUAL_M
    directions = centered / np.sqrt(np.where(squares > 0, squares, 1))[:, None]
    share = top_eigenvalue(directions, weights / weights.sum())
    return USUAL_M if share >= 1 / 3 else _above_one(share / (1 - 2 * share))


def ladder(m: float) -> Iterator[float]:
    while True:
        yield m
        m = _above_one(0.7 * (m - 1))


def blur_limit(cycle: Cycle) -> float:
    return BLURRED_WITH_SHAPES if cycle.distance.learns_shapes else BLURRED


def choose_m(
    top: float, blur_at: Callable[[float], Blur], limit: float, n_further: int = 0
) -> Selection:
    """Step down from `top` until no two clusters blur, and then `n_further` steps for the table."""
    tried: dict[float, Blur] = {}
    sharp: list[float] = []
    for m in ladder(top):
        tried[m] = blur_at(m)
        if sharp or tried[m].overlap < limit or len(tried) == MOST_FITS:
            sharp.append(m)
        if len(sharp) > n_further:
            break
    if sharp[0] == USUAL_M:
        reason = "The clusters stay apart at the usual m = 2."
    elif sharp[0] == top:
        reason = "The data is so wide that a larger m would draw the centers toward its mean."
    else:
        reason = "At each larger m that was tried, two clusters blurred into one."
    columns = {"m": np.array(list(tried))} | {
        name: np.array([getattr(blur, name) for blur in tried.values()])
        for name in ("objective", "overlap", "partition_coefficient")
    }
    return Selection(sharp[0], sharp[1] if n_further else None, reason, None, columns)


def _above_one(excess: float) -> float:
    """1 + excess, to two digits of the excess: a number that one can type again."""
    return round(1 + float(f"{max(excess, 1e-6):.2g}"), 8)
