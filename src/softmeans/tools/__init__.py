"""Choosing k and m, testing for clusters, measuring stability, and checking a part."""

from softmeans.tools.checking import check_part
from softmeans.tools.resampling import Stability, stability
from softmeans.tools.selecting import has_clusters, select_m, select_n_clusters

__all__ = ["Stability", "check_part", "has_clusters", "select_m", "select_n_clusters", "stability"]
