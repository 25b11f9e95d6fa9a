"""Memberships as segments of a signal."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from softmeans.extractors.signal import WindowLayout
from softmeans.treatments.base import Partition
from softmeans.treatments.smoothing import largest, smooth, stretch


class Segmentation(NamedTuple):
    """A signal's clusters over time.

    Attributes
    ----------
    labels, memberships : ndarray
        A row for each sample or, for sound, for each window. Where the samples are missing, the
        label is -1 and the memberships are equal.
    segments : DataFrame
        A row for each run of one label: `start` and `end` (its first and last row), `cluster` and
        `mean_membership`.
    """

    labels: np.ndarray
    memberships: np.ndarray
    segments: pd.DataFrame


@dataclass(frozen=True)
class Segments:
    """Smooth the memberships of `SignalExtractor`'s windows, and cut the signal where they cross.

    Parameters
    ----------
    sigma : float, default=0.4
        The width of the smoothing Gaussian, in windows.
    """

    sigma: float = 0.4
    regroups: ClassVar[bool] = True

    def __call__(self, partition: Partition) -> Segmentation:
        """Return the labels, memberships and segments."""
        layout: WindowLayout = partition.extraction.layout
        known = ~np.isnan(partition.extraction.features).all(axis=1)
        memberships = partition.memberships * known[:, None]
        smooth(memberships, known, max(self.sigma * layout.window / layout.hop, 0.25))
        _close_passages(memberships, known, layout.window // layout.hop)
        if not layout.signal.audio:
            n_samples = len(layout.signal.values)
            memberships = stretch(memberships, layout.hop, n_samples)
            known = known.repeat(layout.hop)[:n_samples]
        labels = np.where(known, largest(memberships), -1).astype(int)
        memberships[~known] = 1 / memberships.shape[1]
        return Segmentation(labels, memberships, _runs(labels, memberships))


def _close_passages(memberships: np.ndarray, known: np.ndarray, longest: int) -> None:
    """Where a cluster wins only on the way between two others, hand its share to those two.

    A window that straddles a change from quiet to loud looks like something of middling strength.
    """
    labels = np.where(known, largest(memberships), -1)
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    lengths = np.diff(starts, append=len(labels))
    for run in np.flatnonzero(lengths[1:-1] < longest) + 1:
        before, passed, after = labels[starts[run - 1 : run + 2]]
        is_between_states = min(lengths[run - 1], lengths[run + 1]) >= longest
        if is_between_states and before != after and min(before, passed, after) >= 0:
            rows = memberships[starts[run] : starts[run + 1]]
            progress = (np.arange(len(rows)) + 0.5) / len(rows)
            rows[:, before] += (1 - progress) * rows[:, passed]
            rows[:, after] += progress * rows[:, passed]
            rows[:, passed] = 0


def _runs(labels: np.ndarray, memberships: np.ndarray) -> pd.DataFrame:
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    lengths = np.diff(starts, append=len(labels))
    own = np.where(labels >= 0, memberships[np.arange(len(labels)), labels], np.nan)
    return pd.DataFrame(
        {
            "start": starts,
            "end": starts + lengths - 1,
            "cluster": labels[starts],
            "mean_membership": np.add.reduceat(own, starts) / lengths,
        }
    )
