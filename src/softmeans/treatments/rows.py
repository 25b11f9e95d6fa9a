"""Memberships as columns of a table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from softmeans.engine.jit import kernel
from softmeans.treatments.base import Partition

AMBIGUOUS_GAP = 0.2


def membership_gap(memberships: np.ndarray) -> np.ndarray:
    """Return how far each row's largest membership lies above its second largest."""
    rows = memberships.reshape(-1, memberships.shape[-1])
    gaps = np.empty(len(rows), rows.dtype)
    _find_gaps(np.ascontiguousarray(rows), gaps)
    return gaps.reshape(memberships.shape[:-1])


@kernel
def _find_gaps(memberships: np.ndarray, gaps: np.ndarray) -> None:
    for i in range(len(memberships)):
        first = second = memberships.dtype.type(0)
        for j in range(memberships.shape[1]):
            second = max(second, min(first, memberships[i, j]))
            first = max(first, memberships[i, j])
        gaps[i] = first - second


class Answer(NamedTuple):
    """Each row's cluster, its memberships, and whether it is ambiguous."""

    labels: np.ndarray
    memberships: np.ndarray
    ambiguous: np.ndarray

    @staticmethod
    def of(memberships: np.ndarray, labels: np.ndarray, gap: float = AMBIGUOUS_GAP) -> "Answer":
        return Answer(labels, memberships, (membership_gap(memberships) < gap) | (labels < 0))

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns `cluster`, `membership_0`, ... and `ambiguous`."""
        shares = {f"membership_{j}": column for j, column in enumerate(self.memberships.T)}
        return {"cluster": self.labels, **shares, "ambiguous": self.ambiguous}

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns())


@dataclass(frozen=True)
class LabelRows:
    """Give each row of a table its cluster, its memberships, and a mark if it is ambiguous.

    A row is ambiguous if its two largest memberships are close, if it is in no cluster, or if it
    has under half of its values: few values look surer than they are.

    Parameters
    ----------
    gap : float, default=0.2
        Two memberships are close if they differ by less than this.
    """

    gap: float = AMBIGUOUS_GAP

    def __call__(self, partition: Partition) -> pd.DataFrame:
        """Return `cluster`, `membership_0`, ... and `ambiguous`, on the table's own index."""
        frame = self.answer(partition).frame()
        index = partition.extraction.layout
        if isinstance(partition.objects, pd.DataFrame | pd.Series):
            index = partition.objects.index
        if isinstance(index, pd.Index) and len(index) == len(frame):
            frame.index = index
        return frame

    def answer(self, partition: Partition) -> Answer:
        """Return the same as arrays."""
        answer = Answer.of(partition.memberships, partition.labels, self.gap)
        features = partition.extraction.features
        if isinstance(features, np.ndarray | pd.DataFrame):
            missing = np.isnan(np.asarray(features))
            if missing.any():
                n_missing = missing.sum(axis=1, dtype=np.min_scalar_type(missing.shape[1]))
                answer.ambiguous[n_missing > missing.shape[1] // 2] = True
        return answer
