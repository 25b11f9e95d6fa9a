"""What an extractor hands on, and the base class of the built-in extractors."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


@dataclass(frozen=True, eq=False)
class Extraction:
    """The features of some objects, and the way back from rows to objects.

    Attributes
    ----------
    features : array-like of shape (n_rows, n_features)
    weights : ndarray of shape (n_rows,), optional
        How much each row counts in a fit, as when equal pixels share a row.
    layout : object, optional
        What a post treatment needs to put the rows back: an index, a shape, a mask.
    """

    features: Any
    weights: np.ndarray | None = None
    layout: Any = None


class Extractor(TransformerMixin, BaseEstimator, ABC):
    """A scikit-learn transformer that also tells where its rows came from.

    A subclass learns in `fit`, into attributes whose names end in an underscore, and implements
    `extract`. With `inverse_transform`, results give their centers in the original units.
    """

    kind: ClassVar[str]
    """What it takes: "table", "image", "signal" or "text"."""

    @abstractmethod
    def fit(self, objects: Any, y: None = None) -> Self:
        """Learn what must stay the same for new objects, such as scales."""

    @abstractmethod
    def extract(self, objects: Any) -> Extraction:
        """Return the features of `objects`, with their layout."""

    def fit_extract(self, objects: Any) -> Extraction:
        """Fit and extract. Override this where the two share costly work."""
        return self.fit(objects).extract(objects)

    def transform(self, objects: Any) -> Any:
        """Return the features of `objects`."""
        return self.extract(objects).features

    def export_state(self) -> dict[str, Any]:
        """Return what `fit` learned, for a model file."""
        return {name: value for name, value in vars(self).items() if _is_learned(name)}

    def import_state(self, state: Mapping[str, Any]) -> None:
        """Take over what `export_state` returned."""
        if strangers := [name for name in state if not _is_learned(name)]:
            raise ValueError(f"{type(self).__name__} learns nothing named {strangers[0]!r}.")
        for name, value in state.items():
            setattr(self, name, value)


def _is_learned(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")
