"""`cmeans` and `cmeans_predict` as scikit-fuzzy has them: changing the import is the whole move.

As there, data is features × samples, and memberships are clusters × samples.
"""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmeans.analyzer.fit import Fit
from softmeans.analyzer.inputs import as_data, ready_to_fit
from softmeans.analyzer.loop import Outcome, iterate
from softmeans.analyzer.presets import FuzzyCMeans
from softmeans.analyzer.settings import settings_of, whole_number
from softmeans.analyzer.solution import Solution
from softmeans.analyzer.stopping import CentersSettle
from softmeans.analyzer.sweep import PLAIN, Cycle
from softmeans.analyzer.verdict import warn_if_merged
from softmeans.engine.data import Data
from softmeans.engine.intake import DOUBLE
from softmeans.engine.jit import kernel
from softmeans.engine.state import State, Sums
from softmeans.engine.survey import census, with_own_frame
from softmeans.engine.threads import single_threaded_blas
from softmeans.engine.tile import Tile
from softmeans.parts import GivenCenters, GivenPartition, Metric
from softmeans.parts.context import Context

__all__ = ["cmeans", "cmeans_predict"]


def cmeans(
    data: ArrayLike,
    c: int,
    m: float,
    error: float,
    maxiter: int,
    metric: Any = "euclidean",
    init: ArrayLike | None = None,
    seed: int | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int, float]:
    """Run fuzzy c-means from a random or given partition.

    Parameters
    ----------
    data : array of shape (n_features, n_samples)
    c : int
        The number of clusters.
    m : float
    error : float
        Stop when the Frobenius norm of the change in memberships is below this.
    maxiter : int
    metric : str or function, default="euclidean"
        Any metric of `scipy.spatial.distance.cdist`. It is squared, and centers are means.
    init : array of shape (c, n_samples), optional
    seed : int, optional
        Without it, the start is drawn from NumPy's global generator.

    Returns
    -------
    cntr, u, u0, d, jm, p, fpc
        The centers, the final and the first memberships, the distances, the objective in each
        iteration, the number of iterations, and the partition coefficient.
    """
    settings = settings_of(FuzzyCMeans(c, m=m, tol=max(error, 0), random_state=0))
    (cycle, rows), maxiter = _cycle_and_rows(data, metric), _as_count(maxiter)
    with single_threaded_blas():
        fit = Fit(replace(settings, cycle=cycle), ready_to_fit(rows, cycle))
        run = _Run(cycle, fit.context, m, error, init, seed)
        # Where scikit-fuzzy's u^m underflows, u is so flat that its change proves nothing.
        centers = CentersSettle(cycle, fit.data) if m * math.log(c) > 500 else None
        for latest in islice(iterate(cycle, fit.data, fit.begin(run.start, m), run.watch), maxiter):
            converged = run.has_settled(latest.sums, latest.state)
            if converged := converged and (centers is None or centers.holds(latest)):
                break
        warn_if_merged(fit, Outcome(latest.state, run.jm, converged, None), latest.state, depth=1)
    return fit.data.frame.leave(latest.state.centers), *run.results(latest.state)


def cmeans_predict(
    test_data: ArrayLike,
    cntr_trained: ArrayLike,
    m: float,
    error: float,
    maxiter: int,
    metric: Any = "euclidean",
    init: ArrayLike | None = None,
    seed: int | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int, float]:
    """Give new samples their memberships in trained clusters.

    `cntr_trained` are the centers from `cmeans`, which describes the other parameters.

    Returns
    -------
    u, u0, d, jm, p, fpc
    """
    settings_of(FuzzyCMeans(m=m, tol=max(error, 0)))
    (cycle, rows), maxiter = _cycle_and_rows(test_data, metric), _as_count(maxiter)
    if np.shape(cntr_trained)[1:] != (rows.n_features,):
        raise ValueError(
            f"cntr_trained has shape {np.shape(cntr_trained)}, but test_data has "
            f"{rows.n_features} features. Give test_data as features × samples."
        )
    trained = GivenCenters(cntr_trained)
    with single_threaded_blas():
        rows = with_own_frame(rows, cycle.allows("shifted"), scales=False)
        if census(rows).has_partial_rows:
            cycle.require("missing_values")
        context = Context(rows, cycle.distance, trained.n_clusters, seed=0)
        centers: Any = trained.start(context, trained.n_clusters).centers
        state = State({"centers": centers}, {"m": m})
        run = _Run(cycle, context, m, error, init, seed)
        for _ in range(min(maxiter, 2)):
            if run.has_settled(cycle.sweep(rows, state, run.watch), state):
                break
        else:  # With fixed centers, every later iteration is the same.
            run.jm += run.jm[-1:] * (maxiter - 2)
    return run.results(state)


