"""Missing values, which stay NaN in a tile's columns."""

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import add_products
from softmeans.engine.kernels.loading import Source, load_columns


@kernel
def measure_coverage(source: Source, piece: np.ndarray, coverage: np.ndarray) -> None:
    """Leave each row's share of present values."""
    zero, one = piece.dtype.type(0), piece.dtype.type(1)
    for first in range(0, len(coverage), piece.shape[1]):
        load_columns(source, first, piece)
        shares = coverage[first : first + piece.shape[1]]
        for i in range(len(shares)):
            shares[i] = zero
        for feature in range(len(piece)):
            for i in range(len(shares)):
                shares[i] += one if piece[feature, i] == piece[feature, i] else zero
        for i in range(len(shares)):
            shares[i] /= len(piece)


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
