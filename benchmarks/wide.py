"""Every interface on forty inputs, beside the fastest fuzzy peer that has it.

Peers get plain arrays without gaps. On large inputs their fits are cut off after a few sweeps,
so the speed-up there is a lower bound. `SEED=7` draws forty other inputs.
"""

import os
import tempfile
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import fcmeans
import numpy as np
import pandas as pd
import skfuzzy
from common import SOFTMEANS, best_time, blobs, output_of, print_table
from peers import PEERS, Tribble
from threadpoolctl import threadpool_limits

import softmeans as sm
from softmeans.compat import skfuzzy as drop_in

# n, d, k. Each is run in one form, precision, m and number of threads, by turns.
SHAPES = [
    *[(100, d, k) for d, k in ((1, 2), (5, 4), (300, 3), (2000, 5))],
    *[(1000, d, k) for d, k in ((2, 3), (12, 7), (70, 20), (3, 100), (900, 2))],
    *[(4000, d, k) for d, k in ((6, 2), (40, 11))],
    *[
        (10_000, d, k)
        for d, k in ((1, 2), (2, 5), (9, 3), (20, 40), (100, 2), (2, 500), (2000, 10))
    ],
    *[(30_000, d, k) for d, k in ((4, 2), (50, 6), (500, 30), (24, 200), (7, 17))],
    *[
        (100_000, d, k)
        for d, k in ((1, 9), (3, 64), (10, 2), (33, 12), (200, 4), (1000, 3), (5, 500))
    ],
    *[(400_000, d, k) for d, k in ((2, 25), (14, 5), (64, 16), (6, 100))],
    *[(2_000_000, d, k) for d, k in ((1, 3), (4, 10), (25, 4))],
    *[(10_000_000, d, k) for d, k in ((1, 2), (3, 6), (10, 3))],
]
FORMS = ("C order", "Fortran order", "C order", "data frame", "gaps")
PRESETS = {
    sm.GustafsonKessel: fcmeans.GK,
    sm.GathGeva: fcmeans.GG,
    sm.PossibilisticCMeans: fcmeans.PCM,
    sm.PossibilisticFuzzyCMeans: fcmeans.FPCM,
    sm.FuzzyCMedoids: fcmeans.FCMedoids,
}
BUDGET = 0.15


def drawn_shapes(seed):
    """Small and middling inputs, on which the margins are least."""
    rng, shapes = np.random.default_rng(seed), []
    sizes = [100, 300, 1000, 3000, 8000, 10_000, 10_000, 10_000, 15_000, 25_000, 60_000, 200_000]
    while len(shapes) < len(SHAPES):
        n, d, k = rng.choice(sizes), 2001 ** rng.random(), 2 * 250 ** (rng.random() ** 2)
        n, d, k = int(n), int(d), int(k)
        if 5 * k <= n and n * (k + 2) * (d + 20) < 6e8:
            shapes.append((n, d, k))
    return shapes


class Cell(NamedTuple):
    feature: str
    case: str
    n_rows: int
    ours: float
    peer: float

    @property
    def margin(self):
        """Above 1 where the target is met: twice the speed, or for small inputs 2 ms more."""
        return (
            self.peer / (2 * self.ours) if self.n_rows >= 10_000 else (self.peer + 2e-3) / self.ours
        )

    def row(self):
        return (
            self.feature,
            self.case,
            self.ours * 1e3,
            self.peer * 1e3,
            self.peer / self.ours,
            self.margin,
        )


@contextmanager
def threads(count):
    os.environ["OMP_NUM_THREADS"] = str(count)
    with threadpool_limits(count):
        yield
    del os.environ["OMP_NUM_THREADS"]


def in_form(X, form):
    if form == "gaps":
        return np.where(np.random.default_rng(0).random(X.shape, np.float32) < 0.05, np.nan, X)
    return {"Fortran order": np.asfortranarray, "data frame": pd.DataFrame}.get(form, np.asarray)(X)


def effort(X, k):
    """About how many operations a sweep takes, and after how many sweeps peers are cut off."""
    work = len(X) * (k + 2) * (X.shape[1] + 20)
    return work, None if work < 3e7 else 30 if work < 3e8 else 10


def cut_off(fits, sweeps):
    """The peers' fits with few sweeps, and with ten times as many in case that shows a miss."""
    return [
        [partial(fit, n) for fit in fits] for n in ((sweeps, 10 * sweeps) if sweeps else [None])
    ]


