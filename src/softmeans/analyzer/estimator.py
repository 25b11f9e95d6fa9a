"""The scikit-learn estimator that every variant shares. A variant only chooses its parts."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from softmeans.analyzer.assembly import assemble
from softmeans.analyzer.fit import Fit
from softmeans.analyzer.inputs import as_data, check_columns, note_columns, ready_to_fit
from softmeans.analyzer.loop import Outcome
from softmeans.analyzer.progress import showing_progress
from softmeans.analyzer.result import Result, by_coordinates, conclude
from softmeans.analyzer.settings import Settings, settings_of, thread_count
from softmeans.analyzer.steps import Step, half_steps
from softmeans.analyzer.verdict import warn_if_merged, warn_if_unconverged
from softmeans.engine.data import Data
from softmeans.engine.threads import single_threaded_blas


@dataclass(eq=False, repr=False)
class Analyzer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """The parameters and methods of all estimators. `FuzzyCMeans` describes them."""

    n_clusters: int | str = "auto"
    _: KW_ONLY
    m: float | str = "auto"
    init: Any = "auto"
    n_init: int = 1
    stop: str = "centers"
    tol: float | None = None
    max_iter: int = 1000
    accelerate: bool = True
    n_threads: int | None = None
    random_state: Any = None
    verbose: int = 0

    @property
    def _keeps_labels(self) -> bool:
        return True

    def _note_fit(self, fit: Fit) -> None:
        """Keep whatever else is needed of a finished fit."""

    def _parts(self) -> dict[str, Any]:
        """The parts of the cycle by parameter name. Those left out follow the others."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask collection of shape (n_samples, n_features)
            NaN is a missing value.
        y : ignored
        sample_weight : array-like of shape (n_samples,), optional
            A row of weight 2 counts as two rows.
        """
        self._fit(X, sample_weight)
        return self

    def _fit(self, X: Any, sample_weight: ArrayLike | None) -> None:
        settings = settings_of(self)
        with single_threaded_blas(), showing_progress(self.verbose) as progress:
            fit = Fit(settings, self._training_data(X, sample_weight, settings), progress)
            outcome, data = fit.run(), fit.data
            fills_labels = self._keeps_labels and data.is_local
            labels = np.empty(data.n_rows, np.int32) if fills_labels else None
            self._conclude(fit, outcome, labels=labels)
        self._note_fit(fit)
        note_columns(self, X, data.n_features)
        if self._keeps_labels:
            self.labels_ = labels if fills_labels else self._result.solution.labels(data)

    def _conclude(
        self, fit: Fit, outcome: Outcome, order: np.ndarray | None = None, labels: Any = None
    ) -> None:
        if order is None and fit.settings.init.is_drawn:
            order = by_coordinates(outcome.state)
        result = conclude(fit, outcome, order, labels)
        warn_if_unconverged(fit, outcome, depth=3)
        warn_if_merged(fit, outcome, result.solution.state, depth=3)
        self._adopt(result)

    def steps(self, X: Any, sample_weight: ArrayLike | None = None) -> Iterator[Step]:
        """Yield a `Step` after each half step of a plain fit on all rows.

        The estimator is not changed, and the clusters are never renumbered.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        sample_weight : array-like of shape (n_samples,), optional
        """
        settings = settings_of(self)
        return half_steps(Fit(settings, self._training_data(X, sample_weight, settings)))

    def predict(self, X: Any) -> Any:
        """Return each row's cluster, or −1 for noise and for a row with no value."""
        data = self._new_data(X)
        return self._result.solution.labels(data)

    def predict_proba(self, X: Any) -> Any:
        """Return the memberships, of shape (n_samples, n_clusters)."""
        data = self._new_data(X)
        return self._result.solution.memberships(data)

    def transform(self, X: Any) -> Any:
        """Return the distances to the centers, not squared, of shape (n_samples, n_clusters)."""
        data = self._new_data(X)
        return self._result.solution.distances(data)

    def score(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the objective on X, so that higher is better."""
        data = self._new_data(X, sample_weight)
        return -self._result.solution.assess(data)[0]

    def fit_predict(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Any:
        """Fit, and return each row's cluster."""
        self._fit(X, sample_weight)
        return self.labels_ if self._keeps_labels else self.predict(X)

    def export_state(self) -> dict[str, np.ndarray]:
        """Return all that was learned, but `labels_`, as plain arrays. `save` stores these."""
        check_is_fitted(self)
        arrays = self._result.to_arrays()
        if hasattr(self, "feature_names_in_"):
            arrays["feature_names"] = self.feature_names_in_.astype(str)
        return arrays

    def import_state(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Become fitted from the `export_state` of an estimator with the same parameters."""
        self._adopt(Result.from_arrays(arrays, assemble(self._parts())))
        self.n_features_in_ = self.cluster_centers_.shape[1]
        self._columns = None
        if "feature_names" in arrays:
            self.feature_names_in_ = np.asarray(arrays["feature_names"]).astype(object)
            self._columns = self.feature_names_in_.tolist()
        return self

    def _training_data(self, X: Any, sample_weight: Any, settings: Settings) -> Data:
        data = as_data(X, sample_weight, settings.cycle, settings.n_threads)
        # A shift would round a start that is to be kept as it is.
        return ready_to_fit(data, settings.cycle, shifts=settings.max_iter > 0)

    def _new_data(self, X: Any, sample_weight: ArrayLike | None = None) -> Data:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        data = as_data(X, sample_weight, self._result.solution.cycle, thread_count(self.n_threads))
        check_columns(self, X, data.n_features)
        return data

    def _adopt(self, result: Result) -> None:
        for name in [name for name in vars(self) if name[-1] == "_" and name[-4:] != "_in_"]:
            delattr(self, name)
        self._result = result
        self.cluster_centers_ = result.centers
        self.n_clusters_ = self._n_features_out = len(result.centers)
        self.m_ = result.solution.state.shared.get("m")
        self.objective_ = result.objective
        self.objective_history_ = result.objective_history
        self.n_iter_ = len(result.objective_history)
        self.converged_ = result.converged
        self.n_clusters_selection_ = result.n_clusters_selection
        self.m_selection_ = result.m_selection
        for name, value in result.solution.learned().items():
            setattr(self, f"{name}_", value)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_result")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        try:
            cycle = assemble(self._parts())
        except ValueError:  # `fit` says what is wrong.
            return tags
        tags.input_tags.allow_nan = cycle.allows("missing_values")
        tags.input_tags.sparse = cycle.allows("sparse_rows")
        tags.input_tags.pairwise = tags.input_tags.positive_only = cycle.distance.is_precomputed
        return tags
