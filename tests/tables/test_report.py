import base64
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from playwright.sync_api import sync_playwright
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs

import softmeans
from softmeans import cluster_table
from softmeans.report.numbers import format_column
from softmeans.report.page import _drawing
from softmeans.report.palette import UNSURE, cluster_colors

SCRIPT = "<script>document.title='ran'</script>"


def test_in_a_browser_text_stays_text_and_nothing_else_loads(birds, tmp_path):
    frame = birds.rename(columns={"bill": SCRIPT, "depth": r"$\bad{$", "mass": "=質量\x01"})
    frame["kind"] = frame["kind"].replace("gull", "<img src=gull.png>")
    address = (cluster_table(frame).write(tmp_path) / "report.html").as_uri()
    requests = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 400, "height": 800}, bypass_csp=True)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        text, title = page.inner_text("main"), page.title()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        page_width = page.evaluate("document.documentElement.scrollWidth")
        browser.close()
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert title == "Clusters in table"
    assert len(widths) == 4
    assert all(widths)
    assert page_width == 400
    for expected in (
        SCRIPT,
        "<img src=gull.png> (100%)",
        "runner-up",
        "Every cluster here is stable",
    ):
        assert expected in text


def test_the_most_ambiguous_row_comes_first(birds):
    frame = birds.copy()
    frame.loc[77, ["bill", "depth", "mass"]] = [42.5, 16.5, 4300]
    section = cluster_table(frame, 3).report().split("The most ambiguous rows")[1]
    assert re.search(r"(?s)<tr><td>(\d+)</td>.*?<td>(\d+)<", section).groups() == ("78", "077")


@pytest.mark.parametrize(
    ("shape", "k", "scale"),
    [
        ((30, 1), 2, "columns"),
        ((30, 2), 1, "none"),
        ((3, 3), 3, "columns"),
        ((20_000, 30), 30, "rows"),
        ((200, 1000), 2, "columns"),
    ],
)
def test_any_shape_of_table_gets_a_small_well_formed_page(shape, k, scale):
    rows = make_blobs(*shape, centers=k, random_state=0)[0]
    page = cluster_table(rows, k, scale=scale).report()
    assert len(page.encode()) < 2e6
    drawings = re.findall(r'svg\+xml;base64,([^"]+)', page)
    assert len(drawings) >= 2
    for drawing in drawings:
        assert ElementTree.fromstring(base64.b64decode(drawing)).tag.endswith("svg")


def test_a_profile_of_more_columns_than_pixels_is_drawn_small():
    centers = np.random.default_rng(0).normal(size=(3, 20_000))
    drawing = _drawing(lambda figure: softmeans.plot_centers(centers, ax=figure.subplots()), 9, 2)
    assert len(drawing) < 200_000


def test_a_given_k_gets_a_second_opinion(birds):
    assert "A search would choose 3" in cluster_table(birds, 2).report()
    assert "A search agrees" in cluster_table(birds, 3).report()


def test_noise_is_called_noise(birds):
    noise = np.random.default_rng(0).random((300, 3))
    assert "no distinct clusters" in cluster_table(noise, 3).report()
    assert "no distinct clusters" not in cluster_table(birds, 3).report()


def test_many_small_clusters_are_not_called_noise():
    rng = np.random.default_rng(0)
    page = cluster_table(
        rng.random((80, 2)).repeat(5, 0) + rng.normal(0, 1e-4, (400, 2)), 80
    ).report()
    assert "no distinct clusters" not in page
    assert "The rings are the centers" in page


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([-1.747, -0.004242], ["-1.75", "0.00"]),
        ([3561.2, 5085.9], ["3,561", "5,086"]),
        ([47.37121, 47.37452], ["47.3712", "47.3745"]),
        ([2e-9, 3e-9], ["2e-09", "3e-09"]),
    ],
)
def test_centers_are_rounded_alike_but_stay_apart(values, texts):
    assert format_column(values) == texts


def test_a_tiny_cluster_reaches_the_map():
    rows = np.random.default_rng(0).normal(size=(100_000, 2))
    rows[-8:] += 1000
    assert (cluster_table(rows, 2).digest.sample.labels == 1).sum() == 8


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_map_fades_between_clusters_and_skips_empty_rows(ax):
    rows = pd.DataFrame({"x": [0, 2, np.nan], "y": [5, 6, np.nan]})
    assert softmeans.plot_map(rows, [[0, 1], [0.5, 0.5], [0.5, 0.5]], ax=ax) is ax
    assert_allclose(ax.collections[0].get_offsets(), [[2, 6], [0, 5]])
    assert_allclose(ax.collections[0].get_facecolors()[:, :3], [UNSURE, cluster_colors(2)[1]])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "y")


def test_the_map_keeps_the_distances_of_flat_data(ax):
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(20, 2)) @ generator.normal(size=(2, 6))
    softmeans.plot_map(rows, np.ones((20, 1)), ax=ax)
    assert_allclose(np.sort(pdist(ax.collections[0].get_offsets())), np.sort(pdist(rows)))


def test_profiles_are_one_clusters_rows_with_the_surest_on_top(ax):
    rows, centers = np.arange(9.0).reshape(3, 3), [[1, 1, 1], [2, 3, 4]]
    softmeans.plot_profiles(rows, [[0.1, 0.9], [0.8, 0.2], [0.4, 0.6]], centers, 1, ax=ax)
    assert_allclose([line[:, 1] for line in ax.collections[0].get_segments()], rows[[2, 0]])
    assert_allclose(ax.collections[0].get_array(), [0.6, 0.9])
    assert_allclose(ax.lines[-1].get_ydata(), centers[1])


def test_the_selection_marks_the_choice(ax):
    selection = softmeans.select_n_clusters(make_blobs(200, centers=4, random_state=3)[0])
    softmeans.plot_selection(selection, ax=ax)
    best = ax.get_legend_handles_labels()[0][0]
    assert best.get_label() == f"Best: {selection.choice}"
    assert_allclose(best.get_segments()[0][1], [selection.choice, selection.table["score"].max()])


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISION)
def test_color_blind_readers_can_tell_the_colors_apart(vision):
    colors = np.vstack([cluster_colors(32), UNSURE])
    linear = np.where(colors <= 0.04045, colors / 12.92, ((colors + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array(
        [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
    )
    xyz = np.clip(linear @ np.transpose(VISION[vision]), 0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.c_[116 * y, 500 * (x - y), 200 * (y - z)]
    assert pdist(lab).min() > 4 * 2.3  # 2.3 is just noticeable.
