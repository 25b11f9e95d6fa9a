"""One pool of threads for the process, and BLAS held to one thread beside it."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (SciPy's BLAS must be loaded before the libraries are listed)
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

MOST_THREADS = 256

_allowed_cores = cache(joblib.cpu_count)


def default_thread_count() -> int:
    """The cores that affinity and the container's quota allow, or `OMP_NUM_THREADS`."""
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) > 0 else _allowed_cores()


class _Shared:
    """What all fits of one process share."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="softmeans")
        self.lock = threading.Lock()
        self.blas_holders = 0
        self.blas_threads: list[int] = []


_shared = _Shared()


def _start_afresh() -> None:
    """A forked child has none of its parent's threads, nor the fits that they ran."""
    global _shared
    if _shared.blas_holders:
        _set_blas_threads(_shared.blas_threads)
    _shared = _Shared()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


@cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_blas_threads(counts: list[int]) -> None:
    for library, count in zip(_blas_libraries(), counts, strict=True):
        library.set_num_threads(count)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread. Holders are counted, as overlapping limits would leak."""
    shared = _shared
    with shared.lock:
        if not shared.blas_holders:
            shared.blas_threads = [library.get_num_threads() for library in _blas_libraries()]
            _set_blas_threads([1] * len(shared.blas_threads))
        shared.blas_holders += 1
    try:
        yield
    finally:
        with shared.lock:
            shared.blas_holders -= 1
            if not shared.blas_holders:
                _set_blas_threads(shared.blas_threads)


def run_in_order(
    job: Callable[[int], Result],
    n_jobs: int,
    consume: Callable[[Result], object],
    n_threads: int | None,
) -> None:
    """Run jobs 0 to `n_jobs` − 1 on threads, and consume their results in that order.

    The calling thread works too, so Ctrl-C takes effect within one job.
    """
    n_helpers = min(n_jobs, n_threads or default_thread_count(), MOST_THREADS) - 1
    if n_helpers <= 0:
        for index in range(n_jobs):
            consume(job(index))
        return
    unclaimed = iter(range(n_jobs))
    finished: dict[int, Result] = {}
    lock = threading.Lock()
    next_to_consume = 0

    def work() -> None:
        nonlocal next_to_consume
        try:
            for index in unclaimed:
                finished[index] = job(index)
                # Whoever holds the lock, or the caller at the end, picks this result up.
                if lock.acquire(blocking=False):
                    try:
                        while next_to_consume in finished:
                            consume(finished.pop(next_to_consume))
                            next_to_consume += 1
                    finally:
                        lock.release()
        finally:
            for _ in unclaimed:  # After a failure, leave the other threads nothing to start.
                pass

    helpers = [_shared.pool.submit(work) for _ in range(n_helpers)]
    try:
        work()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    for index in sorted(finished):
        consume(finished[index])
