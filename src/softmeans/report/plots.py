"""The report's plots, as functions that draw on a matplotlib axes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.utils.extmath import randomized_svd

from softmeans.report.palette import UNSURE, cluster_colors, membership_colors
from softmeans.treatments.rows import membership_gap

STABLE, UNRELIABLE = 0.85, 0.6
"""Above the first a cluster counts as stable; below the second it should not be trusted."""
MOST_NUMBERED = 60
_MOST_TICKS = 30


def plot_map(
    X: ArrayLike,
    memberships: ArrayLike,
    centers: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each row in its cluster's color, fading to gray where it lies between clusters.

    More than two features are projected on their first two principal components. A single
    feature is drawn against the largest membership.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Missing values are filled in from the row's clusters. Rows with no value are left out.
    memberships : array-like of shape (n_rows, n_clusters)
    centers : array-like of shape (n_clusters, n_features), optional
        In the units of `X`. By default, means weighted by the squared memberships.
    names : sequence of str, optional
        The features' names; by default the columns of `X`, if it has any.
    ax : Axes, optional
        By default the current axes.

    Returns
    -------
    Axes
    """
    ax, names = _axes(ax), _names(X, names)
    rows, shares = np.asarray(X, dtype=float), np.asarray(memberships, dtype=float)
    known = ~np.isnan(rows)
    if centers is None:
        weights = shares.T**2
        centers = weights @ np.nan_to_num(rows) / np.maximum(weights @ known, np.finfo(float).tiny)
    spots = np.asarray(centers, dtype=float)
    rows = np.where(known, rows, spots[shares.argmax(axis=1)])[known.any(axis=1)]
    shares = shares[known.any(axis=1)]
    if rows.shape[1] == 1:
        rows, spots = np.c_[rows, shares.max(axis=1)], np.c_[spots, np.ones(len(spots))]
        names = [*names, "Largest membership"]
    elif rows.shape[1] > 2:
        rows, spots, names = _project(rows, spots)
        ax.set_aspect("equal", adjustable="datalim")
    order = np.argsort(membership_gap(shares))  # The sure rows go on top, or gray would hide them.
    size = np.clip(9000 / max(len(rows), 1), 6, 28)
    colors = membership_colors(shares[order])
    x, y = rows[order].T
    ax.scatter(x, y, c=colors, s=size, linewidths=0, rasterized=len(rows) > 500)
    rims = cluster_colors(len(spots))
    if len(spots) > MOST_NUMBERED:  # Numbers would hide the rows.
        ax.scatter(spots[:, 0], spots[:, 1], c="white", s=2 * size, edgecolors=rims.tolist())
    else:
        for cluster, ((x, y), rim) in enumerate(zip(spots, rims, strict=True)):
            ring = {"boxstyle": "circle,pad=0.3", "facecolor": "white", "edgecolor": rim, "lw": 2}
            ax.text(x, y, str(cluster), ha="center", va="center", weight="bold", bbox=ring)
    ax.update_datalim(spots)
    ax.autoscale_view()
    ax.set_xlabel(names[0], parse_math=False)
    ax.set_ylabel(names[1], parse_math=False)
    return ax


