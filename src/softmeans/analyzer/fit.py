"""One fit from beginning to end: choose k, the start and m, then converge stage by stage."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from softmeans.analyzer.extrapolation import Extrapolation
from softmeans.analyzer.loop import Outcome, converge
from softmeans.analyzer.progress import SILENT, Progress
from softmeans.analyzer.search.fuzziness import (
    USUAL_M,
    Blur,
    blur_limit,
    blur_to_choose_by,
    choose_m,
    first_m,
)
from softmeans.analyzer.search.n_clusters import choose_n_clusters
from softmeans.analyzer.search.selection import Selection
from softmeans.analyzer.search.start import Search
from softmeans.analyzer.settings import Settings
from softmeans.analyzer.stopping import CentersSettle, MembershipsSettle
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data
from softmeans.engine.state import State
from softmeans.engine.survey import census, has_distinct_rows
from softmeans.parts.base import Start
from softmeans.parts.context import Context


class Effort(NamedTuple):
    """How far a run on a sample goes."""

    tol: float
    max_iter: int


FULL = Effort(3e-4, 100)
RACE = Effort(2e-2, 12)
RACE_OF_MEDOIDS = Effort(2e-2, 3)  # They never settle by a tolerance, only by standing still.
CALIBRATION = Effort(1e-5, 20)


@dataclass(frozen=True, eq=False)
class Trial:
    """A start, the state that it gives, and where that led on the stage sample, if it was run."""

    start: Start
    state: State
    outcome: Outcome | None = None


class Fit:
    """The work of fitting some data, with what it finds out on the way."""

    def __init__(self, settings: Settings, data: Data, progress: Progress = SILENT) -> None:
        self.settings, self.data, self.progress = settings, data, progress
        self.cycle = settings.cycle.stages[0]
        self.n_clusters_selection: Selection | None = None
        self.m_selection: Selection | None = None
        if settings.stop is MembershipsSettle and not data.is_local:
            raise ValueError(
                'stop="memberships" keeps all memberships in one memory, so it cannot work on '
                'Dask data. Use stop="centers".'
            )
        k = settings.n_clusters
        if k is None:
            self.n_clusters_selection = choose_n_clusters(self.cycle, data, settings.seed, progress)
            k = self.n_clusters_selection.choice
        _require_rows(data, k)
        self.n_clusters = k
        self.has_distinct_rows = has_distinct_rows(data, k)
        favor_far_rows = not self.cycle.membership_rule.expects_outliers
        self.context = Context(data, self.cycle.distance, k, settings.seed, favor_far_rows)

    def run(self, rivals: Iterable[Start] = ()) -> Outcome:
        """Converge on all rows. `rivals` compete with the starts that `init` gives."""
        trial = self.choose_start(rivals)
        outcome = self._finish(self.cycle, trial.state, trial.outcome)
        for stage in self.settings.cycle.stages[1:]:
            later = self._finish(stage, stage.membership_rule.prepare(outcome.state, self.context))
            outcome = replace(later, converged=later.converged and outcome.converged)
        return outcome

    def choose_start(self, rivals: Iterable[Start] = (), n_further_m: int = 0) -> Trial:
        """Settle m, and the best of the starts at that m."""
        settings = self.settings
        self.progress.begin("Searching for a start")
        starts = list(rivals)
        for _ in range(settings.n_init):
            starts += settings.init.starts(self.context, self.n_clusters)
        if not settings.chooses_m:
            if len(starts) == 1:
                return Trial(starts[0], self.begin(starts[0], settings.m))
            return self._best(starts, settings.m)

        trials = {}

        def blur_at(m: float) -> Blur:
            trials[m] = trial = self._best(starts, m)
            assert trial.outcome is not None
            blur = blur_to_choose_by(self.cycle, self.context.sample, trial.outcome.state)
            return blur if self.has_distinct_rows else blur._replace(overlap=0)

        top = first_m(self.context.view) if self.n_clusters > 1 else USUAL_M
        self.m_selection = choose_m(top, blur_at, blur_limit(self.cycle), n_further_m)
        return trials[self.m_selection.choice]

    def begin(self, start: Start, m: float | None, *, calibrates: bool = True) -> State:
        """The state before the first sweep."""
        cycle, context = self.cycle, self.context
        centers = start.centers
        if centers is None:
            centers = cycle.distance.centers_at(np.zeros((self.n_clusters, self.data.n_features)))
        state = State({"centers": centers}, {} if m is None else {"m": m})
        for part in (cycle.fuzzifier, cycle.center_rule, cycle.distance):
            state = part.prepare(state, context)
        if start.partition is not None:
            state = cycle.enter_at(start.partition, start.rows or self.data, state)
        if calibrates and cycle.membership_rule.n_calibrations:
            return state.with_shared(**self._calibrated(m).shared)
        return cycle.membership_rule.prepare(state, context)

    def on_sample(self, cycle: Cycle, rows: Data, state: State, effort: Effort = FULL) -> Outcome:
        stop = CentersSettle(cycle, rows, effort.tol)
        return converge(cycle, rows, state, stop, effort.max_iter, Extrapolation())

    @cached_property
    def scouted(self) -> Start:
        return Search().start(self.context, self.n_clusters)

    def _calibrated(self, m: float | None) -> State:
        """A scale that was left unset is taken at good centers, whatever the start."""

        def calibrate() -> State:
            rule, rows = self.cycle.membership_rule, self.context.sample
            state = self.begin(self.scouted, m, calibrates=False)
            for _ in range(rule.n_calibrations - 1):
                settled = self.on_sample(self.cycle, rows, state, CALIBRATION).state
                state = rule.prepare(settled, self.context)
            return state

        return self.data.remember(("calibrated", m), calibrate)

    def _best(self, starts: list[Start], m: float | None) -> Trial:
        """The start that ends lowest."""
        trials = [Trial(start, self.begin(start, m)) for start in starts]
        if len(trials) > 1 and self.settings.n_init == 1:
            trials = [self._race(trials)]
        return _lowest([replace(t, outcome=self._try(self.cycle, t.state)) for t in trials])

    def _race(self, trials: list[Trial]) -> Trial:
        """A few sweeps on the sample tell layouts apart. If allowed, the winner keeps its lead."""
        effort = RACE_OF_MEDOIDS if self.cycle.center_rule.picks_rows else RACE
        run = partial(self.on_sample, self.cycle, self.context.stage_sample, effort=effort)
        winner = _lowest([replace(trial, outcome=run(trial.state)) for trial in trials])
        if winner.outcome and self.settings.accelerate and self.settings.max_iter > 0:
            return replace(winner, state=winner.outcome.state)
        return winner

    def _try(self, cycle: Cycle, state: State) -> Outcome:
        """Converge on the stage sample. If that is all the data, this is the fit itself."""
        rows = self.context.stage_sample
        if rows is self.data:
            return self._converge(cycle, state)
        self.progress.advance()
        return self.on_sample(cycle, rows, state)

    def _finish(self, cycle: Cycle, state: State, tried: Outcome | None = None) -> Outcome:
        settings = self.settings
        # A sample could lead k-means to another optimum than Lloyd's from the given start.
        is_lloyd = settings.m == 1 and not settings.init.is_drawn
        goes_by_sample = settings.accelerate and settings.max_iter > 0 and not is_lloyd
        if goes_by_sample and tried is None:
            tried = self._try(cycle, state)
        if tried is not None and self.context.stage_sample is self.data:
            return tried
        if tried is None or not goes_by_sample:
            return self._converge(cycle, state)
        if tried.extrapolation:
            tried.extrapolation.change_data()
        return self._converge(cycle, tried.state, tried.extrapolation)

    def _converge(self, cycle: Cycle, state: State, known: Extrapolation | None = None) -> Outcome:
        settings = self.settings
        self.progress.begin("Sweeping all rows")
        stop = settings.stop(cycle, self.data, settings.tol)
        extrapolation = (known or Extrapolation()) if settings.accelerate else None
        return converge(
            cycle, self.data, state, stop, settings.max_iter, extrapolation, self.progress
        )


def _lowest(trials: list[Trial]) -> Trial:
    """The first that is lowest. Runs to one optimum differ by rounding, which must not decide."""
    costs = [t.outcome.objectives[-1] if t.outcome and t.outcome.objectives else 0 for t in trials]
    bound = min(costs) + 1e-7 * abs(min(costs))
    return trials[int(np.argmax(np.less_equal(costs, bound)))] if len(trials) > 1 else trials[0]


def _require_rows(data: Data, n_clusters: int) -> None:
    n_rows = census(data).n_rows
    if n_clusters > n_rows:
        cure = f"Ask for at most {n_rows}."
        if data.n_features >= max(n_clusters, 3 * data.n_rows):
            cure = f"With {data.n_features} columns, X may be transposed: if so, pass X.T."
        counted = "" if n_rows == data.n_rows else " that have weight and a value"
        raise ValueError(
            f"n_clusters={n_clusters} is more than the n_samples={n_rows} rows of X{counted}. "
            + cure
        )
