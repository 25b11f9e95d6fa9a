"""Tiles of dense rows: direct differences, or matrix products if rows and centers are many."""

import numpy as np

from softmeans.engine.kernels import dense, gaps, lanes, loading, rowwise
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.tile import Tile

# A tile with more values than this is read in pieces, unless a part asks for its columns.
MANY_VALUES = 16_384
# From this many bytes a row fills vectors by itself, and its sums need no transposition.
LONG_ROW_BYTES = 256
PIECE_BYTES = 16_384
# Of a column that is read from memory. Shorter runs are over before the processor reads ahead.
SHORTEST_RUN_BYTES = 512


class DenseTile(Tile):
    """Rows are transposed on loading, so that the kernels' inner loops run along them."""

    def _resize(self, n: int) -> None:
        super()._resize(n)
        self._shift = self.frame.shift.astype(self.dtype)
        self._scale = self.frame.scale

    def _read(self, is_complete: bool) -> None:
        self._use(self.raw)
        if not is_complete and self.raw.dtype.kind == "f" and self._has_nan(self.source):
            self._read_gaps()
        if self.frame.unit_rows and self.coverage is None:
            unit_rows = self.buffer("unit rows", self.n_features).reshape(self.raw.shape)
            unit_rows[:] = self.raw
            is_zero = np.empty(self.n, bool)
            bounds = np.arange(0, unit_rows.size + 1, self.n_features)
            loading.scale_to_unit_length(unit_rows.reshape(-1), bounds, is_zero)
            self.empty = is_zero if self.empty is None else is_zero | self.empty
            self._use(unit_rows)

    def _use(self, rows: np.ndarray) -> None:
        self._unread = rows
        self._source: loading.Source | None = None
        self._has_columns = self._has_rows = False

    def _read_gaps(self) -> None:
        coverage = self.buffer("coverage", 1)[0]
        gaps.measure_coverage(self.source, self._piece(), coverage)
        self.empty = coverage == 0
        if self.empty.any() and (self.empty | (coverage == 1)).all():
            # Rows with no value get no weight. As copies of another, they suit every part.
            stand_in = np.nan_to_num(self.raw[self.empty.argmin()], nan=1)
            self.raw = np.where(self.empty[:, None], stand_in, self.raw)
            self._use(self.raw)
        else:
            self.coverage = coverage

    @property
    def source(self) -> loading.Source:
        """The rows as kernels read them. Only another type or odd strides need a copy."""
        rows = self._unread
        self._source = self._source or loading.as_source(rows, self._shift, self._scale)
        if self._source is None:
            lines = self.buffer("converted", self.n_features)
            lies_in_columns = abs(rows.strides[0]) < abs(rows.strides[1])
            self._unread = lines.T if lies_in_columns else lines.reshape(rows.shape)
            self._unread[:] = rows
            return self.source
        return self._source

    @property
    def goes_in_pieces(self) -> bool:
        """Whether to work from `source`, since a transposed copy would not pay."""
        return self.raw.size > MANY_VALUES and not self._has_columns

    @property
    def _lies_in_rows(self) -> bool:
        _, _, feature_step, _, _ = self.source
        return feature_step == 1

    def has_long_rows(self, least_bytes: int = LONG_ROW_BYTES) -> bool:
        """Whether the rows are complete and contiguous, and each fills vectors by itself."""
        is_long = self.n_features * self.dtype.itemsize >= least_bytes
        return is_long and self.coverage is None and self._lies_in_rows

    def _piece(self) -> np.ndarray:
        line_bytes = lanes.BYTES if self._lies_in_rows else SHORTEST_RUN_BYTES
        length = max(PIECE_BYTES // (line_bytes * self.n_features), 1) * line_bytes
        length = min(length // self.dtype.itemsize, self.n)
        return self.memory("piece", self.n_features * length).reshape(-1, length)

    @property
    def columns(self) -> np.ndarray:
        """The rows as a p×n array."""
        columns = self.buffer("columns", self.n_features)
        if not self._has_columns:
            loading.load_columns(self.source, 0, columns)
            # A line of ones follows the features. Its weighted sum is the clusters' mass.
            self.buffer("columns", self.n_features + 1)[-1] = 1
            self._has_columns = True
        return columns

    @property
    def rows(self) -> np.ndarray:
        return self.columns.T

    def squared_lengths(self) -> np.ndarray:
        if self.goes_in_pieces and self.has_long_rows(lanes.BYTES):
            loading.load_rows(self.source, self.nothing, self._lengths)
        else:
            self.sum_squares(np.zeros((1, self.n_features), self.dtype), self._lengths[None])
        return self._lengths

    def squared_distances(self, centers: Points) -> None:
        self.sum_squares(centers.array, self.d)
        if self.coverage is not None:
            gaps.scale_up(self.d, self.coverage)

    def absolute_distances(self, centers: Points) -> None:
        """Fill `d` with Manhattan distances: partial ones where values are missing."""
        dense.absolute_distances(self.columns, centers.array, self.d)
        if self.coverage is not None:
            gaps.scale_up(self.d, self.coverage)

    def sum_squares(self, points: np.ndarray, out: np.ndarray, have_gaps: bool = False) -> None:
        """Squared differences to each point, added up over the features that both have."""
        has_gaps: dense.Gaps = True if have_gaps or self.coverage is not None else None
        if self.goes_in_pieces:
            rowwise.measure_rows(self.source, points, has_gaps, self._piece(), out)
        else:
            dense.squared_distances(
                self.columns, points, has_gaps, out, 0, (self.source[0][None], 0, 0, 0)
            )

    def add_weighted_rows(self, weights: np.ndarray, sums: Sums) -> None:
        k, p = len(weights), self.n_features
        totals = sums.zeros("totals, mass", (k, p + 1))
        if self.coverage is not None:
            mass = sums.zeros("partial mass", (k, p))
            gaps.add_present(weights, self.columns, self.buffer("present", p), totals, mass)
        elif self.goes_in_pieces and self.has_long_rows():
            products = np.zeros((k, p + 1), self.dtype)
            rowwise.add_rows(self.source, 0, weights, products)
            totals += products
        else:
            _ = self.columns
            dense.add_products(weights, self.buffer("columns", p + 1), totals)


class WideTile(DenseTile):
    """Rows stay as they lie, and BLAS does the two products, unless values are missing."""

    @property
    def rows(self) -> np.ndarray:
        if not self.has_long_rows():
            return super().rows
        rows = self.buffer("rows", self.n_features).reshape(self.raw.shape)
        if not self._has_rows:
            loading.load_rows(self.source, rows, self._lengths)
            self._has_rows = True
        return rows

    def squared_distances(self, centers: Points) -> None:
        if self.coverage is not None:
            super().squared_distances(centers)
            return
        rows = self.rows
        lengths = self._lengths if self._has_rows else self.squared_lengths()
        with np.errstate(over="ignore", invalid="ignore"):  # Such cells are redone directly.
            np.matmul(centers.array, rows.T, out=self.d)
        dense.finish_gemm_distances(
            rows, lengths, centers.array, centers.lengths, self._trusted_share, self.d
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
