"""The table command: how right it is on real tables, and what it costs beside pandas."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SOFTMEANS = Path(sys.executable).with_name("softmeans")
PANDAS_ROUND_TRIP = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)
print(time.perf_counter() - start)
"""


def output_of(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout


def seconds(*arguments, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        output_of(SOFTMEANS, *arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def run(out, *arguments):
    summary = json.loads(output_of(SOFTMEANS, *arguments, "--out", out, "--force", "--json"))
    return summary, pd.read_csv(out / "memberships.csv")


def penguins(folder):
    summary, rows = run(folder / "fit", "table", DATA / "penguins.csv", "-k", 3)
    measured = rows[rows["cluster"] >= 0]
    agreement = adjusted_rand_score(measured["species"], measured["cluster"])
    yield "penguins: rows that come back", len(rows), "344"
    yield "penguins: year left out", "year" in summary["left_out"], "True"
    yield f"penguins: adjusted Rand, {len(measured)} birds", f"{agreement:.3f}", ">= 0.78"
    birds = pd.read_csv(DATA / "penguins.csv", dtype=str, na_filter=False)
    birds.iloc[:, ::-1].to_csv(folder / "reversed.csv", index=False)
    for order, path in ("same", DATA / "penguins.csv"), ("reversed", folder / "reversed.csv"):
        _, again = run(folder / "again", "predict", folder / "fit" / "model.npz", path)
        yield f"predict repeats the fit, {order} columns", again[rows.columns].equals(rows), "True"


def yeast(folder):
    command = folder / "yeast", "table", DATA / "yeast.tsv", "--scale", "rows"
    summary, rows = run(*command, "-k", 16)
    gaps = pdist(summary["centers"])
    yield "yeast, k = 16: rows that come back", len(rows), "3000"
    yield "yeast, k = 16: least / median center gap", f"{gaps.min() / np.median(gaps):.2f}", "> 0"
    labels = [run(*command, "-k", 8, "--seed", seed)[1]["cluster"] for seed in range(5)]
    worst = min(adjusted_rand_score(a, b) for i, a in enumerate(labels) for b in labels[:i])
    yield "yeast, k = 8: worst pair of five seeds", f"{worst:.3f}", ">= 0.95"


def million_rows(folder):
    rows = make_blobs(1_000_000, 10, centers=5, cluster_std=3, random_state=0)[0]
    path, out = folder / "large.csv", folder / "large"
    # The fewer the digits, the less pandas has to do, and the harder the target.
    for digits in (17, 3):
        pd.DataFrame(rows.round(digits)).add_prefix("x").to_csv(path, index=False)
        peer = min(
            float(output_of(sys.executable, "-c", PANDAS_ROUND_TRIP, path, folder / "copy.csv"))
            for _ in range(2)
        )
        ours = seconds("table", path, "-k", 5, "--out", out, "--force", repeats=2)
        figure = f"{ours / peer:.2f} ({ours:.1f} s / {peer:.1f} s)"
        yield f"1,000,000 x 10, {digits} decimals: time / pandas", figure, "<= 2"
    yield "its report, MB", f"{(out / 'report.html').stat().st_size / 1e6:.2f}", "< 2"


def streaming(folder):
    times = []
    for n_rows in (2_000_000, 20_000_000):
        rows = make_blobs(n_rows, 3, centers=8, random_state=0)[0]
        np.save(folder / "rows.npy", rows.astype(np.float32))
        command = "table", folder / "rows.npy", "-k", 8, "--out", folder / "streamed", "--force"
        times.append(seconds(*command, repeats=2))
    figure = f"{times[1] / times[0]:.1f} ({times[1]:.1f} s / {times[0]:.1f} s)"
    yield ".npy, 20,000,000 x 3: time / a tenth of it", figure, "<= 12"


def start_up(folder):
    yield "softmeans --help, s", f"{seconds('--help', repeats=5):.2f}", "<= 0.3"


def main():
    measures = [start_up, million_rows, streaming]
    if DATA.exists():
        measures = [penguins, yeast, *measures]
    else:
        print(f"Skipping the penguins and the yeast: {DATA} is not there.")
    print(f"{'':48}{'measured':>26}{'target':>10}")
    with tempfile.TemporaryDirectory() as folder:
        for measure in measures:
            for name, figure, target in measure(Path(folder)):
                print(f"{name:48}{figure!s:>26}{target:>10}", flush=True)


if __name__ == "__main__":
    main()
