"""The ready-made model for signals and sound."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.columns import Names, describe_left_out, listed
from softmeans.extractors.signal import SignalExtractor, WindowLayout
from softmeans.io.recordings import Recording, is_sound, read_recording
from softmeans.io.writing import beside, write_csv
from softmeans.models.analyzers import make_analyzer
from softmeans.models.result import Result
from softmeans.pipeline import FuzzyPipeline
from softmeans.report.numbers import format_number
from softmeans.treatments.base import Partition
from softmeans.treatments.rows import Answer
from softmeans.treatments.segments import Segments

_SHOWN_CHANNELS = 8


def cluster_signal(
    signal: Any,
    n_clusters: int | str = "auto",
    *,
    window: int | str = "auto",
    columns: Names | None = None,
    exclude: Names = (),
    time: str | None = None,
    audio_rate: float | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    **settings: Any,
) -> "SignalResult":
    """Divide a signal or a sound into segments that are alike in level and spectrum.

    Parameters
    ----------
    signal : path, DataFrame or array
        A table with a row for each sample and a column for each channel, or a WAV file.
    n_clusters : int or "auto", default="auto"
    window : int, str or "auto", default="auto"
        How much of the signal is judged at once: a number of samples, or a time such as "0.5s".
    columns, exclude : list of str, optional
        The channels, or columns to leave out. By default all measurements are channels.
    time : str, optional
        The time column, if it is not recognized by itself.
    audio_rate : float, optional
        Treat an array as sound, with this many samples a second.
    sheet, header, decimal : optional
        How to read a table's file, as for `cluster_table`.
    **settings
        `m`, `method`, `random_state` (0 by default), and any other parameter of the analyzer.

    Returns
    -------
    SignalResult

    Examples
    --------
    >>> import numpy as np
    >>> from softmeans import cluster_signal
    >>> slow_then_fast = np.sin(np.arange(2000) * np.repeat([0.3, 1.5], 1000))
    >>> len(cluster_signal(slow_then_fast, 2).segments)
    2
    """
    analyzer = make_analyzer(n_clusters, **settings)
    pipeline = FuzzyPipeline(SignalExtractor(window), analyzer, Segments())
    recording = read_recording(
        signal,
        columns=columns,
        exclude=exclude,
        time=time,
        audio_rate=audio_rate,
        sheet=sheet,
        header=header,
        decimal=decimal,
    )
    return _result(pipeline, recording, pipeline.fit_partition(recording.signal), predicted=False)


def predict_signal(
    pipeline: FuzzyPipeline,
    signal: Any,
    *,
    audio_rate: float | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
) -> "SignalResult":
    """Apply a fitted signal model to another recording, as `softmeans predict` does.

    Parameters
    ----------
    pipeline : FuzzyPipeline
        From a `SignalResult`, or from `load`.
    signal, audio_rate, sheet, header, decimal
        As for `cluster_signal`. A table's channels are found by name; sound in an array is taken
        to have the fitted rate.
    """
    extractor = pipeline.extractor
    is_array = isinstance(signal, np.ndarray | list | pd.Series)
    if not is_array and extractor.audio_ != is_sound(signal):
        kinds = ("sound", "a table") if extractor.audio_ else ("a table", "sound")
        raise ValueError(
            f"The model was fitted on {kinds[0]}, and cannot be applied to {kinds[1]}."
        )
    if is_array and extractor.audio_:
        audio_rate = audio_rate or extractor.rate_
    recording = read_recording(
        signal,
        columns=None if is_array or extractor.audio_ else extractor.channels_,
        usual_time=extractor.time_,
        audio_rate=audio_rate,
        sheet=sheet,
        header=header,
        decimal=decimal,
    )
    return _result(pipeline, recording, pipeline.partition(recording.signal), predicted=True)


def _result(
    pipeline: FuzzyPipeline, recording: Recording, partition: Partition, *, predicted: bool
) -> "SignalResult":
    treat = pipeline.post if isinstance(pipeline.post, Segments) else Segments()
    labels, memberships, segments = treat(partition)
    layout: WindowLayout = partition.extraction.layout
    first, last = segments["start"].to_numpy(), segments["end"].to_numpy()
    if layout.signal.audio:
        bounds = _window_bounds(layout)
        segments = segments.assign(start=bounds[first], end=bounds[last + 1])
    elif recording.table is not None and recording.clock is not None:
        times = recording.table.values[recording.clock.name]
        segments = segments.assign(start=times.array[first], end=times.array[last])
    return SignalResult(
        labels=labels,
        memberships=memberships,
        centers=partition.centers.rename_axis("cluster"),
        pipeline=pipeline,
        name=recording.name,
        predicted=predicted,
        notes=list(recording.notes),
        segments=segments,
        recording=recording,
        layout=layout,
    )


def _window_bounds(layout: WindowLayout) -> np.ndarray:
    """Return the seconds at which one window of sound takes over from the last."""
    n_samples = len(layout.signal.values)
    return (np.append(np.arange(0, n_samples, layout.hop), n_samples) / layout.signal.rate).round(6)


def _time_unit(span: float) -> tuple[str, int]:
    """Return the unit in which a span of seconds reads best, and its length."""
    units = [("days", 86_400), ("hours", 3600), ("minutes", 60)]
    return next((unit for unit in units if span >= 5 * unit[1]), ("seconds", 1))


def _duration(span: float) -> str:
    unit, seconds = _time_unit(span)
    return f"{format_number(span / seconds, 3)} {unit}"


@dataclass(kw_only=True, eq=False, repr=False)
class SignalResult(Result):
    """The segments of a signal.

    `labels` and `memberships` have a row for each sample or, for sound, for each window. `centers`
    has each channel's amplitude in each band, and its level.

    Attributes
    ----------
    segments : DataFrame
        `start`, `end`, `cluster` and `mean_membership`. Start and end are the first and last
        sample's times (or numbers, from 0); for sound, the seconds at which the cluster changes.
    """

    segments: pd.DataFrame
    recording: Recording
    layout: WindowLayout

    def to_frame(self) -> pd.DataFrame:
        """Return the rows of `memberships.csv`."""
        ours = Answer.of(self.memberships, self.labels).frame()
        if self.recording.table is not None:
            return beside(self.recording.table.cells, ours)
        if self.layout.signal.audio:
            bounds = _window_bounds(self.layout)
            return beside(pd.DataFrame({"start": bounds[:-1], "end": bounds[1:]}), ours)
        return ours.rename_axis("sample").reset_index()

    def summary(self) -> dict[str, Any]:
        """Return the main facts as plain values, ready for JSON."""
        return super().summary() | {
            "columns": self.layout.signal.names,
            "left_out": self.recording.left_out,
            "time": self.recording.clock.name if self.recording.clock else None,
            "window": int(self.layout.window),
            "n_segments": len(self.segments),
        }

    def report(self) -> str:
        """Return the report, as one self-contained HTML page."""
        from softmeans.report.signal import signal_report  # Only a report needs matplotlib.

        channels = self.layout.signal.names[:_SHOWN_CHANNELS]
        return signal_report(self, self._description(), self._clusters(), channels, *self._times())

    def _times(self) -> tuple[np.ndarray, str]:
        if self.layout.signal.audio:
            bounds = _window_bounds(self.layout)
            unit, seconds = _time_unit(bounds[-1])
            return (bounds[:-1] + bounds[1:]) / 2 / seconds, unit
        clock, table = self.recording.clock, self.recording.table
        if clock and table and clock.ticks is not None and (np.diff(clock.ticks) >= 0).all():
            if table.values[clock.name].dtype.kind in "iuf":
                return clock.ticks, clock.name
            elapsed = clock.ticks - clock.ticks[0]
            unit, seconds = _time_unit(elapsed[-1])
            return elapsed / seconds, f"{unit} from {table.cells[clock.name].iloc[0]}"
        return np.arange(len(self.labels)), "sample"

    def _clusters(self) -> pd.DataFrame:
        """Return each cluster's share and segments, and each channel's level and amplitude."""
        counts = self.segments["cluster"].value_counts().reindex(self.centers.index, fill_value=0)
        table = pd.DataFrame({"share": np.array(self.sizes) / len(self.labels), "segments": counts})
        for channel in self.centers.columns.unique(0)[:_SHOWN_CHANNELS]:
            center = self.centers[channel]
            amplitudes = np.linalg.norm(center.drop(columns="level"), axis=1)
            # Three digits of whatever varies most, so that a column's points line up.
            varies = max(np.ptp(center["level"]), amplitudes.max()) or 1
            decimals = max(0, 2 - int(np.floor(np.log10(varies))))
            cells = [
                f"{level:z,.{decimals}f} ± {amplitude:,.{decimals}f}"
                for level, amplitude in zip(center["level"], amplitudes, strict=True)
            ]
            table.insert(table.shape[1], channel, cells, allow_duplicates=True)
        if self.layout.signal.audio:
            bands = self.centers.drop(columns="level", level=1).idxmax(axis=1)
            table["strongest at"] = [band for _, band in bands]
        return table

    def _description(self) -> str:
        signal, window = self.layout.signal, self.layout.window
        lasting = f" ({_duration(window / signal.rate)})" if signal.rate else ""
        if signal.audio and signal.rate:
            what = (
                f"{_duration(len(signal.values) / signal.rate)} of sound at {signal.rate:,.0f} Hz"
            )
        else:
            what = f"{len(signal.values):,} samples of {listed(signal.names)}"
        return f"{what}, judged in windows of {window:,} samples{lasting}."

    def _write_data(self, folder: Path) -> None:
        write_csv(self.to_frame(), folder / "memberships.csv")
        write_csv(self.segments, folder / "segments.csv")
        centers = self.centers.set_axis([" ".join(pair) for pair in self.centers.columns], axis=1)
        write_csv(centers.reset_index(), folder / "centers.csv")

    def _headline(self) -> str:
        left_out = describe_left_out(self.recording.left_out)
        return f"{self.name}: {self._description()}" + (left_out and f"\nLeft out: {left_out}.")

    def _details(self) -> str:
        table = self._clusters().reset_index(allow_duplicates=True)
        table.isetitem(1, table.iloc[:, 1].map("{:.0%}".format))
        return f"Each channel's level ± amplitude:\n{table.to_string(index=False)}"
