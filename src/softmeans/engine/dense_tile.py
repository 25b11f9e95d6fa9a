"""Tiles of dense rows: direct differences on narrow data, matrix products on wide."""

import numpy as np

from softmeans.engine.kernels import dense, loading
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.tile import Tile

LONG = 2048


class DenseTile(Tile):
    """Rows are transposed on loading, so that the kernels' inner loops run along them."""

    def _resize(self, n: int) -> None:
        super()._resize(n)
        p = self.n_features
        self._shift = self.frame.shift.astype(self.dtype)
        self._scale = self.frame.scale
        # A line of ones follows the features. Its weighted sum is the clusters' mass.
        self._padded = self.buffer("columns", p + 1)
        self._padded[p:] = 1
        self._columns = self._padded[:p]

    def _read(self, is_complete: bool) -> None:
        self._has_columns = self._has_rows = False
        self.present = self.nothing
        self._source = self.raw
        if not is_complete and self._has_nan(self.raw):
            self._read_gaps()
        if self.frame.unit_rows and self.coverage is None:
            self._source = self.buffer("unit rows", self.n_features).reshape(self.raw.shape)
            self._source[:] = self.raw
            is_zero = np.empty(self.n, bool)
            bounds = np.arange(0, self._source.size + 1, self.n_features)
            loading.scale_to_unit_length(self._source.reshape(-1), bounds, is_zero)
            self.empty = is_zero if self.empty is None else is_zero | self.empty

    def _read_gaps(self) -> None:
        present, coverage = self.buffer("present", self.n_features), self.buffer("coverage", 1)[0]
        loading.split_off_gaps(self.columns, present, coverage)
        self.empty = coverage == 0
        if (self.empty | (coverage == 1)).all():
            # Rows with no value get no weight. As copies of another, they suit every part.
            stand_in = np.nan_to_num(self.raw[self.empty.argmin()], nan=1)
            self._source = self.raw = np.where(self.empty[:, None], stand_in, self.raw)
            self._has_columns = False
        else:
            self.present, self.coverage = present, coverage

    @property
    def lies_in_rows(self) -> bool:
        """Whether the rows are complete, and still need transposing."""
        strides = self._source.strides
        return self.coverage is None and abs(strides[0]) >= abs(strides[1])

    def unloaded(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The rows in the one form that kernels are compiled for, with their shift and scale."""
        source = np.require(self._source, self.dtype, ("C", "A")).view()
        source.flags.writeable = False
        return source, self._shift, self._scale

    @property
    def columns(self) -> np.ndarray:
        """The rows as a p×n array, with 0 for a missing value."""
        if not self._has_columns:
            source = self._source
            if abs(source.strides[0]) < abs(source.strides[1]):  # Already column by column.
                with np.errstate(over="ignore"):
                    np.subtract(source.T, self._shift[:, None], out=self._columns)
                    self._columns *= self._scale
            else:
                loading.load_columns(*self.unloaded(), self._columns)
            self._has_columns = True
        return self._columns

    @property
    def rows(self) -> np.ndarray:
        if self.coverage is not None:
            return np.where(self.present, self.columns, np.nan).T
        return self.columns.T

    def squared_lengths(self) -> np.ndarray:
        if self._has_columns or self.n < LONG or not self.lies_in_rows:
            dense.squared_lengths(self.columns, self._lengths)
        else:
            loading.measure_rows(*self.unloaded(), self._lengths)
        return self._lengths

    def squared_distances(self, centers: Points) -> None:
        columns = self.columns
        if self.coverage is None:
            dense.squared_distances(columns, centers.array, self.d)
        else:
            self.sum_gaps(columns, centers, squared=True)

    def sum_gaps(self, columns: np.ndarray, centers: Points, squared: bool) -> None:
        """Fill `d` with sums over the present features, scaled up to all features."""
        dense.partial_distances(columns, self.present, centers.array, squared, self.d)
        if self.coverage is not None:
            self.d /= np.maximum(self.coverage, 1 / self.n_features)

    def add_weighted_rows(self, weights: np.ndarray, sums: Sums) -> None:
        columns = self.columns
        totals = sums.zeros("totals, mass", (len(weights), self.n_features + 1))
        if self.coverage is None:
            dense.add_products(weights, self._padded, totals)
        else:
            totals[:, :-1] += weights @ columns.T
            sums.zeros("partial mass", totals[:, :-1].shape)[:] += weights @ self.present.T


class WideTile(DenseTile):
    """Rows stay as they lie, and BLAS does the two products, unless values are missing."""

    @property
    def rows(self) -> np.ndarray:
        if self.coverage is not None:
            return super().rows
        rows = self.buffer("rows", self.n_features).reshape(self.raw.shape)
        if not self._has_rows:
            loading.load_rows(*self.unloaded(), rows, self._lengths)
            self._has_rows = True
        return rows

    def squared_lengths(self) -> np.ndarray:
        if self.coverage is not None:
            return super().squared_lengths()
        _ = self.rows  # Loading them measures them.
        return self._lengths

    def squared_distances(self, centers: Points) -> None:
        if self.coverage is not None:
            super().squared_distances(centers)
            return
        rows = self.rows
        with np.errstate(over="ignore", invalid="ignore"):  # Such cells are redone directly.
            np.matmul(centers.array, rows.T, out=self.d)
        dense.finish_gemm_distances(
            rows, self._lengths, centers.array, centers.lengths, self._trusted_share, self.d
        )

    def add_weighted_rows(self, weights: np.ndarray, sums: Sums) -> None:
        if self.coverage is not None:
            super().add_weighted_rows(weights, sums)
            return
        totals = sums.zeros("totals, mass", (len(weights), self.n_features + 1))
        totals[:, :-1] += weights @ self.rows
        totals[:, -1] += weights.sum(axis=1)


def dense_tile_class(n_features: int, n_clusters: int) -> type[DenseTile]:
    """BLAS pays for packing its operands only if both are large. One cluster needs no product."""
    is_wide = n_features > 128 or (n_features > 32 and not 1 < n_clusters <= 32)
    return WideTile if is_wide else DenseTile
