"""A plot of documents and their topics."""

import numpy as np
from matplotlib.figure import Figure

from softmeans.report.palette import cluster_colors

_COLUMNS = 1200  # More than a page can show.
_NAMED_SHARE = 0.08  # A narrower cluster has no room for its words.


def draw_topics(figure: Figure, memberships: np.ndarray, words: list[list[str]]) -> None:
    """Draw each document as a column of its memberships, cluster by cluster, the surest first."""
    ax, colors = figure.subplots(), cluster_colors(len(words))
    labels = memberships.argmax(axis=1)
    start, middles, names = 0, [], []
    for cluster in np.unique(labels):
        rows = memberships[labels == cluster]
        end = start + len(rows)
        rows = rows[np.argsort(-rows[:, cluster])][:: len(memberships) // _COLUMNS + 1]
        order = np.argsort(-rows.sum(axis=0))
        ax.stackplot(
            np.linspace(start, end, len(rows) + 1),
            np.vstack([rows, rows[-1]])[:, order].T,
            colors=colors[order],
            step="post",
            linewidth=0,
            rasterized=True,
        )
        ax.axvline(end, color="white", linewidth=2)
        has_room = end - start >= _NAMED_SHARE * len(memberships)
        middles.append((start + end) / 2)
        names.append("\n".join([str(cluster), *(w[:14] for w in words[cluster][: 2 * has_room])]))
        start = end
    ax.set_xticks(middles, names)
    ax.set(xlim=(0, max(start, 1)), ylim=(0, 1), ylabel="membership")
