"""Copy rows into a tile, in the fit's frame, and results out of it."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.lanes import SQUARE, transpose_square


@kernel
def load_columns(raw: np.ndarray, shift: np.ndarray, scale: float, columns: np.ndarray) -> None:
    """Transpose in squares, and the last few rows one by one."""
    n_rows, n_features = raw.shape
    factor = columns.dtype.type(scale)
    n_spared = (-n_features % SQUARE + n_features - 1) // n_features  # for a square to read into
    in_squares = max(n_rows - n_spared, 0) // SQUARE * SQUARE
    for i in range(0, in_squares, SQUARE):
        for feature in range(0, n_features, SQUARE):
            transpose_square(raw, i, feature, shift, factor, columns)
    for i in range(in_squares, n_rows):
        for feature in range(n_features):
            columns[feature, i] = (raw[i, feature] - shift[feature]) * factor


@kernel
def store_rows(lines: np.ndarray, rows: np.ndarray) -> None:
    """rows = lines.T, which NumPy does slowly for few lines."""
    for i in range(rows.shape[0]):
        for j in range(rows.shape[1]):
            rows[i, j] = lines[j, i]


@kernel
def load_rows(
    raw: np.ndarray, shift: np.ndarray, scale: float, rows: np.ndarray, lengths: np.ndarray
) -> None:
    """Leave each row's squared length, and a copy of it unless `rows` is empty."""
    factor = rows.dtype.type(scale)
    copies = rows.size > 0
    for i in range(raw.shape[0]):
        total = rows.dtype.type(0)
        for feature in range(raw.shape[1]):
            value = (raw[i, feature] - shift[feature]) * factor
            if copies:
                rows[i, feature] = value
            total += value * value
        lengths[i] = total


@kernel
def scale_to_unit_length(values: np.ndarray, bounds: np.ndarray, is_zero: np.ndarray) -> None:
    """Scale in place each run of values from one bound to the next: a dense or sparse row."""
    for i in range(len(bounds) - 1):
        first, last = uint64(bounds[i]), uint64(bounds[i + 1])
        total = 0.0
        for at in range(first, last):
            total += np.float64(values[at]) ** 2
        if not 1e-200 < total < 1e200:  # The squares left float64's range, or the row is zero.
            peak = 0.0
            for at in range(first, last):
                peak = max(peak, abs(values[at]))
            total = 0.0
            for at in range(first, last if peak > 0 else first):
                values[at] /= peak
                total += np.float64(values[at]) ** 2
        is_zero[i] = total == 0
        factor = 1 / np.sqrt(total) if total > 0 else 0.0
        for at in range(first, last):
            values[at] *= factor


@kernel
def split_off_gaps(columns: np.ndarray, present: np.ndarray, coverage: np.ndarray) -> None:
    """Turn NaN into 0, mark the other cells, and leave each row's share of them."""
    n_features, n_rows = present.shape
    zero, one = columns.dtype.type(0), columns.dtype.type(1)
    for i in range(n_rows):
        coverage[i] = zero
    for feature in range(n_features):
        for i in range(n_rows):
            value = columns[feature, i]
            known = value == value
            columns[feature, i] = value if known else zero
            present[feature, i] = one if known else zero
            coverage[i] += one if known else zero
    for i in range(n_rows):
        coverage[i] /= n_features
