"""Memberships as regions of a picture."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from softmeans.extractors.image import PixelLayout
from softmeans.treatments.base import Partition
from softmeans.treatments.smoothing import label_type, largest, smooth, stretch

_BLOCK = 2**17
_MOST_KNOWN = 2**20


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
        labels, memberships = _of_cells(partition)
        if not self.sigma and layout.cell == 1:
            return RegionMap(labels, memberships)
        # Cells need a little in any case, so that those at the mask's rim have neighbors.
        sigma = max(self.sigma / layout.cell, 0.5 if layout.cell > 1 else 0)
        smooth(memberships, layout.inside, sigma * picture.reach)
        if layout.cell > 1:
            for axis in (1, 0):
                memberships = stretch(memberships, layout.cell, picture.mask.shape[axis], axis)
        memberships *= picture.mask[..., None]
        return RegionMap(largest(memberships), memberships)


def _of_cells(partition: Partition) -> RegionMap:
    """Fill in the cells block by block, so that the memberships are held only once."""
    layout: PixelLayout = partition.extraction.layout
    analyzer, features = partition.analyzer, partition.extraction.features
    shape, k, inside = layout.inside.shape, analyzer.n_clusters_, layout.inside.ravel()
    labels = np.full(len(inside), -1, dtype=label_type(k))
    memberships = np.zeros((len(inside), k), dtype=np.float32)

    def judge(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return analyzer.predict(rows).astype(labels.dtype), analyzer.predict_proba(rows)

    # Where many pixels share a row, looking it up beats working it out again.
    known = judge(features) if layout.rows is not None and len(features) < _MOST_KNOWN else None
    last = 0
    for cells in (slice(start, start + _BLOCK) for start in range(0, len(inside), _BLOCK)):
        first, last = last, last + int(np.count_nonzero(inside[cells]))
        if first == last:
            continue
        rows = np.arange(first, last) if layout.rows is None else layout.rows[first:last]
        found = [each.take(rows, 0) for each in known] if known else judge(features.take(rows, 0))
        places = slice(None) if inside[cells].all() else inside[cells]
        labels[cells][places], memberships[cells][places] = found
    return RegionMap(labels.reshape(shape), memberships.reshape(*shape, k))
