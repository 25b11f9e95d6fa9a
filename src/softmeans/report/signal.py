"""The report on a signal, and its plots."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from softmeans.extractors.columns import describe_left_out
from softmeans.report.page import INK, render
from softmeans.report.palette import UNSURE, cluster_colors
from softmeans.treatments.rows import AMBIGUOUS_GAP, membership_gap

_LISTED_SEGMENTS = 40
_COLUMNS = 1200  # More than a page can show.


def signal_report(
    result: Any,
    description: str,
    clusters: pd.DataFrame,
    channels: list[str],
    times: np.ndarray,
    time_label: str,
) -> str:
    """Return the page for a `SignalResult`, which shows its first `channels`."""
    lengths = np.diff(np.flatnonzero(np.diff(result.labels, prepend=-2, append=-2)))
    longest = np.argsort(-lengths, kind="stable")[:_LISTED_SEGMENTS]
    return render(
        "signal.html",
        result,
        description=description,
        left_out=describe_left_out(result.recording.left_out),
        n_shown=len(channels),
        draw_signal=lambda figure: _draw_signal(figure, result, len(channels), times, time_label),
        draw_spectra=lambda figure: _draw_spectra(figure, result.centers, channels),
        ambiguous=np.mean(
            (membership_gap(result.memberships) < AMBIGUOUS_GAP) & (result.labels >= 0)
        ),
        clusters=clusters,
        segments=result.segments.iloc[np.sort(longest)],
    )


def _draw_signal(
    figure: Figure, result: Any, n_channels: int, times: np.ndarray, time_label: str
) -> None:
    """Draw each channel, tinted by cluster, above the stacked memberships.

    `times` has an entry for each row of `labels`. A long signal is drawn as its envelope.
    """
    signal, labels, memberships = result.layout.signal, result.labels, result.memberships
    *axes, below = figure.subplots(
        n_channels + 1, sharex=True, height_ratios=[1] * n_channels + [1.6]
    )
    colors = np.vstack([cluster_colors(memberships.shape[1]), UNSURE])
    starts = _starts(len(labels))
    span = (times[0], times[-1] if times[-1] != times[0] else times[0] + 1)
    edges = np.append(times[starts], span[1])
    samples = _starts(len(signal.values))
    places = np.interp(samples / len(signal.values) * len(times), range(len(times)), times)
    for ax, name, channel in zip(axes, signal.names, signal.values.T, strict=False):
        low = np.fmin.reduceat(channel, samples) * signal.unit
        high = np.fmax.reduceat(channel, samples) * signal.unit
        trace = np.column_stack([low, high]).ravel()
        ax.plot(places.repeat(2), trace, color=INK, linewidth=0.5, rasterized=True)
        ax.pcolormesh(
            edges,
            [0, 1],
            0.7 + 0.3 * colors[labels[starts]][None],
            transform=ax.get_xaxis_transform(),
            zorder=0,
            rasterized=True,
        )
        if not np.isnan(trace).all() and (room := 0.05 * (np.nanmax(high) - np.nanmin(low))):
            ax.set_ylim(np.nanmin(low) - room, np.nanmax(high) + room)
        ax.set_ylabel(name[:20], rotation=0, ha="right", va="center")
    counts = np.diff(starts, append=len(labels))[:, None]
    shares = np.add.reduceat(memberships * (labels >= 0)[:, None], starts) / counts
    shares = np.vstack([shares, shares[-1]])
    below.stackplot(edges, shares.T, colors=colors, linewidth=0, rasterized=True)
    below.set(xlim=span, ylim=(0, 1), xlabel=time_label)
    below.set_ylabel("membership", rotation=0, ha="right", va="center")


def _draw_spectra(figure: Figure, centers: pd.DataFrame, channels: list[str]) -> None:
    """Draw each cluster's amplitude by band, in a panel for each channel."""
    across = min(len(channels), 3)
    axes = figure.subplots(-(-len(channels) // across), across, squeeze=False).ravel()
    for ax, channel in zip(axes, channels, strict=False):
        amplitudes = centers[channel].drop(columns="level")
        for color, row in zip(cluster_colors(len(centers)), amplitudes.to_numpy(), strict=True):
            ax.plot(row, color=color, marker="o", markersize=3)
        step = -(-amplitudes.shape[1] * across // 18)
        ticks = range(0, amplitudes.shape[1], step)
        ax.set_xticks(ticks, amplitudes.columns[::step], rotation=30, ha="right", fontsize=7)
        ax.set(title=channel[:30], ylim=(0, None))
    for ax in axes[len(channels) :]:
        ax.remove()


def _starts(length: int) -> np.ndarray:
    return np.linspace(0, length, min(length, _COLUMNS), endpoint=False).astype(int)
