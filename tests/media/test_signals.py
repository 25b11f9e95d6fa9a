from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import periodogram
from sklearn.metrics import adjusted_rand_score

from softmeans import cluster_signal, load, predict_signal
from softmeans.extractors import bands
from softmeans.io import recordings

STATES = np.repeat([0, 1, 2, 0, 2, 1], [300, 250, 350, 200, 300, 400])
STEPS = np.arange(len(STATES))


@pytest.fixture
def log(rng):
    shake = np.sin(STEPS * np.array([0.2, 0.8, 2.0])[STATES]) + rng.normal(0, 0.2, len(STEPS))
    return pd.DataFrame({"shake": shake, "load": rng.normal(STATES == 1, 0.3)}).round(4)


def tones(rate, order=(0, 1, 2, 1, 0)):
    seconds = np.arange(rate) / rate
    return np.concatenate([0.5 * np.sin(2 * np.pi * (440, 660, 2500)[n] * seconds) for n in order])


def test_band_power_agrees_with_scipy(rng):
    samples = rng.normal(5, 2, (100, 2))
    described = bands.describe(samples, np.array([7]), 32, np.array([1, 3, 5, 9, 16]))
    density = periodogram(samples[7:39, 1], window="hann")[1]
    expected = [density[low:high].sum() / 32 for low, high in [(1, 3), (3, 5), (5, 9), (9, 16)]]
    np.testing.assert_allclose(described[0, 5:9] ** 4, expected)
    assert described[0, 9] == pytest.approx(samples[7:39, 1].mean())


@pytest.mark.parametrize(
    "make",
    [
        lambda noise: 2 * STATES + noise,
        lambda noise: 1.0 * STATES,
        lambda noise: 1e9 + STATES + 0.01 * noise,
        lambda noise: 1e-9 * 3.0**STATES * noise,
        lambda noise: np.sin(STEPS * np.array([0.13, 0.35, 0.8])[STATES]) + 0.2 * noise,
        lambda noise: np.column_stack(
            [2 * STATES + noise, noise[::-1], np.roll(noise, 99), 0 * noise]
        ),
    ],
    ids=["level", "no noise", "offset", "spread", "frequency", "useless channels"],
)
def test_states_are_told_apart(rng, make):
    result = cluster_signal(make(rng.normal(size=len(STATES))), 3)
    assert adjusted_rand_score(STATES, result.labels) > 0.9
    np.testing.assert_allclose(result.memberships.sum(axis=1), 1)


def test_the_window_grows_with_a_slow_rhythm(rng):
    states = STATES.repeat(20)
    samples = np.sin(np.arange(len(states)) * np.array([0.01, 0.03, 0.1])[states])
    result = cluster_signal(samples + rng.normal(0, 0.5, len(states)), 3)
    assert adjusted_rand_score(states, result.labels) > 0.9


def test_centers_are_in_the_signals_units():
    samples = np.concatenate(
        [np.full(2000, 7.0), 20 + 3 * np.sin(2 * np.pi * np.arange(2000) * 6.5 / 32)]
    )
    centers = cluster_signal(samples, 2, window=32).centers["channel_1"].sort_values("level")
    assert centers["level"].tolist() == pytest.approx([7, 20], abs=0.1)
    assert centers["0.141-0.266"].tolist() == pytest.approx([0, 3 / 2**0.5], abs=0.05)


def test_outputs_of_a_table(log, command):
    log.assign(seconds=STEPS / 10, note="=1+1").to_csv("log.csv", index=False)
    summary = command("signal log.csv -k 3 --window 3.2s")
    assert (summary["columns"], summary["time"], summary["window"]) == (
        ["shake", "load"],
        "seconds",
        32,
    )
    rows = pd.read_csv("log-clusters/memberships.csv")
    pd.testing.assert_frame_equal(rows[["shake", "load"]], log)
    assert set(rows["note"]) == {"'=1+1"}
    segments = pd.read_csv("log-clusters/segments.csv")
    assert segments["start"].tolist() == pytest.approx([0, 30, 55, 90, 110, 140], abs=1)
    for segment in segments.itertuples():
        inside = rows[rows["seconds"].between(segment.start, segment.end)]
        assert set(inside["cluster"]) == {segment.cluster}
        assert inside[f"membership_{segment.cluster}"].mean() == pytest.approx(
            segment.mean_membership
        )

    pd.read_csv("log.csv").iloc[:, ::-1].to_csv("reordered.csv", index=False)
    command("predict log-clusters reordered.csv --out again")
    assert Path("again/segments.csv").read_text() == Path("log-clusters/segments.csv").read_text()
    np.testing.assert_array_equal(
        load("again/model.npz").predict(log[["load", "shake"]]), rows["cluster"]
    )


DATES = pd.date_range("2024-03-01", periods=len(STEPS), freq="100ms")


