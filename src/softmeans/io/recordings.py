"""Reading a signal from a table or a sound file."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.clock import Clock, find_clocks, read_clock
from softmeans.extractors.columns import Names, choose_columns, describe_left_out, find_columns
from softmeans.extractors.signal import Signal, as_signal
from softmeans.io.reading import RefusedFileError, decoding, first_bytes
from softmeans.io.tables import Table, read_table

MAX_SAMPLES = 1_500_000_000  # Of all channels: over four hours of stereo at 44.1 kHz.

_SOUND_SUFFIXES = (".wav", ".wave", ".flac", ".ogg", ".aif", ".aiff", ".mp3")
_UNKNOWN_LENGTH = 0x7FFF0000  # A program that streams a WAV file states at least this many bytes.


@dataclass(frozen=True, eq=False)
class Recording:
    """A signal and, if it came from a table, that table, its clock and its unused columns."""

    signal: Signal
    name: str = "signal"
    table: Table | None = None
    clock: Clock | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_recording(
    source: Any,
    *,
    columns: Names | None = None,
    exclude: Names = (),
    time: str | None = None,
    usual_time: str | None = None,
    audio_rate: float | None = None,
    **spelling: Any,
) -> Recording:
    """Read a sound file, a table (a path or a data frame) or an array.

    `usual_time` is the time column if the table has it. `spelling` goes to `read_table`.
    """
    is_path = isinstance(source, str | os.PathLike)
    if audio_rate is not None and is_path:
        raise ValueError("audio_rate is for arrays. A sound file states its own rate.")
    is_table = isinstance(source, pd.DataFrame) or (is_path and not is_sound(source))
    if is_table and audio_rate is None:
        if isinstance(source, pd.DataFrame) and source.index.dtype.kind in "mM":
            source = source.rename_axis(source.index.name or "time").reset_index()
        table = read_table(source, **spelling)
        time = usual_time if usual_time in table.cells else time
        recording = _from_table(table, columns, exclude, time)
        return recording if is_path else replace(recording, name="signal")
    if columns or exclude or time or any(value is not None for value in spelling.values()):
        raise ValueError("Options that choose or read columns are for tables, not sound or arrays.")
    if is_path:
        return Recording(_read_sound(Path(source)), Path(source).name)
    return Recording(as_signal(source, audio_rate))


def is_sound(source: Any) -> bool:
    """Return whether `source` is the path of a sound file."""
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in _SOUND_SUFFIXES


def _read_sound(path: Path) -> Signal:
    import soundfile

    first_bytes(path, "a sound file")  # libsndfile calls a missing file a "system error".
    with decoding(path, "a sound file"), soundfile.SoundFile(path) as file:
        if file.frames * file.channels > MAX_SAMPLES:
            raise RefusedFileError(
                f"{path} is past the limit of {MAX_SAMPLES:,} samples in all channels. "
                "Fit on a part of it, and apply the model to the other parts."
            )
        # libsndfile reads what there is of a cut-off file, and tells only its log.
        short = re.search(r"^data *: (\d+) \(should be (\d+)\)", file.extra_info, re.MULTILINE)
        if short and int(short[2]) < int(short[1]) < _UNKNOWN_LENGTH:
            raise ValueError(f"it has {int(short[2]):,} of {int(short[1]):,} bytes of sound")
        values = file.read(dtype="int16" if file.subtype == "PCM_16" else "float32", always_2d=True)
        if len(values) <= file.channels:
            raise RefusedFileError(f"{path} holds no sound. Check the recording.")
        return as_signal(values, file.samplerate)


def _from_table(table: Table, columns: Names | None, exclude: Names, time: str | None) -> Recording:
    values, names = table.values, table.names
    used, left_out = choose_columns(table, columns, exclude)
    reasons = choose_columns(table)[1] if columns or exclude else left_out
    if time is not None:
        clocks = [read_clock(values[name]) for name in find_columns(time, names)]
    else:
        others = values.drop(columns=[*(used if columns else ()), *find_columns(exclude, names)])
        clocks = find_clocks(others, [name for name in names if reasons.get(name) == "date"])
    # A 12-bit sensor at rest reads about 2048, but unlike a year it goes up and down.
    for name in [name for name, reason in left_out.items() if reason == "year"]:
        if read_clock(values[name]).disorder > 0.2:
            del left_out[name]
    left_out |= {clock.name: "time" for clock in clocks}
    channels = used if columns else [name for name in names if name not in left_out]
    if not channels:
        raise ValueError(
            f"{table.name} has no column of measurements: {describe_left_out(left_out)}. "
            "Name the channels with --columns."
        )
    clock = clocks[0] if clocks else None
    samples = as_signal(np.column_stack([table.numbers(name) for name in channels])).values
    signal = Signal(samples, channels)
    if clock:
        signal = replace(signal, rate=clock.rate, time=clock.name)
    notes = table.notes + table.doubts(channels) + (clock.remarks() if clock else [])
    return Recording(signal, table.name, table, clock, left_out, notes)
