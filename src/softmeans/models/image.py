"""The ready-made model for pictures and volumes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from softmeans.extractors import texture
from softmeans.extractors.image import ImageExtractor
from softmeans.io import maps
from softmeans.io.pictures import PictureFile, read_picture
from softmeans.io.writing import write_csv
from softmeans.models.analyzers import make_analyzer
from softmeans.models.result import Result
from softmeans.pipeline import FuzzyPipeline
from softmeans.report.numbers import format_number
from softmeans.treatments.regions import RegionMap, Regions

if TYPE_CHECKING:  # Only drawing needs matplotlib, so `report.image` is imported where it is used.
    from softmeans.report.image import Views


def cluster_image(
    image: Any,
    n_clusters: int | str = "auto",
    *,
    features: str = "auto",
    mask: Any = None,
    denoise: bool = False,
    channel_axis: int | str | None = "auto",
    **settings: Any,
) -> "ImageResult":
    """Divide a picture or volume into regions of like color, intensity or texture.

    Parameters
    ----------
    image : path, array, or image of Pillow or nibabel
        A PNG, JPEG, TIFF or NIfTI file, or its pixels. Transparent and NaN pixels are left out.
    n_clusters : int or "auto", default="auto"
    features : {"auto", "color", "intensity", "texture"}, default="auto"
        "auto" is color for a color picture, and else intensity.
    mask : path, array or image, optional
        Only the pixels where it is not zero are clustered.
    denoise : bool, default=False
        For noisy scans: filter the pixels first, and smooth the memberships afterward.
    channel_axis : int, None or "auto", default="auto"
        The axis of an array or TIFF stack that holds the bands, or None if there is none. "auto"
        takes a last axis of at most 16 entries; three longer axes are a volume.
    **settings
        `m`, `method`, `random_state` (0 by default), and any other parameter of the analyzer.

    Returns
    -------
    ImageResult

    Examples
    --------
    >>> from sklearn.datasets import load_sample_image
    >>> from softmeans import cluster_image
    >>> cluster_image(load_sample_image("china.jpg"), 4).memberships.shape
    (427, 640, 4)
    """
    sigma = texture.SIGMA if features == "texture" else 1.0 if denoise else 0.0
    settings.setdefault("compute_labels", False)  # Those would be of distinct colors, not pixels.
    analyzer = make_analyzer(n_clusters, **settings)
    extractor = ImageExtractor(features, denoise, channel_axis)
    pipeline = FuzzyPipeline(extractor, analyzer, Regions(sigma))
    file = read_picture(image, mask, channel_axis)
    result = _result(pipeline, file, pipeline.fit_apply(file.picture), predicted=False)
    picture = file.picture
    if picture.mask.ndim == 3 and picture.mask.all() and np.mean(picture.values == 0) > 0.25:
        result.notes.append(
            "The background of zeros counts as a cluster. To leave it out, give a mask: "
            "the scan itself serves as one."
        )
    return result


def predict_image(pipeline: FuzzyPipeline, image: Any, mask: Any = None) -> "ImageResult":
    """Apply a fitted image model to another picture, as `softmeans predict` does.

    Parameters
    ----------
    pipeline : FuzzyPipeline
        From an `ImageResult`, or from `load`.
    image, mask
        As for `cluster_image`.
    """
    file = read_picture(image, mask, pipeline.extractor.channel_axis)
    treat = pipeline.post if isinstance(pipeline.post, Regions) else Regions()
    return _result(pipeline, file, treat(pipeline.partition(file.picture)), predicted=True)


def _result(
    pipeline: FuzzyPipeline, file: PictureFile, regions: RegionMap, *, predicted: bool
) -> "ImageResult":
    centers = pipeline.extractor.inverse_transform(pipeline.analyzer.cluster_centers_)
    return ImageResult(
        labels=regions.labels,
        memberships=regions.memberships,
        centers=centers.rename_axis("cluster"),
        pipeline=pipeline,
        name=file.name,
        predicted=predicted,
        notes=list(file.notes),
        file=file,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ImageResult(Result):
    """The regions of a picture or volume.

    `labels` has the picture's shape, and `memberships` (float32) one more axis for the clusters. A
    masked pixel has the label -1 and memberships of 0. `centers` are in the picture's own units.
    """

    file: PictureFile

    @cached_property
    def sizes(self) -> list[int]:
        """How many pixels each cluster has."""
        bins = (-0.5, len(self.centers) - 0.5)
        return np.histogram(self.labels, len(self.centers), bins)[0].tolist()  # Makes no copy.

    def redrawn(self) -> np.ndarray:
        """Return the picture with each pixel as its cluster's center; masked pixels are 0.

        A texture has no color of its own, and is drawn in its pixels' mean.
        """
        values = np.vstack([self._values, np.zeros_like(self._values[0])]).astype(np.float32)
        return (values[:, 0] if values.shape[1] == 1 else values)[self.labels]

    def views(self, side: int = 900) -> "Views":
        """Return small RGB views of the picture, its clusters and their memberships."""
        from softmeans.report.image import Views

        is_scan = self.file.format == "nifti"
        affine = self.file.geometry.get_best_affine() if is_scan else None
        return Views(self.file.picture, self.labels, self.memberships, affine, side)

    @cached_property
    def colors(self) -> np.ndarray:
        """How each cluster looks on a screen, as 8-bit red, green and blue."""
        from softmeans.report.image import screen_colors

        return screen_colors(self._values, self.file.picture)

    def summary(self) -> dict[str, Any]:
        """Return the main facts as plain values, ready for JSON."""
        return super().summary() | {
            "features": self.pipeline.extractor.features_,
            "shape": list(self.labels.shape),
            "masked": self._n_masked,
            "columns": list(self.centers.columns),
            "centers": self.centers.to_numpy().tolist(),
        }

    def report(self) -> str:
        """Return the report, as one self-contained HTML page."""
        from softmeans.report.image import image_report

        return image_report(self, self._description(), self._unit, self._brief_centers())

    @cached_property
    def _values(self) -> np.ndarray:
        """Each cluster in the units and bands of this picture."""
        extractor, picture = self.pipeline.extractor, self.file.picture
        if extractor.features_ == "texture":
            bins, k = self.labels.ravel() + 1, len(self.centers)
            bands = picture.values.reshape(-1, picture.n_bands).T
            sums = np.stack([np.bincount(bins, band, k + 1)[1:] for band in bands], axis=1)
            return sums / np.maximum(self.sizes, 1)[:, None]
        depth = picture.white / extractor.white_ if picture.white and extractor.white_ else 1
        return self.centers.to_numpy() * depth

    @property
    def _unit(self) -> str:
        return "voxels" if self.labels.ndim == 3 else "pixels"

    @property
    def _n_masked(self) -> int:
        return self.labels.size - int(np.count_nonzero(self.file.picture.mask))

    def _write_data(self, folder: Path) -> None:
        from softmeans.report.image import palette

        maps.write_labels(self.labels, palette(len(self.centers)), self.file, folder)
        maps.write_memberships(self.memberships, self.file, folder)
        maps.write_redrawn(self.labels, self._values, self.colors, self.file, folder)
        write_csv(self.centers.reset_index(), folder / "centers.csv")

    def _description(self) -> str:
        extractor, n_bands = self.pipeline.extractor, self.file.picture.n_bands
        shape = self.labels.shape if self.labels.ndim == 3 else self.labels.shape[::-1]
        bands = f" in {n_bands} bands" if n_bands > 1 and not self.file.picture.rgb else ""
        return (
            f"{' × '.join(map(str, shape))} {self._unit}{bands}, clustered by "
            f"{extractor.features_}{' after denoising' if extractor.denoise else ''}."
        )

    def _headline(self) -> str:
        masked = f" {self._n_masked:,} are masked." if self._n_masked else ""
        return f"{self.name}: {self._description()}{masked}"

    def _brief_centers(self) -> pd.DataFrame:
        """Return the centers in few enough columns to read: a texture's by wavelength."""
        extractor = self.pipeline.extractor
        if extractor.features_ == "color" and extractor.white_ > 1:
            return self.centers.round()
        if extractor.features_ != "texture":
            return self.centers.iloc[:, :12]
        strengths = self.centers.to_numpy().reshape(len(self.centers), len(texture.FREQUENCIES), -1)
        columns = [f"ripples of {1 / frequency:g} px" for frequency in texture.FREQUENCIES]
        return pd.DataFrame(strengths.mean(axis=2), self.centers.index, columns)

    def _details(self) -> str:
        table = self._brief_centers().map(format_number)
        table.insert(0, self._unit, [f"{size:,}" for size in self.sizes])
        return table.reset_index().to_string(index=False)
