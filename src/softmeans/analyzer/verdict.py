"""Warnings about a fit that ran, but whose result is not what the user will take it for."""

import warnings

from sklearn.exceptions import ConvergenceWarning

from softmeans.analyzer.fit import Fit
from softmeans.analyzer.loop import Outcome
from softmeans.analyzer.search.fuzziness import Blur, blur_limit, blur_of, choose_m, first_m, ladder
from softmeans.analyzer.spacing import NEARLY_EQUAL, least_gap, typical_distance
from softmeans.engine.state import State

MERGED = 0.99


class MergedCentersWarning(ConvergenceWarning):
    """Some centers coincide, so there are fewer clusters than were asked for."""


def warn_if_unconverged(fit: Fit, outcome: Outcome, depth: int) -> None:
    """`depth` counts our calls above this one."""
    max_iter = fit.settings.max_iter
    if not outcome.converged and fit.settings.tol != 0 and max_iter:
        message = f"The fit did not converge in max_iter={max_iter} sweeps. Raise max_iter or tol."
        warnings.warn(message, ConvergenceWarning, stacklevel=depth + 2)


def warn_if_merged(fit: Fit, outcome: Outcome, state: State, depth: int) -> None:
    """`state` is the outcome's, renumbered."""
    # Centers from a random partition begin as one, and a short run has not parted them yet.
    had_time = outcome.converged or (len(outcome.objectives) >= 100 and fit.settings.tol != 0)
    if not fit.has_distinct_rows:
        message = (
            f"X has fewer distinct rows than n_clusters={fit.n_clusters}, so some centers "
            "coincide. Ask for fewer clusters."
        )
        warnings.warn(message, MergedCentersWarning, stacklevel=depth + 2)
    elif had_time and _may_have_merged(fit, outcome.state):
        blur = blur_of(fit.settings.cycle, fit.context.sample, state)
        if blur.overlap >= MERGED:
            warnings.warn(
                _merge_message(fit, blur, state), MergedCentersWarning, stacklevel=depth + 2
            )


def _may_have_merged(fit: Fit, state: State) -> bool:
    if fit.cycle.center_rule.picks_rows:
        return True
    return least_gap(state) < NEARLY_EQUAL * typical_distance(fit.data, state)


def _merge_message(fit: Fit, blur: Blur, state: State) -> str:
    pair = "clusters {} and {}".format(*blur.pair)
    if len(fit.settings.cycle.stages) > 1:
        return (
            f"The centers of {pair} merged: possibilistic centers seek dense places each for "
            "itself. Ask for fewer clusters, or use PossibilisticFuzzyCMeans with a larger a."
        )
    if fit.settings.m is not None and (m := _working_m(fit, state.m)):
        return (
            f"The centers collapsed at m={state.m:g}: {pair} have the same memberships. "
            f'm={m:g} keeps them apart on this data; pass that, or m="auto".'
        )
    return (
        f"The centers of {pair} merged, and have the same memberships. "
        "Ask for fewer clusters, or for a less fuzzy partition."
    )


def _working_m(fit: Fit, failed: float) -> float | None:
    rows = fit.context.sample

    def blur_at(m: float) -> Blur:
        outcome = fit.on_sample(fit.cycle, rows, fit.begin(fit.scouted, m))
        return blur_of(fit.cycle, rows, outcome.state)

    if failed < 1.001:
        return None
    top, limit = (
        next(m for m in ladder(first_m(fit.context.view)) if m < failed),
        blur_limit(fit.cycle),
    )
    selection = choose_m(top, blur_at, limit)
    return selection.choice if selection.columns["overlap"][-1] < limit else None
