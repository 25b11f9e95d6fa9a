"""Rows, wherever they lie, and the two ways to pass over them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import issparse

from softmeans.engine.dense_tile import DenseTile
from softmeans.engine.frame import Frame
from softmeans.engine.kernels import loading
from softmeans.engine.sparse_tile import SparseRows, SparseTile
from softmeans.engine.state import Sums
from softmeans.engine.threads import run_in_order
from softmeans.engine.tile import Tile, piece_length

Remembered = TypeVar("Remembered")
Visit = Callable[[Tile, Sums], None]

# Tiles this large keep Python's share small, and with it the threads' waits for the GIL.
TILE_BYTES = 3 << 20
LONGEST_TILE = 32768
SHORTEST_TILE = 256
LONGEST_SPAN = 32  # tiles
FEWEST_SPANS = 64
# About half a millisecond. A shorter pass is over before threads have woken and taken turns.
LEAST_WORK_FOR_THREADS = 60e6


@dataclass(eq=False)
class Data(ABC):
    """n×p rows with their weights, and the frame and precision in which tiles load them.

    Attributes
    ----------
    weight_scale : float
        A power of two that the sample weights are multiplied by, to keep their sums in range.
    is_complete : bool
        Whether all values are known to be finite, so that tiles need not look.
    """

    rows: Any
    weights: Any
    dtype: np.dtype
    frame: Frame
    n_threads: int | None = None
    weight_scale: float = 1.0
    is_complete: bool = False
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    is_local: ClassVar[bool]

    def __post_init__(self) -> None:
        self.n_rows, self.n_features = self.rows.shape
        self.is_sparse = issparse(self.rows)

    @property
    def values_per_row(self) -> float:
        """What a row costs to keep. A sparse one stores its indices too."""
        return 2 * self.rows.nnz / max(self.n_rows, 1) + 1 if self.is_sparse else self.n_features

    def in_frame(self, frame: Frame) -> Self:
        return replace(self, frame=frame)

    def remember(self, key: Hashable, compute: Callable[[], Remembered]) -> Remembered:
        """Compute something from these rows once for the whole fit."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]  # type: ignore[no-any-return, unused-ignore]

    def like(self, rows: Any, weights: np.ndarray | None, **place: Any) -> "LocalData":
        """Other rows, in memory, that are loaded as these are."""
        return LocalData(
            rows,
            weights,
            self.dtype,
            self.frame,
            self.n_threads,
            self.weight_scale,
            self.is_complete,
            **place,
        )

    @abstractmethod
    def fold(self, visit: Visit, n_clusters: int = 1) -> Sums:
        """Let `visit` add each tile's share to named sums, and return the totals."""

    @abstractmethod
    def collect(
        self,
        produce: Callable[[Tile], np.ndarray],
        n_clusters: int,
        row_shape: tuple[int, ...],
        dtype: DTypeLike,
    ) -> Any:
        """Stack what `produce` returns for each tile's rows."""

    @abstractmethod
    def take(self, indices: np.ndarray, weights: np.ndarray | None = None) -> "LocalData":
        """These rows, in memory, with their own weights unless others are given."""


