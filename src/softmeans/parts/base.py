"""The five kinds of part, and the hooks through which they work on tiles.

A plain NumPy function can stand in for any of them (see `functions.py`). Subclass these only
to learn something more than centers, or to reach the kernels' speed.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from softmeans.engine.data import Data, LocalData
from softmeans.engine.frame import Frame
from softmeans.engine.state import State, Sums
from softmeans.engine.tile import Tile
from softmeans.engine.view import framed_rows

if TYPE_CHECKING:
    from softmeans.parts.context import Context


@dataclass(frozen=True)
class Traits:
    """What a part can cope with. A fit may do what all of its parts allow."""

    shifted: bool = False
    """Rows may be moved to another origin."""
    scaled: bool = False
    """Rows may be given in another unit."""
    missing_values: bool = False
    sparse_rows: bool = False
    extrapolation: bool = False
    """The update is smooth, and never raises the objective."""
    streaming: bool = True
    """Nothing is kept for each row, so the data need not be in memory."""
    skipping_u: bool = False
    """`tile.u` is not read, as long as the membership rule leaves w·u^m."""


ANYTHING = Traits(True, True, True, True, True, True, True)


class Part:
    """What the four parts of the cycle have in common: each may learn a share of the state."""

    traits: ClassVar[Traits] = Traits()

    def prepare(self, state: State, context: "Context") -> State:
        """Add what is needed before the first sweep, such as a scale from the data."""
        return state

    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        """Add this tile's share to named sums. `tile.weights` is final by now."""

    def update(self, state: State, sums: Sums, data: Data) -> State:
        """Return the state with this part's share renewed from a sweep's sums."""
        return state

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        """What was learned, in the data's units: the estimator's fitted attributes."""
        return {}

    def partners(self) -> dict[str, "Part"]:
        """The parts that this one brings, by parameter name, where the user leaves them unset."""
        return {}

    def fits(self, other: "Part") -> bool:
        """Whether the two can work in one cycle."""
        return True


class Distance(Part, ABC):
    """Step 2.4 of the cycle: rows and centers give dissimilarities."""

    degree: ClassVar[int] = 1
    """Dissimilarities grow with this power of the data's unit."""
    unit_rows: ClassVar[bool] = False
    """Tiles load rows scaled to length 1."""
    is_squared_euclidean: ClassVar[bool] = False
    """Up to a factor, between the rows as they are loaded. The best center is then the mean."""
    is_precomputed: ClassVar[bool] = False
    learns_shapes: ClassVar[bool] = False
    """Clusters may be long or flat, so the search for a start looks at whitened rows too."""

    @abstractmethod
    def measure(self, tile: Tile, state: State) -> None:
        """Fill `tile.d`."""

    def reweigh(self, tile: Tile, state: State) -> None:
        """Adjust `tile.weights`, if the best center is not the plain one."""

    def lengths(self, tile: Tile, state: State) -> np.ndarray:
        """`tile.d` as `transform` returns it: not squared, and in the data's units."""
        if self.degree == 2:
            return np.divide(np.sqrt(tile.d, out=tile.d), tile.frame.scale, out=tile.d)
        return tile.frame.in_data_units(tile.d, self.degree)

    def objective_in_data_units(self, objective: Any, state: State, data: Data) -> Any:
        return data.frame.in_data_units(objective, self.degree)

    def centers_at(self, rows: np.ndarray) -> np.ndarray:
        """The state's form of centers that lie at these rows."""
        return rows

    def embed(self, sample: LocalData) -> Any:
        """A point for each row, such that k-means on them finds a good start."""
        return framed_rows(sample)


class MembershipRule(Part, ABC):
    """Step 2.5: dissimilarities give memberships and the cost. The paper's M-step."""

    uses_m: ClassVar[bool] = True
    labels_by_distance: ClassVar[bool] = False
    """`label` reads only `tile.d`, so `assign` need not run before it."""
    expects_outliers: ClassVar[bool] = False
    """The searches must not spend centers on far rows."""

    @abstractmethod
    def assign(self, tile: Tile, state: State) -> float:
        """Fill `tile.u` and `tile.cost`, and return `tile.total(tile.cost)`."""

    def label(self, tile: Tile, state: State) -> np.ndarray:
        """Each row's cluster, after `assign`."""
        return tile.u.argmax(axis=0)

    def log_gain(self, state: State) -> float:
        """The logarithm of a factor in the cost and weights that keeps them from underflowing."""
        return 0.0

    @property
    def n_calibrations(self) -> int:
        """How often `prepare` must run at good centers, to take a scale from the data."""
        return 0

    @property
    def first_stage(self) -> "MembershipRule | None":
        """A rule to converge with before this one takes over."""
        return None


class Fuzzifier(Part, ABC):
    """Step 2.2: memberships give the rows' weights in each center."""

    @abstractmethod
    def weigh(self, tile: Tile, state: State) -> None:
        """Fill `tile.weights`, with the sample weights `tile.w` multiplied in."""


class CenterRule(Part, ABC):
    """Step 2.3: weighted rows give centers. The paper's E-step."""

    picks_rows: ClassVar[bool] = False
    """Centers are rows of the data, so they jump or stay."""

    @abstractmethod
    def gather(self, tile: Tile, state: State, sums: Sums) -> None:
        """Add up this tile's share of the centers."""

    @abstractmethod
    def centers(self, state: State, sums: Sums, data: Data, distance: Distance) -> State:
        """Return the state with new centers. One that is all NaN gets a new place."""


class Partition(ABC):
    """Memberships to start from, handed out tile by tile."""

    @abstractmethod
    def fill(self, tile: Tile) -> None:
        """Fill `tile.u`."""


@dataclass(frozen=True, eq=False)
class Start:
    """Centers in the fit's frame, or a partition of some rows."""

    centers: np.ndarray | None = None
    partition: Partition | None = None
    rows: Data | None = None


class Init(ABC):
    """Step 2.1: where the cycle begins."""

    is_drawn: ClassVar[bool] = True
    """The order of the clusters means nothing, so the fit may renumber them."""

    @property
    def n_clusters(self) -> int | None:
        """The number of clusters, if the start settles it."""
        return None

    @abstractmethod
    def start(self, context: "Context", n_clusters: int) -> Start: ...

    def starts(self, context: "Context", n_clusters: int) -> Iterator[Start]:
        """Starts to try, of which the fit keeps the best."""
        yield self.start(context, n_clusters)


def require_positive(part: object, name: str, *, may_be_unset: bool = False) -> None:
    value = getattr(part, name)
    if value is None and may_be_unset:
        return
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        cure = ", or leave it unset to take it from the data" if may_be_unset else ""
        raise ValueError(
            f"{type(part).__name__} got {name}={value!r}. Give a finite number above 0{cure}."
        )
