"""The report on a picture, and the small 8-bit RGB views that it is made of."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from PIL import Image

from softmeans.extractors.picture import Picture
from softmeans.report.page import data_uri, render
from softmeans.report.palette import cluster_colors
from softmeans.treatments.rows import AMBIGUOUS_GAP, membership_gap

_MASKED = 255  # White, like the page.
_NOISE = 208


def image_report(result: Any, description: str, unit: str, centers: pd.DataFrame) -> str:
    """Return the page for an `ImageResult`."""
    mask = result.file.picture.mask
    n_inside = int(np.count_nonzero(mask))
    step = (slice(None, None, 7 if n_inside > 10**6 else 1),) * mask.ndim
    sample = result.memberships[step][mask[step]]
    return render(
        "image.html",
        result,
        views=result.views(),
        embedded=_embedded,
        description=description,
        unit=unit,
        n_inside=n_inside,
        n_masked=mask.size - n_inside,
        unsure=np.count_nonzero(membership_gap(sample) < AMBIGUOUS_GAP) / max(len(sample), 1),
        centers=centers,
    )


def palette(n_clusters: int) -> np.ndarray:
    """Return each cluster's color in 8 bits."""
    return _to_bytes(cluster_colors(n_clusters))


def _to_bytes(shares: np.ndarray) -> np.ndarray:
    """Return values from 0 to 1 as 8 bits."""
    return (255 * np.nan_to_num(shares).clip(0, 1)).round().astype(np.uint8)


def screen_colors(values: np.ndarray, picture: Picture) -> np.ndarray:
    """Return how pixels of `picture` look: measurements stretched, the first three bands as RGB."""
    values = values[..., :3] if values.shape[-1] >= 3 else values[..., :1].repeat(3, axis=-1)
    low, high = 0.0, picture.white
    if picture.values.dtype != np.uint8 or high is None:
        pixels = picture.pixels()
        sample = pixels[:: len(pixels) // 100_000 + 1, : 3 if picture.n_bands >= 3 else 1]
        if not (picture.rgb and high and sample.max() > high / 4):
            low, high = np.quantile(sample, [0.001, 0.999], axis=None if picture.rgb else 0)
            high = np.where(high > low, high, low + 1)
    return _to_bytes((values - low) / (high - low))


@dataclass(frozen=True, eq=False)
class Views:
    """A picture's clusters as seen on a page. Of a volume, three slices stand side by side.

    Attributes
    ----------
    affine : ndarray, optional
        Of a scan, which is then turned so that the head is up.
    side : int
        About how many pixels the longer side of a view has, at most.
    """

    picture: Picture
    labels: np.ndarray
    memberships: np.ndarray
    affine: np.ndarray | None = None
    side: int = 900

    def original(self) -> np.ndarray:
        """Return the picture itself."""
        return self._masked(screen_colors(self._cut(self.picture.values), self.picture))

    def painted(self, colors: np.ndarray | None = None) -> np.ndarray:
        """Return each pixel in its cluster's color: the palette's, unless `colors` are given."""
        if colors is None:
            colors = palette(self.memberships.shape[-1])
        return self._masked(
            np.vstack([colors, np.full(3, _NOISE, np.uint8)])[self._cut(self.labels)]
        )

    def tinted(self) -> np.ndarray:
        """Return the picture under a veil of its clusters' colors."""
        return (0.6 * self.original() + 0.4 * self.painted()).round().astype(np.uint8)

    def doubt(self) -> np.ndarray:
        """Return a map that is bright where the two largest memberships are close."""
        doubt = 1 - membership_gap(self._cut(self.memberships))
        return self._masked(colormaps["magma"](doubt, bytes=True)[..., :3])

    def membership(self, cluster: int) -> np.ndarray:
        """Return a map of one cluster's memberships, from white to its color."""
        color = cluster_colors(cluster + 1)[cluster]
        return _to_bytes(1 + self._cut(self.memberships[..., cluster])[..., None] * (color - 1))

    def _masked(self, view: np.ndarray) -> np.ndarray:
        return np.where(self._cut(self.picture.mask)[..., None], view, np.uint8(_MASKED))

    def _cut(self, array: np.ndarray) -> np.ndarray:
        """Return what is shown of an array shaped like the picture, with zeros between slices."""
        parts = [array[index] for index in self._indices]
        height = max(len(part) for part in parts)
        padded = []
        for part in parts:
            above, gap = (height - len(part)) // 2, 0 if part is parts[-1] else height // 20
            padding = [(above, height - len(part) - above), (0, gap), (0, 0)]
            padded.append(np.pad(part, padding[: part.ndim]))
        return np.concatenate(padded, axis=1)

    @cached_property
    def _indices(self) -> list[tuple]:
        mask = self.picture.mask
        spacing = 1 / self.picture.reach
        long = [axis for axis in range(mask.ndim) if mask.shape[axis] > 1 or mask.ndim == 2]
        planes = [(0, 1)] if mask.ndim == 2 else [(1, 2), (0, 2), (0, 1)]
        planes = [plane for plane in planes if set(plane) <= set(long)] or planes[:1]
        extent = (spacing * mask.shape)[[axis for plane in planes for axis in plane]].max()
        step = max(1, extent * len(planes) / self.side)
        picks = [
            np.arange(min(step / 2, n * size / 2), n * size, step) // size
            for n, size in zip(mask.shape, spacing, strict=True)
        ]
        picks = [pick.astype(int) for pick in picks]
        if self.affine is not None:
            # Each voxel axis runs mostly along one of right, front and top. Later ones go up.
            directions = np.abs(self.affine[:3, :3]).argmax(axis=0)
            signs = np.sign(self.affine[directions, range(3)])
            planes = [(a, b) if directions[a] > directions[b] else (b, a) for a, b in planes]
        indices = []
        for down, across in planes:
            index: list = [self._middle(axis) for axis in range(mask.ndim)]
            index[down], index[across] = picks[down][:, None], picks[across]
            if self.affine is not None:
                index[down] = index[down][:: -1 if signs[down] > 0 else 1]
                index[across] = index[across][:: 1 if signs[across] > 0 else -1]
            indices.append(tuple(index))
        return indices

    def _middle(self, axis: int) -> int:
        """Return the slice that halves the mask, moved a little off a brain's midline."""
        others = tuple(other for other in range(self.picture.mask.ndim) if other != axis)
        filled = np.flatnonzero(self.picture.mask.any(axis=others))
        return filled[int(0.55 * len(filled))]


def _embedded(view: np.ndarray, *, exact: bool = False, side: int = 900) -> str:
    """Return a view as an address for a page: a PNG if colors must stay `exact`, else a JPEG."""
    image, buffer = Image.fromarray(view), io.BytesIO()
    image.thumbnail((side, side))
    if exact:
        image.quantize(dither=Image.Dither.NONE).save(buffer, "PNG")
    else:
        image.save(buffer, "JPEG", quality=85)
    return data_uri(buffer.getvalue(), "image/png" if exact else "image/jpeg")
