"""A sample as a small, dense, complete cloud of points: what the searches look at."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import qr
from sklearn.utils.extmath import row_norms

from softmeans.engine.data import LocalData
from softmeans.engine.intake import take_in
from softmeans.engine.kernels.dense import add_products
from softmeans.engine.kernels.loading import as_source
from softmeans.engine.kernels.rowwise import add_rows
from softmeans.engine.points import Points
from softmeans.engine.tile import Tile

# Above this many features, the few that a row lacks hardly move it.
MOST_FEATURES_TO_FILL_BY_NEIGHBORS = 64
MOST_POWER_STEPS = 3
CLEAR_LEAD = 10


@dataclass(frozen=True, eq=False)
class View:
    """Points whose Euclidean distances resemble the sample's own.

    Attributes
    ----------
    points : array of shape (n, q)
    weights : array of shape (n,)
    residuals : array of shape (n,)
        The squared length that each row lost if it was projected.
    """

    points: np.ndarray
    weights: np.ndarray
    residuals: np.ndarray

    def take(self, indices: np.ndarray) -> "View":
        return View(self.points[indices], self.weights[indices], self.residuals[indices])

    def centered(self) -> np.ndarray:
        return self.points - self.weights @ self.points / self.weights.sum()

    def whitened(self) -> "View":
        """With unit variance in every direction that has any."""
        centered = self.centered()
        spreads = np.sqrt(self.weights @ centered**2)
        centered = centered / np.where(spreads > 0, spreads, 1)
        variances, axes = np.linalg.eigh((centered.T * self.weights) @ centered)
        kept = variances >= 1e-10 * variances[-1]
        points = centered @ axes[:, kept] / np.sqrt(np.maximum(variances[kept], 1e-300))
        return View(points, self.weights, np.zeros(len(points)))


def framed_rows(sample: LocalData) -> Any:
    """The rows as tiles load them, in float64."""
    if sample.is_sparse:
        pieces = sample.fold(lambda tile, sums: sums.add("rows", [tile.rows]))["rows"]
        return sparse.vstack(pieces, format="csr", dtype=np.float64)
    if sample.frame.unit_rows or not sample.is_complete:
        return sample.collect(lambda tile: tile.rows, 1, (sample.n_features,), np.float64)
    return sample.frame.enter(sample.rows).astype(np.float64, copy=False)


def view_of(sample: LocalData, points: Any, n_clusters: int) -> View:
    """View one point for each row of the sample, in no more dimensions than the clusters need."""
    n_dimensions = min(n_clusters + 8, 64)
    n_rows, n_features = points.shape
    weights = np.ones(n_rows) if sample.weights is None else sample.weights * sample.weight_scale
    if not sample.is_complete and np.isnan(points).any():
        points = _filled(points, n_donors=max(n_rows // 8, 150))
    if n_features > max(2 * n_dimensions, 64):
        return _projected(points, weights, n_dimensions, n_clusters)
    return View(points.toarray() if sparse.issparse(points) else points, weights, np.zeros(n_rows))


def _filled(points: np.ndarray, n_donors: int) -> np.ndarray:
    """Take each missing value from a row nearby. Only the searches see these guesses."""
    gaps, filled = np.isnan(points), np.array(points, order="C")
    places = np.flatnonzero(gaps)
    rows, columns = np.divmod(places, points.shape[1])
    filled.put(places, 0)
    n_known = len(points) - np.bincount(columns, minlength=points.shape[1])
    filled.put(places, (filled.sum(axis=0) / np.maximum(n_known, 1))[columns])
    if points.shape[1] > MOST_FEATURES_TO_FILL_BY_NEIGHBORS:
        return filled
    counts = np.bincount(rows, minlength=len(points))
    fullest = np.flatnonzero(counts <= np.median(counts))
    donors = Points(filled[fullest[:: -(-len(fullest) // n_donors)]], filled.dtype)

    def find_donors(tile: Tile) -> np.ndarray:
        tile.squared_distances(donors)
        return tile.find_nearest()

    needy = counts > 0
    nearest = take_in(points[needy]).collect(find_donors, len(donors.array), (), np.int32)
    filled[needy] = np.where(gaps[needy], donors.array[nearest], points[needy])
    return filled


def _projected(points: Any, weights: np.ndarray, n_dimensions: int, n_clusters: int) -> View:
    """Onto the leading directions about the frame's origin, where clusters differ most.

    Subspace iteration: scikit-learn's randomized SVD would take longer than many a whole fit.
    """
    n_rows = points.shape[0]
    projected = np.random.default_rng(0).standard_normal((n_rows, min(n_dimensions, n_rows)))
    for step in range(MOST_POWER_STEPS):
        axes = qr(_product(projected.T, points).T, mode="economic", check_finite=False)[0]
        projected = _product(axes.T, points.T).T
        if step and _has_come_out(projected, n_clusters - 1):
            break
    lengths = row_norms(points, squared=True)
    residuals = lengths - row_norms(projected, squared=True)
    return View(projected, weights, np.where(residuals > 1e-12 * lengths, residuals, 0))


def _product(few: np.ndarray, many: Any) -> np.ndarray:
    """few @ many. With so few lines, BLAS would spend half of its time repacking `many`."""
    if sparse.issparse(many):
        return np.asarray(few @ many)
    few, product = np.ascontiguousarray(few), np.zeros((len(few), many.shape[1] + 1))
    if many.T.flags.c_contiguous:
        add_products(few, many.T, product)
    else:
        add_rows(as_source(np.ascontiguousarray(many), np.zeros(many.shape[1])), 0, few, product)
    return product[:, :-1]


def _has_come_out(projected: np.ndarray, n_directions: int) -> bool:
    """Whether as many directions as the clusters can span stand far above those after them."""
    centered = projected - projected.mean(axis=0)
    variances = np.linalg.eigvalsh(centered.T @ centered)[::-1]
    if not 0 < n_directions < len(variances) - 1:
        return False
    return bool(variances[n_directions - 1] > CLEAR_LEAD * variances[n_directions + 1])


def top_eigenvalue(vectors: np.ndarray, weights: np.ndarray) -> float:
    """The largest eigenvalue of Σ w v vᵀ."""
    return float(np.linalg.eigvalsh((vectors.T * weights) @ vectors)[-1])
