"""Memberships as regions of a picture."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from softmeans.extractors.image import PixelLayout
from softmeans.treatments.base import Partition
from softmeans.treatments.smoothing import largest, smooth, stretch


class RegionMap(NamedTuple):
    """Each pixel's cluster and memberships. A masked pixel has -1, and memberships of 0."""

    labels: np.ndarray
    memberships: np.ndarray


@dataclass(frozen=True)
class Regions:
    """Put the memberships of `ImageExtractor`'s rows back in the picture's shape.

    Parameters
    ----------
    sigma : float, default=0
        Smooth the memberships with a Gaussian of this many pixels, so that a pixel leans toward
        its neighbors' cluster. Masked pixels have no say.
    """

    sigma: float = 0.0
    regroups: ClassVar[bool] = True

    def __call__(self, partition: Partition) -> RegionMap:
        """Return labels shaped like the picture, and float32 memberships with one more axis."""
        layout: PixelLayout = partition.extraction.layout
        picture = layout.picture
        rows = partition.memberships.astype(np.float32, copy=False)
        memberships = _place(rows, layout, outside=0)
        if not self.sigma and layout.cell == 1:
            return RegionMap(_place(largest(rows), layout, outside=-1), memberships)
        # Cells need a little in any case, so that those at the mask's rim have neighbors.
        sigma = max(self.sigma / layout.cell, 0.5 if layout.cell > 1 else 0)
        smooth(memberships, layout.inside, sigma * picture.reach)
        if layout.cell > 1:
            for axis in (1, 0):
                memberships = stretch(memberships, layout.cell, picture.mask.shape[axis], axis)
        memberships[~picture.mask] = 0
        return RegionMap(largest(memberships), memberships)


def _place(rows: np.ndarray, layout: PixelLayout, outside: int) -> np.ndarray:
    """Give each cell its row."""
    shape = (*layout.inside.shape, *rows.shape[1:])
    if layout.inside.all():
        cells = rows.copy() if layout.rows is None else rows.take(layout.rows, axis=0)
        return cells.reshape(shape)
    index = np.full(layout.inside.shape, len(rows), dtype=np.int32)
    index[layout.inside] = np.arange(len(rows)) if layout.rows is None else layout.rows
    return np.concatenate([rows, np.full_like(rows[:1], outside)]).take(index, axis=0)
