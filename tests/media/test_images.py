import numpy as np
import pytest
from skimage import data
from sklearn.metrics import adjusted_rand_score

from softmeans import FuzzyCMeans, cluster_image, load, predict_image, save
from softmeans.analyzer.methods import METHODS
from softmeans.extractors.color import rgb_to_lab

STRIPES = np.arange(60)[None].repeat(40, axis=0) // 20
COLORS = np.array([[30, 30, 120], [200, 60, 40], [220, 230, 90]])


@pytest.fixture
def flag(rng):
    return (COLORS[STRIPES] + rng.integers(-8, 9, (40, 60, 3))).astype(np.uint8)


def test_a_photograph_is_clustered_as_its_pixels_would_be():
    photograph = data.astronaut()[::6, ::6] // 8 * 8
    result = cluster_image(photograph, 4, m=2, tol=1e-7)
    pixels = rgb_to_lab(photograph.reshape(-1, 3), 255)
    start = result.pipeline.analyzer.cluster_centers_
    plain = FuzzyCMeans(4, m=2, init=start, tol=1e-7).fit(pixels)
    np.testing.assert_allclose(
        result.memberships.reshape(-1, 4), plain.predict_proba(pixels), atol=2e-3
    )


def test_centers_are_colors_from_dark_to_light(flag):
    result = cluster_image(flag, 3)
    np.testing.assert_array_equal(result.labels, STRIPES)
    np.testing.assert_allclose(result.centers, COLORS, atol=1)
    np.testing.assert_allclose(result.redrawn(), COLORS[STRIPES], atol=1)
    assert result.sizes == [800, 800, 800]


@pytest.mark.parametrize("noise", [0, 1])
def test_k_is_found(flag, noise):
    picture = flag if noise else COLORS[STRIPES].astype(np.uint8)
    np.testing.assert_array_equal(cluster_image(picture).labels, STRIPES)


@pytest.mark.parametrize("name", ["brick", "camera", "coins", "moon", "page"])
def test_the_levels_of_a_gray_picture_are_no_clusters(name):
    assert len(cluster_image(getattr(data, name)()).sizes) <= 10


def test_fewer_colors_than_clusters_is_a_warning():
    with pytest.warns(UserWarning, match="distinct"):
        result = cluster_image(COLORS[STRIPES].astype(np.uint8), 5)
    assert adjusted_rand_score(STRIPES.ravel(), result.labels.ravel()) == 1


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_stripes(flag, method):
    result = cluster_image(flag, 3, method=method)
    assert adjusted_rand_score(STRIPES.ravel(), result.labels.ravel()) > 0.98


@pytest.mark.parametrize(
    "convert", [lambda x: x / 255, np.float32, np.int64, lambda x: x * np.uint16(257)]
)
def test_bit_depth_does_not_matter(flag, convert):
    for features in ("color", "intensity"):
        fitted = cluster_image(flag, 3, features=features)
        predicted = predict_image(fitted.pipeline, convert(flag))
        np.testing.assert_allclose(predicted.memberships, fitted.memberships, atol=1e-3)
        np.testing.assert_array_equal(predicted.colors, fitted.colors)


def test_bands_count_equally_whatever_their_units(rng):
    bands = np.stack([STRIPES == 0, 1000 * (STRIPES == 1), 0 * STRIPES], axis=-1).astype(float)
    result = cluster_image(bands + rng.normal(0, [0.05, 50, 0], bands.shape), 3)
    assert adjusted_rand_score(STRIPES.ravel(), result.labels.ravel()) == 1
    assert result.centers.max().tolist() == pytest.approx([1, 1000, 0], rel=0.02)