def _as_count(maxiter: Any) -> int:
    """scikit-fuzzy takes 1e3 and infinity too."""
    if isinstance(maxiter, float | np.floating) and maxiter > 0:
        maxiter = math.ceil(min(float(maxiter), 2**31))
    return whole_number("maxiter", maxiter, least=1)


def _cycle_and_rows(data: Any, metric: Any) -> tuple[Cycle, Data]:
    rows = as_data(data.T if hasattr(data, "T") else np.transpose(data), None, PLAIN, None)
    rows.dtype = DOUBLE
    if isinstance(metric, str) and metric == "euclidean":
        return PLAIN, rows
    return replace(PLAIN, distance=_SquaredMetric(metric, rows)), rows


class _Run:
    """Keeps the memberships of the iteration before, which the stop rule and `jm` refer to."""

    def __init__(
        self,
        cycle: Cycle,
        context: Context,
        m: float,
        error: float,
        init: ArrayLike | None,
        seed: int | None,
    ) -> None:
        self.cycle, self.data, self.error = cycle, context.data, error
        shape = context.n_clusters, self.data.n_rows
        if init is None:
            generator: Any = np.random if seed is None else np.random.RandomState(seed)
            init = generator.rand(*shape)
            init /= init.sum(axis=0)
        self.u0 = np.asarray(init)
        if self.u0.shape != shape:
            raise ValueError(f"init has shape {self.u0.shape}. Give memberships of shape {shape}.")
        self.start = GivenPartition(self.u0.T).start(context, context.n_clusters)
        self.u, self.weights = np.array(self.u0, np.float64, order="C"), np.empty(shape)
        self.jm: list[float] = []
        state = State({"centers": np.empty((shape[0], 0))}, {"m": m})

        def weigh(tile: Tile, _: Sums) -> None:
            assert self.start.partition is not None
            cycle.weigh(self.start.partition, tile, state)
            self.weights[:, tile.offset : tile.offset + tile.n] = tile.weights

        self.data.fold(weigh, context.n_clusters)

    def watch(self, tile: Tile, sums: Sums) -> None:
        if tile.empty is not None:
            tile.u[:, tile.empty] = 1 / tile.n_clusters
        change, jm = _exchange(tile.u, tile.weights, tile.d, self.u, self.weights, tile.offset)
        sums.add("change", change)
        sums.add("jm", jm)

    def has_settled(self, sums: Sums, state: State) -> bool:
        self.jm.append(self.cycle.objective_in_data_units(sums["jm"], self.data, state))
        return math.sqrt(sums["change"]) < self.error

    def results(
        self, state: State
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int, float]:
        d = Solution(self.cycle, state, self.data.frame, DOUBLE).distances(self.data).T
        fpc = np.vdot(self.u, self.u) / self.data.n_rows
        return self.u, self.u0, d, np.array(self.jm), len(self.jm), fpc


@kernel
def _exchange(
    u: np.ndarray,
    weights: np.ndarray,
    d: np.ndarray,
    all_u: np.ndarray,
    all_weights: np.ndarray,
    offset: int,
) -> tuple[float, float]:
    """Store a tile's u and weights. Return Σ (change in u)², and Σ old weight · new d."""
    change = jm = 0.0
    for j in range(len(u)):
        old_u, old_weights = all_u[j][offset:], all_weights[j][offset:]
        for i in range(u.shape[1]):
            change += (u[j, i] - old_u[i]) ** 2
            jm += old_weights[i] * d[j, i]
            old_u[i], old_weights[i] = u[j, i], weights[j, i]
    return change, jm


@dataclass(frozen=True, eq=False)
class _SquaredMetric(Metric):
    data: Any = None

    def __repr__(self) -> str:
        return f"metric={self.metric!r}"

    def measure(self, tile: Tile, state: State) -> None:
        # scikit-fuzzy leaves the variances to `cdist`, which takes them from rows and centers.
        settings = state.derived("settings", lambda: self._settings_at(state.centers))
        np.square(self._between(state.centers, tile.raw, settings), out=tile.d)

    def _settings_at(self, centers: np.ndarray) -> dict[str, np.ndarray]:
        if self.metric not in ("seuclidean", "mahalanobis"):
            return {}
        return self._settings(self.data.like(np.vstack([self.data.rows, centers]), None))

    def lengths(self, tile: Tile, state: State) -> np.ndarray:
        return np.sqrt(tile.d)