@dataclass(eq=False)
class LocalData(Data):
    """An array, a memory map or a CSR matrix in this process.

    Attributes
    ----------
    offset : int
        For a chunk of larger data, the place of its first row.
    origins : array or None
        For a sample, the place of each row in the data that was fitted.
    """

    offset: int = 0
    origins: np.ndarray | None = None

    is_local: ClassVar[bool] = True

    def fold(self, visit: Visit, n_clusters: int = 1) -> Sums:
        tile_rows, span_rows, idle_tiles = self.remember(
            ("layout", n_clusters), lambda: (*self._layout(n_clusters), list[Tile]())
        )

        def fold_span(span: int) -> Sums:
            sums = Sums()
            try:
                tile = idle_tiles.pop()
            except IndexError:
                tile = self._new_tile(tile_rows, n_clusters)
            end = min((span + 1) * span_rows, self.n_rows)
            for start in range(span * span_rows, end, tile_rows):
                if tile.offset != self.offset + start:  # Small data stays loaded.
                    self._load(tile, start, min(start + tile_rows, end))
                visit(tile, sums)
            idle_tiles.append(tile)
            return sums

        if self.n_rows <= span_rows:
            return fold_span(0)
        totals = Sums()
        work = self.n_rows * (self.values_per_row + 8) * (n_clusters + 4) * self.dtype.itemsize
        n_threads = self.n_threads if work > LEAST_WORK_FOR_THREADS else 1
        run_in_order(fold_span, -(-self.n_rows // span_rows), totals.absorb, n_threads)
        return totals

    def collect(
        self,
        produce: Callable[[Tile], np.ndarray],
        n_clusters: int,
        row_shape: tuple[int, ...],
        dtype: DTypeLike,
    ) -> np.ndarray:
        out = np.empty((self.n_rows, *row_shape), dtype)

        def store(tile: Tile, _: Sums) -> None:
            start = tile.offset - self.offset
            values, place = produce(tile), out[start : start + tile.n]
            if values.ndim == 2 and values.T.flags.c_contiguous and values.dtype == dtype:
                loading.store_rows(values.T, place)
            else:
                place[:] = values

        self.fold(store, n_clusters)
        return out

    def take(self, indices: np.ndarray, weights: np.ndarray | None = None) -> "LocalData":
        if weights is None and self.weights is not None:
            weights = self.weights[indices]
        # Indexing would fetch a cache line for each value of a column-ordered row.
        in_columns = not self.is_sparse and np.isfortran(self.rows)
        rows = self.rows.T.take(indices, axis=1).T if in_columns else self.rows[indices]
        return self.like(rows, weights, origins=self.origin_of(indices))

    def row_weights(self) -> np.ndarray:
        """A new float64 array, with 1 for each row if there are no weights."""
        return np.ones(self.n_rows) if self.weights is None else self.weights.astype(np.float64)

    def origin_of(self, indices: np.ndarray) -> np.ndarray:
        return indices if self.origins is None else self.origins[indices]

    def _layout(self, n_clusters: int) -> tuple[int, int]:
        """The rows in a tile and in a span.

        They depend on the data's shape alone, and spans are added in order,
        so the number of threads never changes a result.
        """
        row_bytes = (int(self.values_per_row) + 2 * n_clusters + 2) * self.dtype.itemsize
        longest = min(max(TILE_BYTES // row_bytes, SHORTEST_TILE), LONGEST_TILE)
        n_tiles = -(-self.n_rows // longest)
        if n_tiles <= 1:
            return max(self.n_rows, 1), max(self.n_rows, 1)
        n_tiles += n_tiles % 2
        tile_rows = piece_length(self.n_rows, n_tiles, self.dtype)
        span_tiles = min(max(n_tiles // FEWEST_SPANS, 1), LONGEST_SPAN)
        if self.is_sparse:  # A span must outweigh clearing and adding its dense sums.
            n_spans = max(2, self.rows.nnz // (32 * self.n_features) // 2 * 2)
            span_tiles = max(span_tiles, -(-n_tiles // n_spans))
        return tile_rows, tile_rows * span_tiles

    def _new_tile(self, capacity: int, n_clusters: int) -> Tile:
        kind = SparseTile if self.is_sparse else DenseTile
        wholes = self._memo.setdefault(("wholes", n_clusters), {})
        shape, dtype = (n_clusters, self.n_rows), self.dtype

        def whole(name: str) -> np.ndarray:
            # If two threads ask at once, one array is dropped before its memory is touched.
            return (
                wholes[name] if name in wholes else wholes.setdefault(name, np.empty(shape, dtype))
            )

        return kind(capacity, self.n_features, n_clusters, dtype, self.frame, whole)

    def _load(self, tile: Tile, start: int, stop: int) -> None:
        raw = SparseRows(self.rows, start, stop) if self.is_sparse else self.rows[start:stop]
        w = None if self.weights is None else self.weights[start:stop] * self.weight_scale
        tile.load(raw, w, self.offset + start, self.is_complete)
