"""Anderson's method: guess where the iteration is heading from its last few steps."""

import numpy as np
from scipy.linalg.lapack import dposv

from softmeans.engine.state import State

MEMORY = 5


class Extrapolation:
    """Remembers how the plain step changed from one sweep to the next."""

    def __init__(self) -> None:
        self._count = 0
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._stretch = 1.0

    def forget(self) -> None:
        self._count, self._last, self._stretch = 0, None, 1.0

    def change_data(self) -> None:
        """A sample's steps bend as the data's do, so only the last point is of no use."""
        self._last = None

    def propose(self, state: State, updated: State) -> State:
        """A state that should be better than `updated`, the plain step from `state`."""
        target = _flatten(updated)
        step = target - _flatten(state)
        with np.errstate(all="ignore"):
            self._remember(step, target)
            if not self._count:
                return updated
            steps, targets = self._changes[:, : min(self._count, MEMORY)]
            _, mix, failed = dposv(steps @ steps.T * _RIDGES[len(steps)], steps @ step)
            correction = mix @ targets
            if not failed and abs(ahead := step @ correction) < np.inf and ahead < step @ step:
                self._stretch = 1.0
                return _like(updated, target - correction)
        # Going backward would lead onto a saddle. Leave it, with ever longer strides.
        self._stretch = min(2 * self._stretch, 16)
        return _like(updated, target + (self._stretch - 1) * step)

    def _remember(self, step: np.ndarray, target: np.ndarray) -> None:
        if self._last is not None:
            if not self._count:
                self._changes = np.empty((2, MEMORY, len(step)))
            slot = self._count % MEMORY
            np.subtract(step, self._last[0], out=self._changes[0, slot])
            np.subtract(target, self._last[1], out=self._changes[1, slot])
            self._count += 1
        self._last = step, target


_RIDGES = [1 + 1e-9 * np.eye(size) for size in range(MEMORY + 1)]


def _flatten(state: State) -> np.ndarray:
    if len(state.clusters) == 1:
        return state.centers.ravel()
    return np.concatenate([array.ravel() for array in state.clusters.values()])


def _like(state: State, values: np.ndarray) -> State:
    arrays, at = {}, 0
    for name, array in state.clusters.items():
        arrays[name] = values[at : at + array.size].reshape(array.shape)
        at += array.size
    return State(arrays, state.shared)
