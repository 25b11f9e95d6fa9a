"""How reliably each cluster comes back when the rows are resampled (Hennig 2007)."""

import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from softmeans.analyzer.estimator import Analyzer
from softmeans.analyzer.inputs import ready_to_fit
from softmeans.analyzer.progress import showing_progress
from softmeans.analyzer.settings import seed_from, whole_number
from softmeans.engine.sample import draw_sample

if TYPE_CHECKING:
    import pandas as pd

FEWEST_ROWS = 3000
ROWS_PER_CLUSTER = 150


@dataclass(frozen=True, eq=False)
class Stability:
    """For each cluster, its Jaccard overlap with its best match in each refit.

    Attributes
    ----------
    overlaps : ndarray of shape (n_resamples, n_clusters)
    scores : ndarray of shape (n_clusters,)
        The mean overlaps. Above 0.85 a cluster is stable; below 0.6 it should not be trusted.
    table : DataFrame
        For each cluster: `stability` (the score), `worst`, and `recovered`, the share of
        refits with an overlap above 0.75.
    """

    overlaps: np.ndarray = field(repr=False)

    @property
    def scores(self) -> np.ndarray:
        return self.overlaps.mean(axis=0)

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        recovered = (self.overlaps > 0.75).mean(axis=0)
        columns = {"stability": self.scores, "worst": self.overlaps.min(0), "recovered": recovered}
        return pd.DataFrame(columns).rename_axis("cluster")

    def __repr__(self) -> str:
        return str(self.table)


def stability(
    model: Analyzer,
    X: Any,
    n_resamples: int = 20,
    *,
    sample_weight: ArrayLike | None = None,
    random_state: Any = None,
    verbose: int = 0,
) -> Stability:
    """Refit on bootstrap resamples, and report how reliably each cluster returns.

    Large data is first cut to a weighted sample of 3,000 rows, or 150 for each cluster.

    Parameters
    ----------
    model : estimator
        One of ours. It is not changed; if it is not fitted, a copy is fitted first.
    X : array-like of shape (n_samples, n_features)
    n_resamples : int, default=20
    sample_weight : array-like of shape (n_samples,), optional
    random_state : int or NumPy generator, optional
    verbose : int, default=0
        1 shows the progress on standard error.

    Returns
    -------
    Stability
    """
    if not isinstance(model, Analyzer):
        raise ValueError(f"model={model!r} is not one of our estimators. Pass a FuzzyCMeans, say.")
    whole_number("n_resamples", n_resamples, least=1)
    rng = np.random.default_rng(seed_from(random_state))
    if not model.__sklearn_is_fitted__():
        seed = int(rng.integers(1 << 31)) if model.random_state is None else model.random_state
        model = clone(model).set_params(random_state=seed).fit(X, sample_weight=sample_weight)
    k, solution = model.n_clusters_, model._result.solution
    data = ready_to_fit(model._new_data(X, sample_weight), solution.cycle)
    sample = draw_sample(data, max(FEWEST_ROWS, ROWS_PER_CLUSTER * k), int(rng.integers(1 << 61)))
    rows, labels = sample.rows, solution.labels(sample)
    if solution.cycle.distance.is_precomputed and sample.origins is not None:
        rows = rows[:, sample.origins]
    weights = sample.row_weights()

    refit = clone(model).set_params(n_clusters=k, m=model.m_ or "auto", init="auto", n_init=1)
    refit.set_params(verbose=0)
    overlaps = np.empty((n_resamples, k))
    with showing_progress(verbose) as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # A failed refit shows in the scores.
        progress.begin("Refitting on resamples", n_resamples)
        for line in overlaps:
            # The Bayesian bootstrap: no row drops out, so k clusters always have rows enough.
            drawn = weights * rng.exponential(size=len(weights))
            refit.set_params(random_state=int(rng.integers(1 << 31)))
            line[:] = _best_overlaps(labels, refit.fit_predict(rows, None, drawn), weights, k)
            progress.advance()
    return Stability(overlaps)


def _best_overlaps(labels: np.ndarray, found: np.ndarray, weights: Any, k: int) -> np.ndarray:
    cells = (labels + 1) * (k + 1) + found + 1  # The label −1 gets a line and a column too.
    shared = np.bincount(cells, weights, (k + 1) ** 2).reshape(k + 1, k + 1)
    either = shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared
    return (shared / np.where(either > 0, either, 1))[1:, 1:].max(axis=1)
