"""Rows in a Dask array. A pass is one task for each chunk, and only its sums travel back."""

import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar
from uuid import uuid4

import cloudpickle
import dask
import dask.array as da
import numpy as np
from dask.base import get_scheduler
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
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
    if not isinstance(X._meta, np.ndarray):
        raise ValueError(
            f"The chunks of X are of type {type(X._meta).__name__}, and must be NumPy arrays. "
            "If they are sparse, pass X.compute(): a sparse matrix in memory is never made dense."
        )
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


def _unpack_and_call(packed: bytes, *chunk: Any) -> Any:
    return pickle.loads(packed)(*chunk)


class _Job:
    """What all tasks of a pass do. It travels as bytes, or the scheduler would pickle each copy."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *chunk: Any) -> Any:
        return self.function(*chunk)

    @cached_property
    def _packed(self) -> bytes:
        return bytes(cloudpickle.dumps(self.function))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (_unpack_and_call, self._packed)


@dataclass(eq=False)
class DaskData(Data):
    is_local: ClassVar[bool] = False

    def _tasks(self, work: Callable[[LocalData], Any], *trailing: int) -> dict[Any, Task]:
        """A task for each chunk, under the keys of an array with `trailing` more axes."""
        like = self.like(np.empty((0, self.n_features)), None)
        like.n_threads = self.n_threads or 1  # The scheduler spreads the chunks over the cores.
        job, name = _Job(partial(_on_chunk, work, like)), f"softmeans-{uuid4().hex}"
        tasks, offset = {}, 0
        for at, size in enumerate(self.rows.chunks[0]):
            key, rows = (name, at, *trailing), TaskRef((self.rows.name, at, 0))
            weights = None if self.weights is None else TaskRef((self.weights.name, at))
            tasks[key] = Task(key, job, rows, weights, offset)
            offset += size
        return tasks

    @property
    def _inputs(self) -> list[Any]:
        return [self.rows] if self.weights is None else [self.rows, self.weights]

    def _compute(self, work: Callable[[LocalData], Any]) -> list[Any]:
        """The results of the chunks that have rows. A plain graph spares Dask's optimizer."""
        inputs = self.remember(
            "graph", lambda: {k: t for a in dask.optimize(*self._inputs) for k, t in a.dask.items()}
        )
        tasks = self._tasks(work)
        keys = [key for key, size in zip(tasks, self.rows.chunks[0], strict=True) if size]
        get: Any = get_scheduler(collections=self._inputs)
        client: Any = getattr(get, "__self__", None)
        if (
            not hasattr(client, "gather")
            or threading.current_thread() is not threading.main_thread()
        ):
            return list(get(inputs | tasks, keys))  # Within a task, it frees the worker's thread.
        # A client sends a batch of messages every 10 ms. Releasing these futures now would make
        # the next pass wait for the batch after.
        futures = self._memo["futures"] = client.get(inputs | tasks, keys, sync=False)
        return list(client.gather(futures))

    def fold(self, visit: Visit, n_clusters: int = 1) -> Sums:
        totals = Sums()
        for sums in self._compute(lambda chunk: chunk.fold(visit, n_clusters)):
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
        # The result keeps the input's chunks, empty ones too, so that the two line up.
        tasks = self._tasks(
            lambda chunk: chunk.collect(produce, n_clusters, row_shape, dtype),
            *(0,) * len(row_shape),
        )
        name = next(iter(tasks))[0]
        graph = HighLevelGraph.from_collections(name, tasks, self._inputs)
        return da.Array(graph, name, (self.rows.chunks[0], *zip(row_shape)), dtype)

    def take(self, indices: np.ndarray, weights: np.ndarray | None = None) -> LocalData:
        ascending = np.sort(indices)

        def pick(chunk: LocalData) -> tuple[np.ndarray, np.ndarray | None]:
            first, last = np.searchsorted(ascending, [chunk.offset, chunk.offset + chunk.n_rows])
            picked = chunk.take(ascending[first:last] - chunk.offset)
            return picked.rows, picked.weights

        rows, own_weights = zip(*self._compute(pick), strict=True)
        order = np.searchsorted(ascending, indices)
        if weights is None and self.weights is not None:
            weights = np.concatenate(own_weights)[order]
        return self.like(np.concatenate(rows)[order], weights, origins=indices)


def _own(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value
