"""Memberships as topics: their telling words and most typical documents."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from softmeans.extractors.text import WordWeights
from softmeans.treatments.base import Partition


class TopicList(NamedTuple):
    """The clusters of some documents.

    Attributes
    ----------
    labels, memberships : ndarray
        A row for each document. An empty one has the label -1, and equal memberships.
    words : DataFrame
        `cluster`, `word` and `weight`: by how much the word's mean TF-IDF weight in the cluster
        exceeds that in the other documents. The most telling come first.
    typical : DataFrame
        `cluster`, `document` (its position) and `membership`. The most typical come first.
    """

    labels: np.ndarray
    memberships: np.ndarray
    words: pd.DataFrame
    typical: pd.DataFrame


@dataclass(frozen=True)
class Topics:
    """Describe each cluster of documents by its telling words and most typical members.

    Parameters
    ----------
    n_words, n_documents : int
        How many of each to give for a cluster, at most.
    """

    n_words: int = 15
    n_documents: int = 5

    def __call__(self, partition: Partition) -> TopicList:
        """Return the labels, memberships, words and typical documents."""
        labels, memberships = partition.labels, partition.memberships
        found: WordWeights | None = partition.extraction.layout
        words, typical = [], []
        for cluster in np.unique(labels[labels >= 0]):
            members = np.flatnonzero(labels == cluster)
            shares = memberships[members, cluster]
            # Distance settles ties, of which a hard partition has nothing but.
            away = partition.analyzer.transform(partition.extraction.features[members])[:, cluster]
            best = np.lexsort((away, -shares))[: self.n_documents]
            typical += [(cluster, members[at], shares[at]) for at in best]
            if found is not None:
                others = (labels >= 0) & (labels != cluster)
                mix = others / -max(others.sum(), 1)
                mix[members] = shares / shares.sum()
                excess = mix @ found.weights
                best = np.argsort(-excess, kind="stable")[: self.n_words]
                words += [(cluster, found.words[at], excess[at]) for at in best if excess[at] > 0]
        return TopicList(
            labels,
            memberships,
            pd.DataFrame(words, columns=["cluster", "word", "weight"]),
            pd.DataFrame(typical, columns=["cluster", "document", "membership"]),
        )
