"""The table command: how right it is on real tables, and what it costs beside pandas."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from common import DATA, SOFTMEANS, output_of, print_table
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from softmeans import cluster_table

PANDAS_ROUND_TRIP = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)
print(time.perf_counter() - start)
"""


def cost(*arguments):
    """Return the seconds that a command takes, and the most megabytes that it holds."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([SOFTMEANS, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        memory = process.memory_info()
        peak = max(peak, memory.rss - getattr(memory, "shared", 0))
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"softmeans {arguments[0]} failed.")
    return round(time.perf_counter() - start, 2), peak // 10**6


def run(out, *arguments):
    summary = json.loads(output_of(SOFTMEANS, *arguments, "--out", out, "--force", "--json"))
    return summary, pd.read_csv(out / "memberships.csv")


def penguins(folder):
    summary, rows = run(folder / "fit", "table", DATA / "penguins.csv", "-k", 3)
    measured = rows[rows["cluster"] >= 0]
    agreement = adjusted_rand_score(measured["species"], measured["cluster"])
    yield "penguins: rows that come back", len(rows), "344"
    yield "penguins: year left out", "year" in summary["left_out"], "True"
    yield f"penguins: adjusted Rand, {len(measured)} birds", f"{agreement:.3f}", "≥ 0.78"
    birds = pd.read_csv(DATA / "penguins.csv", dtype=str, na_filter=False)
    birds.iloc[:, ::-1].to_csv(folder / "reversed.csv", index=False)
    for order, path in ("same", DATA / "penguins.csv"), ("reversed", folder / "reversed.csv"):
        _, again = run(folder / "again", "predict", folder / "fit" / "model.npz", path)
        yield f"predict repeats the fit, {order} columns", again[rows.columns].equals(rows), "True"


def yeast(folder):
    summary, rows = run(folder / "yeast", "table", DATA / "yeast.tsv", "--scale", "rows", "-k", 16)
    gaps = pdist(summary["centers"])
    yield "yeast, k = 16: rows that come back", len(rows), "3000"
    yield "yeast, k = 16: least ÷ median center gap", f"{gaps.min() / np.median(gaps):.2f}", "> 0"
    fits = (cluster_table(DATA / "yeast.tsv", 8, scale="rows", random_state=s) for s in range(10))
    labels = [fit.labels for fit in fits]
    worst = min(adjusted_rand_score(a, b) for i, a in enumerate(labels) for b in labels[:i])
    yield "yeast, k = 8: adjusted Rand, worst pair of ten seeds", f"{worst:.3f}", "≥ 0.95"


def blobs(n_rows, n_columns, k):
    rows = make_blobs(n_rows, n_columns, centers=k, cluster_std=3, random_state=0)[0]
    return pd.DataFrame(rows).add_prefix("x")


def write_csv(frame, path):
    """Write as pandas would, in a fraction of its time."""
    pyarrow.csv.write_csv(pa.table(frame), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def table_cost(path, k):
    return cost("table", path, "-k", k, "--out", path.with_name("out"), "--force")


def million_rows(folder):
    rows, path = blobs(1_000_000, 10, k=5), folder / "rows.csv"
    write_csv(rows.head(10_000), path)
    table_cost(path, 5)  # Compiles.
    # The fewer the digits, the less pandas has to do, and the harder the target.
    spellings = {
        "all digits": rows,
        "small whole numbers": (10 * rows).astype(int),
        "three decimals": rows.round(3),
    }
    for spelling, frame in spellings.items():
        write_csv(frame, path)
        peer = float(output_of(sys.executable, "-c", PANDAS_ROUND_TRIP, path, folder / "copy.csv"))
        ours = table_cost(path, 5)
        figure = f"{ours[0] / peer:.2f} ({ours[0]:.1f} s / {peer:.1f} s)"
        yield f"CSV of 1,000,000 × 10, {spelling}: time ÷ pandas' round trip", figure, "≤ 2"
    yield "Its report", f"{(folder / 'out' / 'report.html').stat().st_size / 1e6:.2f} MB", "< 2 MB"
    write_csv(frame.head(100_000), path)
    yield from growth("CSV of 1,000,000 × 10", table_cost(path, 5), ours)


def streaming(folder):
    rows = blobs(10_000_000, 3, k=8).astype(np.float32)
    np.save(folder / "rows.npy", rows.head(10_000))
    table_cost(folder / "rows.npy", 8)  # Compiles.
    (folder / "parts").mkdir()  # A folder is streamed at any size.
    for kind, name, write in [
        (".npy", "rows.npy", lambda frame: np.save(folder / "rows.npy", frame)),
        ("Parquet", "parts", lambda frame: frame.to_parquet(folder / "parts" / "0.parquet")),
    ]:
        costs = []
        for n_rows in 1_000_000, 10_000_000:
            write(rows.head(n_rows))
            costs.append(table_cost(folder / name, 8))
        yield from growth(f"{kind} of 10,000,000 × 3", *costs)


def growth(name, small, large):
    for what, unit, a, b in zip(("time", "memory"), ("s", "MB"), small, large, strict=True):
        figure = f"{b / a:.1f} ({b:.4g} {unit} / {a:.4g} {unit})"
        yield f"{name}: {what} ÷ that of a tenth of the rows", figure, "≤ 12"


def start_up(folder):
    yield "`softmeans --help`", f"{min(cost('--help')[0] for _ in range(5)):.2f} s", "≤ 0.3 s"


def main():
    measures = [start_up, million_rows, streaming]
    if DATA.exists():
        measures = [penguins, yeast, *measures]
    else:
        print(f"Skipping the penguins and the yeast: {DATA} is not there.\n")
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for measure in measures for row in measure(Path(folder)))
        print_table(["Tables", "Measured", "Target"], rows)
    print("Times are of the whole command. Memory is the process's own, without mapped files.")


if __name__ == "__main__":
    main()
