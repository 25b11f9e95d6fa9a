import numpy as np
import pytest
from scipy import ndimage
from skimage import color, data, filters

from softmeans.extractors import ImageExtractor, texture
from softmeans.extractors.color import lab_to_rgb, rgb_to_lab
from softmeans.extractors.denoise import denoised, median_filtered
from softmeans.extractors.picture import Picture, as_picture
from softmeans.treatments.smoothing import largest, stretch


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535), ("f8", 1)])
def test_lab_agrees_with_scikit_image(rng, dtype, white):
    rgb = (rng.random((20_000, 3)) ** 2 * white).astype(dtype)
    lab = rgb_to_lab(rgb, white)
    np.testing.assert_allclose(lab, color.rgb2lab(rgb / white), atol=0.02)
    np.testing.assert_allclose(lab_to_rgb(lab), rgb / white, atol=1e-4)


@pytest.mark.parametrize(("dtype", "bands"), [("u1", 1), ("u1", 3), ("u2", 1), ("i2", 1)])
def test_equal_pixels_share_a_weighted_row(rng, dtype, bands):
    pixels = (60 * rng.integers(-2, 2, (90, 80, bands))).astype(dtype)
    shared = ImageExtractor().fit_extract(pixels)
    counts = np.unique(pixels.reshape(-1, bands), axis=0, return_counts=True)[1]
    groups = np.unique(shared.features, axis=0, return_inverse=True)[1]
    assert sorted(np.bincount(groups, shared.weights)) == pytest.approx(sorted(counts))
    assert len(shared.features) < 2000
    expected = color.rgb2lab(pixels) if bands == 3 else pixels
    np.testing.assert_allclose(
        shared.features[shared.layout.rows], expected.reshape(-1, bands), atol=0.02
    )


@pytest.mark.parametrize("shape", [(150, 130), (9, 10, 20)])
def test_median_agrees_with_scipy_away_from_the_rim(rng, shape):
    values = rng.random(shape)
    core = (slice(1, -1),) * len(shape)
    filtered = median_filtered(as_picture(values)).values[..., 0]
    np.testing.assert_array_equal(filtered[core], ndimage.median_filter(values, 3)[core])


def test_denoising_removes_specks_and_keeps_edges():
    clean = np.repeat([10, 200], 10)[None].repeat(20, axis=0).astype(np.uint8)
    specked = clean.copy()
    specked[3::5, 2::5] = 255
    np.testing.assert_array_equal(denoised(as_picture(specked)).values[..., 0], clean)


def test_denoising_keeps_most_of_a_faint_thin_line(rng):
    scan = rng.normal(size=(9, 3000))
    scan[4] += 1
    assert median_filtered(as_picture(scan)).values[4].mean() < 0.4
    assert denoised(as_picture(scan)).values[4].mean() > 0.6


@pytest.mark.parametrize(("mean", "spread"), [(0, 1), (0, 60), (3, 1), (900, 50)])
def test_three_bands_of_measurements_are_not_colors(rng, mean, spread):
    assert not as_picture(rng.normal(mean, spread, (30, 30, 3))).rgb


def test_noise_beyond_black_and_white_is_still_color(rng):
    noisy = data.astronaut()[::8, ::8] / 255 + rng.normal(0, 0.05, (64, 64, 3))
    assert (as_picture(noisy).white, as_picture(255 * noisy).white) == (1, 255)


def test_median_keeps_a_thin_line_in_a_mask():
    values = np.full((9, 9), np.nan)
    values[4] = 7
    assert (median_filtered(as_picture(values)).values[4] == 7).all()


def test_median_does_not_reach_across_thick_slices(rng):
    values = rng.random((8, 8, 5, 1))
    picture = Picture(values, np.ones((8, 8, 5), bool), spacing=(1, 1, 5))
    expected = ndimage.median_filter(values, (3, 3, 1, 1))
    np.testing.assert_array_equal(median_filtered(picture).values[1:-1, 1:-1], expected[1:-1, 1:-1])


@pytest.mark.parametrize(
    ("index", "frequency", "degrees"), [(2, 0.05, 90), (4, 0.1, 0), (9, 0.2, 45), (15, 0.4, 135)]
)
def test_gabor_strengths_agree_with_scikit_image(index, frequency, degrees):
    gray = data.gravel()[:200, :220].astype(float)
    strengths, _ = texture.gabor_strengths(gray, np.ones(gray.shape, bool))
    response = filters.gabor(gray - gray.mean(), frequency, np.radians(degrees), n_stds=4)
    smoothed = ndimage.gaussian_filter(np.hypot(*response), texture.SIGMA)
    expected = smoothed.reshape(50, 4, 55, 4).mean(axis=(1, 3))
    np.testing.assert_allclose(
        strengths[12:-12, 12:-12, index], expected[12:-12, 12:-12], rtol=0.02
    )


@pytest.mark.parametrize(
    ("shape", "grid", "bands"),
    [
        ((5, 6), (5, 6), 1),
        ((5, 6, 7), (5, 6), 7),
        ((5, 6, 20), (5, 6, 20), 1),
        ((5, 6, 7, 2), (5, 6, 7), 2),
    ],
)
def test_axes_of_an_array(rng, shape, grid, bands):
    picture = as_picture(rng.random(shape))
    assert (picture.mask.shape, picture.n_bands) == (grid, bands)


def test_a_fourth_band_of_measurements_is_not_opacity(rng):
    picture = as_picture(rng.integers(0, 256, (30, 30, 4), dtype=np.uint8))
    assert picture.n_bands == 4
    assert picture.mask.all()


def test_stretch_is_linear_interpolation_between_the_middles(rng):
    cells = rng.random((7, 2))
    expected = np.interp(np.arange(26), 1.5 + 4 * np.arange(7), cells[:, 1])
    np.testing.assert_allclose(stretch(cells, 4, 26)[:, 1], expected)


def test_largest_leaves_noise_and_masked_rows_out():
    rows = np.array([[0.3, 0.7], [0.5, 0.5], [0.3, 0.2], [0, 0], [0.45, 0.2]])
    assert largest(rows).tolist() == [1, 0, -1, -1, 0]
