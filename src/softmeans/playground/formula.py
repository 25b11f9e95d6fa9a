"""The numbers that one point puts into its variant's membership formula."""

from typing import Any

import numpy as np

from softmeans.analyzer import Step
from softmeans.playground.runs import Run


def formula(run: Run, step: Step, selected: int) -> dict[str, Any]:
    """Name the rule that gave a point its memberships at this step, and list its inputs."""
    point, learned = run.points[[selected]], step.learned
    distances = step.transform(point)[0]
    found: dict[str, Any] = {
        "distances": distances.tolist(),
        "memberships": step.memberships[selected].tolist(),
        **{name: learned[name] for name in ("delta", "gamma", "temperature") if name in learned},
    }
    if "omega" in learned:
        letter, base = ("η", run.model.eta) if hasattr(run.model, "eta") else ("m", run.model.m)
        found["steepness"] = {"letter": letter, "exponent": 1 / (base - 1)}
        found["omega"] = learned["omega"].tolist()
        found["typicalities"] = step.typicalities(point)[0].tolist()
    if "priors" in learned:
        found["volumes"], found["priors"] = _volumes(step).tolist(), learned["priors"].tolist()
        found["logs"] = gaussian_logs(step, distances).tolist()

    if "temperature" in learned:
        return found | {"rule": "entropy"}
    if run.is_crisp or ("priors" not in learned and distances.min() == 0):
        return found | {"rule": "nearest", "crisp": run.is_crisp}
    if run.variant.least_m is None:
        return found | {"rule": "polynomial", "beta": run.model.fuzzifier.beta}
    power = run.variant.power
    return found | {"rule": "ratios", "power": power, "exponent": power / (run.model.m - 1)}


def gaussian_logs(step: Step, distances: np.ndarray) -> np.ndarray:
    """Turn Mahalanobis distances into the logarithms of Gath and Geva's dissimilarities."""
    return np.log(_volumes(step)) - np.log(step.learned["priors"]) + distances**2 / 2


def _volumes(step: Step) -> np.ndarray:
    """Each cluster's √det F, for the F in use, which is bounded where a cluster has gone flat.

    The distances of three points beside a mean give the three entries of F⁻¹.
    """
    beside = np.array([(1, 0), (0, 1), (1, 1)])
    across, up, both = np.transpose(
        [step.transform(mean + beside)[:, j] ** 2 for j, mean in enumerate(step.centers)]
    )
    mixed = (both - across - up) / 2
    # An axis along which all points are equal does not count.
    return (np.where(across, across, 1) * np.where(up, up, 1) - mixed**2) ** -0.5
