"""The files in version_1/ are models of Iris in format 1. Every later release must open them.

Never write them again. `memberships.npz` holds what each model answered when it was saved.
"""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

from softmeans import load
from softmeans.models.storage import _storable

FOLDER = Path(__file__).with_name("version_1")
IRIS = load_iris(as_frame=True).data
METHODS = """fcm gustafson-kessel gath-geva possibilistic possibilistic-fuzzy medoids noise
manhattan cosine kernel entropy polynomial""".split()  # noqa: SIM905
CLASSES = """
Cosine EmbeddingExtractor Entropy Euclidean FuzzyCMeans FuzzyCMedoids FuzzyPipeline GathGeva
Gaussian GaussianKernel GivenCenters GivenPartition GustafsonKessel Identity ImageExtractor
InverseDistance KMeansPlusPlus LabelRows Likelihood Mahalanobis Manhattan Means Medians Medoids
Metric NoiseCluster Polynomial Possibilistic PossibilisticCMeans PossibilisticFuzzy
PossibilisticFuzzyCMeans Power Precomputed RandomCenters RandomPartition Regions Segments
SignalExtractor TableExtractor TextExtractor Topics Truncated
"""


def test_the_table_model_gives_the_textbook_memberships():
    z = ((IRIS - IRIS.mean()) / IRIS.std(ddof=0)).to_numpy()
    centers = z[[0, 60, 120]]
    for _ in range(200):
        closeness = 1 / (((z[:, None] - centers) ** 2).sum(axis=2) + 1e-30)
        u = closeness / closeness.sum(axis=1, keepdims=True)
        centers = (u**2).T @ z / (u**2).sum(axis=0)[:, None]
    assert_allclose(load(FOLDER / "fcm.npz").predict_proba(IRIS), u, atol=0.01)


@pytest.mark.parametrize("name", METHODS)
def test_each_model_answers_as_when_it_was_saved(name):
    with np.load(FOLDER / "memberships.npz") as answers:
        expected = answers[name]
    assert_allclose(load(FOLDER / f"{name}.npz").predict_proba(IRIS), expected, atol=1e-5)


def test_every_name_that_such_a_file_may_hold_is_still_known():
    assert [name for name in CLASSES.split() if _storable(name) is None] == []
