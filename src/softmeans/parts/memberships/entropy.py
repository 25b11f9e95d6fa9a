"""Rules that take a softmax of the dissimilarities."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from softmeans.engine.frame import Frame
from softmeans.engine.state import State
from softmeans.engine.tile import Tile
from softmeans.engine.view import top_eigenvalue
from softmeans.parts.base import Distance, Fuzzifier, Part, require_positive
from softmeans.parts.context import Context
from softmeans.parts.fuzzifiers import Identity, Power
from softmeans.parts.memberships.fuzzy import NearestWins


def _softmax(tile: Tile, temperature: float, u: np.ndarray) -> np.ndarray:
    """Fill u in proportion to exp(−d/T), and return each row's −T ln Σ exp(−d/T)."""
    limits = np.finfo(tile.dtype)
    temperature = min(max(temperature, float(limits.tiny)), float(limits.max))
    least = np.minimum(tile.d.min(axis=0), limits.max)
    with np.errstate(over="ignore"):
        np.subtract(least, np.minimum(tile.d, limits.max, out=u), out=u)
        u *= 1 / temperature
    np.exp(u, out=u)
    totals = u.sum(axis=0)
    u /= totals
    return np.asarray(least - temperature * np.log(totals))


@dataclass(frozen=True)
class Entropy(NearestWins):
    """Memberships in proportion to exp(−d/T), which fall off fast. There is no m.

    Parameters
    ----------
    temperature : float, optional
        T, in the units of the dissimilarity. By default, twice the largest variance within the
        clusters: the lowest temperature at which a round cluster does not split.
    """

    temperature: float | None = None
    uses_m: ClassVar[bool] = False

    def __post_init__(self) -> None:
        require_positive(self, "temperature", may_be_unset=True)

    def partners(self) -> dict[str, Part]:
        return {"fuzzifier": Identity()}

    def fits(self, other: Part) -> bool:
        return not isinstance(other, Fuzzifier) or isinstance(other, Identity)

    @property
    def n_calibrations(self) -> int:
        return 1 if self.temperature is None else 0

    def prepare(self, state: State, context: Context) -> State:
        if self.temperature is None:
            return state.with_shared(temperature=_critical_temperature(state, context))
        temperature = context.data.frame.in_data_units(self.temperature, -context.distance.degree)
        return state.with_shared(temperature=float(temperature))

    def assign(self, tile: Tile, state: State) -> float:
        tile.cost[:] = _softmax(tile, state.shared["temperature"], tile.u)
        return tile.total(tile.cost)

    def report(self, state: State, frame: Frame, degree: int) -> dict[str, Any]:
        return {"temperature": float(frame.in_data_units(state.shared["temperature"], degree))}


def _critical_temperature(state: State, context: Context) -> float:
    def find_nearest(tile: Tile) -> np.ndarray:
        context.distance.measure(tile, state)
        return np.column_stack([tile.find_nearest(), tile.nearest])

    labels, nearest = context.sample.collect(find_nearest, state.n_clusters, (2,), np.float64).T
    view = context.view
    shares = view.weights / view.weights.sum()
    deviations = np.empty_like(view.points)
    for cluster in np.unique(labels):
        deviations[labels == cluster] = view.take(labels == cluster).centered()
    variance = shares @ ((deviations**2).sum(axis=1) + view.residuals)
    # As a share of the variance, the eigenvalue carries over to any distance's own units.
    share = top_eigenvalue(deviations, shares) / variance if variance > 0 else 0.0
    return float(2 * share * (shares @ nearest)) or float(np.finfo(context.data.dtype).tiny)


@dataclass(frozen=True)
class Likelihood(NearestWins):
    """The rule of fuzzy c-means on logarithms of dissimilarities: the partner of `Gaussian`.

    Its cost is −ln Σ 1/d, which a step may raise.
    """

    def fits(self, other: Part) -> bool:
        if isinstance(other, Distance):
            return "membership_rule" in other.partners()
        return not isinstance(other, Fuzzifier) or isinstance(other, Power)

    def assign(self, tile: Tile, state: State) -> float:
        tile.cost[:] = _softmax(tile, 1.0, tile.u)
        if state.m != 2:
            _softmax(tile, state.m - 1, tile.u)
        return tile.total(tile.cost)
