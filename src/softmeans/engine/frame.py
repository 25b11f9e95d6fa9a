"""The coordinates that a fit computes in."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Frame:
    """A row x is loaded as (x − shift) / 2^exponent, which keeps squares and sums in range.

    With `unit_rows`, it is scaled to length 1 instead.
    """

    shift: np.ndarray
    exponent: int = 0
    unit_rows: bool = False

    @property
    def scale(self) -> float:
        return math.ldexp(1.0, -self.exponent)

    def enter(self, points: np.ndarray) -> np.ndarray:
        """Points in the data's units, in this frame."""
        shifted = points - self.shift
        return np.multiply(shifted, self.scale, out=shifted) if self.exponent else shifted

    def leave(self, points: np.ndarray) -> np.ndarray:
        """Points in this frame, in the data's units."""
        return points / self.scale + self.shift

    def in_data_units(self, value: float | np.ndarray, degree: int) -> np.ndarray:
        """Convert a quantity that grows with this power of length. A negative power undoes it."""
        with np.errstate(over="ignore"):
            return np.ldexp(value, self.exponent * degree)
