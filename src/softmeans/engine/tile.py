"""A block of rows on its way through the parts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from softmeans.engine.frame import Frame
from softmeans.engine.kernels import dense, lanes, loading
from softmeans.engine.memory import aligned
from softmeans.engine.points import Points
from softmeans.engine.state import Sums

SPARE_LINES = 1  # for a noise cluster


class Tile(ABC):
    """One thread's working memory, filled with n rows at a time.

    Arrays have a line for each cluster, so `d[j, i]` belongs to cluster j and row i.

    Attributes
    ----------
    n, offset : int
        The number of rows, and the place of the first in the data.
    rows : array of shape (n, p)
        The rows, in the fit's frame. Do not change them.
    w : array of shape (n,)
        The rows' sample weights; 0 for a row with no value.
    d, u, weights : arrays of shape (k, n)
        Dissimilarities, memberships, and center weights with `w` multiplied in.
    cost : array of shape (n,)
        Each row's term of the objective, without `w`.
    whole : function
        Gives, by name, a scratch array of k × all rows, which the data's tiles share.
    wants_u : bool
        Whether anything will read `u`. If not, a rule that writes `weights` may leave it.
    raised : bool
        Set by a membership rule that has already left w·u^m in `weights`.
    coverage : array of shape (n,), or None
        Each row's share of present values, if any row has only some.
    empty : array of shape (n,), or None
        Which rows have no value, if there may be any.
    """

    def __init__(
        self,
        capacity: int,
        n_features: int,
        n_clusters: int,
        dtype: np.dtype,
        frame: Frame,
        whole: Callable[[str], np.ndarray],
    ) -> None:
        self.whole = whole
        self.capacity = capacity
        self.n_features = n_features
        self.n_clusters = n_clusters
        self.dtype = dtype
        self.frame = frame
        self.n = 0
        self.offset = -1
        self.wants_u = self.raised = False
        self.coverage: np.ndarray | None = None
        self.empty: np.ndarray | None = None
        self.nothing = np.empty((0, 0), dtype)
        self._memory: dict[str, np.ndarray] = {}
        self._views: dict[tuple[str, int], np.ndarray] = {}

    def buffer(self, name: str, n_lines: int) -> np.ndarray:
        """Scratch of shape (n_lines, n). Buffers of one name share their first lines."""
        view = self._views.get((name, n_lines))
        if view is None:
            if len(self._memory.get(name, ())) < n_lines * self.capacity:
                self.memory(name, (n_lines + SPARE_LINES) * self.capacity)
            view = self._memory[name][: n_lines * self.n].reshape(n_lines, self.n)
            self._views[name, n_lines] = view
        return view

    def memory(self, name: str, size: int) -> np.ndarray:
        """Flat scratch."""
        if name not in self._memory or len(self._memory[name]) < size:
            self._memory[name] = aligned(size, self.dtype)
        return self._memory[name][:size]

    def load(self, raw: Any, w: np.ndarray | None, offset: int, is_complete: bool) -> None:
        """Take the next rows. Unless `is_complete`, look for missing and infinite values."""
        if raw.shape[0] != self.n:
            self._resize(raw.shape[0])
        self.raw = raw
        self.offset = offset
        self.w = self._ones if w is None else w.astype(self.dtype)
        self.coverage = self.empty = None
        self.has_nan = False
        self._read(is_complete)
        if self.empty is not None:
            self.w = np.where(self.empty, 0, self.w)

    def _resize(self, n: int) -> None:
        self.n = n
        self._views.clear()
        self.d = self.buffer("d", self.n_clusters)
        self.u = self.buffer("u", self.n_clusters)
        self.weights = self.buffer("weights", self.n_clusters)
        self.cost, self._ones, self._lengths, self.nearest = self.buffer("per row", 4)
        self._ones.fill(1)

    def transpose_into(self, lines: np.ndarray, values: np.ndarray) -> None:
        """Fill k×n lines from n×k values."""
        source = loading.as_source(values, np.zeros(len(lines), self.dtype))
        if source is None:
            lines[:] = values.T
        else:
            loading.load_columns(source, 0, lines)

    def total(self, values: np.ndarray) -> float:
        """The weighted sum of one value for each row."""
        return dense.weighted_total(values, self.w)

    def find_nearest(self) -> np.ndarray:
        """Each row's nearest cluster. The dissimilarity to it is left in `nearest`."""
        labels = np.empty(self.n, np.int32)
        dense.find_nearest(self.d, self.nearest, labels)
        return labels

    def tally(self, labels: np.ndarray) -> np.ndarray:
        """The weight of the rows that carry each cluster's label."""
        sizes = np.zeros(self.n_clusters + 1)
        dense.tally(labels.astype(np.int32, copy=False), self.w, sizes)
        return sizes[1:]

    @abstractmethod
    def _read(self, is_complete: bool) -> None:
        """Make `raw` ready for the methods below."""

    @property
    @abstractmethod
    def rows(self) -> Any: ...

    @abstractmethod
    def squared_lengths(self) -> np.ndarray:
        """Each row's squared distance to the frame's origin, over its present values."""

    @abstractmethod
    def squared_distances(self, centers: Points) -> None:
        """Fill `d` with squared Euclidean distances: partial ones where values are missing."""

    @abstractmethod
    def add_weighted_rows(self, weights: np.ndarray, sums: Sums) -> None:
        """Add up what `weighted_means` needs."""


def refuse_infinity(values: np.ndarray) -> None:
    if (infinite := values[np.isinf(values)]).size:
        raise ValueError(
            f"X contains {infinite.max()} (infinity), which has no distance to anything. "
            "Remove those rows, or write NaN to mark the values as missing."
        )


def weighted_means(sums: Sums) -> np.ndarray:
    """The k×p means of what tiles have added up, with NaN where nothing had weight."""
    if "totals by feature" in sums:
        mass = sums["mass"][:, None]
        totals = sums["totals by feature"].T[: len(mass)]
    else:
        totals, mass = sums["totals, mass"][:, :-1], sums["totals, mass"][:, -1:]
    if "partial mass" in sums:
        mass = mass + sums["partial mass"]
    if mass.min() > 0:
        return np.divide(totals, mass, order="C")
    return np.divide(totals, mass, out=np.full(totals.shape, np.nan), where=mass > 0)


def piece_length(n_rows: int, n_pieces: int, dtype: np.dtype) -> int:
    """An even share of the rows, in an odd number of vectors, or lines evict each other."""
    vector = lanes.BYTES // dtype.itemsize
    return (-(-n_rows // (n_pieces * vector)) | 1) * vector
