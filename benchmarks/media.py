"""Images, signals and documents: how right they are, how fast, and how they grow."""

import itertools
import multiprocessing
import resource
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, best_time, once, print_table
from PIL import Image
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, confusion_matrix, normalized_mutual_info_score

import softmeans


def brain():
    """Return the MNI152 template with 9% Rician noise, its mask and its tissues."""
    from nilearn import datasets

    scan = datasets.load_mni152_template(resolution=1).get_fdata()
    gray = datasets.load_mni152_gm_template(resolution=1).get_fdata()
    white = datasets.load_mni152_wm_template(resolution=1).get_fdata()
    mask = datasets.load_mni152_brain_mask(resolution=1).get_fdata() > 0
    tissues = np.argmax([1 - gray - white, gray, white], axis=0)
    real, imaginary = np.random.default_rng(0).normal(
        0, 0.09 * scan[tissues == 2].mean(), (2, *scan.shape)
    )
    return np.hypot(scan + real, imaginary).astype(np.float32), mask, tissues


def dice(scan, mask, tissues, denoise):
    found = softmeans.cluster_image(scan, 3, mask=mask, denoise=denoise).labels[mask]
    table = confusion_matrix(tissues[mask], found)
    return (2 * table.diagonal() / (table.sum(axis=0) + table.sum(axis=1)))[1:]


def mosaics():
    """Yield brick, grass and gravel in four layouts, each in all six orders."""
    from skimage import data

    tiles = [data.brick(), data.grass(), data.gravel()]
    for side, layout in zip((256, 384, 512, 320), range(4), strict=True):
        y, x = np.indices((side, side)) / side
        disc = (x - 0.5) ** 2 + (y - 0.5) ** 2 < 0.08
        truth = [3 * x, np.where(y < 0.6, x > 0.5, 2), np.where(disc, 2, x > 0.5), 1.5 * (x + y)]
        truth = truth[layout].astype(int)
        for order in itertools.permutations(tiles):
            yield np.choose(truth, [tile[:side, :side] for tile in order]), truth


def share_right(mosaic, truth, features):
    found = softmeans.cluster_image(mosaic, 3, features=features).labels
    table = confusion_matrix(truth.ravel(), found.ravel())
    return table[linear_sum_assignment(table, maximize=True)].sum() / truth.size


def quality():
    """Yield a measure's name, its value without and with the extractor, and its target."""
    volume = brain()
    slices = [[part[:, :, z] for part in volume] for z in range(60, 121, 5)]
    plain, ours = ([dice(*each, denoise) for each in slices] for denoise in (False, True))
    for tissue, (name, target) in enumerate([("gray", 0.86), ("white", 0.92)]):
        means = np.mean(plain, axis=0)[tissue], np.mean(ours, axis=0)[tissue]
        yield f"brain slices, Dice of {name} matter", *means, target
    for name, *values in zip(
        ("gray", "white"), dice(*volume, False), dice(*volume, True), strict=True
    ):
        yield f"whole brain, Dice of {name} matter", *values, None
    shares = [[share_right(*each, kind) for each in mosaics()] for kind in ("intensity", "texture")]
    yield "mosaics, share of pixels right", *np.mean(shares, axis=1), 0.88
    if not DATA.exists():
        return
    motions = pd.read_csv(DATA / "motions.csv")
    plain = softmeans.cluster_table(motions.iloc[:, 1:7], 4, m=2).labels
    ours = softmeans.cluster_signal(DATA / "motions.csv", 4).labels
    scores = [adjusted_rand_score(motions["activity"], labels) for labels in (plain, ours)]
    yield "motions.csv, adjusted Rand index", *scores, 0.75
    news = pd.read_csv(DATA / "news.csv")
    weights = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(news["text"])
    scores = []
    for seed in range(5):
        with warnings.catch_warnings(action="ignore"):  # At m = 2 the centers collapse.
            plain = softmeans.FuzzyCMeans(5, m=2, random_state=seed).fit_predict(weights)
        ours = softmeans.cluster_text(DATA / "news.csv", 5, random_state=seed).labels
        scores.append([normalized_mutual_info_score(news["topic"], each) for each in (plain, ours)])
    yield "news.csv, normalized mutual information", *np.mean(scores, axis=0), 0.78


