"""Colors for clusters that color-blind readers can tell apart."""

import numpy as np
from matplotlib.colors import to_rgba_array

from softmeans.treatments.rows import membership_gap

# The first six are Okabe and Ito's. Each later one is the color farthest from all before it, in
# normal vision and with each of the three kinds of cone missing.
# fmt: off
_PALETTE = to_rgba_array([
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#552200", "#443355",
    "#9977ff", "#ddbb77", "#dd0044", "#223399", "#446633", "#885577", "#992288", "#88cc99",
    "#aa1100", "#771133", "#00ddee", "#6655cc", "#ff8844", "#9999ff", "#ff4477", "#551166",
    "#884455", "#ee99cc", "#559922", "#aa6655", "#bb44bb", "#116611", "#bb77bb", "#cc9966",
])[:, :3]
# fmt: on
UNSURE = np.full(3, 208 / 255)


def cluster_colors(n_clusters: int) -> np.ndarray:
    """Return a color for each cluster.

    A cluster's color does not depend on how many there are. After 32 the colors repeat.

    Returns
    -------
    ndarray of shape (n_clusters, 3)
        Red, green and blue, from 0 to 1.
    """
    return _PALETTE[np.arange(n_clusters) % len(_PALETTE)]


def membership_colors(memberships: np.ndarray) -> np.ndarray:
    """Return the color of each row's cluster, faded to gray as its second cluster draws level.

    Parameters
    ----------
    memberships : ndarray of shape (..., n_clusters)

    Returns
    -------
    ndarray of shape (..., 3)
        Red, green and blue, from 0 to 1.
    """
    colors = cluster_colors(memberships.shape[-1])[memberships.argmax(axis=-1)]
    strength = np.minimum(membership_gap(memberships) / 0.7, 1)[..., None]
    return UNSURE + strength * (colors - UNSURE)
