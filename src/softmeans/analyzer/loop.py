"""The one loop: sweep and update, until the stop rule holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from softmeans.analyzer.extrapolation import Extrapolation
from softmeans.analyzer.progress import SILENT, Progress
from softmeans.analyzer.stopping import Round, StopRule
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data, Visit
from softmeans.engine.state import State


def iterate(
    cycle: Cycle,
    data: Data,
    state: State,
    watch: Visit | None = None,
    extrapolation: Extrapolation | None = None,
) -> Iterator[Round]:
    """Yield a round for each sweep. Where a guess raises the objective, the last one repeats."""
    kept = None
    while True:
        sums = cycle.sweep(data, state, watch)
        if kept is not None and state is not kept.updated and not kept.is_improved_by(sums, data):
            assert extrapolation is not None
            extrapolation.draw_back()
            state = kept.updated
            yield kept
            continue
        kept = Round(state, sums, cycle.update(data, state, sums))
        yield kept
        state = extrapolation.propose(state, kept.updated) if extrapolation else kept.updated


@dataclass(frozen=True, eq=False)
class Outcome:
    """Where a run ended. `objectives` has an entry for the state that each sweep began with."""

    state: State
    objectives: list[float]
    converged: bool
    extrapolation: Extrapolation | None


def converge(
    cycle: Cycle,
    data: Data,
    state: State,
    stop: StopRule,
    max_iter: int,
    extrapolation: Extrapolation | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    if not cycle.allows("extrapolation") or state.shared.get("m") == 1:
        extrapolation = None
    objectives, converged = [], False
    for latest in islice(iterate(cycle, data, state, stop.watch, extrapolation), max_iter):
        state = latest.updated
        objectives.append(latest.sums["objective"])
        converged = stop.holds(latest)
        progress.advance(stop.change)
        if converged:
            break
    return Outcome(state, objectives, converged, extrapolation)
