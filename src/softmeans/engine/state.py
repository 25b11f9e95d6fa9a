"""What a fit has learned, and what a sweep leaves behind."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Derived = TypeVar("Derived")


class State:
    """Named arrays that are never changed in place, in the units of the fit's frame.

    Attributes
    ----------
    clusters : dict
        Arrays whose first axis runs over the clusters. They are extrapolated and renumbered.
    shared : dict
        Values that hold for all clusters, such as m.
    centers, m, n_clusters
        The entries that every part needs.
    """

    __slots__ = ("_derived", "centers", "clusters", "m", "n_clusters", "shared")

    def __init__(self, clusters: dict[str, np.ndarray], shared: dict[str, Any]) -> None:
        self.clusters = clusters
        self.shared = shared
        self.centers = clusters["centers"]
        self.n_clusters = len(self.centers)
        self.m = float(shared.get("m", 1.0))
        self._derived: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.clusters, self.shared)

    def with_clusters(self, **arrays: np.ndarray) -> "State":
        return State(self.clusters | arrays, self.shared)

    def with_shared(self, **values: Any) -> "State":
        return State(self.clusters, self.shared | values)

    def renumbered(self, order: np.ndarray) -> "State":
        return State({name: array[order] for name, array in self.clusters.items()}, self.shared)

    def derived(self, key: Hashable, build: Callable[[], Derived]) -> Derived:
        """Compute something from this state once, not for each tile."""
        if key not in self._derived:
            self._derived[key] = build()
        return self._derived[key]  # type: ignore[no-any-return, unused-ignore]


class Sums(dict[str, Any]):
    """Named totals over rows: numbers, arrays, or anything else that `+=` joins, such as lists."""

    def add(self, name: str, value: Any) -> None:
        """Add to a total. The first value becomes the total, so it must not be a tile's buffer."""
        if name in self:
            self[name] += value
        else:
            self[name] = value

    def zeros(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        """The float64 total of this name, for a kernel to add into."""
        if name not in self:
            self[name] = np.zeros(shape)
        return self[name]

    def absorb(self, other: "Sums") -> None:
        for name, value in other.items():
            self.add(name, value)
