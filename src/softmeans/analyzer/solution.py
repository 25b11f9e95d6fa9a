"""What a fit has found, and everything that can be read from it for any rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data
from softmeans.engine.frame import Frame
from softmeans.engine.state import State, Sums
from softmeans.engine.threads import single_threaded_blas
from softmeans.engine.tile import Tile
from softmeans.parts.memberships.possibilistic import TypicalityRule


@dataclass(frozen=True, eq=False)
class Solution:
    """A state, with the parts, the frame and the precision that give it its meaning."""

    cycle: Cycle
    state: State
    frame: Frame
    dtype: np.dtype

    def centers(self) -> np.ndarray:
        """In the data's units."""
        medoids = self.state.clusters.get("medoids")
        centers = self.frame.leave(self.state.centers) if medoids is None else medoids
        return centers.astype(self.dtype)

    def learned(self) -> dict[str, Any]:
        """What the parts have learned besides, in the data's units."""
        return {
            name: value
            for part in self.cycle.parts
            for name, value in part.report(
                self.state, self.frame, self.cycle.distance.degree
            ).items()
        }

    def memberships(self, data: Data) -> Any:
        def read(tile: Tile, state: State) -> np.ndarray:
            self._assign(tile, state, wants_u=True)
            return tile.u

        return self._per_cluster(data, read, empty=1 / self.state.n_clusters)

    def distances(self, data: Data) -> Any:
        return self._per_cluster(data, self.cycle.distance.lengths, empty=np.nan)

    def typicalities(self, data: Data) -> Any:
        rule = cast(TypicalityRule, self.cycle.membership_rule)
        return self._per_cluster(data, rule.typicalities, empty=0)

    def labels(self, data: Data) -> Any:
        data, state = self._meet(data)

        def read(tile: Tile) -> np.ndarray:
            self._measure(tile, state)
            if not self.cycle.membership_rule.labels_by_distance:
                self._assign(tile, state, wants_u=True)
            return self._label(tile, state)

        with single_threaded_blas():
            return data.collect(read, state.n_clusters, (), np.int32)

    def assess(self, data: Data, labels: np.ndarray | None = None) -> tuple[float, np.ndarray]:
        """The objective and each cluster's weight, in one pass that may fill in `labels` too."""
        data, state = self._meet(data)
        wants_u = not self.cycle.membership_rule.labels_by_distance

        def visit(tile: Tile, sums: Sums) -> None:
            self._measure(tile, state)
            sums.add("objective", self._assign(tile, state, wants_u))
            found = self._label(tile, state)
            sums.add("sizes", tile.tally(found))
            if labels is not None:
                labels[tile.offset : tile.offset + tile.n] = found

        with single_threaded_blas():
            sums = data.fold(visit, state.n_clusters)
        objective = self.cycle.objective_in_data_units(sums["objective"], data, state)
        return objective, sums["sizes"] / data.weight_scale

    def _meet(self, data: Data) -> tuple[Data, State]:
        """The rows and the state in one frame."""
        if data.frame is self.frame:
            return data, self.state
        frame, state = self.frame, self.state
        if data.is_sparse and frame.shift.any():  # A shift would make the rows dense.
            frame = replace(frame, shift=np.zeros_like(frame.shift))
            state = state.with_clusters(centers=frame.enter(self.frame.leave(state.centers)))
        return replace(data, frame=frame, dtype=np.promote_types(data.dtype, self.dtype)), state

    def _per_cluster(
        self, data: Data, read: Callable[[Tile, State], np.ndarray], empty: float
    ) -> Any:
        data, state = self._meet(data)

        def produce(tile: Tile) -> np.ndarray:
            self._measure(tile, state)
            values = read(tile, state)
            if tile.empty is not None:
                values[:, tile.empty] = empty
            return values.T

        with single_threaded_blas():
            return data.collect(produce, state.n_clusters, (state.n_clusters,), data.dtype)

    def _measure(self, tile: Tile, state: State) -> None:
        if tile.coverage is not None:
            self.cycle.require("missing_values")
        self.cycle.distance.measure(tile, state)

    def _assign(self, tile: Tile, state: State, wants_u: bool) -> float:
        tile.wants_u = wants_u
        return self.cycle.membership_rule.assign(tile, state)

    def _label(self, tile: Tile, state: State) -> np.ndarray:
        labels = self.cycle.membership_rule.label(tile, state)
        if tile.empty is not None:
            labels[tile.empty] = -1
        return labels
