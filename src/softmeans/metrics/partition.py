"""Indices that look at memberships alone."""

import numpy as np
from numpy.typing import ArrayLike

from softmeans.metrics.memberships import Memberships


def partition_coefficient(U: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """Return Σ u² / n: 1 for a hard partition, and 1/k for one that tells nothing.

    Examples
    --------
    >>> partition_coefficient([[1, 0], [0.5, 0.5]])
    0.75
    """
    given = Memberships(U, sample_weight)
    squares = sum(given.map(lambda u, rows: np.vdot(given.weighted(u, rows), u)))
    return float(squares / given.total_weight)


def modified_partition_coefficient(
    U: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the partition coefficient, stretched to run from 0 to 1 for every k (Davé 1996)."""
    coefficient, k = partition_coefficient(U, sample_weight=sample_weight), np.shape(U)[1]
    if k < 2:
        raise ValueError("U has 1 cluster. This index compares clusters, so give at least 2.")
    return 1 - k / (k - 1) * (1 - coefficient)


def partition_entropy(U: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """Return −Σ u ln u / n: 0 for a hard partition, and ln k for one that tells nothing."""
    given = Memberships(U, sample_weight)

    def information(u: np.ndarray, rows: slice) -> float:
        return float(np.vdot(given.weighted(u, rows), np.log(u + 1e-300)))

    return float(0 - sum(given.map(information)) / given.total_weight)


def fuzzy_adjusted_rand(
    U: ArrayLike, V: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the adjusted Rand index of the table UᵀV (Anderson et al. 2010).

    Either partition may be a 1-D array of labels. For two hard ones, this is the usual index;
    a fuzzy partition scores below 1 even against itself.
    """
    first = Memberships(_as_memberships(U), sample_weight)
    second = Memberships(_as_memberships(V), None, first.n_rows)
    table = np.sum(first.map(lambda u, rows: first.weighted(u, rows).T @ second.block(rows)), 0)
    # Pairs are counted, so weights that are shares, not counts, must stand for whole rows.
    n = max(first.total_weight, 0 if first.w is None else np.count_nonzero(first.w))
    table *= n / table.sum()  # Memberships may sum to less than 1.

    def pairs(counts: np.ndarray) -> float:
        return float((counts * (counts - 1)).sum() / 2)

    in_first, in_second = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    by_chance = in_first * in_second / (n * (n - 1) / 2) if n != 1 else 0.0
    room = (in_first + in_second) / 2 - by_chance
    return (pairs(table) - by_chance) / room if room else 1.0


def _as_memberships(partition: ArrayLike) -> np.ndarray:
    values = np.asarray(partition)
    return values[:, None] == np.unique(values) if values.ndim == 1 else values
