"""Memberships as columns of a table."""

from dataclasses import dataclass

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


def membership_frame(
    memberships: np.ndarray, labels: np.ndarray, gap: float = AMBIGUOUS_GAP
) -> pd.DataFrame:
    """Return the columns `cluster`, `membership_0`, ... and `ambiguous`."""
    return answer_frame(memberships, labels, (membership_gap(memberships) < gap) | (labels < 0))


def answer_frame(
    memberships: np.ndarray, labels: np.ndarray, ambiguous: np.ndarray
) -> pd.DataFrame:
    """The same columns, with the ambiguous rows given."""
    shares = {f"membership_{cluster}": column for cluster, column in enumerate(memberships.T)}
    return pd.DataFrame({"cluster": labels, **shares, "ambiguous": ambiguous})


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
        frame = membership_frame(partition.memberships, partition.labels, self.gap)
        features = partition.extraction.features
        if isinstance(features, np.ndarray | pd.DataFrame):
            missing = np.isnan(np.asarray(features))
            if missing.any():
                frame["ambiguous"] |= missing.mean(axis=1) > 0.5
        index = partition.extraction.layout
        if isinstance(partition.objects, pd.DataFrame | pd.Series):
            index = partition.objects.index
        if isinstance(index, pd.Index) and len(index) == len(frame):
            frame.index = index
        return frame
