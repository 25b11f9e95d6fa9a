"""A fit taken apart into its half steps, for teaching and for looking into a run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from softmeans.analyzer.fit import Fit
from softmeans.analyzer.inputs import as_data
from softmeans.analyzer.loop import iterate
from softmeans.analyzer.solution import Solution
from softmeans.analyzer.stopping import NOISE, Round
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.parts.inits import Labels
from softmeans.parts.memberships.entropy import Likelihood


@dataclass(frozen=True, eq=False)
class Step:
    """How things stand after one half step. Its arrays are read-only.

    Attributes
    ----------
    updated : {"memberships", "centers"}
        What this half step changed.
    iteration : int
        From 1. The centers of a starting partition have 0.
    centers : ndarray of shape (n_clusters, n_features)
    memberships : ndarray of shape (n_samples, n_clusters)
    objective : float
        J of these memberships with these centers.
    learned : mapping
        What the parts have learned so far, such as ``"covariances"``.
    """

    updated: Literal["memberships", "centers"]
    iteration: int
    centers: np.ndarray
    memberships: np.ndarray = field(repr=False)
    objective: float
    learned: Mapping[str, Any]
    _solution: Solution = field(repr=False)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the memberships that any rows would get from this step's centers."""
        return self._solution.memberships(self._rows(X))

    def transform(self, X: Any) -> np.ndarray:
        """Return the distances from any rows to this step's centers."""
        return self._solution.distances(self._rows(X))

    def typicalities(self, X: Any) -> np.ndarray:
        """Return any rows' typicalities, in the second stage of a possibilistic fit."""
        if "omega" not in self.learned:
            raise ValueError('Only a step with "omega" in `learned` has typicalities.')
        return self._solution.typicalities(self._rows(X))

    def _rows(self, X: Any) -> Data:
        data, width = as_data(X, None, self._solution.cycle, None), len(self._solution.frame.shift)
        if data.n_features != width:
            raise ValueError(f"X has {data.n_features} features. Give {width}, as in the steps.")
        return data


def half_steps(fit: Fit) -> Iterator[Step]:
    data, settings = fit.data, fit.settings
    trial = fit.choose_start()
    state, partition = trial.state, trial.start.partition
    if partition is not None and not isinstance(partition, Labels) and trial.start.rows is data:

        def keep_partition(tile: Tile, sums: Sums) -> None:
            fit.cycle.weigh(partition, tile, state)
            _keep(tile, sums)

        kept = data.fold(keep_partition, state.n_clusters)
        objective = _moved_objective(fit.cycle, data, kept, state, rest=0)
        yield _record("centers", 0, fit.cycle, data, state, _memberships(kept), objective)

    count = 0
    for cycle in settings.cycle.stages:
        if cycle is not fit.cycle:
            state = cycle.membership_rule.prepare(state, fit.context)
        stop = settings.stop(cycle, data, settings.tol)

        def watch(tile: Tile, sums: Sums, also: Any = stop.watch) -> None:
            _keep(tile, sums)
            sums.add("weighted d", _weighted_d(tile.weights, tile))
            if also is not None:
                also(tile, sums)

        for latest in islice(iterate(cycle, data, state, watch), settings.max_iter):
            count, state = count + 1, latest.updated
            yield from _two_halves(count, cycle, data, latest)
            if stop.holds(latest):
                break


def _two_halves(count: int, cycle: Cycle, data: Data, latest: Round) -> Iterator[Step]:
    sums, memberships = latest.sums, _memberships(latest.sums)
    yield _record("memberships", count, cycle, data, latest.state, memberships, sums["objective"])
    rest = sums["objective"] - sums["weighted d"]
    if abs(rest) <= 4 * NOISE[data.dtype.itemsize] * abs(sums["objective"]):
        rest = 0
    objective = _moved_objective(cycle, data, sums, latest.updated, rest)
    yield _record("centers", count, cycle, data, latest.updated, memberships, objective)


def _moved_objective(cycle: Cycle, data: Data, kept: Sums, state: State, rest: float) -> float:
    """J of the kept memberships at new centers: Σ weight·d, and a variant's own term, `rest`."""
    if isinstance(cycle.membership_rule, Likelihood):  # Its cost has no memberships in it.
        return float(cycle.sweep(data, state)["objective"])
    weights = dict(kept["kept weights"])

    def add_up(tile: Tile, sums: Sums) -> None:
        cycle.distance.measure(tile, state)
        sums.add("weighted d", _weighted_d(weights[tile.offset], tile))

    return float(data.fold(add_up, state.n_clusters)["weighted d"] + rest)


def _weighted_d(weights: np.ndarray, tile: Tile) -> float:
    return float(np.einsum("ji,ji->", weights, tile.d, dtype=np.float64))


def _keep(tile: Tile, sums: Sums) -> None:
    u = tile.u.T.copy()
    if tile.empty is not None:
        u[tile.empty] = 1 / tile.n_clusters
    sums.add("kept u", [u])
    sums.add("kept weights", [(tile.offset, tile.weights.copy())])


def _memberships(kept: Sums) -> np.ndarray:
    return _frozen(np.concatenate(kept["kept u"]))


def _record(
    updated: Any,
    count: int,
    cycle: Cycle,
    data: Data,
    state: State,
    memberships: np.ndarray,
    objective: float,
) -> Step:
    solution = Solution(cycle, state, data.frame, data.dtype)
    learned = MappingProxyType({name: _frozen(v) for name, v in solution.learned().items()})
    objective = cycle.objective_in_data_units(objective, data, state)
    centers = _frozen(solution.centers())
    return Step(updated, count, centers, memberships, objective, learned, solution)


def _frozen(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return value
