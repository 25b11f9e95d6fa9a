"""Rows in a Dask array. A pass is one task for each chunk, and only its sums travel back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import dask
import dask.array as da
import numpy as np
from numpy.typing import DTypeLike

from softmeans.engine.data import Data, LocalData, Visit
from softmeans.engine.state import Sums
from softmeans.engine.threads import single_threaded_blas
from softmeans.engine.tile import Tile


def as_row_chunks(X: Any) -> da.Array:
    """A Dask array or data frame as an array whose chunks are whole rows of known number."""
    if hasattr(X, "to_dask_array"):
        is_single = all(dtype == np.float32 for dtype in np.atleast_1d(X.dtypes))
        X = X.astype(np.float32 if is_single else np.float64).to_dask_array(lengths=True)
    if isinstance(X._meta, np.ma.MaskedArray):
        X = da.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    return X.rechunk({1: -1}) if X.ndim == 2 and X.numblocks[1] > 1 else X


def weights_like(weights: Any, rows: da.Array) -> da.Array:
    """Sample weights in the chunks of their rows."""
    return da.asarray(weights).astype(np.float64).rechunk((rows.chunks[0],))


def _on_chunk(
    work: Callable[[LocalData], Any], like: LocalData, rows: Any, weights: Any, offset: int
) -> Any:
    with single_threaded_blas():
        return work(like.like(np.asarray(rows), weights, offset=offset))


@dataclass(eq=False)
class DaskData(Data):
    is_local: ClassVar[bool] = False

    def _map(self, work: Callable[[LocalData], Any]) -> list[Any]:
        """A delayed result for each chunk that has rows."""
        like = self.like(np.empty((0, self.n_features)), None)
        like.n_threads = self.n_threads or 1  # The scheduler spreads the chunks over the cores.
        task = dask.delayed(partial(_on_chunk, work, like), pure=False)
        return [task(*chunk) for chunk in self.remember("chunks", self._chunks)]

    def _chunks(self) -> list[tuple[Any, Any, int]]:
        sizes = self.rows.chunks[0]
        offsets = np.cumsum([0, *sizes]).tolist()
        rows = self.rows.to_delayed().ravel()
        weights = [None] * len(sizes) if self.weights is None else self.weights.to_delayed()
        return [(rows[at], weights[at], offsets[at]) for at, size in enumerate(sizes) if size]

    def fold(self, visit: Visit, n_clusters: int = 1) -> Sums:
        totals = Sums()
        tasks = self._map(lambda chunk: chunk.fold(visit, n_clusters))
        for sums in dask.compute(*tasks, optimize_graph=False):
            # Arrays that came over the network may be read-only.
            totals.absorb(sums if totals else Sums({n: _own(v) for n, v in sums.items()}))
        return totals

    def collect(
        self,
        produce: Callable[[Tile], np.ndarray],
        n_clusters: int,
        row_shape: tuple[int, ...],
        dtype: DTypeLike,
    ) -> da.Array:
        tasks = self._map(lambda chunk: chunk.collect(produce, n_clusters, row_shape, dtype))
        blocks = iter(tasks)
        empty = np.empty((0, *row_shape), dtype)
        # The result keeps the input's chunks, empty ones too, so that the two line up.
        pieces = [
            da.from_delayed(
                next(blocks) if size else dask.delayed(empty), (size, *row_shape), dtype
            )
            for size in self.rows.chunks[0]
        ]
        return da.block([[piece] for piece in pieces] if row_shape else pieces)

    def take(self, indices: np.ndarray, weights: np.ndarray | None = None) -> LocalData:
        ascending = np.sort(indices)

        def pick(chunk: LocalData) -> tuple[np.ndarray, np.ndarray | None]:
            first, last = np.searchsorted(ascending, [chunk.offset, chunk.offset + chunk.n_rows])
            picked = chunk.take(ascending[first:last] - chunk.offset)
            return picked.rows, picked.weights

        rows, own_weights = zip(*dask.compute(*self._map(pick)), strict=True)
        order = np.searchsorted(ascending, indices)
        if weights is None and self.weights is not None:
            weights = np.concatenate(own_weights)[order]
        return self.like(np.concatenate(rows)[order], weights, origins=indices)


def _own(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value
