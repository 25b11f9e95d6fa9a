"""A signal as a row of features for each sliding window."""

import itertools
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.fft import next_fast_len
from sklearn.utils.validation import check_is_fitted

from softmeans.extractors import bands
from softmeans.extractors.base import Extraction, Extractor

MIN_WINDOW = 4
_MIN_WEIGHT = 0.03


@dataclass(frozen=True, eq=False)
class Signal:
    """Evenly spaced samples.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_channels)
    channels : list of str, optional
        Their names, where they have any.
    rate : float, optional
        Samples a second, where that is known.
    audio : bool
        Whether it is sound, whose results have a row for each window, not for each sample.
    time : str, optional
        The name of the column that told the time.
    """

    values: np.ndarray
    channels: list[str] | None = None
    rate: float | None = None
    audio: bool = False
    time: str | None = None

    @property
    def names(self) -> list[str]:
        return self.channels or [f"channel_{n}" for n in range(1, self.values.shape[1] + 1)]

    @property
    def unit(self) -> float:
        """What a value of 1 stands for: sound is measured against its full scale."""
        is_counted = self.audio and self.values.dtype in (np.int16, np.int32)
        return -1 / np.iinfo(self.values.dtype).min if is_counted else 1.0


@dataclass(frozen=True, eq=False)
class WindowLayout:
    """Row i describes `window` samples around the `hop` samples that start at ``i * hop``."""

    signal: Signal
    window: int
    hop: int


def as_signal(samples: Any, audio_rate: float | None = None) -> Signal:
    """Read an array or data frame with a row for each sample, and a column for each channel."""
    if isinstance(samples, Signal):
        return samples
    channels = None
    if isinstance(samples, pd.DataFrame):
        channels = [str(name) for name in samples.columns]
        samples = samples.to_numpy(float, na_value=np.nan)
    values = np.asarray(samples)
    if values.dtype.kind not in "buif" or values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            "A signal is an array of real numbers with a row for each sample, "
            f"not {values.dtype} of shape {values.shape}."
        )
    values = values.reshape(len(values), -1)
    if values.shape[1] > len(values):
        raise ValueError(
            f"The signal has {len(values)} samples of {values.shape[1]} channels. "
            "If it has a row for each channel, transpose it."
        )
    if audio_rate is None:
        return Signal(values.astype(float, copy=False), channels)
    if not 0 < audio_rate < np.inf:
        raise ValueError(f"audio_rate={audio_rate} is no number of samples a second.")
    return Signal(values, channels, float(audio_rate), audio=True)


