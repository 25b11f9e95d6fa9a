"""The variants on offer: what the page says of each, and how to build it."""

from dataclasses import dataclass
from typing import Any

from softmeans.analyzer.methods import METHODS


@dataclass(frozen=True)
class Variant:
    """How the page presents one of the library's methods."""

    title: str
    summary: str
    measure: str = "its distance to a mean"  # completes "d is …"
    least_m: float | None = 1.0  # None where the variant has no m
    power: int = 2  # the dissimilarity is the measure to this power


VARIANTS = {
    "fcm": Variant("Fuzzy c-means", "The lecture’s algorithm: round clusters of similar size."),
    "gustafson-kessel": Variant(
        "Gustafson–Kessel",
        "Each cluster starts round, learns a shape, and measures distances by it.",
        "its distance to a mean, measured by that cluster’s shape",
    ),
    "gath-geva": Variant(
        "Gath–Geva",
        "Each cluster starts round, and learns a shape, a size and a share. J may rise.",
        "its Mahalanobis distance to a mean",
        power=1,
    ),
    "noise": Variant(
        "Noise cluster", "One more cluster, at distance δ from every point, takes the strays (×)."
    ),
    "possibilistic": Variant(
        "Possibilistic",
        "Once fuzzy c-means has settled, each mean follows only its typical points, and J jumps.",
        least_m=1.05,
    ),
    "possibilistic-fuzzy": Variant(
        "Possibilistic-fuzzy",
        "Once fuzzy c-means has settled, the means follow typicalities too, and J jumps.",
        least_m=1.05,
    ),
    "medoids": Variant("Medoids", "Each mean moves to the point that serves its cluster best."),
    "manhattan": Variant(
        "Manhattan",
        "Distances run along the axes, and the means are medians.",
        "its distance to a mean along the axes, |Δx| + |Δy|",
        power=1,
    ),
    "kernel": Variant(
        "Gaussian kernel",
        "Distances level off, so far points pull less.",
        "√(2 − 2 exp(−γr²)), at a distance r from a mean",
    ),
    "entropy": Variant(
        "Entropy", "Memberships fall off exponentially, at a temperature T.", least_m=None
    ),
    "polynomial": Variant(
        "Polynomial", "Memberships are exactly 1 near a mean and fuzzy between.", least_m=None
    ),
}


def build(variant: str, m: float, **settings: Any) -> Any:
    """Make the library's estimator for a variant. Equal requests get equal answers."""
    if VARIANTS[variant].least_m is not None:
        settings["m"] = m
    # At this size, handing work to a second thread costs more than it saves.
    return METHODS[variant](n_threads=1, random_state=0, **settings)
