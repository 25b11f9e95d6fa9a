"""The report on documents, and its plot."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from softmeans.report.page import render
from softmeans.report.palette import cluster_colors
from softmeans.treatments.rows import AMBIGUOUS_GAP, membership_gap

_COLUMNS = 1200  # More than a page can show.
_NAMED_SHARE = 0.08  # A narrower cluster has no room for its words.


def text_report(
    result: Any, description: str, words: list[list[str]], excerpt: Callable[..., str]
) -> str:
    """Return the page for a `TextResult`. `excerpt` gives the beginning of a document."""
    memberships, gaps = result.memberships, membership_gap(result.memberships)
    torn = np.flatnonzero((gaps < AMBIGUOUS_GAP) & (result.labels >= 0))
    # Strong in two topics is of more interest than weak in all.
    strongest = torn[np.argsort(gaps[torn] - memberships[torn].max(axis=1), kind="stable")[:10]]
    return render(
        "text.html",
        result,
        description=description,
        excerpt=excerpt,
        draw_topics=lambda figure: _draw_topics(figure, memberships[result.labels >= 0], words),
        n_ambiguous=len(torn),
        torn=[(row, np.argsort(-memberships[row], kind="stable")[:2]) for row in strongest],
    )


def _draw_topics(figure: Figure, memberships: np.ndarray, words: list[list[str]]) -> None:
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
