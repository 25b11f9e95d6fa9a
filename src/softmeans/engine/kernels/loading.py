"""Copy rows into a tile, in the fit's frame, and results out of it."""

import numpy as np
from numba import uint64
from numpy.lib.stride_tricks import as_strided

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import Ahead
from softmeans.engine.kernels.lanes import SQUARE, transpose_square, width

VALUES_AT_ONCE = 8192

Source = tuple[np.ndarray, int, int, np.ndarray, float]
"""Rows as they lie, in the one form that kernels are compiled for: their memory, their number,
the step from one feature to the next (1 if rows are contiguous), and the frame's shift and scale.
"""


def as_source(rows: np.ndarray, shift: np.ndarray, scale: float = 1.0) -> Source | None:
    """None unless the rows, or else their columns, are contiguous and of the shift's type."""
    (n, p), (row_step, step), size = rows.shape, rows.strides, rows.itemsize
    if rows.dtype != shift.dtype or not rows.flags.aligned:
        return None
    if rows.flags.c_contiguous:
        memory, step = rows.reshape(-1), size
    elif row_step == size and step > size:
        memory = as_strided(rows, ((p - 1) * step // size + n,), (size,))
    else:
        return None
    memory.flags.writeable = False
    return memory, n, step // size, shift, scale


@kernel
def load_columns(source: Source, first: int, columns: np.ndarray) -> None:
    """Fill a line for each feature from row `first` on, as far as the rows go."""
    memory, n_all, step, shift, scale = source
    n_rows, n_features = min(n_all - first, columns.shape[1]), len(shift)
    factor = columns.dtype.type(scale)
    if step > 1 or n_features == 1:
        for feature in range(n_features):
            start, origin = uint64(feature * step + first), shift[feature]
            for i in range(uint64(n_rows)):
                columns[feature, i] = (memory[start + i] - origin) * factor
        return
    raw = memory.reshape(n_all, n_features)[first:]
    n_spared = (-n_features % SQUARE + n_features - 1) // n_features  # for a square to read into
    in_squares = max(min(len(raw) - n_spared, n_rows), 0) // SQUARE * SQUARE
    for i in range(0, in_squares, SQUARE):
        for feature in range(0, n_features, SQUARE):
            transpose_square(raw, i, feature, shift, factor, columns)
    for i in range(in_squares, n_rows):
        for feature in range(n_features):
            columns[feature, i] = (raw[i, feature] - shift[feature]) * factor


@kernel
def ahead_of(source: Source, first: int) -> Ahead:
    """The rows from `first` on. Contiguous ones are asked for in the order that they lie in."""
    memory, _, step, shift, _ = source
    row_step, feature_step = (1, step) if step > 1 else (len(shift), width(memory))
    return memory.reshape(1, len(memory)), first * row_step, row_step, feature_step


@kernel
def is_finite(source: Source) -> bool:
    """Whether no value is NaN or infinite. It stops soon after one that is."""
    memory, n_rows, step, shift, _ = source
    n_lines, length = (len(shift), n_rows) if step > 1 else (1, len(memory))
    zero = memory.dtype.type(0)
    for line in range(n_lines):
        for first in range(line * step, line * step + length, VALUES_AT_ONCE):
            values = memory[first : min(first + VALUES_AT_ONCE, line * step + length)]
            # Only a value that is not finite leaves a trace in this sum, which is the fastest test.
            trace = zero
            for i in range(len(values)):
                trace += values[i] * zero
            if trace != 0:
                return False
    return True


@kernel
def store_rows(lines: np.ndarray, rows: np.ndarray) -> None:
    """rows = lines.T, which NumPy does slowly for few lines."""
    for i in range(rows.shape[0]):
        for j in range(len(lines)):
            rows[i, j] = lines[j, i]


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
