"""One pass over the data through four of the five parts: the paper's steps 2.2 to 2.5."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from softmeans.analyzer.shortcut import sweep_plainly
from softmeans.analyzer.vacancies import fill_vacancies
from softmeans.engine.data import Data, Visit
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.parts import Euclidean, InverseDistance, Means, Power
from softmeans.parts.base import CenterRule, Distance, Fuzzifier, MembershipRule, Part, Partition

CURES = {
    "missing_values": "take missing values (NaN). Fill them in, or remove those rows",
    "sparse_rows": "take a sparse matrix. Pass X.toarray(), or reduce it with TruncatedSVD",
    "streaming": "work on Dask data: it is not a sum, and needs all rows in one memory. "
    "Pass X.compute(), or a sample",
}


@dataclass(frozen=True)
class Cycle:
    """The four parts that repeat. A sweep enters the cycle at the distances."""

    fuzzifier: Fuzzifier
    center_rule: CenterRule
    distance: Distance
    membership_rule: MembershipRule

    def sweep(self, data: Data, state: State, watch: Visit | None = None) -> Sums:
        """Take every tile once around the cycle. `watch` gets to see its memberships."""
        wants_u = watch is not None or not self.allows("skipping_u")

        def visit(tile: Tile, sums: Sums) -> None:
            if self.is_plain and not wants_u and sweep_plainly(tile, state, sums):
                return  # The same steps, in one compiled call.
            tile.wants_u, tile.raised = wants_u, False
            self.distance.measure(tile, state)  # 2.4: rows and centers → d
            cost = self.membership_rule.assign(tile, state)  # 2.5: d → u and the cost
            self.fuzzifier.weigh(tile, state)  # 2.2: u → weights
            if watch is not None:
                watch(tile, sums)
            self.distance.reweigh(tile, state)
            for part in self.parts:  # 2.3: weighted rows → sums, the centers' among them
                part.gather(tile, state, sums)
            sums.add("objective", cost)
            # Partial distances scale a row's cost up, but not its pull. Steps lower this instead.
            is_whole = tile.coverage is None
            sums.add("descent", cost if is_whole else tile.total(tile.cost * tile.coverage))

        return data.fold(visit, state.n_clusters)

    def update(self, data: Data, state: State, sums: Sums, parts: tuple[Part, ...] = ()) -> State:
        """The rest of step 2.3: sums → centers, and whatever else the parts learn."""
        updated = self.center_rule.centers(state, sums, data, self.distance)
        if math.isnan(updated.centers.sum()):
            updated = fill_vacancies(updated, state, data, self.distance)
        for part in parts or self.parts:
            updated = part.update(updated, sums, data)
        return updated

    def enter_at(self, partition: Partition, data: Data, state: State) -> State:
        """Steps 2.2 and 2.3 alone, from given memberships."""
        parts = (self.fuzzifier, self.center_rule, self.distance)

        def visit(tile: Tile, sums: Sums) -> None:
            self.weigh(partition, tile, state)
            for part in parts:
                part.gather(tile, state, sums)

        return self.update(data, state, data.fold(visit, state.n_clusters), parts)

    def weigh(self, partition: Partition, tile: Tile, state: State) -> None:
        tile.raised = False
        partition.fill(tile)
        self.fuzzifier.weigh(tile, state)

    def objective_in_data_units(self, objective: Any, data: Data, state: State) -> Any:
        """Convert one objective, or an array of them."""
        objective = self.distance.objective_in_data_units(objective, state, data)
        if gain := self.membership_rule.log_gain(state):
            with np.errstate(divide="ignore"):
                objective = np.exp(np.log(objective) - gain)
        objective = objective / data.weight_scale
        return objective if np.ndim(objective) else float(objective)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return self.fuzzifier, self.center_rule, self.distance, self.membership_rule

    @cached_property
    def is_plain(self) -> bool:
        return self == PLAIN

    @cached_property
    def stages(self) -> tuple["Cycle", ...]:
        """The cycles that a fit converges with, one after the other."""
        first = self.membership_rule.first_stage
        return (self,) if first is None else (replace(self, membership_rule=first), self)

    @cached_property
    def _lacking(self) -> dict[str, Part]:
        return {t: part for part in self.parts for t, has in vars(part.traits).items() if not has}

    def allows(self, trait: str) -> bool:
        return trait not in self._lacking

    def require(self, trait: str) -> None:
        if not self.allows(trait):
            raise ValueError(f"The part {self._lacking[trait]!r} cannot {CURES[trait]}.")


PLAIN = Cycle(Power(), Means(), Euclidean(), InverseDistance())
