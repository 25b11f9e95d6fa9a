"""What `partial_fit` remembers of a stream: a bounded, weighted sample of its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from softmeans.analyzer.result import Result
from softmeans.engine.data import Data, LocalData
from softmeans.engine.sample import draw_sample
from softmeans.engine.survey import census, with_own_frame

FEWEST_ROWS = 10_000
ROWS_PER_CLUSTER = 200
MOST_VALUES = 10_000_000
STAND_INS_PER_CLUSTER = 40


@dataclass(frozen=True, eq=False)
class Summary:
    """Real rows, not means of rows, so that shapes, gaps and scales survive in it."""

    rows: Any
    weights: np.ndarray
    n_batches: int = 0

    @staticmethod
    def of(data: Data, n_clusters: int, seed: int, n_batches: int = 1) -> "Summary":
        width = 2 * data.rows.nnz / data.n_rows + 1 if data.is_sparse else data.n_features
        size = min(max(ROWS_PER_CLUSTER * n_clusters, FEWEST_ROWS), int(MOST_VALUES / width))
        size = max(size, ROWS_PER_CLUSTER // 5 * n_clusters)
        data = with_own_frame(
            data, shifts=not data.frame.unit_rows, scales=not data.frame.unit_rows
        )
        if not census(data).n_rows:
            return Summary(np.empty((0, data.n_features), data.dtype), np.empty(0), n_batches)
        # Each thinning adds noise, so there is room to grow between two.
        size = size if census(data).n_rows > 2 * size else 2 * size
        kept = draw_sample(data, size, (seed + (n_batches << 40)) % (1 << 62))
        weights = np.ones(kept.n_rows) if kept.weights is None else kept.weights.astype(np.float64)
        return Summary(kept.rows.astype(data.dtype), weights, n_batches)

    @staticmethod
    def standing_in_for(result: Result, is_sparse: bool) -> "Summary":
        """A fit keeps none of its rows, so points with its clusters' sizes and spreads stand in."""
        centers = result.centers
        weights = np.maximum(result.sizes, result.sizes.max() * 1e-9)
        if is_sparse:
            return Summary(sparse.csr_array(centers), weights)
        k, p = centers.shape
        offsets = np.random.default_rng(0).normal(size=(k, STAND_INS_PER_CLUSTER // 2, p))
        if (covariances := result.solution.learned().get("covariances")) is None:
            offsets *= result.spread / np.sqrt(p)
        else:
            variances, axes = np.linalg.eigh(covariances)
            offsets = (offsets * np.sqrt(np.maximum(variances, 0))[:, None]) @ axes.mT
        rows = centers[:, None] + np.concatenate([offsets, -offsets], axis=1)
        weights = np.repeat(weights / STAND_INS_PER_CLUSTER, STAND_INS_PER_CLUSTER)
        return Summary(rows.reshape(-1, p).astype(centers.dtype), weights)

    def joined(self, batch: Data, n_clusters: int, seed: int) -> "Summary":
        added = Summary.of(batch, n_clusters, seed + 1, self.n_batches + 1)
        if sparse.issparse(self.rows) or sparse.issparse(added.rows):
            rows = sparse.vstack([sparse.csr_array(s.rows) for s in (self, added)], format="csr")
        else:
            rows = np.concatenate([self.rows, added.rows])
        weights = np.concatenate([self.weights, added.weights])
        both = LocalData(rows, weights, rows.dtype, batch.frame, batch.n_threads, 1 / weights.max())
        return Summary.of(both, n_clusters, seed, added.n_batches)
