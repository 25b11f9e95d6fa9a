"""The files in version_1 were saved once, from fits on `objects`. Never write them again."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from softmeans import load

HALVES = np.repeat([0, 1], 200)
GRID = HALVES[None].repeat(64, axis=0)


def objects(kind, rng):
    """Return objects in two groups, and each one's group."""
    steps = np.arange(len(HALVES))
    waves = np.sin(steps * np.array([0.3, 1.3])[HALVES]) + rng.normal(0, 0.1, len(HALVES))
    colors = np.array([[30, 30, 120], [220, 200, 90]])
    words = [["rain", "cloud", "storm", "wind"], ["bank", "loan", "money", "debt"]]
    return {
        "color": ((colors[GRID] + rng.integers(20, size=(*GRID.shape, 3))).astype("u1"), GRID),
        "denoised": (rng.normal(GRID, 0.5) + 5, GRID),
        "texture": (waves + rng.normal(0, 0.1, GRID.shape), GRID),
        "signal": (waves, HALVES),
        "words": ([" ".join(rng.choice(words[half], 8)) for half in HALVES], HALVES),
        "embeddings": (rng.normal(np.eye(2, 8)[HALVES], 0.1), HALVES),
    }[kind]


@pytest.mark.parametrize("kind", ["color", "denoised", "texture", "signal", "words", "embeddings"])
def test_a_model_of_version_1_still_predicts(kind):
    model = load(Path(__file__).parent / "version_1" / f"{kind}.npz")
    new, groups = objects(kind, np.random.default_rng(1))
    assert adjusted_rand_score(groups.ravel(), model.predict(new).ravel()) > 0.9