@pytest.mark.parametrize(
    ("name", "times", "rate"),
    [
        ("Time (ms)", 100 * STEPS, 10),
        ("t", STEPS / 10, None),
        ("Zeit", np.cumsum(1 + np.sin(STEPS) / 3), None),
        ("seconds", STEPS // 10, 10),
        ("timestamp", 1.7e9 + STEPS / 10, None),
        ("when", DATES, 10),
        ("when", DATES.strftime("%H:%M:%S.%f"), 10),
        ("when", DATES.strftime("%d/%m/%Y %H:%M:%S"), None),
    ],
)
def test_a_time_column_is_recognized(log, name, times, rate):
    log.assign(**{name: times}).to_csv("log.csv", index=False)
    for source in ("log.csv", log.assign(**{name: times})):
        signal = recordings.read_recording(source).signal
        assert (signal.channels, signal.time) == (["shake", "load"], name)
        assert signal.rate == (rate and pytest.approx(rate, rel=0.01))


def test_measurements_are_not_taken_for_times_or_years(log, rng):
    log = log.assign(t=rng.normal(20, 1, len(log)), counts=rng.integers(2000, 2090, len(log)))
    assert recordings.read_recording(log).signal.channels == ["shake", "load", "t", "counts"]


def test_an_index_of_dates_gives_the_segments_times(log):
    segments = cluster_signal(log.set_index(DATES), 3).segments
    assert (segments["start"].iloc[0], segments["end"].iloc[-1]) == (DATES[0], DATES[-1])


def test_a_slow_signal_is_described_in_hours(log):
    hourly = log.set_index(pd.date_range("2024-03-01", periods=len(log), freq="h"))
    assert "windows of 32 samples (32 hours)" in str(cluster_signal(hourly, 3, window=32))


def test_rows_out_of_order(log):
    with pytest.raises(ValueError, match="not in the order"):
        cluster_signal(log.assign(time=STEPS / 10).sample(frac=1, random_state=0), 3)
    assert "1 place" in cluster_signal(log.assign(time=STEPS % 1000), 3).notes[0]


def test_missing_samples(log, rng):
    log = log.mask(rng.random(log.shape) < 0.05)
    log.iloc[650:800] = np.nan
    log.iloc[1200:1300, 1] = np.nan
    result = cluster_signal(log, 3, window=32)
    assert (result.labels[660:790] == -1).all()
    known = result.labels >= 0
    assert known.sum() > len(log) - 170
    assert adjusted_rand_score(STATES[known], result.labels[known]) > 0.9
    assert "<svg" not in result.report()


@pytest.mark.parametrize(
    ("subtype", "channels"),
    [("PCM_16", 1), ("PCM_16", 2), ("PCM_24", 1), ("PCM_U8", 1), ("FLOAT", 2), ("ULAW", 1)],
)
def test_sound_files(subtype, channels):
    soundfile.write("tones.wav", np.tile(tones(8000)[:, None], channels), 8000, subtype)
    result = cluster_signal("tones.wav", 3)
    assert result.segments["start"].tolist() == pytest.approx([0, 1, 2, 3, 4], abs=0.15)
    assert adjusted_rand_score([0, 1, 2, 1, 0], result.segments["cluster"]) == 1
    amplitudes = np.linalg.norm(result.centers["channel_1"], axis=1)
    assert amplitudes == pytest.approx(0.5 / 2**0.5, rel=0.1)


def test_outputs_of_sound_and_another_rate(command, refusal):
    soundfile.write("tones.wav", tones(8000), 8000)
    command("signal tones.wav -k 3 --window 800 --out out")
    rows = pd.read_csv("out/memberships.csv")
    np.testing.assert_allclose(rows[["start", "end"]], np.arange(100)[:, None] / 20 + [0, 0.05])
    clusters = pd.read_csv("out/segments.csv")["cluster"].tolist()
    for rate in (7350, 22_050):
        other = predict_signal(load("out/model.npz"), tones(rate, (2, 0)), audio_rate=rate)
        assert other.segments["cluster"].tolist() == [clusters[2], clusters[0]]

    soundfile.write("dull.wav", tones(6000), 6000)
    assert "too few" in refusal("predict out dull.wav")
    Path("log.csv").write_text("x\n1\n2\n")
    assert "fitted on sound" in refusal("predict out log.csv")


@pytest.mark.parametrize("length", [0, 20, 44, 30_000])
def test_a_cut_off_sound_is_named(refusal, length):
    soundfile.write("cut.wav", tones(8000), 8000)
    Path("cut.wav").write_bytes(Path("cut.wav").read_bytes()[:length])
    assert "cut.wav" in refusal("signal cut.wav -k 2")


def test_a_streamed_sound_of_unstated_length_is_read():
    soundfile.write("stream.wav", tones(8000), 8000)
    content = bytearray(Path("stream.wav").read_bytes())
    content[4:8] = content[40:44] = b"\xff" * 4
    Path("stream.wav").write_bytes(content)
    assert len(recordings.read_recording("stream.wav").signal.values) == 40_000


def test_a_long_sound_is_refused_unread(refusal, monkeypatch):
    soundfile.write("long.wav", tones(8000), 8000)
    monkeypatch.setattr(recordings, "MAX_SAMPLES", 1000)
    monkeypatch.delattr(soundfile.SoundFile, "read")
    assert "long.wav is past the limit" in refusal("signal long.wav")


@pytest.mark.parametrize(
    ("samples", "settings", "message"),
    [
        (STEPS[None], {}, "transpose"),
        (STEPS, {"window": 5000}, "fewer than one window"),
        (STEPS, {"window": 2}, "too short"),
        (STEPS, {"window": "long"}, "neither"),
        (STEPS, {"window": "2s"}, "number of samples"),
        (STEPS, {"columns": ["x"]}, "for tables"),
        (np.append(STEPS, np.inf), {}, "infinite"),
        (STEPS * 1e200, {}, "other units"),
        (STEPS * 1e-200, {}, "other units"),
        (np.c_[STEPS, np.where(STEPS % 9, np.nan, STEPS)], {}, "channel_2 misses over half"),
        (pd.DataFrame({"time": STEPS}), {}, "no column of measurements"),
    ],
)
def test_bad_input(samples, settings, message):
    with pytest.raises(ValueError, match=message):
        cluster_signal(samples, 2, **settings)
