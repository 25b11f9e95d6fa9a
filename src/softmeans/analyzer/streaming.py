"""Estimators that need keep nothing for each row, and so can take a stream."""

from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from softmeans.analyzer.estimator import Analyzer
from softmeans.analyzer.fit import Fit
from softmeans.analyzer.inputs import as_data, check_columns, note_columns
from softmeans.analyzer.progress import showing_progress
from softmeans.analyzer.result import Result, as_numbered_before
from softmeans.analyzer.search.n_clusters import USUAL_LIMIT
from softmeans.analyzer.search.start import Search
from softmeans.analyzer.settings import Settings, settings_of
from softmeans.analyzer.summary import Summary
from softmeans.engine.threads import single_threaded_blas
from softmeans.parts.inits import start_at


def _takes_streams(model: "Analyzer") -> bool:
    """Medoids are places in one data set, which a stream does not have."""
    return not getattr(model._parts().get("center_rule"), "picks_rows", False)


@dataclass(eq=False, repr=False, kw_only=True)
class StreamingAnalyzer(Analyzer):
    compute_labels: bool = True

    @property
    def _keeps_labels(self) -> bool:
        return self.compute_labels

    def _adopt(self, result: Result) -> None:
        super()._adopt(result)
        self._summary: Summary | None = None

    def _note_fit(self, fit: Fit) -> None:
        self._summary = Summary.left_by(fit.context) if _takes_streams(self) else None

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if state.get("_summary") and not state["_summary"].n_batches:
            state["_summary"] = None  # A fitted model is passed on without any training rows.
        if hasattr(state.get("labels_"), "__dask_graph__"):
            del state["labels_"]  # They are a recipe that refers to the training rows.
        return state

    @available_if(_takes_streams)
    def partial_fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Add a batch to a bounded summary of the stream, and fit that.

        The first batch settles `n_clusters="auto"`; `m="auto"` follows the summary. Clusters
        keep their numbers. `labels_` are the batch's, and `objective_` is the whole stream's.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        sample_weight : array-like of shape (n_samples,), optional
        """
        self._add_batch(X, sample_weight)
        return self

    def _add_batch(self, X: Any, sample_weight: ArrayLike | None) -> None:
        settings, before = settings_of(self), getattr(self, "_result", None)
        batch = as_data(X, sample_weight, settings.cycle, settings.n_threads)
        with single_threaded_blas(), showing_progress(self.verbose) as progress:
            if before is None:
                summary = Summary.of(batch, settings.n_clusters or USUAL_LIMIT, settings.seed)
            else:
                check_columns(self, X, batch.n_features)
                seen = self._summary or Summary.of_centers(before)
                settings = replace(self._continuing(settings), m=settings.m or seen.m)
                summary = seen.joined(batch, self.n_clusters_, settings.seed)
            data = self._training_data(summary.rows, summary.weights, settings)
            fit = Fit(settings, data, progress)
            if before is None:
                outcome, order = fit.run(), None
            else:
                so_far = start_at(before.centers, fit.context)
                outcome, fit.n_clusters_selection = fit.run([so_far]), before.n_clusters_selection
                order = as_numbered_before(outcome.state, data.frame.enter(before.centers))
            self._conclude(fit, outcome, order)
        self._summary = summary
        if before is None:
            note_columns(self, X, batch.n_features)
        if self.compute_labels:
            self.labels_ = self._result.solution.labels(batch)

    def _continuing(self, settings: Settings) -> Settings:
        if isinstance(self.n_clusters, int) and self.n_clusters != self.n_clusters_:
            raise ValueError(
                f"n_clusters={self.n_clusters}, but the model has {self.n_clusters_} clusters. "
                "Call fit, or partial_fit on a clone, to start afresh."
            )
        return replace(settings, init=Search(), n_init=1, n_clusters=self.n_clusters_)
