"""Distances and weighted sums straight from contiguous columns, for a few clusters."""

import numpy as np
from numba.extending import register_jitable

from softmeans.engine.jit import EXACT_ORDER, kernel
from softmeans.engine.kernels.dense import Gaps, add_mass
from softmeans.engine.kernels.lanes import line_width, prefetch
from softmeans.engine.kernels.loading import Source

# So that the clusters' lines stay in the first-level cache, while the columns pass by.
ROWS_AT_ONCE = 1024
COLUMNS_AHEAD = 3


@register_jitable(**EXACT_ORDER)
def _in_frame(value: float, origin: float, factor: float) -> float:
    """The shift must come off first, or a far origin would cost digits."""
    return (value - origin) * factor


@register_jitable(inline="always")
def _ask_ahead(flat: np.ndarray, n_rows: int, step: int, f: int, first: int) -> None:
    """Ask for the same rows of a later column, since the processor does not foresee the jump."""
    start = (f + COLUMNS_AHEAD) * step + first
    for at in range(start, start + min(ROWS_AT_ONCE, n_rows - first), line_width(flat)):
        prefetch(flat, 0, at)


@kernel
def measure_columns(source: Source, centers: np.ndarray, gaps: Gaps, out: np.ndarray) -> None:
    """Squared distances, added up feature by feature."""
    memory, n_rows, step, shift, scale = source
    factor, zero = out.dtype.type(scale), out.dtype.type(0)
    flat = memory.reshape(1, len(memory))
    for first in range(0, n_rows, ROWS_AT_ONCE):
        for f in range(len(shift)):
            column, origin = memory[f * step + first :], shift[f]
            _ask_ahead(flat, n_rows, step, f, first)
            for j in range(len(centers)):
                line, center = out[j][first : first + ROWS_AT_ONCE], centers[j, f]
                for i in range(len(line)):
                    gap = _in_frame(column[i], origin, factor) - center
                    if gaps is not None:
                        gap = gap if gap == gap else zero
                    line[i] = (line[i] if f else zero) + gap * gap


@kernel
def add_columns(source: Source, weights: np.ndarray, totals: np.ndarray) -> None:
    """Add weights @ the rows, and in a last column the weights."""
    memory, n_rows, step, shift, scale = source
    factor, zero = weights.dtype.type(scale), weights.dtype.type(0)
    flat = memory.reshape(1, len(memory))
    for first in range(0, n_rows, ROWS_AT_ONCE):
        for f in range(len(shift)):
            column, origin = memory[f * step + first :], shift[f]
            _ask_ahead(flat, n_rows, step, f, first)
            for j in range(len(weights)):
                line, total = weights[j][first : first + ROWS_AT_ONCE], zero
                for i in range(len(line)):
                    total += line[i] * _in_frame(column[i], origin, factor)
                totals[j, f] += total
    add_mass(weights, totals)
