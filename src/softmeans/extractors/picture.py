"""A picture or volume in one form, whatever array it came as."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

MAX_GUESSED_BANDS = 16


@dataclass(frozen=True, eq=False)
class Picture:
    """The pixels of a picture, or the voxels of a volume.

    Attributes
    ----------
    values : ndarray of shape (height, width, n_bands), or with one more axis for a volume
    mask : ndarray of bool
        True for the pixels to cluster. Shaped like one band.
    rgb : bool
        Whether the bands are red, green and blue.
    spacing : tuple of float, optional
        A voxel's size along each axis.
    """

    values: np.ndarray
    mask: np.ndarray
    rgb: bool = False
    spacing: tuple[float, ...] | None = None

    @property
    def n_bands(self) -> int:
        return self.values.shape[-1]

    @cached_property
    def white(self) -> float | None:
        """The value of full brightness; None for measurements, which have no such value."""
        if not self.rgb and (self.mask.ndim > 2 or self.n_bands > 1):
            return None
        if self.values.dtype in (np.uint8, np.uint16):
            return float(np.iinfo(self.values.dtype).max)
        inside = self.mask[..., None]
        low = self.values.min(initial=0, where=inside)
        high = self.values.max(initial=0, where=inside)
        # Noise and resampling push colors a little out of their range.
        slack = 0.5 if self.rgb and self.values.dtype.kind == "f" else 0
        if low < -slack * high:
            return None
        if high <= 1 + slack:
            return 1.0
        return 255.0 if self.rgb and 32 <= high <= (1 + slack) * 255 else None

    @property
    def reach(self) -> np.ndarray:
        """How far a filter reaches along each axis, as a share: less across thick slices."""
        spacing = np.asarray(self.spacing or (1.0,) * self.mask.ndim)
        return spacing.min() / spacing

    def pixels(self) -> np.ndarray:
        """Return a row for each pixel inside the mask."""
        if self.mask.all():
            return self.values.reshape(-1, self.n_bands)
        return self.values[self.mask]

    def within(self, mask: Any) -> "Picture":
        """Return the picture with only the pixels where `mask` is not zero."""
        mask = np.nan_to_num(np.asarray(mask)) != 0
        if mask.squeeze().shape != self.mask.squeeze().shape:
            raise ValueError(
                f"The mask has the shape {mask.shape} and the picture {self.mask.shape}. "
                "Give a mask with one value for each pixel."
            )
        return replace(self, mask=self.mask & mask.reshape(self.mask.shape))


def as_picture(array: Any, channel_axis: int | str | None = "auto", colors: bool = True) -> Picture:
    """Read an array as a picture. Transparent, masked, NaN and infinite pixels are left out.

    Parameters
    ----------
    array : array-like or Picture
    channel_axis : int, None or "auto", default="auto"
        The axis of the bands. "auto" takes the last of four axes, and the last of three if it has
        at most 16 entries; three longer axes are a volume.
    colors : bool, default=True
        Whether three bands may be red, green and blue, and a second or fourth may be opacity.
    """
    if isinstance(array, Picture):
        return array
    values = np.asarray(array)
    if values.dtype.kind not in "buif" or values.size == 0:
        raise ValueError(
            f"A picture is an array of real numbers, not {values.dtype} of shape {values.shape}."
        )
    if channel_axis == "auto":
        has_bands = values.ndim == 4 or (values.ndim == 3 and values.shape[2] <= MAX_GUESSED_BANDS)
        channel_axis = -1 if has_bands else None
    if values.ndim - (channel_axis is not None) not in (2, 3):
        raise ValueError(
            f"An array of shape {values.shape} is no picture or volume. Give two or three axes, "
            "and at most one more for the bands."
        )

    def bands_last(cells: np.ndarray) -> np.ndarray:
        return (
            cells[..., None] if channel_axis is None else np.moveaxis(cells, int(channel_axis), -1)
        )

    values = bands_last(values)
    if values.dtype == bool:
        values = values * np.uint8(255)
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    mask = np.ones(values.shape[:-1], dtype=bool)
    if values.dtype.kind == "f":
        mask &= np.isfinite(values).all(axis=-1)
    if np.ma.is_masked(array):
        mask &= ~bands_last(array.mask).any(axis=-1)
    if not colors:
        return Picture(values, mask)
    if values.shape[-1] in (2, 4) and _is_opacity(values[..., -1]):
        return colored(values[..., :-1], mask & (values[..., -1] > 0))
    return colored(values, mask)


def colored(values: np.ndarray, mask: np.ndarray) -> Picture:
    """Take three bands for colors if their range allows it, and for gray if they are equal."""
    picture = Picture(values, mask, rgb=True)
    if picture.n_bands != 3 or picture.white is None:
        return Picture(values, mask)
    # A glance at a few pixels settles it for nearly every photograph.
    for step in (16, 1):
        part = values[::step, ::step]
        differ = (part[..., 0] != part[..., 1]) | (part[..., 0] != part[..., 2])
        if (differ & mask[::step, ::step]).any():
            return picture
    return Picture(values[..., :1], mask)


def _is_opacity(band: np.ndarray) -> bool:
    """Tell opacity, which is mostly none or full, from a band such as near infrared."""
    top = band.max()
    return top in (0, 1, 255, 65535) and np.mean((band == 0) | (band == top)) >= 0.5