def photograph(share):
    """Enlarge a photograph to 12 megapixels, with a sensor's noise so that colors are many."""
    size = round(4000 * share**0.5), round(3000 * share**0.5)
    pixels = np.array(Image.fromarray(load_sample_image("china.jpg")).resize(size))
    random = np.random.default_rng(0)
    for row in pixels:
        row[:] = (row + random.normal(0, 3, row.shape)).clip(0, 255)
    return pixels


def sound(share):
    """Return an hour at 44.1 kHz of four hums in noise, ten seconds at a time."""
    random = np.random.default_rng(0)
    seconds = np.arange(441_000) / 44_100
    samples = np.empty((max(4, round(360 * share)), len(seconds)), dtype=np.int16)
    for number, piece in enumerate(samples):
        hum = 8000 * np.sin(2 * np.pi * (110, 440, 660, 3000)[number % 4] * seconds)
        piece[:] = hum + random.normal(0, 1000, len(seconds))
    return samples.ravel()


def documents(share):
    """Return 50,000 texts of 150 words, drawn by Zipf's law from ten topics' vocabularies."""
    random = np.random.default_rng(0)
    words = np.array(
        ["".join(letters) for letters in itertools.product("bdefgilmnoprstu", repeat=4)]
    )
    ranks = random.zipf(1.2, (round(50_000 * share), 150))
    topics = np.arange(len(ranks))[:, None] % 10 * (random.random(ranks.shape) < 0.3)
    return [" ".join(words[row]) for row in (ranks + 5000 * topics) % len(words)]


def scan_part(share):
    scan, mask, _ = brain()
    return np.where(mask, scan, np.nan)[:, :, :: round(1 / share)]


JOBS = {
    "12 megapixels, KMeans": (
        photograph,
        lambda x: KMeans(8, random_state=0).fit(x.reshape(-1, 3)),
    ),
    "12 megapixels, k = 8": (photograph, lambda x: softmeans.cluster_image(x, 8)),
    "12 megapixels, texture": (
        photograph,
        lambda x: softmeans.cluster_image(x, 4, features="texture"),
    ),
    "whole brain, denoised": (
        scan_part,
        lambda x: softmeans.cluster_image(x, 3, denoise=True, channel_axis=None),
    ),
    "an hour of sound": (sound, lambda x: softmeans.cluster_signal(x, 4, audio_rate=44_100)),
    "50,000 documents": (documents, lambda x: softmeans.cluster_text(x, 10)),
}


def measure(name, path):
    """Return the seconds to cluster, the process's peak in MB, and the seconds to write."""
    objects, tenth = pd.read_pickle(path)
    cluster = JOBS[name][1]
    few, many = (best_time(lambda each=each: cluster(each), 1.5, 2) for each in (tenth, objects))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    result = cluster(objects)
    writing = once(lambda: result.write(path.with_suffix(""))) if hasattr(result, "write") else None
    return many, many / few, peak, writing


def speed():
    """Yield each job's measures, from a process of its own."""
    for name, (make, _) in JOBS.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process,
        ):
            path = Path(folder, "objects.pickle")
            pd.to_pickle((make(1), make(0.1)), path)
            yield name, *process.submit(measure, name, path).result()


def main():
    print_table(
        ["Input and measure", "Plain fuzzy c-means", "softmeans", "At least"],
        (
            [name, f"{plain:.3f}", f"{ours:.3f}", f"{target or ''}"]
            for name, plain, ours, target in quality()
        ),
    )
    jobs = list(speed())
    print_table(
        ["Job", "Seconds", "÷ a tenth of the input", "Peak MB", "Seconds to write all results"],
        (
            [
                name,
                f"{took:.2f}",
                f"{growth:.1f}",
                f"{peak:,.0f}",
                f"{writing:.1f}" if writing else "",
            ]
            for name, took, growth, peak, writing in jobs
        ),
    )
    (_, k_means, *_), (_, ours, _, peak, _) = jobs[:2]
    print(f"cluster_image ÷ KMeans: {ours / k_means:.2f} (at most 0.5), in {peak:,.0f} MB (1,000).")


if __name__ == "__main__":
    main()
