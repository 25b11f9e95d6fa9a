"""Reading pictures and volumes: PNG, JPEG, TIFF and NIfTI."""

import logging
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image

from softmeans.extractors.picture import MAX_GUESSED_BANDS, Picture, as_picture, colored
from softmeans.extras import require
from softmeans.io.reading import RefusedFileError, decoding, first_bytes

MAX_PIXELS = 170_000_000  # In one plane. Pillow itself stops a little above this.
MAX_VALUES = 1_000_000_000  # In all planes and bands.

_KINDS = "a PNG, JPEG, TIFF or NIfTI picture"
_PILLOW_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")  # Others may start a program.
_CODED_COLORS = ("MINISWHITE", "PALETTE", "SEPARATED", "YCBCR", "CIELAB")
_GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737)
_NO_DATA_TAG = 42113


@dataclass(frozen=True, eq=False)
class PictureFile:
    """A picture, and what its results must keep of the file it came from.

    Attributes
    ----------
    format : {"png", "tiff", "nifti"}
        The format that suits its results.
    geometry : object, optional
        A NIfTI image's header, or a GeoTIFF's tags.
    """

    picture: Picture
    name: str = "image"
    format: Literal["png", "tiff", "nifti"] = "png"
    geometry: Any = None
    notes: list[str] = field(default_factory=list)


def read_picture(
    source: Any, mask: Any = None, channel_axis: int | str | None = "auto"
) -> PictureFile:
    """Read a path, an array, or an image of Pillow or nibabel; `mask` may be any of these too."""
    file = _read(source, channel_axis)
    if mask is None:
        return file
    if not (_is_path(mask) or isinstance(mask, Image.Image) or hasattr(mask, "affine")):
        return replace(file, picture=file.picture.within(mask))
    stencil = _read(mask, "auto" if file.picture.mask.ndim == 2 else None)
    if file.format == stencil.format == "nifti" and not np.allclose(
        file.geometry.get_best_affine(), stencil.geometry.get_best_affine(), atol=1e-2
    ):
        raise ValueError(
            f"The mask {stencil.name} lies elsewhere in space than {file.name}: their affines "
            "differ. Resample the mask onto the scan."
        )
    # JPEG leaves ripples in what was black.
    black = 127 if stencil.name.lower().endswith((".jpg", ".jpeg")) else 0
    inside = (np.abs(stencil.picture.values) > black).any(axis=-1) & stencil.picture.mask
    return replace(file, picture=file.picture.within(inside))


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _read(source: Any, channel_axis: int | str | None) -> PictureFile:
    if isinstance(source, Image.Image):
        return PictureFile(_from_pillow(source))
    if hasattr(source, "affine"):
        return _from_nibabel(source, "image")
    if not _is_path(source):
        picture = as_picture(source, channel_axis)
        is_plain = picture.mask.ndim == 2 and (picture.rgb or picture.n_bands == 1)
        return PictureFile(picture, format="png" if is_plain else "tiff")
    path = Path(source)
    head = first_bytes(path, _KINDS)
    with decoding(path, _KINDS), _quietly():
        if path.name.lower().endswith((".nii", ".nii.gz")):
            nibabel = require("nibabel", extra="nifti", purpose=f"Reading {path}")
            return _from_nibabel(nibabel.load(path, mmap=False), path.name)
        if head[:2] in (b"II", b"MM"):
            return _read_tiff(path, channel_axis)
        return _read_plain(path, is_deep_png=head[1:4] == b"PNG" and head[24:25] == b"\x10")


@contextmanager
def _quietly() -> Iterator[None]:
    """Hold back the decoders' remarks on sizes and tags; real damage raises."""
    loggers = [logging.getLogger(name) for name in ("tifffile", "nibabel.global", "imagecodecs")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings(action="ignore"):
        try:
            for logger in loggers:
                logger.setLevel(logging.CRITICAL)
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)


def _too_large(name: object) -> RefusedFileError:
    return RefusedFileError(
        f"{name} is past the limit of {MAX_PIXELS:,} pixels a plane, or {MAX_VALUES:,} values in "
        "all. Fit on a smaller copy, and apply the model to it piece by piece."
    )


def _read_plain(path: Path, *, is_deep_png: bool = False) -> PictureFile:
    try:
        image = Image.open(path, formats=_PILLOW_FORMATS)
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    with image:
        if image.width * image.height > MAX_PIXELS:
            raise _too_large(path)
        notes = ["Only the first frame was read."] if getattr(image, "is_animated", False) else []
        if is_deep_png and not image.mode.startswith("I"):  # Pillow would drop eight of the bits.
            values = _upright(imagecodecs.png_decode(path.read_bytes()), _turn(image))
            picture = as_picture(values) if values.shape[-1] == 3 else _without_alpha(values)
        else:
            picture = _from_pillow(image)
    return PictureFile(picture, path.name, notes=notes)