@pytest.mark.parametrize("settings", [{}, {"denoise": True}, {"features": "texture"}])
def test_masked_pixels_have_no_say(rng, settings):
    gray = 50.0 * STRIPES + rng.normal(0, 4 + 4 * STRIPES)
    mask = np.ones(gray.shape, bool)
    mask[5:22, 13:31] = False
    plain = cluster_image(gray, 3, mask=mask, **settings)
    assert (plain.labels[~mask] == -1).all()
    assert (plain.labels[mask] >= 0).all()
    np.testing.assert_allclose(plain.memberships.sum(axis=-1), mask, atol=1e-5)
    for other in (np.where(mask, gray, np.nan), np.ma.array(np.where(mask, gray, 1e9), mask=~mask)):
        result = cluster_image(other, 3, **settings)
        np.testing.assert_array_equal(result.memberships, plain.memberships)


def test_denoising_recovers_a_noisy_volume(rng):
    truth = np.digitize(np.linalg.norm(np.indices((40, 40, 40)) - 19.5, axis=0), [11, 17])
    scan = rng.normal(truth, 0.5)
    assert np.mean(cluster_image(scan, 3).labels == truth) < 0.75
    assert np.mean(cluster_image(scan, 3, denoise=True).labels == truth) > 0.95


def test_denoising_keeps_a_small_tissue(rng):
    truth = np.digitize(np.arange(200), [4, 100])[None].repeat(100, axis=0)
    shading = 0.2 * np.sin(np.arange(100) / 8)[:, None]
    labels = cluster_image(rng.normal(truth + shading, 0.3), 3, denoise=True).labels
    assert np.mean(labels == truth) > 0.95


def test_textures_of_a_mosaic():
    down, across = np.indices((250, 303))
    truth = np.where(down > 160, 2, across > 150)
    tiles = [tile()[100:350, 50:353] for tile in (data.grass, data.brick, data.gravel)]
    result = cluster_image(np.choose(truth, tiles), 3, features="texture")
    right = sum(np.bincount(truth[result.labels == cluster]).max() for cluster in range(3))
    assert right / truth.size > 0.88


def test_textures_that_differ_only_in_direction():
    down, across = np.indices((96, 192))
    result = cluster_image(
        np.sin(0.63 * np.where(across < 96, down, across)), 2, features="texture"
    )
    assert adjusted_rand_score((across < 96).ravel(), result.labels.ravel()) > 0.9
    assert set(result.centers.idxmax(axis=1)) == {"wavelength_10_angle_0", "wavelength_10_angle_90"}


@pytest.mark.parametrize("settings", [{}, {"denoise": True}, {"features": "texture"}])
def test_a_saved_model_repeats_its_result(flag, settings):
    result = cluster_image(flag, 3, **settings)
    save(result.pipeline, "model.npz")
    np.testing.assert_array_equal(load("model.npz").predict_proba(flag), result.memberships)
    np.testing.assert_array_equal(load("model.npz").predict(flag), result.labels)


def test_bands_on_the_first_axis(rng):
    cube = STRIPES + rng.normal(0, 0.2, (30, 40, 60))
    result = cluster_image(cube, 3, channel_axis=0)
    np.testing.assert_array_equal(result.labels, STRIPES)
    np.testing.assert_array_equal(predict_image(result.pipeline, cube).labels, STRIPES)


@pytest.mark.parametrize(
    ("picture", "settings", "message"),
    [
        (np.zeros(9), {}, "no picture"),
        ([["a"]], {}, "real numbers"),
        (np.full((4, 4), np.nan), {}, "nothing is left"),
        (STRIPES, {"mask": np.ones((3, 3))}, "mask has the shape"),
        (STRIPES, {"features": "colour"}, "none of"),
        (np.ones((20, 20, 20)), {"features": "texture"}, "flat pictures"),
        (np.ones((20, 20, 6)), {"features": "color"}, "by intensity"),
    ],
)
def test_bad_input(picture, settings, message):
    with pytest.raises(ValueError, match=message):
        cluster_image(picture, 2, **settings)


def test_predicting_other_bands_is_refused(rng):
    result = cluster_image(rng.random((9, 9, 5)), 2)
    with pytest.raises(ValueError, match="fitted on 5 band"):
        result.pipeline.predict(rng.random((9, 9, 6)))
