"""The generalized model: feature extractor, analyzer, post treatment."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from softmeans.extractors.base import Extraction, Extractor
from softmeans.treatments.base import Partition, Treatment


class FuzzyPipeline(BaseEstimator):
    """Cluster any kind of object: extract features, analyze them, treat the memberships.

    As in scikit-learn's `Pipeline`, the stages are fitted in place.

    Parameters
    ----------
    extractor : transformer or None
        Turns objects into rows of numbers: one of `softmeans.extractors`, or any scikit-learn
        transformer. With None, the objects are the rows.
    analyzer : estimator
        `FuzzyCMeans` or one of its presets.
    post : callable, optional
        Turns a `softmeans.treatments.Partition` into what `apply` returns. Where rows of features
        are not the objects' own units (distinct colors, not pixels), it sets `regroups = True`,
        and `predict` and `predict_proba` return its result's `labels` and `memberships`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.preprocessing import StandardScaler
    >>> from softmeans import FuzzyCMeans, FuzzyPipeline
    >>> wines = load_wine().data
    >>> pipeline = FuzzyPipeline(StandardScaler(), FuzzyCMeans(3, random_state=0)).fit(wines)
    >>> pipeline.predict_proba(wines[:5]).shape
    (5, 3)
    """

    def __init__(self, extractor: Any, analyzer: Any, post: Treatment | None = None) -> None:
        self.extractor = extractor
        self.analyzer = analyzer
        self.post = post

    def fit(self, objects: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the extractor on `objects`, and the analyzer on their features.

        Parameters
        ----------
        objects : object
            Whatever the extractor takes.
        y : array-like, optional
            Passed to a scikit-learn transformer; the analyzer never sees it.
        sample_weight : array-like of shape (n_rows,), optional
            The weight of each row of features in the analyzer's fit.
        """
        self.fit_partition(objects, y, sample_weight)
        return self

    def fit_partition(
        self, objects: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Partition:
        """Fit, and return what the post treatment would be given. Extracts only once."""
        if self.extractor is None:
            extraction = Extraction(objects)
        elif isinstance(self.extractor, Extractor):
            extraction = self.extractor.fit_extract(objects)
        else:
            extraction = Extraction(self.extractor.fit_transform(objects, y))
        if extraction.weights is not None:
            sample_weight = extraction.weights * (
                1 if sample_weight is None else np.asarray(sample_weight)
            )
        self.analyzer.fit(extraction.features, sample_weight=sample_weight)
        labels = getattr(self.analyzer, "labels_", None)
        return Partition(objects, extraction, self.extractor, self.analyzer, labels)

    def partition(self, objects: Any) -> Partition:
        """Return what the post treatment would be given for new objects."""
        check_is_fitted(self)
        if self.extractor is None:
            extraction = Extraction(objects)
        elif isinstance(self.extractor, Extractor):
            extraction = self.extractor.extract(objects)
        else:
            extraction = Extraction(self.extractor.transform(objects))
        return Partition(objects, extraction, self.extractor, self.analyzer)

    def apply(self, objects: Any) -> Any:
        """Run all three stages on new objects.

        Returns
        -------
        object
            The post treatment's result or, without one, the memberships.
        """
        return self._treat(self.partition(objects))

    def fit_apply(self, objects: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Any:
        """Fit, and `apply` to the same objects. Extracts only once."""
        return self._treat(self.fit_partition(objects, y, sample_weight))

    def predict(self, objects: Any) -> np.ndarray:
        """Return the cluster of each row, pixel, sample or document."""
        return self._per_object(self.partition(objects)).labels

    def fit_predict(
        self, objects: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> np.ndarray:
        """Fit, and return the cluster of each row, pixel, sample or document."""
        return self._per_object(self.fit_partition(objects, y, sample_weight)).labels

    def predict_proba(self, objects: Any) -> np.ndarray:
        """Return the memberships of each row, pixel, sample or document."""
        return self._per_object(self.partition(objects)).memberships

    def score(self, objects: Any, y: Any = None) -> float:
        """Return minus the analyzer's objective on the features of `objects`."""
        extraction = self.partition(objects).extraction
        return self.analyzer.score(extraction.features, sample_weight=extraction.weights)

    def _per_object(self, partition: Partition) -> Any:
        return self._treat(partition) if getattr(self.post, "regroups", False) else partition

    def _treat(self, partition: Partition) -> Any:
        return partition.memberships if self.post is None else self.post(partition)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self.analyzer, "n_clusters_")
