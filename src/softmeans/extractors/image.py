"""Pixels as rows of color, intensity or texture."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from softmeans.extractors import texture
from softmeans.extractors.base import Extraction, Extractor
from softmeans.extractors.color import LUMA, lab_to_rgb, rgb_to_lab
from softmeans.extractors.denoise import denoised, rarity
from softmeans.extractors.picture import Picture, as_picture

FEATURES = ("auto", "color", "intensity", "texture")
_FEWEST_ROWS = 1000
_BLOCK = 2**16


@dataclass(frozen=True, eq=False)
class PixelLayout:
    """Where the rows of features lie in a picture.

    Attributes
    ----------
    picture : Picture
    inside : ndarray of bool
        The cells that have features. A cell is a pixel, or a square of them.
    cell : int
        A cell's side, in pixels.
    rows : ndarray of int, optional
        The row of each cell inside, where equal pixels share one.
    """

    picture: Picture
    inside: np.ndarray
    cell: int = 1
    rows: np.ndarray | None = None


class ImageExtractor(Extractor):
    """Describe each pixel of a picture, or voxel of a volume, by its color, intensity or texture.

    It takes an array, in which transparent, masked and NaN pixels are left out. Equal pixels share
    one weighted row; `softmeans.treatments.Regions` puts the rows back in their places.

    Parameters
    ----------
    features : {"auto", "color", "intensity", "texture"}, default="auto"
        "color" is CIE Lab. "intensity" is the gray value or, of several bands, their z-scores.
        "texture" is 16 Gabor magnitudes. "auto" is color where there is color, else intensity.
    denoise : bool, default=False
        Whether to average neighboring pixels first, and to give rare intensities more weight.
    channel_axis : int, None or "auto", default="auto"
        The array's axis of bands, or None if it has none. "auto" takes a last axis of at most 16
        entries; three longer axes are a volume.

    Attributes
    ----------
    features_ : str
        What "auto" came to.
    n_bands_ : int
        Of the picture as it is clustered: 3 for color, 1 for a photograph's intensity.
    white_ : float or None
        The value of full brightness, to which pictures of another bit depth are scaled.
    offset_, scaling_ : ndarray or None
        The features are ``(values - offset_) @ scaling_``, for textures and several bands.
    """

    kind = "image"

    def __init__(
        self, features: str = "auto", denoise: bool = False, channel_axis: int | str | None = "auto"
    ) -> None:
        self.features = features
        self.denoise = denoise
        self.channel_axis = channel_axis

    def fit(self, objects: Any, y: None = None) -> Self:
        """Learn the kind of features and their scales from one picture."""
        self.fit_extract(objects)
        return self

    def fit_extract(self, objects: Any) -> Extraction:
        """Fit, and return the picture's features."""
        if self.features not in FEATURES:
            raise ValueError(f"features={self.features!r} is none of {', '.join(FEATURES)}.")
        picture = as_picture(objects, self.channel_axis)
        natural = "color" if picture.rgb else "intensity"
        self.features_ = natural if self.features == "auto" else self.features
        single = picture.rgb or self.features_ == "texture"
        self.n_bands_ = 3 if self.features_ == "color" else 1 if single else picture.n_bands
        self.white_ = picture.white
        return self._extract(picture, learn=True)

    def extract(self, objects: Any) -> Extraction:
        """Return a picture's features, with a `PixelLayout`."""
        check_is_fitted(self)
        return self._extract(as_picture(objects, self.channel_axis), learn=False)

    def inverse_transform(self, features: np.ndarray) -> pd.DataFrame:
        """Return features as colors, intensities or ripple strengths, in the picture's units."""
        if self.features_ == "color":
            rgb = lab_to_rgb(features) * self.white_
            return pd.DataFrame(rgb, columns=["red", "green", "blue"])
        if self.scaling_ is None:
            return pd.DataFrame(np.asarray(features, dtype=float), columns=["intensity"])
        values = np.linalg.solve(self.scaling_.T, features.T).T + self.offset_
        bands = [f"band_{number}" for number in range(1, self.n_bands_ + 1)]
        return pd.DataFrame(values, columns=texture.NAMES if self.features_ == "texture" else bands)

    def _extract(self, picture: Picture, *, learn: bool) -> Extraction:
        self._check(picture)
        clean = denoised(picture) if self.denoise else picture
        weights = None
        if self.features_ == "texture":
            gray = self._intensities(clean.values, picture).mean(axis=-1)
            strengths, inside = texture.gabor_strengths(gray, picture.mask)
            rows, layout = strengths[inside], PixelLayout(picture, inside, texture.CELL)
        else:
            pixels, weights, index = _distinct(clean.pixels())
            layout = PixelLayout(picture, picture.mask, rows=index)
            if self.features_ == "color":
                rows = rgb_to_lab(np.broadcast_to(pixels, (len(pixels), 3)), picture.white or 1)
            else:
                rows = self._intensities(pixels, picture)
        if learn:
            self.offset_: np.ndarray | None = None
            self.scaling_: np.ndarray | None = None
            if self.features_ == "texture":
                self.offset_ = rows.mean(axis=0, dtype=float)
                self.scaling_ = texture.whitening(strengths, inside)
            elif self.features_ == "intensity" and self.n_bands_ > 1:
                self.offset_ = np.average(rows, axis=0, weights=weights).astype(float)
                spread = np.average((rows - self.offset_) ** 2, axis=0, weights=weights) ** 0.5
                self.scaling_ = np.diag(1 / np.where(np.ptp(rows, axis=0) > 0, spread, 1))
        if self.offset_ is not None and self.scaling_ is not None:
            rows = (rows - self.offset_.astype(rows.dtype)) @ self.scaling_.astype(rows.dtype)
        if self.denoise and rows.shape[1] == 1:
            weights = rarity(rows[:, 0], weights) * (1 if weights is None else weights)
        return Extraction(rows, weights, layout)

    def _check(self, picture: Picture) -> None:
        if not picture.mask.any():
            raise ValueError(
                "Every pixel is masked, transparent or NaN: nothing is left to cluster."
            )
        if self.features_ == "texture":
            if picture.mask.ndim > 2:
                raise ValueError("Texture features are for flat pictures. Give one slice.")
        elif self.features_ == "color":
            if picture.white is None:
                raise ValueError(
                    "Color features need a gray or color picture, with values from 0 to 1, 255 or "
                    "65535. Cluster other bands and measurements by intensity."
                )
        elif self.n_bands_ not in (picture.n_bands, 1 if picture.rgb else 0):
            raise ValueError(
                f"The model was fitted on {self.n_bands_} band(s), and this picture has "
                f"{picture.n_bands}. Give a picture with the same bands."
            )

    def _intensities(self, values: np.ndarray, picture: Picture) -> np.ndarray:
        """Return floats on the fitted picture's scale, with colors as gray where that was."""
        values = values.astype(np.promote_types(values.dtype, np.float32), copy=False)
        if picture.rgb and self.n_bands_ == 1:
            values = (values @ LUMA)[..., None]
        if self.white_ and picture.white and self.white_ != picture.white:
            values = values * (self.white_ / picture.white)
        return values


