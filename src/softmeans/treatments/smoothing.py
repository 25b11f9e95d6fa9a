"""Memberships of neighbors in space or time: averaging them, and filling in between them."""

import numpy as np
from scipy import ndimage

_BLOCK = 2**16


def smooth(memberships: np.ndarray, inside: np.ndarray, sigma: float | np.ndarray) -> None:
    """Average memberships over a Gaussian of the places `inside`, in place.

    The other places must hold zeros. Those near the inside take on its memberships.
    """
    total = ndimage.gaussian_filter(inside.astype(memberships.dtype), sigma)
    total[total == 0] = 1
    for cluster in np.moveaxis(memberships, -1, 0):
        cluster[...] = ndimage.gaussian_filter(np.ascontiguousarray(cluster), sigma) / total


def stretch(cells: np.ndarray, cell: int, length: int, axis: int = 0) -> np.ndarray:
    """Interpolate from the middles of cells, each `cell` places long, to `length` places."""
    cells = np.moveaxis(cells, axis, 0)
    places = ((np.arange(length) - (cell - 1) / 2) / cell).clip(0, len(cells) - 1)
    before = places.astype(int)
    shares = (places - before).astype(cells.dtype).reshape(-1, *[1] * (cells.ndim - 1))
    slopes = np.diff(cells, axis=0, append=cells[-1:])
    stretched = np.empty((length, *cells.shape[1:]), dtype=cells.dtype)
    step = max(1, _BLOCK // cells[0].size)
    for block in (slice(start, start + step) for start in range(0, length, step)):
        stretched[block] = cells[before[block]] + shares[block] * slopes[before[block]]
    return np.moveaxis(stretched.clip(0, 1, out=stretched), 0, axis)


def label_type(n_clusters: int) -> type[np.signedinteger]:
    """Return a type for labels that is small, since there is one for each pixel."""
    return np.int16 if n_clusters < 2**15 else np.int32


def largest(memberships: np.ndarray) -> np.ndarray:
    """Return the cluster of the largest membership; -1 where more than that belongs to none."""
    rows = memberships.reshape(-1, memberships.shape[-1])
    labels = np.empty(len(rows), dtype=label_type(rows.shape[1]))
    ones = np.ones(rows.shape[1], dtype=rows.dtype)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        best = block.argmax(axis=1)
        unclaimed = 1 - block @ ones > block[np.arange(len(block)), best]
        labels[start : start + _BLOCK] = np.where(unclaimed, -1, best)
    return labels.reshape(memberships.shape[:-1])
