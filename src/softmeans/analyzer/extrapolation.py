"""Guess where the iteration is heading from its last steps.

A plain step is a scaled gradient of the objective, so L-BFGS applies. Unlike Anderson's method
it always points downhill, so it leaves saddles and follows curved valleys.
"""

import numpy as np

from softmeans.engine.jit import kernel
from softmeans.engine.state import State

MOST_STEPS = 16
FEWEST_STEPS = 3
MOST_VALUES = 1_000_000


class Extrapolation:
    """Remembers the last moves, and how each of them bent the plain step."""

    def __init__(self) -> None:
        self._count = 0
        self._units: dict[str, float] = {}
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._history: np.ndarray | None = None
        self._reach = self._taken = 10.0  # How many plain steps a guess may add.

    def draw_back(self) -> None:
        self._reach = max(self._taken / 4, 1.0)

    def change_data(self) -> None:
        """A sample's steps bend as the data's do, so only the last point is of no use."""
        self._last = None

    def propose(self, state: State, updated: State) -> State:
        """A state that should be better than `updated`, the plain step from `state`."""
        here, target = self._flatten(state), self._flatten(updated)
        step = target - here
        if self._history is None:
            depth = min(max(MOST_VALUES // len(step), FEWEST_STEPS), MOST_STEPS)
            self._history = np.empty((2, depth, len(step)))
        last, self._last = self._last or (here, step), (here, step)
        extra = np.empty(len(step))
        self._count, length = _beyond(here, step, *last, self._history, self._count, extra)
        if not 0 < length < np.inf:
            return updated
        self._taken = min(length, self._reach)
        if length > self._reach:
            extra *= self._reach / length
            self._reach *= 3
        return self._like(updated, target + extra)

    def _flatten(self, state: State) -> np.ndarray:
        """Centers and covariances have different units, so each is measured against its size."""
        if len(state.clusters) == 1:
            return state.centers.ravel()
        if not self._units:
            self._units = {name: np.abs(a).mean() or 1.0 for name, a in state.clusters.items()}
        return np.concatenate([a.ravel() / self._units[name] for name, a in state.clusters.items()])

    def _like(self, state: State, values: np.ndarray) -> State:
        arrays, at = {}, 0
        for name, array in state.clusters.items():
            arrays[name] = values[at : at + array.size].reshape(array.shape)
            arrays[name] *= self._units.get(name, 1)
            at += array.size
        return State(arrays, state.shared)


@kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _beyond(
    here: np.ndarray,
    step: np.ndarray,
    last_place: np.ndarray,
    last_step: np.ndarray,
    history: np.ndarray,
    count: int,
    jump: np.ndarray,
) -> tuple[int, float]:
    """Note the latest move, and leave what to add to the step. Return the count and its length."""
    moves, bends, depth, size = history[0], history[1], history.shape[1], len(step)
    curvature = 0.0
    for i in range(size):
        curvature += (here[i] - last_place[i]) * (last_step[i] - step[i])
    if curvature > 0:
        for i in range(size):
            moves[count % depth, i] = here[i] - last_place[i]
            bends[count % depth, i] = last_step[i] - step[i]
        count += 1

    shares, curvatures = np.empty(depth), np.empty(depth)
    for i in range(size):
        jump[i] = step[i]
    stretch = 1.0
    for past in range(count - 1, max(count - depth, 0) - 1, -1):
        at = past % depth
        curvatures[at] = _dot(moves[at], bends[at])
        shares[at] = _dot(moves[at], jump) / curvatures[at]
        if past == count - 1:
            stretch = max(curvatures[at] / _dot(bends[at], bends[at]), 1.0)
        for i in range(size):
            jump[i] -= shares[at] * bends[at, i]
    for i in range(size):
        jump[i] *= stretch
    for past in range(max(count - depth, 0), count):
        at = past % depth
        share = shares[at] - _dot(bends[at], jump) / curvatures[at]
        for i in range(size):
            jump[i] += share * moves[at, i]

    for i in range(size):
        jump[i] -= step[i]
        if not curvature > 0:  # The objective is concave here, so go on as before, but faster.
            jump[i] += 2 * (here[i] - last_place[i])
    return count, np.sqrt(_dot(jump, jump) / _dot(step, step))
