"""Writing labels, memberships and the redrawn picture in the format that suits their input."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from softmeans.extras import require
from softmeans.io.pictures import PictureFile


def write_labels(labels: np.ndarray, colors: np.ndarray, like: PictureFile, folder: Path) -> None:
    """Write each pixel's cluster. In a PNG it is the palette index, and -1 is a transparent 255."""
    if like.format != "png":
        _write_exactly(labels[..., None], like, folder / "labels", intent="label")
    elif len(colors) > 255:
        Image.fromarray(labels.astype(np.uint16)).save(folder / "labels.png", transparency=65535)
    else:
        _write_indexed(labels, colors, folder / "labels.png")


def write_memberships(memberships: np.ndarray, like: PictureFile, folder: Path) -> None:
    """Write a float32 page, band or volume for each cluster."""
    if like.format == "nifti":
        _write_nifti(memberships, like.geometry, folder / "memberships.nii.gz")
    else:
        _write_tiff(memberships, like.geometry, folder / "memberships.tif")


def write_redrawn(
    labels: np.ndarray, values: np.ndarray, colors: np.ndarray, like: PictureFile, folder: Path
) -> None:
    """Write each pixel as its cluster's `values`, or in a PNG as its `colors` (8-bit RGB)."""
    if like.format != "png":
        dtype = like.picture.values.dtype
        values = np.vstack([values, np.zeros_like(values[0])])  # The label -1 takes the last row.
        if dtype.kind != "f":
            values = values.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        _write_exactly(values.astype(dtype)[labels], like, folder / "redrawn")
    elif len(colors) > 255:
        opaque = np.vstack([np.insert(colors, 3, 255, axis=1), np.zeros(4, dtype=np.uint8)])
        Image.fromarray(opaque[labels]).save(folder / "redrawn.png")
    else:
        _write_indexed(labels, colors, folder / "redrawn.png")


def _write_indexed(labels: np.ndarray, colors: np.ndarray, path: Path) -> None:
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette(colors.tobytes().ljust(3 * 256, b"\xff"))
    image.save(path, compress_level=3, transparency=255 if labels.min() < 0 else None)


def _write_exactly(bands: np.ndarray, like: PictureFile, stem: Path, intent: str = "none") -> None:
    if like.format == "nifti":
        values = bands[..., 0] if bands.shape[-1] == 1 else bands
        _write_nifti(values, like.geometry, stem.with_suffix(".nii.gz"), intent)
    elif like.picture.rgb and bands.shape[-1] == 3:
        tifffile.imwrite(
            stem.with_suffix(".tif"),
            bands,
            photometric="rgb",
            compression="zlib",
            extratags=like.geometry,
        )
    else:
        _write_tiff(bands, like.geometry, stem.with_suffix(".tif"), compression="zlib")


def _write_tiff(bands: np.ndarray, tags: Any, path: Path, compression: str | None = None) -> None:
    """Write plane by plane, so that no second copy is held."""
    planes = np.moveaxis(bands, -1, 0)
    axes = "CZYX" if planes.ndim == 4 else "CYX"
    if len(planes) == 1:
        planes, axes = planes[0], axes[1:]
    settings: dict[str, Any] = {"photometric": "minisblack", "compression": compression}
    if tags and axes == "CYX":  # Mapping programs look for bands, and most others for pages.
        tifffile.imwrite(path, planes, planarconfig="separate", extratags=tags, **settings)
        return
    tifffile.imwrite(
        path,
        (planes[index] for index in np.ndindex(planes.shape[:-2])),
        shape=planes.shape,
        dtype=planes.dtype,
        bigtiff=planes.nbytes > 2**32 - 2**25,
        metadata={"axes": axes},
        extratags=tags,
        **settings,
    )


def _write_nifti(values: np.ndarray, header: Any, path: Path, intent: str = "none") -> None:
    nibabel = require("nibabel", extra="nifti", purpose="Writing NIfTI")
    kind = nibabel.Nifti2Image if isinstance(header, nibabel.Nifti2Header) else nibabel.Nifti1Image
    if len(header.get_data_shape()) == 2 and values.ndim == 3:
        values = values[:, :, None]  # Clusters and bands belong on the fourth axis.
    image = kind(values, None, header, dtype=values.dtype)
    image.header.set_intent(intent)
    image.header["cal_min"] = image.header["cal_max"] = 0  # The input's display range.
    image.header.extensions.clear()
    image.to_filename(path)
