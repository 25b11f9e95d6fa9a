"""How the centers lie: among the rows, and to each other."""

import math

import numpy as np

from softmeans.engine.data import Data
from softmeans.engine.kernels.dense import least_squared_gap
from softmeans.engine.state import State
from softmeans.engine.survey import probe
from softmeans.parts.distances.basic import Euclidean
from softmeans.parts.memberships.scales import median_dissimilarity

# Centers nearer than this share of the typical distance are as good as one.
NEARLY_EQUAL = 0.05


def typical_distance(data: Data, state: State) -> float:
    """From a row to its nearest center. It is a median, since one outlier inflates a mean."""
    return state.derived(
        "typical", lambda: math.sqrt(median_dissimilarity(_EUCLIDEAN, probe(data), state))
    )


def least_gap(state: State) -> float:
    """Between two centers."""
    return state.derived(
        "gap", lambda: math.sqrt(least_squared_gap(np.ascontiguousarray(state.centers)))
    )


_EUCLIDEAN = Euclidean()
