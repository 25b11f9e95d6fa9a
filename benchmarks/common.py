"""Timing, printing and data that the benchmarks share."""

import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SOFTMEANS = Path(sys.executable).with_name("softmeans")
POINT_SETS = sorted(path.name.split(".")[0] for path in DATA.glob("points/*.csv.gz"))


def best_time(work, budget=1.0, fewest=1):
    """The least of the runs that fit in `budget` seconds. The first may compile and warm up."""
    with warnings.catch_warnings(action="ignore"):
        times = [once(work)]
        while len(times) < max(budget / min(times), 3 if min(times) < 2 * budget else fewest):
            times.append(once(work))
    return min(times)


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def sweep_time(fit, few=2, many=12, budget=1.0):
    """From two runs of `fit(max_iter)`, so that setting up and finishing cancel.

    A fit that may stop early returns its number of sweeps.
    """
    with warnings.catch_warnings(action="ignore"):
        done = fit(many)
    many = done if isinstance(done, int) else many
    long, short = (best_time(lambda n=count: fit(n), budget, 2) for count in (many, few))
    return (long - short) / (many - few)


def by_turns(*measures, rounds=5):
    """Each measure's median over some rounds, so that a slow spell hits all of them alike."""
    return np.median([[measure() for measure in measures] for _ in range(rounds)], axis=0).tolist()


def with_peak_memory(work):
    """Return the result, and the most MB that the process owned meanwhile; mapped files aside."""
    process, peak, done = psutil.Process(), 0, threading.Event()

    def watch():
        nonlocal peak
        while not done.wait(0.005):
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)

    watcher = threading.Thread(target=watch)
    watcher.start()
    result = work()
    done.set()
    watcher.join()
    return result, peak / 1e6


def output_of(*command, **options):
    words = list(map(str, command))
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def in_new_process(code, **options):
    return output_of(sys.executable, "-c", code, cwd=Path(__file__).parent, **options)


def print_table(header, rows):
    print("|", " | ".join(header), "|\n|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(map(_cell, row)), "|", flush=True)
    print()


def _cell(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def blobs(n, d, k, seed=0, spread=3.0):
    rng = np.random.default_rng(seed)
    return rng.normal(0, spread, (k, d))[rng.integers(k, size=n)] + rng.normal(size=(n, d))


def point_set(name):
    """The rows, and the means of the true clusters."""
    frame = pd.read_csv(DATA / "points" / f"{name}.csv.gz")
    return np.ascontiguousarray(frame[["x", "y"]], float), frame.groupby("label").mean().to_numpy()
