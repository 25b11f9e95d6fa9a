"""Between sRGB and CIE Lab (D65), where equal distances look about equally large."""

import numpy as np

_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)  # Relative to white.
_TO_LAB = np.array([[0.0, 116, 0], [500, -500, 0], [0, 200, -200]])
_KNEE = 6 / 29  # Below it, Lab's cube root gives way to a line.
_BLOCK = 2**14

LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)


def rgb_to_lab(rgb: np.ndarray, white: float) -> np.ndarray:
    """Convert rows of red, green and blue, each from 0 to `white`, to float32 Lab."""
    lab = np.empty(rgb.shape, dtype=np.float32)
    to_xyz, to_lab = _TO_XYZ.T.astype(np.float32), _TO_LAB.T.astype(np.float32)
    table = _linear(np.arange(white + 1) / white) if rgb.dtype.kind == "u" else None
    for start in range(0, len(rgb), _BLOCK):
        block = rgb[start : start + _BLOCK]
        xyz = (_linear(block / white) if table is None else table[block]) @ to_xyz
        bent = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)
        lab[start : start + _BLOCK] = bent @ to_lab
    lab[:, 0] -= 16
    return lab


def lab_to_rgb(lab: np.ndarray) -> np.ndarray:
    """Convert rows of Lab to red, green and blue, clipped to between 0 and 1."""
    bent = np.linalg.solve(_TO_LAB, (lab + np.array([16.0, 0, 0])).T)
    xyz = np.where(bent > _KNEE, bent**3, 3 * _KNEE**2 * (bent - 4 / 29))
    linear = np.linalg.solve(_TO_XYZ, xyz).T.clip(0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def _linear(shares: np.ndarray) -> np.ndarray:
    shares = shares.astype(np.float32)
    return np.where(shares > 0.04045, ((np.abs(shares) + 0.055) / 1.055) ** 2.4, shares / 12.92)
