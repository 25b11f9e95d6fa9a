"""Texture as the local strength of ripples, at four wavelengths and in four directions."""

import itertools

import numpy as np
from scipy import fft, ndimage

from softmeans.engine.jit import kernel
from softmeans.engine.threads import default_thread_count

FREQUENCIES = (0.05, 0.1, 0.2, 0.4)  # Cycles a pixel.
DEGREES = (0, 45, 90, 135)  # The direction in which a ripple travels, clockwise from the right.
NAMES = [f"wavelength_{1 / f:g}_angle_{d}" for f, d in itertools.product(FREQUENCIES, DEGREES)]
SIGMA = 10.0  # Pixels over which strengths are averaged.
CELL = 4  # The averages vary so slowly that one for every 4 × 4 pixels loses nothing.

_BANDWIDTH = 0.283  # A filter's width in frequency, as a share of its frequency: one octave.
_MARGIN = 32
_APART = 6  # Cells between two places whose averages hardly overlap.


def gabor_strengths(gray: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the smoothed Gabor magnitudes of each cell, and which cells touch the mask."""
    cells = tuple(-(-side // CELL) for side in gray.shape)
    fill = [(0, n * CELL - side) for n, side in zip(cells, gray.shape, strict=True)]
    cover = _pool(np.pad(mask, fill).astype(np.float32), CELL)
    total = np.maximum(ndimage.gaussian_filter(cover, SIGMA / CELL), np.finfo(np.float32).tiny)

    def local_mean(sums: np.ndarray) -> np.ndarray:
        return ndimage.gaussian_filter(sums, SIGMA / CELL) / total

    ripples = np.where(mask, gray - gray.mean(where=mask, dtype=float), 0).astype(np.float32)
    if not mask.all():  # Fill holes with their surroundings, or their edges would be ripples.
        around = local_mean(_pool(np.pad(ripples, fill), CELL)).repeat(CELL, 0).repeat(CELL, 1)
        ripples = np.where(mask, ripples, around[: mask.shape[0], : mask.shape[1]])
    padding = [
        (_MARGIN, CELL * fft.next_fast_len(n + 2 * _MARGIN // CELL) - side - _MARGIN)
        for n, side in zip(cells, gray.shape, strict=True)
    ]
    spectrum = fft.fft2(np.pad(ripples, padding, mode="reflect"), workers=default_thread_count())
    scratch = np.empty(spectrum.size, spectrum.dtype)
    unpadded = tuple(slice(_MARGIN // CELL, _MARGIN // CELL + n) for n in cells)
    strengths = np.empty((*cells, len(NAMES)), dtype=np.float32)
    for index, (frequency, degrees) in enumerate(itertools.product(FREQUENCIES, DEGREES)):
        magnitude = _magnitude(spectrum, frequency, np.radians(degrees), scratch)[unpadded]
        strengths[..., index] = local_mean(magnitude * cover)
    return strengths, cover > 0


def whitening(strengths: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Return a matrix that shrinks the directions in which strengths vary within a texture.

    Nearby places mostly share their texture, so their differences show those directions: a patch
    of more contrast, say. Plain z-scores would rather split a large texture than find a small one.
    """
    spread = strengths[inside].std(axis=0, dtype=float)
    # A filter that hardly responds must not have its rounding errors blown up.
    spread = np.maximum(spread, 0.02 * spread.max() or 1)
    scatter = np.zeros((len(spread), len(spread)))
    for cells, known in ((strengths, inside), (strengths.swapaxes(0, 1), inside.T)):
        steps = (cells[_APART::2] - cells[:-_APART:2])[known[_APART::2] & known[:-_APART:2]]
        scatter += steps.T @ steps / max(len(steps), 1)
    variances, directions = np.linalg.eigh(scatter / np.outer(spread, spread))
    scales = (variances + (variances.mean() or 1)) ** -0.5
    return (directions * scales) @ directions.T / spread[:, None]


def _magnitude(
    spectrum: np.ndarray, frequency: float, angle: float, scratch: np.ndarray
) -> np.ndarray:
    """Return one Gabor filter's mean magnitude in each cell.

    The filter passes only a patch of the spectrum. Transforming just that patch back gives the
    same magnitudes at every second or fourth pixel.
    """
    step = min(CELL, int(0.5 / frequency))
    picks, gains = [], []
    for side, center in zip(spectrum.shape, (np.sin(angle), np.cos(angle)), strict=True):
        bins = round(center * frequency * side) + np.arange(side // step) - side // step // 2
        away = (bins / side - center * frequency) / (_BANDWIDTH * frequency)
        picks.append(bins % side)
        to_middle = 1j * np.pi * (step - 1) * bins / side  # Of the pixels that a sample stands for.
        gains.append((np.exp(to_middle - 0.5 * away**2) / step).astype(np.complex64))
    patch = scratch[: spectrum.size // step**2].reshape(len(picks[0]), len(picks[1]))
    _filter(spectrum, *picks, *gains, patch)
    response = fft.ifft2(patch, overwrite_x=True, workers=default_thread_count())
    pooled = np.zeros([side // CELL for side in spectrum.shape], np.float32)
    _pool_magnitudes(response, CELL // step, pooled)
    return pooled


@kernel
def _filter(
    spectrum: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    row_gains: np.ndarray,
    column_gains: np.ndarray,
    patch: np.ndarray,
) -> None:
    for y in range(len(rows)):
        for x in range(len(columns)):
            patch[y, x] = spectrum[rows[y], columns[x]] * row_gains[y] * column_gains[x]


@kernel
def _pool_magnitudes(response: np.ndarray, size: int, pooled: np.ndarray) -> None:
    """Add `_pool(abs(response), size)`, without arrays as large as the picture."""
    height, width = response.shape
    line = np.empty(width)
    for y in range(height):
        for x in range(width):
            line[x] = np.sqrt(
                np.float64(response[y, x].real) ** 2 + np.float64(response[y, x].imag) ** 2
            )
        for offset in range(size):
            for x in range(width // size):
                pooled[y // size, x] += line[x * size + offset] / size**2


def _pool(values: np.ndarray, size: int) -> np.ndarray:
    rows = np.add.reduce([values[start::size] for start in range(size)])
    return np.add.reduce([rows[:, start::size] for start in range(size)]) / size**2
