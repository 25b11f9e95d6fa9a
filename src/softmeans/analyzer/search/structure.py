"""Whether the data has clusters at all."""

import numpy as np

from softmeans.analyzer.search.scout import Scout
from softmeans.engine.view import View

MOST_ROWS = 1000
N_BOXES = 10
COUNTS = (2, 3, 5, 8, 12, 20)
NO_CLUSTERS = (
    "The data shows no clusters with gaps between them: uniform noise splits about as well, "
    "so expect regions that blend into each other."
)


def shows_clusters(view: View, rng: np.random.Generator) -> bool:
    """Whether k-means does clearly better than on uniform boxes of the same covariance."""
    if len(view.points) > MOST_ROWS:
        view = view.take(rng.choice(len(view.points), MOST_ROWS, replace=False))
    centered = view.centered()
    variances, axes = np.linalg.eigh((centered.T * view.weights) @ centered)
    if not variances[-1] > 0 or len(centered) < 3:
        return False
    sides, turned = np.sqrt(np.maximum(variances / variances[-1], 0)), centered @ axes
    # On wide data, the noise of all other directions can drown two clusters in the first.
    widths = sorted({min(2, len(sides)), len(sides)})
    return any(_beats_boxes(turned[:, -q:], sides[-q:], view, rng) for q in widths)


def _beats_boxes(
    points: np.ndarray, sides: np.ndarray, view: View, rng: np.random.Generator
) -> bool:
    counts = [k for k in COUNTS if k <= max(len(points) // 3, 2)]

    def log_errors(cloud: np.ndarray) -> np.ndarray:
        """Relative to one cluster's, so that chance differences in a box's size cancel."""
        scout = Scout(View(cloud, view.weights, view.residuals), counts[-1], rng)
        errors = []
        for k in (1, *counts):
            scout.grow_to(k)
            errors.append(scout.error)
        return np.log(np.maximum(np.divide(errors[1:], errors[0]), 1e-300))

    boxes = np.array([log_errors(sides * rng.random(points.shape)) for _ in range(N_BOXES)])
    lead = boxes.mean(axis=0) - log_errors(points)
    return bool((lead > np.maximum(0.05, 4 * boxes.std(axis=0, ddof=1))).any())
