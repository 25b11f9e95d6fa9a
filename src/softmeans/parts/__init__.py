"""The five parts of the analyzer: their kinds, their defaults, and the variants' choices."""

from softmeans.parts.base import CenterRule, Distance, Fuzzifier, Init, MembershipRule, Traits
from softmeans.parts.centers.means import Means
from softmeans.parts.centers.medians import Medians
from softmeans.parts.centers.medoids import Medoids
from softmeans.parts.distances.basic import Cosine, Euclidean, GaussianKernel, Manhattan
from softmeans.parts.distances.metrics import Metric, Precomputed
from softmeans.parts.distances.shapes import Gaussian, Mahalanobis
from softmeans.parts.fuzzifiers import Identity, Power
from softmeans.parts.inits import (
    GivenCenters,
    GivenPartition,
    KMeansPlusPlus,
    RandomCenters,
    RandomPartition,
)
from softmeans.parts.memberships.entropy import Entropy, Likelihood
from softmeans.parts.memberships.fuzzy import InverseDistance, NoiseCluster
from softmeans.parts.memberships.polynomial import Polynomial, Truncated
from softmeans.parts.memberships.possibilistic import Possibilistic, PossibilisticFuzzy

BUILT_IN: dict[str, type] = {
    part.__name__: part
    for kind in (
        (GivenCenters, GivenPartition, KMeansPlusPlus, RandomCenters, RandomPartition),
        (Identity, Polynomial, Power),
        (Means, Medians, Medoids),
        (Cosine, Euclidean, Gaussian, GaussianKernel, Mahalanobis, Manhattan, Metric, Precomputed),
        (Entropy, InverseDistance, Likelihood, NoiseCluster, Truncated),
        (Possibilistic, PossibilisticFuzzy),
    )
    for part in kind
}

__all__ = ["CenterRule", "Distance", "Fuzzifier", "Init", "MembershipRule", "Traits", *BUILT_IN]