def plot_centers(
    centers: ArrayLike, *, names: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each cluster's profile as a row of cells: blue below zero, red above.

    Parameters
    ----------
    centers : array-like of shape (n_clusters, n_features)
        Best as z-scores, so that zero is the average row.
    names : sequence of str, optional
        The features' names; by default the columns of `centers`, if it has any.
    ax : Axes, optional
        By default the current axes.

    Returns
    -------
    Axes
    """
    ax, names = _axes(ax), _names(centers, names)
    values = np.asarray(centers, dtype=float)
    reach = max(np.abs(values).max(), np.finfo(float).tiny) * 1.15
    # Sharp cells, unless there are more of them than pixels.
    blending = "none" if max(values.shape) <= 1000 else "antialiased"
    cells = ax.imshow(
        values, "RdBu_r", vmin=-reach, vmax=reach, aspect="auto", interpolation=blending
    )
    if max(values.shape) > 20:  # Too many cells to write their values in.
        ax.figure.colorbar(cells, ax=ax, fraction=0.03, pad=0.01)
    else:
        for (row, column), value in np.ndenumerate(values):
            ink = "white" if abs(value) > 0.55 * reach else "black"
            text = f"{value:+z.1f}".replace("-", "−")
            ax.text(column, row, text, ha="center", va="center", color=ink)
    _name_ticks(ax, names, _MOST_TICKS)
    ax.set_yticks(range(0, len(values), len(values) // _MOST_TICKS + 1))
    ax.set_ylabel("Cluster")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_profiles(
    X: ArrayLike,
    memberships: ArrayLike,
    centers: ArrayLike,
    cluster: int,
    *,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one cluster's rows as lines with its center, the stronger the higher their membership.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Usually standardized rows. A missing value leaves a gap in its line.
    memberships : array-like of shape (n_rows, n_clusters)
    centers : array-like of shape (n_clusters, n_features)
    cluster : int
        The rows drawn are those whose largest membership is in this cluster.
    names : sequence of str, optional
        The features' names; by default the columns of `X`, if it has any.
    ax : Axes, optional
        By default the current axes.

    Returns
    -------
    Axes
    """
    ax, names = _axes(ax), _names(X, names)
    rows, shares = np.asarray(X, dtype=float), np.asarray(memberships, dtype=float)
    members = np.flatnonzero(shares.argmax(axis=1) == cluster)
    members = members[np.argsort(shares[members, cluster])]  # The core goes on top.
    color = cluster_colors(cluster + 1)[cluster]
    positions = np.broadcast_to(np.arange(rows.shape[1]), rows[members].shape)
    lines = LineCollection(
        list(np.stack([positions, rows[members]], axis=-1)),
        array=shares[members, cluster],
        cmap=LinearSegmentedColormap.from_list("", [(1 + UNSURE) / 2, UNSURE, color, color]),
        clim=(0, 1),
        linewidths=0.6,
        rasterized=True,
    )
    ax.add_collection(lines)
    center = np.asarray(centers, dtype=float)[cluster]
    ax.plot(center, color="white", linewidth=3)
    ax.plot(center, color="black", linewidth=1.4)
    ax.margins(x=0)
    # In t_0, t_10, t_20 the ticks need only the numbers.
    stem = names[0].rstrip("0123456789.")
    if all(re.fullmatch(f"{re.escape(stem)}[0-9.]+", name) for name in names):
        names = [name[len(stem) :] for name in names]
        ax.set_xlabel(stem.strip("_ "), parse_math=False)
    _name_ticks(ax, names, 5)
    return ax


def plot_selection(selection: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the score of each number of clusters that was tried, and mark the best two.

    Parameters
    ----------
    selection : Selection
        From `select_n_clusters`, or a fitted estimator's `n_clusters_selection_`.
    ax : Axes, optional
        By default the current axes.

    Returns
    -------
    Axes
    """
    ax = _axes(ax)
    scores = selection.table["score"].fillna(0)
    ax.vlines(scores.index, 0, scores, color=UNSURE, linewidth=3)
    best = {"Best": selection.choice, "Runner-up": selection.runner_up}
    for (role, k), color in zip(best.items(), cluster_colors(2), strict=True):
        if k is not None:
            ax.vlines(k, 0, scores[k], color=color, linewidth=5, label=f"{role}: {k}")
    ax.legend()
    ax.xaxis.set_major_locator(MaxNLocator(16, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.margins(x=0.02)
    ax.set_ylim(bottom=0)
    ax.set(xlabel="Number of clusters", ylabel="Score")
    return ax


def plot_stability(scores: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw how well each cluster comes back when the rows are resampled.

    Parameters
    ----------
    scores : array-like of shape (n_clusters,)
        The `scores` of what `stability` returns, from 0 to 1.
    ax : Axes, optional
        By default the current axes.

    Returns
    -------
    Axes
    """
    ax, heights = _axes(ax), np.asarray(scores, dtype=float)
    k = len(heights)
    bars = ax.bar(range(k), heights, width=min(0.7, k / 12), color=cluster_colors(k))
    if k <= 20:
        ax.bar_label(bars, fmt="%.2f", padding=3, bbox={"color": "white", "pad": 0.5})
    for level in STABLE, UNRELIABLE:
        ax.axhline(level, color="gray", linestyle=":", linewidth=1, zorder=0)
    ax.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True, min_n_ticks=1))
    ax.set(xlabel="Cluster", ylabel="Stability", xlim=(-0.6, k - 0.4), ylim=(0, 1.1))
    ax.set_yticks([0, UNRELIABLE, STABLE, 1])
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # Only here: a report needs no window and no global figure.

    return plt.gca()


def _names(table: Any, names: Sequence[str] | None) -> list[str]:
    given = getattr(table, "columns", range(np.shape(table)[1])) if names is None else names
    texts = ["".join(c if c.isprintable() else " " for c in str(name)) for name in given]
    return [text if len(text) <= 28 else f"{text[:27]}…" for text in texts]


def _name_ticks(ax: Axes, names: list[str], most: int) -> None:
    ticks = range(0, len(names), (len(names) - 1) // most + 1)
    labels = [names[tick] for tick in ticks]
    inches = ax.bbox.width / ax.figure.dpi / len(labels)
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    fits = max(map(len, labels)) * 0.08 < inches
    ax.set_xticks(ticks, labels, parse_math=False, **({} if fits else slant))


def _project(rows: np.ndarray, spots: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return rows and centers on the first two principal components, and the axes' titles."""
    points = np.vstack([rows, spots, spots])  # The centers span a plane, however few the rows.
    points -= points.mean(axis=0)
    unit = np.abs(points).max() or 1
    _, spread, directions = randomized_svd(points / unit, 2, random_state=0)
    shares = spread**2 / (np.sum((points / unit) ** 2) or 1)
    titles = [f"Component {i} ({share:.0%} of the variance)" for i, share in enumerate(shares, 1)]
    flat = points @ directions.T
    return flat[: len(rows)], flat[-len(spots) :], titles
