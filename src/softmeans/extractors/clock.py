"""Finding the column of a table that tells the time."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

_SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "µs", "micros", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
    **dict.fromkeys(["minute", "minutes"], 60.0),
}
_SURE_NAMES = {"time", "timestamp", "datetime", "date", "seconds"}
_TIME_WORDS = {*_SURE_NAMES, *_SECONDS, "t", "ts", "elapsed", "epoch", "sample", "frame"}


@dataclass(frozen=True, eq=False)
class Clock:
    """A time column.

    Attributes
    ----------
    name : str
    ticks : ndarray, optional
        Its values as floats; None for dates in a spelling that would have to be guessed.
    seconds : float, optional
        The length of one tick, where the column states it.
    """

    name: str
    ticks: np.ndarray | None = None
    seconds: float | None = None

    @property
    def steps(self) -> np.ndarray:
        return np.empty(0) if self.ticks is None else np.diff(self.ticks[~np.isnan(self.ticks)])

    @property
    def disorder(self) -> float:
        """The share of its steps that run against the rest."""
        forward, backward = int(np.sum(self.steps > 0)), int(np.sum(self.steps < 0))
        return min(forward, backward) / max(forward + backward, 1)

    @property
    def step(self) -> float | None:
        """The usual step. A coarse clock repeats itself, so its steps are shared out."""
        sizes = np.abs(self.steps)
        return float(np.median(sizes[sizes > 0]) * np.mean(sizes > 0)) if sizes.any() else None

    @property
    def rate(self) -> float | None:
        """Samples a second."""
        return 1 / (self.step * self.seconds) if self.step and self.seconds else None

    def remarks(self) -> list[str]:
        """Say where the samples are not evenly spaced. Raise if they are in no order at all."""
        if self.disorder > 0.2:
            raise ValueError(
                f"The rows are not in the order of the column {self.name!r}. Sort them by it or, "
                "if it is a measurement, name it with --columns."
            )
        sizes = np.abs(self.steps[self.steps != 0])
        jumps = np.sum(sizes > 5 * np.median(sizes)) if len(sizes) else 0
        if breaks := max(jumps, round(self.disorder * len(sizes))):
            return [
                f"{self.name} jumps or runs backward in {breaks:,} place(s). The rows were taken "
                "as they stand, and as evenly spaced."
            ]
        return []


def read_clock(column: pd.Series) -> Clock:
    """Read a column of numbers, dates or times of day as a clock."""
    name = str(column.name)
    if column.dtype.kind in "iuf":
        units = [_SECONDS[word] for word in _words(name) if word in _SECONDS]
        return Clock(name, column.to_numpy(float, na_value=np.nan), units[-1] if units else None)
    if column.dtype.kind == "m" or re.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?", str(column.iloc[0])):
        elapsed = pd.to_timedelta(column.astype(object), errors="coerce")
    else:
        dates = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
        elapsed = dates - dates.min()
    if elapsed.isna().mean() > 0.5:
        return Clock(name)
    return Clock(name, elapsed.dt.total_seconds().to_numpy(float, na_value=np.nan), 1.0)


def find_clocks(values: pd.DataFrame, dates: list[str]) -> list[Clock]:
    """Return the columns that tell the time, the likeliest first. `dates` are known to."""
    found = []
    for name, column in values.items():
        if name not in dates and column.dtype.kind not in "iuf":
            continue
        clock, words = read_clock(column), _words(str(name))
        is_named = name in dates or bool(_TIME_WORDS & set(words))
        steps = clock.steps
        if (
            name in dates
            or ("".join(words) in _SURE_NAMES and steps.any())
            or (is_named and clock.disorder < 0.02 and np.count_nonzero(steps) >= 10)
            or (len(steps) >= 20 and (steps > 0).all())
        ):
            rank = (clock.disorder < 0.2, clock.seconds is not None, is_named, column.nunique())
            found.append((rank, clock))
    return [clock for _, clock in sorted(found, key=lambda pair: pair[0], reverse=True)]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
