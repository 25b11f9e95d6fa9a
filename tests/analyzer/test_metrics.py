import tracemalloc

import numpy as np
import pytest
from published import IRIS, IRIS_INDICES
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import nan_euclidean_distances
from textbook import BLOB_CENTERS, blobs, fuzzy_memberships, squared

from softmeans import metrics

X, SPECIES = load_iris(return_X_y=True)
C = np.array(IRIS["fcm_m2"]["centers"])
U = fuzzy_memberships(squared(X, C), 2)


def indices(X, U, C=C, **weights):
    return {
        "partition_coefficient": metrics.partition_coefficient(U, **weights),
        "modified_partition_coefficient": metrics.modified_partition_coefficient(U, **weights),
        "partition_entropy": metrics.partition_entropy(U, **weights),
        "xie_beni": metrics.xie_beni(X, U, C, 2, **weights),
        "fuzzy_silhouette": metrics.fuzzy_silhouette(X, U, **weights),
        "fuzzy_silhouette_squared": metrics.fuzzy_silhouette(X, U, metric="sqeuclidean", **weights),
    }


@pytest.mark.parametrize(("shift", "unit"), [(0, 1), (1e7, 1), (0, 1e-150), (0, 1e150)])
def test_iris_as_r_has_it(shift, unit):
    found = indices((X + shift) * unit, U, (C + shift) * unit)
    assert found == pytest.approx(IRIS_INDICES, abs=1e-6)


def test_weights_are_repeated_rows():
    def all_of(X, U, species, **weights):
        return indices(X, U, **weights) | {
            "fukuyama_sugeno": metrics.fukuyama_sugeno(X, U, C, 2, **weights),
            "rand": metrics.fuzzy_adjusted_rand(U, species, **weights),
        }

    counts = np.arange(150) % 4
    repeated = all_of(*(array.repeat(counts, axis=0) for array in (X, U, SPECIES)))
    assert all_of(X, U, SPECIES, sample_weight=counts) == pytest.approx(repeated)


def test_fukuyama_sugeno():
    wanted = (U**1.5 * (squared(X, C) - ((C - X.mean(axis=0)) ** 2).sum(axis=1))).sum()
    assert metrics.fukuyama_sugeno(X, U, C, 1.5) == pytest.approx(wanted)


def test_hard_partitions_get_the_usual_indices():
    hard = np.eye(3)[U.argmax(axis=1)]
    wanted = adjusted_rand_score(U.argmax(axis=1), SPECIES)
    assert metrics.fuzzy_adjusted_rand(hard, SPECIES) == pytest.approx(wanted)
    assert metrics.fuzzy_adjusted_rand(U, U) < 1
    assert metrics.partition_entropy(hard) == 0
    wanted = silhouette_score(X, U.argmax(axis=1))
    assert metrics.fuzzy_silhouette(X, hard) == pytest.approx(wanted)
    assert metrics.fuzzy_silhouette(cdist(X, X), hard, metric="precomputed") == pytest.approx(
        wanted
    )


def test_missing_values_are_taken():
    rows = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    wanted = (U**2 * squared(rows, C)).sum() / 150 / squared(C[1:2], C[2:]).item()
    assert metrics.xie_beni(rows, U, C, 2) == pytest.approx(wanted)
    for metric, name in (("euclidean", ""), ("sqeuclidean", "_squared")):
        complete = IRIS_INDICES[f"fuzzy_silhouette{name}"]
        assert metrics.fuzzy_silhouette(rows, U, metric=metric) == pytest.approx(complete, abs=0.05)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
@pytest.mark.parametrize(
    ("n", "p", "share"), [(1900, 3, 0), (1900, 8, 0.1), (401, 70, 0), (401, 70, 0.3)]
)
def test_silhouettes_over_several_blocks_are_scikit_learns(n, p, share, metric):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=n)
    rows = rng.normal(size=(4, p))[labels] + rng.normal(size=(n, p))
    rows[:, 1:][rng.random((n, p - 1)) < share] = np.nan
    pairs = nan_euclidean_distances(rows, squared=metric == "sqeuclidean")
    np.fill_diagonal(pairs, 0)
    wanted = silhouette_score(pairs, labels, metric="precomputed")
    assert metrics.fuzzy_silhouette(rows, np.eye(4)[labels], metric=metric) == pytest.approx(wanted)


def test_rows_with_no_feature_in_common_are_as_far_as_usual():
    rows, labels = np.array([[0, np.nan], [np.nan, 0], [4, 4], [5, 6]]), [0, 0, 1, 1]
    pairs = nan_euclidean_distances(rows)
    pairs[0, 1] = pairs[1, 0] = np.sqrt(2 * np.nanvar(rows, axis=0).sum())
    wanted = silhouette_score(pairs, labels, metric="precomputed")
    assert metrics.fuzzy_silhouette(rows, np.eye(2)[labels]) == pytest.approx(wanted)


@pytest.mark.parametrize("value", [-0.1, 1.5, np.nan])
def test_a_late_value_that_is_no_membership_is_named(value):
    bad = U.copy()
    bad[-1, 1] = value
    with pytest.raises(ValueError, match=f"U contains {value}"):
        metrics.xie_beni(X, bad, C, 1.5)


def test_the_silhouette_of_many_rows_needs_little_memory():
    rows = blobs(size=34_000)
    memberships = fuzzy_memberships(squared(rows, BLOB_CENTERS), 2)
    tracemalloc.start()
    sampled = metrics.fuzzy_silhouette(rows, memberships)
    exact = metrics.fuzzy_silhouette(rows[::15], memberships[::15], sample_size=None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    assert sampled == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(
    ("bad", "words"), [(U.T, "transposing"), (U * 2, "from 0 to 1"), (U[:, 0], "shape")]
)
def test_bad_memberships_are_refused(bad, words):
    with pytest.raises(ValueError, match=words):
        metrics.xie_beni(X, bad, C, 2)


def test_a_row_for_each_cluster_is_refused():
    with pytest.raises(ValueError, match=r"U\.T"):
        metrics.partition_coefficient(U.T)


def test_weights_that_are_shares_count_as_rows():
    other, shares = np.roll(SPECIES, 20), np.full(150, 1 / 150)
    found = metrics.fuzzy_adjusted_rand(SPECIES, other, sample_weight=shares)
    assert found == pytest.approx(adjusted_rand_score(SPECIES, other))
