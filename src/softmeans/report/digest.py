"""What a report needs of a table, gathered block by block in bounded memory."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from softmeans.treatments.rows import Answer, membership_gap

_SAMPLE_ROWS, _ROWS_A_CLUSTER, _AMBIGUOUS_ROWS = 4000, 20, 12


@dataclass(frozen=True)
class Rows:
    """Some rows of a table: their positions, cells, features, memberships and labels."""

    positions: np.ndarray
    cells: pd.DataFrame
    features: np.ndarray
    memberships: np.ndarray
    labels: np.ndarray

    def __getitem__(self, which: np.ndarray) -> Self:
        # NumPy's `take` would first copy all of a column-ordered array.
        return type(self)(*(getattr(part, "iloc", part)[which] for part in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        joined = [
            pd.concat(pair) if isinstance(pair[0], pd.DataFrame) else np.concatenate(pair)
            for pair in pairs
        ]
        return type(self)(*joined)


class Digest:
    """Counts over all rows, a sample of them, and the most ambiguous ones.

    Attributes
    ----------
    sizes, cores : ndarray of shape (n_clusters,)
        How many rows each cluster has, and how many of them with a membership over a half.
    sample : Rows
        A uniform draw, topped up so that no small cluster is left out. All rows of a small table.
    most_ambiguous : Rows
        By the gap between their two largest memberships.
    """

    sample: Rows
    most_ambiguous: Rows

    def __init__(self, n_rows: int, n_clusters: int) -> None:
        self.n_rows, self.n_ambiguous, self.n_incomplete = n_rows, 0, 0
        self.sizes = np.zeros(n_clusters, dtype=int)
        self.cores = np.zeros(n_clusters, dtype=int)
        self._membership_sums = np.zeros(n_clusters)
        self._seen = 0
        self._generator = np.random.default_rng(0)

    @property
    def n_unassigned(self) -> int:
        """How many rows are in no cluster."""
        return self.n_rows - int(self.sizes.sum())

    @property
    def mean_memberships(self) -> np.ndarray:
        """The mean membership of each cluster's own rows in it."""
        return self._membership_sums / np.maximum(self.sizes, 1)

    def add(self, cells: pd.DataFrame, features: np.ndarray, answer: Answer) -> None:
        """Take in the next block of rows, with what `LabelRows` made of them."""
        labels, memberships, k = answer.labels, answer.memberships, len(self.sizes)
        rows = Rows(self._seen + np.arange(len(cells)), cells, features, memberships, labels)
        ambiguous = answer.ambiguous & (labels >= 0)

        chance = max(_SAMPLE_ROWS, _ROWS_A_CLUSTER * k) / self.n_rows
        drawn = self._generator.random(len(labels)) < chance
        for cluster in np.flatnonzero(self.sizes < _ROWS_A_CLUSTER):
            drawn[np.flatnonzero(labels == cluster)[: _ROWS_A_CLUSTER - self.sizes[cluster]]] = True
        sample = rows[np.flatnonzero(drawn)]
        unsure = _least_sure(rows, np.flatnonzero(ambiguous))
        if self._seen:
            sample, unsure = self.sample + sample, self.most_ambiguous + unsure
        self.sample = sample
        self.most_ambiguous = _least_sure(unsure, np.arange(len(unsure.labels)))

        own = np.take_along_axis(memberships, labels[:, None], axis=1)[:, 0]
        self.sizes += np.bincount(labels + 1, minlength=k + 1)[1:]
        self.cores += np.bincount(labels[own > 0.5] + 1, minlength=k + 1)[1:]
        self._membership_sums += np.bincount(labels + 1, own, minlength=k + 1)[1:]
        self.n_ambiguous += int(ambiguous.sum())
        self.n_incomplete += int(np.isnan(features).any(axis=1).sum())
        self._seen += len(labels)


def _least_sure(rows: Rows, among: np.ndarray) -> Rows:
    gaps = membership_gap(rows.memberships[among])
    return rows[among[np.argsort(gaps, kind="stable")[:_AMBIGUOUS_ROWS]]]
