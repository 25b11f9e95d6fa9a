"""The choice of k: three criteria rank the candidates, and their reciprocal ranks are added."""

import numpy as np

from softmeans.analyzer.progress import Progress
from softmeans.analyzer.search.scout import Scout
from softmeans.analyzer.search.selection import Selection
from softmeans.analyzer.search.start import dense_rows
from softmeans.analyzer.search.structure import NO_CLUSTERS, shows_clusters
from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data
from softmeans.engine.survey import census, distinct_rows
from softmeans.engine.view import View
from softmeans.parts.context import Context

USUAL_LIMIT = 64
FEWEST_ROWS_PER_CLUSTER = 5
LOOK_AHEAD = 3
FEW = 10
FEW_VALUES = 32
CLEAR_ELBOW = 2
CRITERIA = {
    "calinski_harabasz": "the Calinski–Harabasz index",
    "separation": "separation",
    "elbow": "the elbow",
}


def choose_n_clusters(
    cycle: Cycle, data: Data, seed: int, progress: Progress, limit: int | None = None
) -> Selection:
    """Without a `limit`, look up to 64, and up to 128 if a leader comes near that."""
    if limit is None:
        selection = choose_n_clusters(cycle, data, seed, progress, USUAL_LIMIT)
        leaders = selection.choice, selection.columns["calinski_harabasz"].argmax()
        if max(leaders) < USUAL_LIMIT * 7 // 8:
            return selection
        limit = 2 * USUAL_LIMIT
    n_rows = census(data).n_rows
    limit = min(limit, max(n_rows // FEWEST_ROWS_PER_CLUSTER, min(n_rows // 2, 4), 2))
    expects_outliers = cycle.membership_rule.expects_outliers
    context = Context(data, cycle.distance, limit, seed, not expects_outliers)
    n_distinct = len(distinct_rows(context.sample, FEWEST_ROWS_PER_CLUSTER * limit))
    # Near a center for each value, as of an 8-bit picture, every criterion rewards the rounding.
    is_rounded = FEW_VALUES < n_distinct < min(FEWEST_ROWS_PER_CLUSTER * limit, n_rows / 2)
    limit = min(limit, n_distinct // FEWEST_ROWS_PER_CLUSTER if is_rounded else n_distinct)
    view = context.view
    if expects_outliers:
        view = view.take(dense_rows(view, slacks=(2.5,))[0])

    progress.begin("Choosing the number of clusters", limit + LOOK_AHEAD)
    errors, separations = _scan(view, limit + LOOK_AHEAD, context.rng, progress)
    candidates = np.arange(min(2, limit), limit + 1)
    columns = {"n_clusters": candidates, "objective": errors[candidates - 1]}
    columns |= _criteria(errors, separations, candidates, n_rows)
    ranks = {name: np.argsort(np.argsort(-columns[name], kind="stable")) + 1 for name in CRITERIA}
    columns["score"] = np.sum([1 / rank for rank in ranks.values()], axis=0)
    columns["objective"] = data.frame.in_data_units(columns["objective"], 2) / data.weight_scale

    has_clusters = shows_clusters(view, context.rng)
    # In noise and in rounded data, the criteria drift upward with k. Only an elbow means more.
    if is_rounded or not has_clusters:
        columns["score"][(candidates > FEW) & (columns["elbow"] < CLEAR_ELBOW)] = 0
    best, *others = np.argsort(-columns["score"].round(12), kind="stable")
    reason = _reason(candidates, [CRITERIA[name] for name in ranks if ranks[name][best] == 1])
    return Selection(
        int(candidates[best]),
        int(candidates[others[0]]) if others else None,
        reason if has_clusters else NO_CLUSTERS,
        has_clusters,
        columns,
    )


def _scan(
    view: View, limit: int, rng: np.random.Generator, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """For 1 to `limit` clusters: the k-means error, and how much nearer the own center is."""
    scout = Scout(view, limit, rng)
    errors, separations = np.zeros((2, limit))
    for k in range(1, limit + 1):
        scout.grow_to(k)
        scout.swap()
        nearest, second = scout.nearest + view.residuals, scout.second_nearest() + view.residuals
        ratios = np.divide(nearest, second, out=np.ones_like(second), where=second > 0)
        errors[k - 1] = view.weights @ nearest
        separations[k - 1] = 1 - view.weights @ np.sqrt(ratios) / view.weights.sum()
        progress.advance()
    return errors, separations


def _criteria(
    errors: np.ndarray, separations: np.ndarray, k: np.ndarray, n_rows: int
) -> dict[str, np.ndarray]:
    within = np.maximum(errors, max(1e-28 * errors[0], 1e-300))  # Below this lies only rounding.
    falls = np.concatenate([[0], -np.diff(np.log(within))])
    next_falls = np.max([falls[k + ahead] for ahead in range(LOOK_AHEAD)], axis=0)
    return {
        "calinski_harabasz": (within[0] / within[k - 1] - 1) * (n_rows - k) / np.maximum(k - 1, 1),
        "separation": separations[k - 1],
        "elbow": falls[k - 1] / np.maximum(next_falls, 1e-6),
    }


def _reason(candidates: np.ndarray, firsts: list[str]) -> str:
    if len(candidates) == 1:
        return "There are too few distinct rows for more clusters."
    among = f"Of {candidates[0]} to {candidates[-1]} clusters, it"
    if len(firsts) == len(CRITERIA):
        return f"{among} ranks first by all three criteria."
    if firsts:
        return f"{among} has the best ranks overall, and is first by {' and '.join(firsts)}."
    return f"{among} has the best ranks overall, though the three criteria disagree."