def _distinct(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """Return the distinct pixels, their counts, and each pixel's row among them.

    A table with a place for every possible pixel needs no sorting. Pixels of more than 24 bits
    seldom repeat, and stay as they are.
    """
    width = pixels.shape[1] * pixels.itemsize
    if pixels.dtype.kind == "f" or width > 3 or len(pixels) <= _FEWEST_ROWS:
        return pixels, None, None
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(pixels), _BLOCK)]
    rows = np.zeros(len(pixels), dtype="<i4")  # First each pixel's bytes, as one number.
    table = np.zeros(256**width, dtype=np.int32)  # First each such number's count, then its row.
    bytes_of_rows = rows.view(np.uint8).reshape(-1, 4)
    for block in blocks:
        for place, column in enumerate(np.ascontiguousarray(pixels[block]).view(np.uint8).T):
            bytes_of_rows[block, place] = column
        np.add.at(table, rows[block], np.int32(1))
    present = np.flatnonzero(table).astype("<i4")
    counts = table[present].astype(float)
    table[present] = np.arange(len(present))
    for block in blocks:
        rows[block] = table.take(rows[block])
    distinct = present.view(np.uint8).reshape(-1, 4)[:, :width].copy().view(pixels.dtype)
    # A flag of three colors is still many pixels, and may be asked for more clusters than three.
    copies = -(-_FEWEST_ROWS // len(distinct))
    return np.tile(distinct, (copies, 1)), np.tile(counts / copies, copies), rows
