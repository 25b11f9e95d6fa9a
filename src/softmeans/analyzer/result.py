"""A finished fit: its solution, its figures, and their form in a model file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from softmeans.analyzer.fit import Fit
from softmeans.analyzer.loop import Outcome
from softmeans.analyzer.search.selection import Selection
from softmeans.analyzer.solution import Solution
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.frame import Frame
from softmeans.engine.state import State

SELECTIONS = ("n_clusters_selection", "m_selection")
SELECTION_FIELDS = ("choice", "runner_up", "reason", "has_clusters")
FIGURES = ("centers", "objective", "objective_history", "converged", "sizes")


@dataclass(eq=False)
class Result:
    """In the data's units. `sizes` are the weights of the rows that carry each label."""

    solution: Solution
    centers: np.ndarray
    objective: float
    objective_history: np.ndarray
    converged: bool
    sizes: np.ndarray
    n_clusters_selection: Selection | None = None
    m_selection: Selection | None = None

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Stored models hold these names, so they never change."""
        frame, state = self.solution.frame, self.solution.state
        entries = {name: getattr(self, name) for name in FIGURES}
        entries |= {"frame.shift": frame.shift, "frame.exponent": frame.exponent}
        entries |= _within("clusters", state.clusters) | _within("shared", state.shared)
        for name in SELECTIONS:
            if (selection := getattr(self, name)) is not None:
                entries |= _within(name, {key: getattr(selection, key) for key in SELECTION_FIELDS})
                entries |= _within(f"{name}_table", selection.columns)
        return {name: np.array(value) for name, value in entries.items() if value is not None}

    @staticmethod
    def from_arrays(arrays: Mapping[str, np.ndarray], cycle: Cycle) -> "Result":
        entries: dict[str, Any] = {
            name: np.array(a) if np.ndim(a) else np.asarray(a).item() for name, a in arrays.items()
        }
        frame = Frame(entries["frame.shift"], entries["frame.exponent"], cycle.distance.unit_rows)
        state = State(_out_of("clusters", entries), _out_of("shared", entries))
        figures = {name: entries[name] for name in FIGURES}
        _check_shapes(state, frame, figures["centers"], cycle)
        for name in SELECTIONS:
            if found := _out_of(name, entries):
                values: dict[str, Any] = {key: found.get(key) for key in SELECTION_FIELDS}
                figures[name] = Selection(**values, columns=_out_of(f"{name}_table", entries))
        return Result(Solution(cycle, state, frame, figures["centers"].dtype), **figures)


def conclude(fit: Fit, outcome: Outcome, order: np.ndarray | None, labels: Any = None) -> Result:
    """Number the clusters, and take the last pass that makes the figures match the centers."""
    data, cycle, state = fit.data, fit.settings.cycle, outcome.state
    solution = Solution(
        cycle, state if order is None else state.renumbered(order), data.frame, data.dtype
    )
    centers = solution.centers()
    if cycle.distance.is_precomputed:
        centers = data.rows[solution.state.centers[:, 0].astype(np.intp)].astype(data.dtype)
    elif not cycle.center_rule.picks_rows:
        # From here on the centers are exactly the ones that the user sees.
        shown = solution.state.with_clusters(centers=data.frame.enter(centers))
        solution = replace(solution, state=shown)
    objective, sizes = solution.assess(data, labels)
    history = cycle.objective_in_data_units(np.array(outcome.objectives[1:]), data, state)
    history = np.append(history, objective)[: len(outcome.objectives)]
    selections = fit.n_clusters_selection, fit.m_selection
    return Result(solution, centers, objective, history, outcome.converged, sizes, *selections)


def by_coordinates(state: State) -> np.ndarray:
    """The clusters in the order of their centers. Coordinates that differ by rounding tie."""
    centers = state.centers
    if centers.shape[1] > 64:  # The first columns that vary decide, unless centers coincide.
        centers = centers[:, np.argsort(np.ptp(centers, axis=0) < 1e-6, kind="stable")[:64]]
    return np.lexsort(np.concatenate([centers.T[::-1], centers.T[::-1].round(6)]))


def as_numbered_before(state: State, before: np.ndarray) -> np.ndarray:
    """The order that keeps each cluster's number with the center nearest to where it was."""
    from scipy.optimize import linear_sum_assignment

    # The root makes one long move cheaper than a chain of short ones.
    return linear_sum_assignment(np.sqrt(cdist(before, state.centers)))[1]


def _within(group: str, entries: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{group}.{name}": value for name, value in entries.items()}


def _out_of(group: str, entries: Mapping[str, Any]) -> dict[str, Any]:
    prefix = f"{group}."
    return {n.removeprefix(prefix): value for n, value in entries.items() if n.startswith(prefix)}


def _check_shapes(state: State, frame: Frame, centers: np.ndarray, cycle: Cycle) -> None:
    """Kernels do not check bounds, so arrays from a damaged file must not reach them."""
    k, p = centers.shape
    wanted = {"covariances": (k, p, p), "priors": (k,), "omega": (k,), "medoid_indices": (k,)}
    rows = (k, 1 if cycle.distance.is_precomputed else p)
    is_sound = all(a.shape == wanted.get(name, rows) for name, a in state.clusters.items())
    is_sound &= (
        k * p > 0 and frame.shift.shape == (p,) and centers.dtype in (np.float32, np.float64)
    )
    is_sound &= ("m" in state.shared) == cycle.membership_rule.uses_m and state.m >= 1
    values = frame.shift, *state.clusters.values(), *state.shared.values()
    if not is_sound or any(np.isnan(value).any() for value in values):
        raise ValueError("the analyzer's arrays do not fit together")
