"""What the page may ask, and the limits on it."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from softmeans.playground.board import HEIGHT, SETS, WIDTH
from softmeans.playground.variants import VARIANTS

MAX_POINTS = 5_000  # hierarchical clustering holds every pair's distance
MAX_K = 12  # as many as the page has colors and shapes
MAX_M = 6
MAX_ROUNDS = 200
MAX_BYTES = 500_000


def _one_of(names: list[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"must be one of {', '.join(names)}")
        return name

    return AfterValidator(check)


Position = tuple[Annotated[float, Field(ge=0, le=WIDTH)], Annotated[float, Field(ge=0, le=HEIGHT)]]
Positions = tuple[Position, ...]
Points = Annotated[Positions, Field(min_length=1, max_length=MAX_POINTS, fail_fast=True)]
K = Annotated[int, Field(ge=1, le=MAX_K)]


class Question(BaseModel):
    """The body of a request."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, frozen=True)


class Random(Question):
    """A request for something random. A seed makes it repeatable."""

    seed: Annotated[int, Field(ge=0, lt=2**53)] | None = None


class Scatter(Random):
    """Exercise 1."""

    n: Annotated[int, Field(ge=1, le=MAX_POINTS)]


class PlaceMeans(Random):
    """Exercise 2."""

    k: K


class DrawSet(Random):
    """A ready-made set."""

    name: Annotated[str, _one_of(list(SETS))]


class Clustering(Question):
    """Points, and the method to cluster them with."""

    points: Points
    variant: Annotated[str, _one_of(list(VARIANTS))] = "fcm"
    m: Annotated[float, Field(ge=1, le=MAX_M)] = 2.0

    @model_validator(mode="after")
    def _check_m(self) -> Self:
        variant = VARIANTS[self.variant]
        if self.m < (variant.least_m or 1):
            raise ValueError(f"{variant.title} needs an m of at least {variant.least_m}.")
        return self

    def require_points_for(self, k: int) -> None:
        """Refuse more clusters than points."""
        if k > len(self.points):
            raise ValueError(
                f"{k} clusters need at least {k} points, and the board has {len(self.points)}. "
                "Add points or lower k."
            )


class Fit(Clustering):
    """A whole fit, from the library's own start."""

    k: K

    @model_validator(mode="after")
    def _check_k(self) -> Self:
        self.require_points_for(self.k)
        return self


class Compare(Fit):
    """A fit beside the other algorithms', scored against the true groups if they are known."""

    groups: tuple[Annotated[int, Field(ge=-1, lt=MAX_K)], ...] | None = None

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        if self.groups is not None and len(self.groups) != len(self.points):
            raise ValueError(f"There are {len(self.groups)} groups for {len(self.points)} points.")
        return self


class HalfStep(Clustering):
    """Exercise 3: the board after `step` half steps from the means in `start`."""

    start: Annotated[Positions, Field(min_length=1, max_length=MAX_K, fail_fast=True)]
    step: Annotated[int, Field(ge=1, le=2 * MAX_ROUNDS)]
    selected: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _check_against_points(self) -> Self:
        self.require_points_for(len(self.start))
        if self.selected is not None and self.selected >= len(self.points):
            raise ValueError(f"selected is {self.selected}, past the {len(self.points)} points.")
        return self
