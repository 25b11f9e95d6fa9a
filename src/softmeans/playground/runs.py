"""A run from one start, kept as it grows so that the next half step costs only itself."""

import threading
from functools import lru_cache
from itertools import islice

import numpy as np

from softmeans.analyzer import Step
from softmeans.playground.questions import MAX_ROUNDS, Positions
from softmeans.playground.variants import VARIANTS, build


class Run:
    """The half steps of one fit: memberships at odd counts, and means at even ones."""

    def __init__(self, points: Positions, start: Positions, variant: str, m: float) -> None:
        self.points, self.variant = np.array(points), VARIANTS[variant]
        self.is_crisp = m == self.variant.least_m == 1
        self.model = build(variant, m, n_clusters=len(start), init=np.array(start))
        self._coming = islice(self.model.steps(self.points), 2 * MAX_ROUNDS)
        self._taken: list[Step] = []
        self._lock = threading.Lock()

    def first(self, count: int) -> tuple[list[Step], bool]:
        """Return at most `count` half steps, and whether the run ends with them."""
        with self._lock:
            try:
                self._taken += islice(self._coming, max(0, count + 1 - len(self._taken)))
            except Exception:
                run_from.cache_clear()  # Asked again, this run would seem to have converged.
                raise
            return self._taken[:count], len(self._taken) <= count


# Only a cache: a run that has dropped out is replayed, so tabs share nothing that they can see.
run_from = lru_cache(maxsize=4)(Run)
