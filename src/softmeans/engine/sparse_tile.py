"""Tiles of sparse rows, which are never made dense."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from softmeans.engine.kernels import loading, sparse
from softmeans.engine.memory import padded_zeros
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.tile import Tile, refuse_infinity


@dataclass(frozen=True)
class SparseRows:
    """Consecutive rows of a CSR matrix. Unlike SciPy's slices, they share its memory."""

    matrix: csr_array
    start: int
    stop: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.stop - self.start, self.matrix.shape[1]


class SparseTile(Tile):
    raw: SparseRows

    def _read(self, is_complete: bool) -> None:
        matrix = self.raw.matrix
        bounds = matrix.indptr[self.raw.start : self.raw.stop + 1].astype(np.int64)
        stored = slice(bounds[0], bounds[-1])
        self._values = np.require(matrix.data[stored], self.dtype, ["C", "A"])
        if not is_complete:
            self._refuse_nan()
        if self.frame.exponent or self.frame.unit_rows:
            self._values = self._values * self.frame.scale
        self._indices = matrix.indices[stored]
        self._bounds = bounds - bounds[0]
        if self.frame.unit_rows:
            self.empty = np.empty(self.n, bool)
            loading.scale_to_unit_length(self._values, self._bounds, self.empty)

    def _refuse_nan(self) -> None:
        source = loading.as_source(self._values[:, None], np.zeros(1, self.dtype))
        assert source is not None
        if not loading.is_finite(source):
            refuse_infinity(self._values)
            raise ValueError(
                "The sparse matrix X contains NaN. Missing values need a dense array: "
                "pass X.toarray(), or remove those rows."
            )

    @property
    def rows(self) -> csr_array:
        return csr_array((self._values, self._indices, self._bounds), shape=self.raw.shape)

    def squared_lengths(self) -> np.ndarray:
        sparse.squared_lengths(self._values, self._bounds, self._lengths)
        return self._lengths

    def squared_distances(self, centers: Points) -> None:
        sparse.squared_distances(
            self._values,
            self._indices,
            self._bounds,
            self.squared_lengths(),
            centers.by_feature,
            centers.lengths,
            self._trusted_share,
            self.d,
        )

    def add_weighted_rows(self, weights: np.ndarray, sums: Sums) -> None:
        if "totals by feature" not in sums:
            sums["totals by feature"] = padded_zeros(self.n_features, len(weights), np.dtype(float))
        totals = sums["totals by feature"]
        sparse.add_weighted_rows(self._values, self._indices, self._bounds, weights, totals)
        sums.add("mass", weights.sum(axis=1, dtype=np.float64))

    @property
    def _trusted_share(self) -> float:
        """‖x‖² + ‖c‖² − 2 x·c keeps two thirds of its digits above this share of the lengths."""
        return 5e-3 if self.dtype.itemsize == 4 else 1e-5
