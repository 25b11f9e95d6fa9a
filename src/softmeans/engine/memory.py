"""Arrays that begin at a cache line. A vector that straddles two lines costs twice as much."""

from collections.abc import Callable

import numpy as np

CACHE_LINE = 64


def aligned(size: int, dtype: np.dtype, make: Callable[..., np.ndarray] = np.empty) -> np.ndarray:
    """A flat array. Aligning a small one would cost more than it saves."""
    if size < 1024:
        return make(size, dtype)
    memory = make(size + CACHE_LINE // dtype.itemsize, dtype)
    return memory[-memory.ctypes.data % CACHE_LINE // dtype.itemsize :][:size]


def padded_zeros(n_rows: int, n_columns: int, dtype: np.dtype) -> np.ndarray:
    """With some more columns, so that a row lies in as few cache lines as it can."""
    unit = min(CACHE_LINE // dtype.itemsize, 1 << (n_columns - 1).bit_length())
    width = -(-n_columns // unit) * unit
    return aligned(n_rows * width, dtype, np.zeros).reshape(n_rows, width)
