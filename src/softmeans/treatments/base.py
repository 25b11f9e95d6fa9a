"""What a post treatment is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from softmeans.extractors.base import Extraction


@dataclass(frozen=True, eq=False)
class Partition:
    """The analyzer's answer for some objects, with all it takes to undo their extraction.

    Memberships and labels are computed when first read, so a treatment of many rows may instead
    call the analyzer block by block.

    Attributes
    ----------
    objects : object
        The pipeline's input, as it was given.
    extraction : Extraction
        The features, and their layout (index, shape, mask).
    extractor, analyzer : estimator
        The fitted first two stages.
    fitted_labels : ndarray, optional
        The labels, where the fit has already found them.
    """

    objects: Any
    extraction: Extraction
    extractor: Any
    analyzer: Any
    fitted_labels: Any = None

    @cached_property
    def memberships(self) -> np.ndarray:
        """Each row's membership in each cluster, of shape (n_rows, n_clusters)."""
        return self.analyzer.predict_proba(self.extraction.features)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's cluster; -1 for noise and for rows without values."""
        if self.fitted_labels is not None:
            return self.fitted_labels.copy()
        return self.analyzer.predict(self.extraction.features)

    @cached_property
    def centers(self) -> Any:
        """The centers: in the original units if the extractor has `inverse_transform`."""
        centers = self.analyzer.cluster_centers_
        if hasattr(self.extractor, "inverse_transform"):
            return self.extractor.inverse_transform(centers)
        return centers


Treatment = Callable[[Partition], Any]
"""A post treatment is any function of a `Partition`. The built-in ones are frozen dataclasses."""
