"""What a noisy scan needs before it is clustered."""

import itertools
from dataclasses import replace

import numpy as np
from scipy import ndimage

from softmeans.extractors.picture import Picture

_BLOCK = 2**14
_MAX_WEIGHT = 4
_SIGMA = 0.6


def denoised(picture: Picture) -> Picture:
    """Replace each pixel by a local mean, held to within the noise of the local median.

    The mean is the better guess under ordinary noise. The median keeps edges and removes specks.
    """
    inside, sigma = picture.mask, _SIGMA * picture.reach
    clean = median_filtered(picture)
    dtype = np.promote_types(picture.values.dtype, np.float32)
    cover = ndimage.gaussian_filter(inside.astype(dtype), sigma)[inside]
    for number in range(picture.n_bands):
        band = np.where(inside, picture.values[..., number], 0).astype(dtype, copy=False)
        medians = clean.values[..., number][inside]
        noise = 2 * np.median(np.abs(band[inside] - medians))
        means = ndimage.gaussian_filter(band, sigma)[inside] / cover
        means = means.clip(medians - noise, medians + noise)
        clean.values[..., number][inside] = means if medians.dtype.kind == "f" else means.round()
    return clean


def median_filtered(picture: Picture) -> Picture:
    """Replace each pixel by the median of the 3-wide box around it, band by band.

    A neighbor outside the mask counts as the pixel itself: the background never seeps in, and a
    thin rim is not eaten by what lies on its one side.
    """
    inside = np.pad(picture.mask, 1)
    box = [(-1, 0, 1) if reach >= 0.5 else (0,) for reach in picture.reach]
    steps = np.cumprod((1, *inside.shape[:0:-1]))[::-1]
    offsets = np.array(list(itertools.product(*box))) @ steps
    places, is_inside = np.flatnonzero(inside), inside.ravel()
    filtered = picture.values.copy()
    medians = np.empty(len(places), dtype=filtered.dtype)
    for band in np.moveaxis(filtered, -1, 0):
        # NumPy's vectorized sort needs at least 32 bits on most processors.
        cells = np.pad(band, 1).ravel().astype(np.promote_types(band.dtype, np.float32))
        for start in range(0, len(places), _BLOCK):
            here = places[start : start + _BLOCK, None]
            neighbors = here + offsets
            boxes = np.where(is_inside[neighbors], cells[neighbors], cells[here])
            boxes.sort(axis=1)
            medians[start : start + _BLOCK] = boxes[:, len(offsets) // 2]
        band[picture.mask] = medians
    return replace(picture, values=filtered)


def rarity(intensities: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
    """Return a weight from 1 to 4 for each intensity, larger for the rarer ones.

    Fuzzy c-means favors clusters of equal size, so the center of a small tissue drifts into its
    large neighbor. Weighting by the inverse square root of the histogram holds it in place.
    """
    low, high = np.quantile(
        intensities, [0.001, 0.999], weights=counts, method="inverted_cdf"
    ).astype(float)
    bins = ((intensities - low) * (255 / (high - low or 1))).clip(0, 255).astype(np.uint8)
    density = ndimage.gaussian_filter1d(np.bincount(bins, counts, 256).astype(float), 3)
    return (np.maximum(density / density.max(), _MAX_WEIGHT**-2) ** -0.5)[bins]
