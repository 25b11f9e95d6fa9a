"""Missing values, which stay NaN in a tile's columns."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import add_products
from softmeans.engine.kernels.lanes import (
    VALUES_AHEAD,
    known,
    line_width,
    line_zeros,
    load_line,
    prefetch,
    sum_of,
)
from softmeans.engine.kernels.loading import Source


@kernel
def measure_coverage(source: Source, coverage: np.ndarray) -> bool:
    """Leave each row's share of present values. Return whether any of those is infinite."""
    memory, n_rows, step, shift, _ = source
    n_features, zero, one = len(shift), memory.dtype.type(0), memory.dtype.type(1)
    trace = zero  # Of present values times zero, which only an infinite one spoils.
    if step > 1:
        for f in range(n_features):
            column = memory[f * step :]
            for i in range(n_rows):
                is_present = column[i] == column[i]
                coverage[i] = (coverage[i] if f else zero) + (one if is_present else zero)
                trace += (column[i] if is_present else zero) * zero
    else:
        raw, padding = memory.reshape(n_rows, n_features), -n_features % line_width(memory)
        traces = line_zeros(raw)
        for i in range(n_rows):
            counts = line_zeros(raw)
            for f in range(0, n_features, line_width(raw)):
                prefetch(raw, i, f + VALUES_AHEAD)
                x = load_line(raw, i, f)
                counts += known(line_zeros(raw) + one, x)
                traces += known(x * zero, x)
            coverage[i] = sum_of(counts) - padding
        trace = sum_of(traces)
    for i in range(n_rows):
        coverage[i] /= n_features
    return bool(trace != 0)


@kernel
def scale_up(d: np.ndarray, coverage: np.ndarray) -> None:
    """Turn sums over the present features into estimates for all features."""
    one, factors = d.dtype.type(1), np.empty(d.shape[1], d.dtype)
    for i in range(uint64(len(factors))):
        factors[i] = one / coverage[i] if coverage[i] > 0 else one
    for j in range(len(d)):
        for i in range(len(factors)):
            d[j, i] *= factors[i]


@kernel
def add_present(
    weights: np.ndarray,
    columns: np.ndarray,
    scratch: np.ndarray,
    totals: np.ndarray,
    mass: np.ndarray,
) -> None:
    """Add up the weighted values that are present, and their weights, feature by feature."""
    zero, one = columns.dtype.type(0), columns.dtype.type(1)
    for f in range(len(columns)):
        for i in range(columns.shape[1]):
            scratch[f, i] = columns[f, i] if columns[f, i] == columns[f, i] else zero
    add_products(weights, scratch, totals)
    for f in range(len(columns)):
        for i in range(columns.shape[1]):
            scratch[f, i] = one if columns[f, i] == columns[f, i] else zero
    add_products(weights, scratch, mass)
