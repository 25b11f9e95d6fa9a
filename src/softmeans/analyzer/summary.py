"""What `partial_fit` remembers of a stream: a bounded, weighted sample of its rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from softmeans.analyzer.result import Result
from softmeans.engine.data import Data, LocalData
from softmeans.engine.sample import draw_sample
from softmeans.engine.survey import census, with_own_frame
from softmeans.parts.context import Context

FEWEST_ROWS = 10_000
ROWS_PER_CLUSTER = 200
MOST_VALUES = 10_000_000
MOST_VALUES_LEFT = 500_000


@dataclass(frozen=True, eq=False)
class Summary:
    """Real rows, not means of rows, so that shapes, gaps and scales survive in it."""

    rows: Any
    weights: np.ndarray
    n_batches: int = 0
    m: float | None = None  # Bare centers say nothing of the fuzziness, so it is then kept.

    @staticmethod
    def of(data: Data, n_clusters: int, seed: int, n_batches: int = 1) -> "Summary":
        size = min(
            max(ROWS_PER_CLUSTER * n_clusters, FEWEST_ROWS), int(MOST_VALUES / data.values_per_row)
        )
        size = max(size, ROWS_PER_CLUSTER // 5 * n_clusters)
        data = with_own_frame(
            data, shifts=not data.frame.unit_rows, scales=not data.frame.unit_rows
        )
        if not census(data).n_rows:
            return Summary(np.empty((0, data.n_features), data.dtype), np.empty(0), n_batches)
        # Each thinning adds noise, so there is room to grow between two.
        size = size if census(data).n_rows > 2 * size else 2 * size
        kept = draw_sample(data, size, (seed + (n_batches << 40)) % (1 << 62))
        return Summary(kept.rows.astype(data.dtype), kept.row_weights(), n_batches)

    @staticmethod
    def left_by(context: Context) -> "Summary":
        """The sample that a fit has drawn anyway, so that a stream can go on from there."""
        kept = context.stage_sample
        kept = kept if kept.rows.size <= MOST_VALUES_LEFT else context.sample
        is_callers = kept.origins is None
        return Summary(kept.rows.astype(kept.dtype, copy=is_callers), kept.row_weights())

    @staticmethod
    def of_centers(result: Result) -> "Summary":
        """For a model that was stored without rows: its centers, with their clusters' weights."""
        state = result.solution.state
        if learned := sorted(result.solution.learned()):
            raise ValueError(
                f"partial_fit cannot go on from a stored fit that learned its {learned[0]}, since "
                "none of its rows were stored. Start anew, or pickle it after partial_fit."
            )
        weights = np.maximum(result.sizes, result.sizes.max() * 1e-9)
        return Summary(result.centers, weights, m=state.shared.get("m"))

    def joined(self, batch: Data, n_clusters: int, seed: int) -> "Summary":
        added = Summary.of(batch, n_clusters, seed + 1, self.n_batches + 1)
        if sparse.issparse(self.rows) or sparse.issparse(added.rows):
            rows = sparse.vstack([sparse.csr_array(s.rows) for s in (self, added)], format="csr")
        else:
            rows = np.concatenate([self.rows, added.rows])
        weights = np.concatenate([self.weights, added.weights])
        both = LocalData(rows, weights, rows.dtype, batch.frame, batch.n_threads, 1 / weights.max())
        return replace(Summary.of(both, n_clusters, seed, added.n_batches), m=self.m)
