"""Tiles of dense rows."""

import numpy as np

from softmeans.engine.kernels import columnwise, dense, gaps, lanes, loading, rowwise
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.tile import Tile, refuse_infinity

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
        self._row_bytes = self.n_features * self.dtype.itemsize

    def _read(self, is_complete: bool) -> None:
        self._use(self.raw)
        if not is_complete and self.raw.dtype.kind == "f" and not loading.is_finite(self.source):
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
        self._has_columns = False

    def _read_gaps(self) -> None:
        coverage = self.buffer("coverage", 1)[0]
        if gaps.measure_coverage(self.source, coverage):
            refuse_infinity(self.raw)
        self.has_nan, self.empty = True, coverage == 0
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

    @property
    def has_long_rows(self) -> bool:
        """Whether the rows are contiguous, and each fills vectors by itself."""
        return self._row_bytes >= LONG_ROW_BYTES and self._lies_in_rows

    def works_in_place(self, n_points: int) -> bool:
        """Whether the points are so few that copying the rows would cost more than it saves."""
        return self.goes_in_pieces and n_points <= min(self._row_bytes // lanes.BYTES, dense.GROUP)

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
        in_rows = None if self.coverage is None else dense.IN_ROWS
        has_gaps = dense.IN_CENTERS_TOO if have_gaps else in_rows
        if self.works_in_place(len(points)) and self._lies_in_rows:
            rowwise.measure_long_rows(self.source, 0, points, has_gaps, out)
        elif self.works_in_place(len(points)):
            columnwise.measure_columns(self.source, points, has_gaps, out)
        elif self.goes_in_pieces:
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
        elif self.goes_in_pieces and self.has_long_rows:
            products = np.zeros((k, p + 1), self.dtype)
            rowwise.add_rows(self.source, 0, weights, products)
            totals += products
        elif self.works_in_place(k) and not self._lies_in_rows:
            columnwise.add_columns(self.source, weights, totals)
        else:
            _ = self.columns
            dense.add_products(weights, self.buffer("columns", p + 1), totals)