def _from_pillow(image: Image.Image) -> Picture:
    image.load()
    is_deep = image.mode in ("I", "F") or image.mode.startswith("I;")
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data and not is_deep:
        return _without_alpha(_upright(np.asarray(image.convert(mode + "A")), _turn(image)))
    values = np.asarray(image if is_deep or image.mode == mode else image.convert(mode))
    values = _upright(values, _turn(image))
    if "transparency" in image.info:
        return as_picture(values).within(values != image.info["transparency"])
    return as_picture(values)


def _without_alpha(values: np.ndarray) -> Picture:
    return colored(values[..., :-1], values[..., -1] > 0)


def _turn(image: Image.Image) -> int:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def _upright(values: np.ndarray, orientation: int) -> np.ndarray:
    """Apply an EXIF orientation, also to arrays that Pillow cannot hold."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(values[::down, ::across])


def _read_tiff(path: Path, channel_axis: int | str | None) -> PictureFile:
    with tifffile.TiffFile(path) as tiff:
        series = tiff.series[0]
        page = series.keyframe
        if page.imagewidth * page.imagelength > MAX_PIXELS or series.size > MAX_VALUES:
            raise _too_large(path)
        notes = []
        if len(tiff.series) > 1:
            notes.append(f"Only the first of its {len(tiff.series)} pictures was read.")
        tags = [page.tags[code] for code in _GEO_TAGS if code in page.tags]
        geometry = [(tag.code, tag.dtype, tag.count, tag.value, True) for tag in tags]
        # Pillow knows what palettes and inks look like, but only for one page of few bits.
        is_coded = getattr(page.photometric, "name", None) in _CODED_COLORS
        if is_coded and series.shape == page.shape and page.bitspersample <= 8:
            picture = _read_plain(path).picture
        else:
            picture = _from_tifffile(series, channel_axis)
        if _NO_DATA_TAG in page.tags:
            picture = picture.within((picture.values != page.nodata).any(axis=-1))
    return PictureFile(picture, path.name, "tiff", geometry, notes)


def _from_tifffile(series: tifffile.TiffPageSeries, channel_axis: int | str | None) -> Picture:
    page, values = series.keyframe, series.asarray()
    axes = "".join(axis for axis, size in zip(series.axes, values.shape, strict=True) if size > 1)
    if len(axes) > 2:
        values = values.squeeze()
    if channel_axis == "auto":
        named = [axes.index(axis) for axis in "SC" if axis in axes and values.ndim == len(axes)]
        # Q and I are pages of no stated meaning: a few are bands, many are slices.
        is_vague = values.ndim > 2 and axes[:1] in "QI"
        few = [end for end in (-1, 0) if is_vague and values.shape[end] <= MAX_GUESSED_BANDS]
        channel_axis = next(iter(named + few), None)
    has_alpha = any(page.extrasamples)
    colors = page.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR) or has_alpha
    picture = as_picture(values, channel_axis, colors=colors)
    if picture.mask.ndim > 2:
        return picture
    turn = page.tags.valueof("Orientation", 1)
    return replace(
        picture, values=_upright(picture.values, turn), mask=_upright(picture.mask, turn)
    )


def _from_nibabel(image: Any, name: str) -> PictureFile:
    if math.prod(image.shape) > MAX_VALUES:
        raise _too_large(name)
    values = np.asarray(image.dataobj)
    if values.dtype.names:  # Red, green and blue, as fields.
        values = np.stack([values[color] for color in values.dtype.names], axis=-1)
    shape = image.shape[:3]
    picture = as_picture(np.ascontiguousarray(values).reshape(*shape, -1), -1, colors=False)
    spacing = tuple(float(size) for size in image.header.get_zooms()[:3])
    if all(0 < size < math.inf for size in spacing):
        picture = replace(picture, spacing=spacing)
    nibabel = require("nibabel", extra="nifti", purpose="Reading NIfTI")
    # An image's own affine wins over its header's, and other formats' headers become NIfTI's.
    kind = nibabel.Nifti2Image if isinstance(image, nibabel.Nifti2Image) else nibabel.Nifti1Image
    header = kind(image.dataobj, image.affine, image.header).header
    return PictureFile(picture, name, "nifti", header)
