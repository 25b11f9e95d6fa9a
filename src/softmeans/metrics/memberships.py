"""Checked memberships, and sums over them in blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from softmeans.engine.intake import as_weights
from softmeans.engine.threads import run_in_order, single_threaded_blas

BLOCK_CELLS = 1 << 16
LARGEST = 1 + 1e-6


class Memberships:
    """An n×k array with the rows' weights. Its values are checked as blocks are read."""

    def __init__(
        self, U: ArrayLike, sample_weight: ArrayLike | None, n_rows: int | None = None
    ) -> None:
        self.u = np.asarray(U)
        if self.u.ndim != 2 or not self.u.size or self.u.dtype.kind not in "biuf":
            raise ValueError(
                f"U has shape {self.u.shape} and type {self.u.dtype}. Give a row of memberships "
                "for each object, as predict_proba returns them."
            )
        self.n_rows, self.n_clusters = self.u.shape
        if n_rows not in (None, self.n_rows):
            raise ValueError(
                f"U has shape {self.u.shape}, but there are {n_rows} objects. "
                "Give a row for each, transposing U if need be."
            )
        if (total := self.u[:16].sum(axis=1).max()) > 1.1:
            raise ValueError(
                f"A row of U sums to {total:.3g}. Give memberships from 0 to 1 that sum to 1 for "
                "each object; if it has a row for each cluster, as scikit-fuzzy's, pass U.T."
            )
        self.w = None if sample_weight is None else as_weights(sample_weight, self.u)[0]
        self.total_weight = self.n_rows if self.w is None else float(self.w.sum(dtype=np.float64))

    def block(self, rows: slice, dtype: DTypeLike = np.float64) -> np.ndarray:
        u = np.asarray(self.u[rows], dtype)
        least, most = u.min(), u.max()
        if not 0 <= least <= most <= LARGEST:
            raise ValueError(
                f"U contains {most if least >= 0 else least}. Give memberships from 0 to 1."
            )
        return u

    def weighted(self, values: np.ndarray, rows: slice) -> np.ndarray:
        return values if self.w is None else values * self.w[rows, None]

    def map(self, term: Callable[[np.ndarray, slice], Any]) -> list[Any]:
        """`term(memberships, rows)` for each block of rows."""
        size = max(BLOCK_CELLS // self.n_clusters, 1)

        def of_block(index: int) -> Any:
            rows = slice(index * size, (index + 1) * size)
            return term(self.block(rows), rows)

        if self.n_rows <= size:
            return [of_block(0)]
        terms: list[Any] = []
        with single_threaded_blas():
            run_in_order(of_block, -(-self.n_rows // size), terms.append, None)
        return terms
