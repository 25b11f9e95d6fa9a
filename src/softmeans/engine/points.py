"""Centers, laid out as the kernels want them."""

from functools import cached_property

import numpy as np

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
        return np.ascontiguousarray(self.array.T)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Squared."""
        return np.einsum("jf,jf->j", self.array, self.array)
