"""Centers, laid out as the kernels want them."""

from functools import cached_property

import numpy as np

from softmeans.engine.kernels.loading import store_rows
from softmeans.engine.memory import padded_zeros
from softmeans.engine.state import State


class Points:
    """k×p points in a tile's precision. Each layout is made when a tile first asks for it."""

    def __init__(self, array: np.ndarray, dtype: np.dtype) -> None:
        self.array = np.ascontiguousarray(array, dtype)

    @staticmethod
    def centers_of(state: State, dtype: np.dtype) -> "Points":
        return state.derived(dtype, lambda: Points(state.centers, dtype))

    @cached_property
    def by_feature(self) -> np.ndarray:
        """p×k, and then some columns of zeros."""
        (k, p), dtype = self.array.shape, self.array.dtype
        lines = padded_zeros(p, k, dtype)
        store_rows(self.array, lines)
        return lines

    @cached_property
    def lengths(self) -> np.ndarray:
        """Squared."""
        return np.vecdot(self.array, self.array)
