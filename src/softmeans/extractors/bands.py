"""What a signal is like within a window: its level, and its power in bands of frequency."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

_BLOCK = 2**18  # Samples transformed at once.
_MAX_BANDS = 32


def band_edges(window: int, *, fine: bool) -> np.ndarray:
    """Return the first frequency bin of each band, and the end of the last.

    Bands are an octave wide (four of them at 32 samples), or with `fine` about a third of that.
    """
    top = window // 2
    n_bands = min(_MAX_BANDS, (3 if fine else 1) * max(round(np.log2(top)), 1))
    return np.unique([1, *(1 + np.geomspace(2, top, n_bands).round().astype(int)), top + 1])


def describe(values: np.ndarray, starts: np.ndarray, window: int, edges: np.ndarray) -> np.ndarray:
    """Return the fourth root of each band's power, then the mean, for each window and channel.

    The root keeps loud windows from drowning the differences between quiet ones. Missing samples
    count as the window's mean; a channel that misses over half of a window is NaN there.
    """
    windows = np.lib.stride_tricks.sliding_window_view(values, window, axis=0)
    # Sound is read as 16 bits or float32. Measurements may need all their digits.
    dtype = np.promote_types(values.dtype, np.float32)
    taper = np.hanning(window + 1)[:-1]
    taper = (taper * np.sqrt(2 / (window * (taper**2).sum()))).astype(dtype)
    described = np.empty((len(starts), values.shape[1], len(edges)))
    step = max(1, _BLOCK // windows[0].size)
    for rows in (slice(start, start + step) for start in range(0, len(starts), step)):
        block = windows[starts[rows]].astype(dtype, order="C", copy=False)
        level, share = block.mean(axis=-1), np.ones(1)
        if np.isnan(level).any():
            known = ~np.isnan(block)
            share = np.where(known.mean(axis=-1) >= 0.5, known.mean(axis=-1), np.nan)
            level = np.nansum(block, axis=-1) / (share * window)
            block = np.where(known, block, level[..., None])
        block -= level[..., None]
        block *= taper
        power = np.abs(fft.rfft(block)[..., : edges[-1]]) ** 2
        power = np.add.reduceat(power, edges[:-1], axis=-1) / share[..., None]
        described[rows] = np.concatenate([power**0.25, level[..., None]], axis=-1)
    return described.reshape(len(starts), -1)


def standardize(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's mean and spread, over the windows that have it."""
    known = np.ma.masked_invalid(features)
    spread = known.std(axis=0).filled(0)
    return known.mean(axis=0).filled(0), np.where(known.ptp(axis=0).filled(0) > 0, spread, 1)


def persistence(values: np.ndarray, window: int, edges: np.ndarray) -> np.ndarray:
    """Return how well each feature predicts itself a window later, from 0 to 1.

    A feature that tells states apart lasts as long as they do. One that holds only noise, or the
    splash of a sudden step, does not. A bounded number of windows is probed.
    """
    lags = (0, window, window * 5 // 4, window * 3 // 2)  # Several, or a rhythm could pass for it.
    room = len(values) - window - lags[-1]
    if room < 4 * window:
        return np.ones(values.shape[1] * len(edges))
    n_probes = min(4 * room // window, np.clip(2**21 // (window * values.shape[1]), 128, 2048))
    starts = np.linspace(0, room, n_probes).astype(int)
    probes = np.array([describe(values, starts + lag, window, edges) for lag in lags])
    mean, spread = standardize(np.concatenate(probes))
    now, *later = np.nan_to_num((probes - mean) / spread)
    return (now * later).mean(axis=1).min(axis=0).clip(0, 1)


def choose_window(values: np.ndarray, candidates: Sequence[int], *, fine: bool) -> int:
    """Return the longest window whose features persist nearly as well as the best one's.

    Longer windows measure more exactly and see slower rhythms, until they outlast the states.
    """
    scores = []
    for window in candidates:
        scores.append(np.mean(persistence(values, window, band_edges(window, fine=fine)) ** 2))
        if scores[-1] < max(scores) / 4:
            break
    if max(scores) < 0.01:  # Nothing lasts.
        return candidates[0]
    return candidates[np.flatnonzero(np.array(scores) >= 2 / 3 * max(scores))[-1]]
