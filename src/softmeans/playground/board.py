"""The board that the points lie on, and the ways to fill it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

WIDTH, HEIGHT = 120, 80

# The points, and the group that each was drawn from.
Drawn = tuple[np.ndarray, np.ndarray]


def scatter(n: int, rng: np.random.Generator) -> np.ndarray:
    """Draw positions uniformly over the board, as the lecture does for points and for means."""
    return rng.uniform((2, 2), (WIDTH - 2, HEIGHT - 2), size=(n, 2)).round(2)


def _gaussians(
    rng: np.random.Generator, *groups: tuple[int, tuple[float, float], tuple[float, float]]
) -> Drawn:
    """Draw groups, each given as (size, center, spread along x and y)."""
    points = np.vstack([rng.normal(center, spread, (size, 2)) for size, center, spread in groups])
    return points, np.repeat(np.arange(len(groups)), [size for size, _, _ in groups])


def _blobs(rng: np.random.Generator) -> Drawn:
    return _gaussians(rng, (60, (30, 25), (8, 8)), (60, (56, 56), (8, 8)), (60, (90, 30), (8, 8)))


def _unequal_sizes(rng: np.random.Generator) -> Drawn:
    return _gaussians(rng, (300, (50, 40), (12, 12)), (30, (92, 40), (2.5, 2.5)))


def _long_clusters(rng: np.random.Generator) -> Drawn:
    points, groups = _gaussians(rng, (120, (0, -9), (21, 2)), (120, (0, 9), (21, 2)))
    cos, sin = np.cos(0.35), np.sin(0.35)
    return points @ [[cos, sin], [-sin, cos]] + (WIDTH / 2, HEIGHT / 2), groups


def _outliers(rng: np.random.Generator) -> Drawn:
    points, groups = _gaussians(rng, (70, (18, 48), (3.2, 3.2)), (70, (28, 30), (3.2, 3.2)))
    strays = rng.uniform((60, 3), (WIDTH - 3, HEIGHT - 3), size=(28, 2))
    return np.vstack([points, strays]), np.append(groups, np.full(len(strays), -1))


@dataclass(frozen=True)
class ReadySet:
    """Points that make one method win and another fail."""

    title: str
    k: int
    lesson: str
    recipe: Callable[[np.random.Generator], Drawn]

    def draw(self, rng: np.random.Generator) -> Drawn:
        """Return the points that fall on the board, and their groups; -1 marks an outlier."""
        points, groups = self.recipe(rng)
        on_board = ((points > 0) & (points < (WIDTH, HEIGHT))).all(axis=1)
        return points[on_board].round(2), groups[on_board]


SETS = {
    "blobs": ReadySet(
        "Blobs",
        3,
        "Round groups of one size suit every method. Move m and watch the points between them.",
        _blobs,
    ),
    "unequal": ReadySet(
        "Unequal sizes",
        2,
        "Fuzzy c-means cuts into the large group. From there, run Gath–Geva, which learns sizes.",
        _unequal_sizes,
    ),
    "long": ReadySet(
        "Long clusters",
        2,
        "Fuzzy c-means cuts across both groups. Run Gustafson–Kessel, which learns shapes.",
        _long_clusters,
    ),
    "outliers": ReadySet(
        "Outliers",
        2,
        "The strays take a mean from fuzzy c-means. Pick Noise cluster, then Find best means.",
        _outliers,
    ),
}
