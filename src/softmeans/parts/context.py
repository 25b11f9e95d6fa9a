"""What a part may look at before the first sweep."""

from functools import cached_property

import numpy as np

from softmeans.engine.data import Data, LocalData
from softmeans.engine.sample import draw_sample, with_distinct_rows
from softmeans.engine.survey import census
from softmeans.engine.view import View, view_of
from softmeans.parts.base import Distance

STAGE_ROWS_PER_CLUSTER = 500
SEARCH_ROWS_PER_CLUSTER = 40
FEWEST_STAGE_ROWS = 4000
FEWEST_SEARCH_ROWS = 1200
MOST_SEARCH_CELLS = 5_000_000
MOST_STAGE_VALUES = 30_000_000


class Context:
    """The data, and two weighted samples of it that are drawn when first needed.

    Parameters
    ----------
    n_clusters : int
        The most clusters that the samples must show.
    favor_far_rows : bool
        Whether far rows are small clusters to keep, not outliers.
    """

    def __init__(
        self,
        data: Data,
        distance: Distance,
        n_clusters: int,
        seed: int,
        favor_far_rows: bool = True,
    ) -> None:
        self.data = data
        self.distance = distance
        self.n_clusters = n_clusters
        self.seed = seed
        self.favor_far_rows = favor_far_rows

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(self.seed))

    @cached_property
    def stage_sample(self) -> LocalData:
        """Enough rows to come close to the optimum. The data itself, if that is not much more."""
        data = self.data
        size = max(STAGE_ROWS_PER_CLUSTER * self.n_clusters, FEWEST_STAGE_ROWS)
        size = max(min(size, int(MOST_STAGE_VALUES / data.values_per_row)), self._search_size)
        if data.n_rows <= 3 * size:
            return data if isinstance(data, LocalData) else data.take(np.arange(data.n_rows))
        return self._draw(data, size, stream=1)

    @cached_property
    def sample(self) -> LocalData:
        """Enough rows to tell the clusters apart. All of them have weight and a value."""
        size = self._search_size
        if census(self.stage_sample).n_rows <= 1.5 * size:
            size = self.stage_sample.n_rows
        return self._draw(self.stage_sample, size, stream=2)

    @cached_property
    def view(self) -> View:
        """The rows of `sample` as a cloud of points."""
        return view_of(self.sample, self.distance.embed(self.sample), self.n_clusters)

    @property
    def _search_size(self) -> int:
        k = self.n_clusters
        rows = min(SEARCH_ROWS_PER_CLUSTER * k, max(MOST_SEARCH_CELLS // k, 8 * k))
        return max(rows, FEWEST_SEARCH_ROWS)

    def _draw(self, data: Data, size: int, stream: int) -> LocalData:
        # The same rows for every seed, so that m and k depend on the data and not on luck.
        sample = draw_sample(data, size, stream << 50, favor_far_rows=self.favor_far_rows)
        return sample if sample is data else with_distinct_rows(sample, data, self.n_clusters)
