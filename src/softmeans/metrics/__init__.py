"""Indices that judge a fuzzy partition. U is n×k, as `predict_proba` returns it."""

from softmeans.metrics.compactness import fukuyama_sugeno, xie_beni
from softmeans.metrics.partition import (
    fuzzy_adjusted_rand,
    modified_partition_coefficient,
    partition_coefficient,
    partition_entropy,
)
from softmeans.metrics.silhouette import fuzzy_silhouette

__all__ = [
    "fukuyama_sugeno",
    "fuzzy_adjusted_rand",
    "fuzzy_silhouette",
    "modified_partition_coefficient",
    "partition_coefficient",
    "partition_entropy",
    "xie_beni",
]