def features(X, given, k, m, is_complete):
    """For each feature, our call and the peers'."""
    (n, d), cells, (work, sweeps) = X.shape, len(X) * k, effort(X, k)
    model = sm.FuzzyCMeans(k, m=m, random_state=0)
    fits = [partial(f, X, k, m) for f in PEERS.values()]
    yield "fit", partial(model.fit, given), *cut_off(fits, sweeps)

    centers = model.cluster_centers_
    soft, hard = fcmeans.FCM(n_clusters=k, m=m, trained=True), Tribble(k, m=m)
    soft._centers = hard.cluster_centers_ = centers
    yield "predict_proba", partial(model.predict_proba, given), [partial(soft.soft_predict, X)]
    by_tribble = [partial(hard.predict, X)] if work < 3e9 and k * d < 5000 else []
    yield "predict", partial(model.predict, given), [partial(soft.predict, X), *by_tribble]
    with_distances = partial(skfuzzy.cmeans_predict, X.T, centers, m, 0.005, 1, seed=0)
    yield "transform", partial(model.transform, given), [with_distances]
    if cells > 2e7:
        return
    U = model.predict_proba(given)
    yield (
        "xie_beni",
        partial(sm.metrics.xie_beni, given, U, centers, m),
        [partial(fcmeans.xie_beni, X, U, centers, m)],
    )
    ours, theirs = (
        partial(f.cmeans, X.T, k, m, 0.005, sweeps or 1000, seed=0) for f in (drop_in, skfuzzy)
    )
    if work < 1e9:
        yield "cmeans", ours, [theirs]
    if n <= 10_000:
        yield (
            "fuzzy_silhouette",
            partial(sm.metrics.fuzzy_silhouette, given, U),
            [partial(fcmeans.fuzzy_silhouette, X, U, centers)],
        )
    if work < 1e7 and k <= 10:
        ours = partial(sm.select_n_clusters, given, max_clusters=10, random_state=0)
        yield (
            "select_n_clusters",
            ours,
            [partial(fcmeans.select_n_clusters, X, m=m, random_state=0)],
        )
    for preset, peer in PRESETS.items():
        if (
            is_complete
            and work < 3e7
            and d <= 50
            and (n <= 10_000 or preset is not sm.FuzzyCMedoids)
        ):
            ours = partial(preset(k, m=m, random_state=0).fit, given)
            yield preset.__name__, ours, [partial(peer(n_clusters=k, m=m, random_state=0).fit, X)]


def in_a_script(fit, frame, k, m, sweeps):
    """What `cluster_table` replaces: z-scores, a fit, and a table of memberships."""
    scaled = ((frame - frame.mean()) / frame.std()).to_numpy()
    model = fcmeans.FCM(n_clusters=k, m=m, trained=True)
    model._centers = fit(scaled, k, m, sweeps)[0]
    u = model.soft_predict(scaled)
    return pd.DataFrame(u).assign(cluster=u.argmax(axis=1))


def models(X, given, k, m, is_complete):
    """The ready-made models beside a script around a peer."""
    d, (work, sweeps) = X.shape[1], effort(X, k)
    if work > 1e9:
        return
    scripts = [partial(in_a_script, fit, pd.DataFrame(X), k, m) for fit in PEERS.values()]
    scripts = cut_off(scripts, sweeps)
    yield "cluster_table", partial(sm.cluster_table, pd.DataFrame(given), k, m=m), *scripts
    if d <= 16:
        picture = np.asarray(given).reshape(-1, 50, d)
        yield "cluster_image", partial(sm.cluster_image, picture, k, m=m), *scripts


def command(X, given, k, m, is_complete):
    """Beside fuzzy-c-means' `fcm`, which fails on one column."""
    if is_complete and effort(X, k)[0] < 3e8 and 1 < X.shape[1] <= 100:
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(Path(folder, "rows.csv"), X, "%.6g", ",")
            run = partial(output_of, cwd=folder, input="y\ny\n")  # `fcm` asks before it replaces.
            ours = SOFTMEANS, "table", "rows.csv", "-k", k, "-m", m, "--out", "out", "--force"
            theirs = SOFTMEANS.with_name("fcm"), "fit", "rows.csv", "-c", k, "-e", m, "-p", "-q"
            yield "softmeans table", partial(run, *ours), [partial(run, *theirs)]


def measure(shapes, calls):
    for turn, (n, d, k) in shapes:
        form = FORMS[turn % 5]
        dtype, n_threads = (np.float32 if turn % 3 == 1 else np.float64), 1 + (turn % 4 > 0)
        m = (2, 1.5, 2, 3, 2, 1.25, 1.7)[turn % 7] if d < 12 else 1.2 if d < 100 else 1.1
        X = blobs(n, d, k, seed=turn, spread=3 * k ** (1 / d) / d**0.25).astype(dtype)
        case = f"{n:,} × {d}, k = {k}, m = {m}, {dtype.__name__}, {form}, {n_threads} thread(s)"
        with threads(n_threads), np.errstate(all="ignore"):
            for feature, ours, *rounds in calls(X, in_form(X, form), k, m, form != "gaps"):
                own = best_time(ours, BUDGET, fewest=2)
                # A peer that cannot take this input leaves no cell.
                with suppress(np.linalg.LinAlgError, ValueError):
                    for peers in rounds:
                        cell = Cell(feature, case, n, own, min(best_time(p, BUDGET) for p in peers))
                        if cell.margin >= 1:
                            break
                    yield cell


def summarize(cells):
    summary = []
    for feature in sorted({cell.feature for cell in cells}):
        own = [cell for cell in cells if cell.feature == feature]
        large = [cell.peer / cell.ours for cell in own if cell.n_rows >= 10_000]
        met = f"{sum(cell.margin >= 1 for cell in own)} of {len(own)}"
        summary.append((feature, met, min(large), float(np.median(large)), max(large)))
    speeds = ["Least speed-up from 10,000 rows", "Median", "Most"]
    print_table(["Feature", "Cells on target", *speeds], summary)


def in_python(*case):
    yield from features(*case)
    yield from models(*case)


def main():
    seed = os.environ.get("SEED")
    shapes = list(enumerate(SHAPES if seed is None else drawn_shapes(int(seed))))
    cells = sorted(measure(shapes, in_python), key=lambda cell: cell.margin)
    summarize(cells)
    header = ["The ten worst cells", "Input", "Ours, ms", "Peer, ms", "Speed-up", "Margin (≥ 1)"]
    print_table(header, [cell.row() for cell in cells[:10]])
    if seed is None:
        summarize(list(measure(shapes, command)))
