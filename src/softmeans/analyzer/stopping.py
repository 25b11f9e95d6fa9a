"""When to stop: the change is small, no larger than the one before, and not that of a saddle."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from softmeans.analyzer.spacing import NEARLY_EQUAL, least_gap, typical_distance
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data, Visit
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile

# Differences below this many units in the last place are noise from adding up a tile.
NOISE = {4: 16 * 2.0**-23, 8: 16 * 2.0**-52}
SLACK = 5


class Round(NamedTuple):
    """A state, the sums of a sweep with it, and the state that they lead to."""

    state: State
    sums: Sums
    updated: State

    def is_improved_by(self, later: Sums, data: Data) -> bool:
        slack = NOISE[data.dtype.itemsize] / 4 * abs(self.sums["descent"])
        return bool(later["descent"] <= self.sums["descent"] + slack)


class StopRule(ABC):
    """Follows one run. With `tol=0` it never holds."""

    default_tol = 1e-4
    watch: Visit | None = None

    def __init__(self, cycle: Cycle, data: Data, tol: float | None = None) -> None:
        self.data = data
        self.tol = self.default_tol if tol is None else tol
        self._is_default = tol is None
        self.jumps = cycle.center_rule.picks_rows
        self.noise = NOISE[data.dtype.itemsize]
        self.change = math.nan
        self._last: Round | None = None

    def holds(self, latest: Round) -> bool:
        if not self.tol or latest is self._last:
            return False
        before, self.change = self.change, self.measure(latest, self._last)
        self._last = latest
        # Where the change falls a hundredfold in one sweep, the next would only confirm it.
        slack = SLACK if self._is_default and self.change <= before / 100 else 1
        if not (self.change == 0 or (self.change <= slack * self.tol and self.change <= before)):
            return False
        return self.jumps or self._is_at_rest(latest)

    @abstractmethod
    def measure(self, latest: Round, last: Round | None) -> float:
        """The relative change."""

    def _is_at_rest(self, latest: Round) -> bool:
        """Centers that nearly coincide may be parting, in steps as small as their gap."""
        typical, gap = typical_distance(self.data, latest.updated), least_gap(latest.updated)
        if gap >= NEARLY_EQUAL * typical:
            return True
        return self._movement(latest) <= min(self.tol, 1e-4) * max(gap, 1e-3 * typical)

    def _movement(self, latest: Round) -> float:
        """The longest way that a center went, beyond what rounding explains."""
        after = latest.updated.centers
        shifts = after - latest.state.centers
        squares = np.vecdot(shifts, shifts) - self.noise**2 * np.vecdot(after, after)
        return math.sqrt(max(squares.max(), 0))


class CentersSettle(StopRule):
    """The centers' movement, against the typical distance from a row to its nearest center."""

    _unit = 0.0

    def measure(self, latest: Round, last: Round | None) -> float:
        if self.jumps:
            return float(not np.array_equal(latest.state.centers, latest.updated.centers))
        movement = self._movement(latest)
        # The typical distance is measured anew only when the end is near.
        if not self._unit or movement <= SLACK * self.tol * self._unit:
            self._unit = typical_distance(self.data, latest.updated)
        return 0.0 if movement <= self.noise * self._unit else movement / self._unit

    def holds(self, latest: Round) -> bool:
        # What else the parts learn has had no say in the first sweep.
        is_too_early = self._last is None and len(latest.state.clusters) > 1 and not self.jumps
        return super().holds(latest) and not is_too_early


class CostSettles(StopRule):
    """The paper's rule. Near an optimum the cost changes with the square of the movement."""

    default_tol = 1e-9

    def measure(self, latest: Round, last: Round | None) -> float:
        if last is None:
            return math.nan
        cost, before = latest.sums["objective"], last.sums["objective"]
        return 0.0 if cost == before else abs(cost - before) / max(abs(cost), abs(before))


class MembershipsSettle(StopRule):
    """The largest change in a membership. It keeps all n×k of them."""

    def __init__(self, cycle: Cycle, data: Data, tol: float | None = None) -> None:
        super().__init__(cycle, data, tol)
        self._memberships: dict[int, np.ndarray] = {}
        self.watch = self._compare

    def _compare(self, tile: Tile, sums: Sums) -> None:
        before = self._memberships.get(tile.offset, np.nan)
        sums.add("changes", [np.abs(tile.u - before).max(initial=0, where=tile.w > 0)])
        self._memberships[tile.offset] = tile.u.copy()

    def measure(self, latest: Round, last: Round | None) -> float:
        change = float(np.max(latest.sums["changes"]))
        return 0.0 if change <= self.noise else change


STOP_RULES: dict[str, type[StopRule]] = {
    "centers": CentersSettle,
    "cost": CostSettles,
    "memberships": MembershipsSettle,
}
