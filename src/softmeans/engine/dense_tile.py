"""Tiles of dense rows: direct differences, or matrix products if rows and centers are many."""

import numpy as np

from softmeans.engine.kernels import dense, lanes, loading, rowwise
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.tile import Tile

# A tile with more values than this is read in pieces, unless a part asks for its columns.
MANY_VALUES = 16_384
# From this many bytes a row fills vectors by itself, and its sums need no transposition.
LONG_ROW_BYTES = 256
PIECE_BYTES = 16_384


class DenseTile(Tile):
    """Rows are transposed on loading, so that the kernels' inner loops run along them."""

    def _resize(self, n: int) -> None:
        super()._resize(n)
        self._shift = self.frame.shift.astype(self.dtype)
        self._scale = self.frame.scale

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
    def _lies_in_columns(self) -> bool:
        return abs(self._source.strides[0]) < abs(self._source.strides[1])

    @property
    def goes_in_pieces(self) -> bool:
        """Whether to work from `unloaded` rows, since a transposed copy would not pay."""
        is_large = self._source.size > MANY_VALUES
        return is_large and not self._has_columns and not self._lies_in_columns

    def unloaded(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The rows in the one form that kernels are compiled for, with their shift and scale."""
        source = self._source
        if source.dtype != self.dtype or not (source.flags.c_contiguous and source.flags.aligned):
            source = self.buffer("converted", self.n_features).reshape(source.shape)
            source[:], self._source = self._source, source
        source = source.view()
        source.flags.writeable = False
        return source, self._shift, self._scale

    @property
    def columns(self) -> np.ndarray:
        """The rows as a p×n array, with 0 for a missing value."""
        columns = self.buffer("columns", self.n_features)
        if not self._has_columns:
            if self._lies_in_columns:
                with np.errstate(over="ignore"):
                    np.subtract(self._source.T, self._shift[:, None], out=columns)
                    if self._scale != 1:
                        columns *= self._scale
            else:
                loading.load_columns(*self.unloaded(), columns)
            # A line of ones follows the features. Its weighted sum is the clusters' mass.
            self.buffer("columns", self.n_features + 1)[-1] = 1
            self._has_columns = True
        return columns

    @property
    def rows(self) -> np.ndarray:
        if self.coverage is not None:
            return np.where(self.present, self.columns, np.nan).T
        return self.columns.T

    def squared_lengths(self) -> np.ndarray:
        if self.goes_in_pieces and self.n_features * self.dtype.itemsize >= lanes.BYTES:
            loading.load_rows(*self.unloaded(), self.nothing, self._lengths)
        else:
            self._measure(np.zeros((1, self.n_features), self.dtype), self._lengths[None])
        return self._lengths

    def squared_distances(self, centers: Points) -> None:
        if self.coverage is None:
            self._measure(centers.array, self.d)
        else:
            self.sum_gaps(centers, squared=True)

    def _measure(self, centers: np.ndarray, out: np.ndarray) -> None:
        if not self.goes_in_pieces:
            dense.squared_distances(self.columns, centers, out, 0)
            return
        n_vectors = max(PIECE_BYTES // (lanes.BYTES * self.n_features), 1)
        length = n_vectors * lanes.BYTES // self.dtype.itemsize
        piece = self.memory("piece", self.n_features * length).reshape(-1, length)
        rowwise.measure_rows(*self.unloaded(), centers, piece, out)

    def sum_gaps(self, centers: Points, squared: bool) -> None:
        """Fill `d` with sums over the present features, scaled up to all features."""
        dense.partial_distances(self.columns, self.present, centers.array, squared, self.d)
        if self.coverage is not None:
            self.d *= 1 / np.maximum(self.coverage, 1 / self.n_features)

    def add_weighted_rows(self, weights: np.ndarray, sums: Sums) -> None:
        k, p = len(weights), self.n_features
        totals = sums.zeros("totals, mass", (k, p + 1))
        if self.coverage is not None:
            dense.add_products(weights, self.columns, totals)
            dense.add_products(weights, self.present, sums.zeros("partial mass", (k, p)))
        elif p * self.dtype.itemsize >= LONG_ROW_BYTES and self.goes_in_pieces:
            (raw, shift, scale), products = self.unloaded(), np.zeros((k, p), self.dtype)
            rowwise.add_rows(raw, shift[None], scale, weights, products)
            totals[:, :-1] += products
            totals[:, -1] += weights.sum(axis=1)
        else:
            _ = self.columns
            dense.add_products(weights, self.buffer("columns", p + 1), totals)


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
    """BLAS halves the arithmetic, but pays for packing its operands only if both are large."""
    return WideTile if n_features > 64 and n_clusters > 32 else DenseTile
