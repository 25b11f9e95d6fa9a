"""What one look at each column of numbers shows: its count, range, mean and spread."""

from typing import NamedTuple

import numpy as np

from softmeans.engine.jit import kernel


class Tallies(NamedTuple):
    """An entry for each column. Only finite values count."""

    n_values: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    low: np.ndarray
    high: np.ndarray
    n_infinite: np.ndarray
    is_whole: np.ndarray

    @property
    def moments(self) -> np.ndarray:
        return np.array([self.n_values, self.mean, self.std])


def tally(lines: np.ndarray) -> Tallies:
    """Look at each line of an array of floats."""
    low = np.fmin.reduce(lines, axis=1, initial=np.inf).astype(np.float64)
    high = np.fmax.reduce(lines, axis=1, initial=-np.inf).astype(np.float64)
    if (low == -np.inf).any() or (high == np.inf).any():
        infinite = np.isinf(lines)
        return tally(np.where(infinite, np.nan, lines))._replace(n_infinite=infinite.sum(axis=1))
    lines = np.ascontiguousarray(lines).view()
    lines.flags.writeable = False  # As pandas gives them, so that one kernel serves all.
    found = np.empty((4, len(lines)))
    _add_up(lines, low, high, found)
    n_values, mean, std, is_whole = found
    return Tallies(n_values, mean, std, low, high, np.zeros(len(lines)), is_whole)


def pooled(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the `moments` of two blocks of rows together."""
    (n1, mean1, std1), (n2, mean2, std2) = np.nan_to_num(first), np.nan_to_num(second)
    share = n2 / np.maximum(n1 + n2, 1)
    within = np.hypot(np.sqrt(1 - share) * std1, np.sqrt(share) * std2)
    between = np.sqrt(share * (1 - share)) * (mean2 - mean1)
    return np.array([n1 + n2, mean1 + share * (mean2 - mean1), np.hypot(within, between)])


@kernel
def _add_up(lines: np.ndarray, lows: np.ndarray, highs: np.ndarray, found: np.ndarray) -> None:
    """Leave each line's count, mean and standard deviation, and whether it has no fractions."""
    for j in range(len(lines)):
        # From the lowest value and in units of the range, a constant has a spread of exactly
        # zero, and no square overflows.
        line, low, unit = lines[j], lows[j], max(highs[j] - lows[j], 1e-300)
        factor, count, total, squares = 1 / unit, 0, 0.0, 0.0
        for i in range(len(line)):
            offset = (line[i] - low) * factor
            count += line[i] == line[i]
            total += offset if offset == offset else 0.0
        mean = total / count
        for i in range(len(line)):
            offset = (line[i] - low) * factor - mean
            squares += offset * offset if offset == offset else 0.0
        found[0, j], found[1, j] = count, low + unit * mean
        found[2, j], found[3, j] = unit * np.sqrt(squares / count), True
        for i in range(len(line)):
            if line[i] > np.floor(line[i]):
                found[3, j] = False
                break