class SignalExtractor(Extractor):
    """Describe a signal, window by window, by each channel's level and its power in bands.

    It takes an array or data frame with a column for each channel. The features are z-scores, each
    weighted by how well it lasts from one window to the next, so that noise has little say.
    `softmeans.treatments.Segments` turns the windows back into samples.

    Parameters
    ----------
    window : int, str or "auto", default="auto"
        A number of samples, or a time such as "0.5s" or "20ms" where the rate is known. "auto"
        takes the longest window that the signal's states outlast: from 32 samples up, and for
        sound from 1/16 to 1/4 second.

    Attributes
    ----------
    window_ : int
        In samples.
    edges_ : ndarray
        The bands' edges, in cycles a window.
    channels_ : list of str
    rate_ : float or None
    audio_ : bool
    time_ : str or None
    mean_, scale_ : ndarray
        The features are ``(described - mean_) / scale_``.
    """

    kind = "signal"

    def __init__(self, window: int | str = "auto") -> None:
        self.window = window

    def fit(self, objects: Any, y: None = None) -> Self:
        """Learn the window and the features' scales from one signal."""
        self.fit_extract(objects)
        return self

    def fit_extract(self, objects: Any) -> Extraction:
        """Fit, and return the signal's features."""
        signal = as_signal(objects)
        _check_range(signal)
        self.channels_, self.rate_, self.audio_ = signal.names, signal.rate, signal.audio
        self.time_ = signal.time
        self.window_ = self._window(signal)
        self.edges_ = bands.band_edges(self.window_, fine=signal.audio)
        described, layout = self._describe(signal, self.window_)
        _check_described(described, self.channels_)
        self.mean_, spread = bands.standardize(described)
        lasting = bands.persistence(signal.values, self.window_, self.edges_)
        self.scale_ = spread / np.maximum(lasting / (lasting.max() or 1), _MIN_WEIGHT)
        return Extraction((described - self.mean_) / self.scale_, layout=layout)

    def extract(self, objects: Any) -> Extraction:
        """Return a signal's features, with a `WindowLayout`."""
        check_is_fitted(self)
        signal = self._like_fitted(objects)
        _check_range(signal)
        described, layout = self._describe(signal, self._window_at(signal.rate))
        return Extraction((described - self.mean_) / self.scale_, layout=layout)

    def inverse_transform(self, features: np.ndarray) -> pd.DataFrame:
        """Return each channel's amplitude (root mean square) in each band, and its level.

        The columns are pairs of a channel and a band. Bands are in Hz where the rate is known,
        and else in cycles a sample.
        """
        values = (features * self.scale_ + self.mean_).reshape(len(features), -1, len(self.edges_))
        values[..., :-1] = values[..., :-1].clip(0) ** 2
        limits = np.minimum((self.edges_ - 0.5) / self.window_, 0.5) * (self.rate_ or 1)
        texts = [f"{limit:.0f}" if limit >= 100 else f"{limit:.3g}" for limit in limits]
        unit = " Hz" if self.rate_ else ""
        names = [f"{low}-{high}{unit}" for low, high in itertools.pairwise(texts)]
        columns = pd.MultiIndex.from_product([self.channels_, [*names, "level"]])
        return pd.DataFrame(values.reshape(len(features), -1), columns=columns)

    def _describe(self, signal: Signal, window: int) -> tuple[np.ndarray, WindowLayout]:
        n_samples = len(signal.values)
        if n_samples < window:
            raise ValueError(
                f"The signal has {n_samples:,} samples, fewer than one window of {window:,}. "
                "Give a longer signal, or fit with a shorter window."
            )
        hop = window // (2 if signal.audio else 4)
        starts = (np.arange(0, n_samples, hop) - (window - hop) // 2).clip(0, n_samples - window)
        described = bands.describe(signal.values, starts, window, self.edges_)
        units = [signal.unit**0.5] * (len(self.edges_) - 1) + [signal.unit]
        return described * np.tile(units, len(self.channels_)), WindowLayout(signal, window, hop)

    def _window(self, signal: Signal) -> int:
        if self.window == "auto":
            usual = round(signal.rate / 16) if signal.audio and signal.rate else 32
            sizes = [round(usual * 2.0**power) for power in range(-8, 3 if signal.audio else 9)]
            fitting = [size for size in sizes if MIN_WINDOW <= size <= len(signal.values) / 12]
            candidates = [size for size in fitting if size >= usual] or fitting[-1:] or [MIN_WINDOW]
            if signal.audio:
                candidates = [next_fast_len(size, real=True) for size in candidates]
            return bands.choose_window(signal.values, candidates, fine=signal.audio)
        match = re.fullmatch(r"(\d+)|(\d*\.?\d+) ?(s|ms)", str(self.window).strip().lower())
        if match is None:
            raise ValueError(
                f"The window {self.window!r} is neither a number of samples nor a time like 0.5s."
            )
        if match[1]:
            window = int(match[1])
        elif signal.rate:
            window = round(float(match[2]) * signal.rate / (1000 if match[3] == "ms" else 1))
        else:
            raise ValueError(
                f"The window {self.window!r} is a time, but the signal does not say how many "
                "samples make a second. Give the window as a number of samples."
            )
        if window < MIN_WINDOW:
            raise ValueError(
                f"A window of {window} is too short. Give {MIN_WINDOW} samples or more."
            )
        return window

    def _window_at(self, rate: float | None) -> int:
        """Return the window that lasts as long as the fitted one, and so has the same bands."""
        if rate is None or self.rate_ is None or abs(rate / self.rate_ - 1) < 0.05:
            return self.window_
        window = round(self.window_ * rate / self.rate_)
        # A little of the top band may be missing, as from 48 to 44.1 kHz.
        if rate < 0.9 * self.rate_ or window // 2 < self.edges_[-2]:
            raise ValueError(
                f"The signal has {rate:g} samples a second, too few for the bands of a model "
                f"fitted at {self.rate_:g}. Resample it, or fit at the lower rate."
            )
        return window

    def _like_fitted(self, objects: Any) -> Signal:
        if isinstance(objects, pd.DataFrame):
            named = objects.rename(columns=str)
            if missing := [name for name in self.channels_ if name not in named]:
                raise ValueError(f"The signal lacks the model's channels {', '.join(missing)}.")
            objects = named[self.channels_]
        signal = as_signal(objects, self.rate_ if self.audio_ else None)
        if signal.values.shape[1] != len(self.channels_):
            raise ValueError(
                f"The model was fitted on {len(self.channels_)} channel(s), and this signal has "
                f"{signal.values.shape[1]}. Give a signal with the same channels."
            )
        return signal


def _check_range(signal: Signal) -> None:
    if signal.values.dtype.kind != "f":
        return
    most = float(np.finfo(np.promote_types(signal.values.dtype, np.float32)).max) ** 0.4
    for name, channel in zip(signal.names, signal.values.T, strict=True):
        size = float(max(-np.fmin.reduce(channel), np.fmax.reduce(channel)))
        if np.isinf(size):
            raise ValueError(f"The channel {name} has an infinite value. Leave that sample empty.")
        if size > most or 0 < size < 1e-100:
            raise ValueError(
                f"The channel {name} reaches {size:.3g}, whose power cannot be computed. "
                "Give it in other units."
            )


def _check_described(described: np.ndarray, channels: list[str]) -> None:
    absent = np.isnan(described).reshape(len(described), len(channels), -1).all(axis=(0, 2))
    if absent.any():
        raise ValueError(
            f"The channel {channels[absent.argmax()]} misses over half of the samples in every "
            "window. Fill them in, or leave it out with --exclude."
        )
