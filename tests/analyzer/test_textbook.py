"""Every variant against a plain loop, from the same start and for the same number of steps."""

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from textbook import blobs, c_means, fuzzy_memberships, means, squared

import softmeans as sm
from softmeans.parts import Entropy, GaussianKernel, GivenPartition, NoiseCluster

N = 4
X = blobs([[1, 1, 5], [5, 1, 1], [1, 5, 2]], size=60)
START = np.array([[1.5, 1, 4], [4, 2, 1], [2, 4, 2]])
W = np.random.default_rng(1).uniform(0.2, 3, len(X))
PLAIN = {"init": START, "accelerate": False, "tol": 0, "max_iter": N}


def assert_same(model, centers, memberships, objective, rows=X, tol=1e-9):
    assert_allclose(model.cluster_centers_, centers, atol=tol * np.abs(centers).max())
    assert_allclose(model.predict_proba(rows), memberships, atol=tol * 10)
    assert model.objective_ == pytest.approx(objective, rel=tol * 10)


# Rows, features and clusters on both sides of the kernels' groups, chunks, pieces and tiles.
SHAPES = [
    *[(n, 3, 4) for n in (5, 511, 512, 513, 2048, 2049, 30_247, 30_248, 70_001)],
    *[(700, p, k) for p in (1, 2, 4, 5, 8, 9, 16, 17) for k in (1, 3, 5)],
    *[(1300, p, k) for p in (31, 33, 63, 64, 65, 127, 128, 129) for k in (2, 32, 33)],
    *[(1701, p, k) for p in (244, 245, 513) for k in (1, 5, 33)],
]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_c_means_in_every_shape(shape):
    (n, p, k), rng = shape, np.random.default_rng(shape)
    m = rng.choice([1.1, 1.3, 2, 2, 2.7, 6])
    w = rng.uniform(0, 3, n) if rng.random() < 0.5 else None
    start = rng.normal(size=(k, p)) * 2 + 5
    rows = start[rng.integers(k, size=n)] + rng.normal(size=(n, p))
    for dtype, order, tol in (
        (np.float64, "C", 1e-10),
        (np.float32, "C", 3e-5),
        (float, "F", 1e-10),
        (np.float32, "F", 3e-5),
    ):
        given = rows.astype(dtype, order=order)
        model = sm.FuzzyCMeans(m=m, **PLAIN | {"init": start, "max_iter": 2})
        model.fit(given, sample_weight=w)
        assert_same(model, *c_means(given, start, m, 2, w), given, tol)
        assert model.cluster_centers_.dtype == model.transform(given).dtype == dtype
        assert model.n_iter_ == 2


def test_readouts_agree_with_each_other():
    model = sm.FuzzyCMeans(m=1.6, **PLAIN).fit(X, sample_weight=W)
    assert_allclose(model.transform(X), cdist(X, model.cluster_centers_))
    assert (model.labels_ == model.predict_proba(X).argmax(axis=1)).all()
    assert model.score(X, sample_weight=W) == pytest.approx(-model.objective_)
    history = [c_means(X, START, 1.6, count + 1, W)[2] for count in range(N)]
    assert_allclose(model.objective_history_, history)


def test_no_iteration_keeps_the_start():
    model = sm.FuzzyCMeans(init=START + 0.1, max_iter=0).fit(X)
    assert (model.cluster_centers_ == START + 0.1).all()
    assert model.n_iter_ == 0


def test_the_papers_start_is_a_partition():
    U = np.random.default_rng(0).dirichlet([1, 1, 1], len(X))
    model = sm.FuzzyCMeans(m=2, **PLAIN | {"init": GivenPartition(U)}).fit(X)
    assert_same(model, *c_means(X, means(X, U**2), 2, N))


LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "every other row": lambda rows: np.repeat(rows, 2, axis=0)[::2],
    "every other column": lambda rows: np.asfortranarray(np.repeat(rows, 2, axis=1))[:, ::2],
    "the top of columns": lambda rows: np.asfortranarray(np.vstack([rows, rows + np.inf]))[
        : len(rows)
    ],
    "columns backward": lambda rows: np.asfortranarray(rows[:, ::-1])[:, ::-1],
    "another byte order": lambda rows: rows.astype(rows.dtype.newbyteorder(), order="F"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("share", [0, 0.3])
@pytest.mark.parametrize(("copies", "width"), [(1, 3), (1, 150), (200, 3), (12, 300)])
def test_missing_values_use_partial_distances(copies, width, share, layout):
    rows, start, w = (
        np.tile(X, (copies, width // 3)),
        np.tile(START, width // 3),
        np.tile(W, copies),
    )
    rows[:, 1:][np.random.default_rng(0).random((len(rows), width - 1)) < share] = np.nan
    given = LAYOUTS[layout](rows)
    model = sm.FuzzyCMeans(m=1.7, **PLAIN | {"init": start}).fit(given, sample_weight=w)
    assert_same(model, *c_means(rows, start, 1.7, N, w), given)


@pytest.mark.parametrize("kind", ["plain", "negative", "rounded", "last digits", "gaps"])
@pytest.mark.parametrize("size", [60, 12_000])
def test_manhattan_has_weighted_medians(size, kind):
    def medians(X, W):
        def median(x, w):
            return np.quantile(x[x == x], 0.5, weights=w[x == x], method="inverted_cdf")

        return np.array([[median(x, w) for x in X.T] for w in W.T])

    def cityblock(X, C):
        gaps = abs(X[:, None] - C) + 1e-100  # A row may be a center.
        return np.nanmean(gaps, axis=2) * X.shape[1]

    rng, offset = np.random.default_rng(0), {"negative": -3, "last digits": 1e11}.get(kind, 0)
    rows, w = blobs(START, size) + offset, rng.uniform(0.2, 3, 3 * size)
    rows = rows.round() if kind == "rounded" else rows
    if kind == "gaps":  # NaN has a sign too.
        rows[::7, 0], rows[1::7, 1] = np.nan, -np.nan
    start = START + 0.25 + offset
    model = sm.FuzzyCMeans(m=2, distance="manhattan", **PLAIN | {"init": start}).fit(rows, None, w)
    centers, *rest = c_means(rows, start, 2, N, w, cityblock, medians)
    assert_allclose(model.cluster_centers_ - offset, centers - offset, atol=1e-12)
    assert_same(model, centers, *rest, rows)


def test_guessed_medians_end_where_plain_steps_stand_still():
    rows = blobs(np.random.default_rng(0).normal(0, 2, (8, 3)), size=1000)
    model = sm.FuzzyCMeans(8, m=2, distance="manhattan", random_state=0).fit(rows)
    plain = PLAIN | {"init": model.cluster_centers_, "max_iter": 50}
    further = sm.FuzzyCMeans(m=2, distance="manhattan", **plain).fit(rows)
    assert_allclose(model.predict_proba(rows), further.predict_proba(rows), atol=0.01)


def test_cosine():
    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    wanted = c_means(
        X, START, 2, N, W, lambda X, C: cdist(X, C, "cosine"), lambda X, W: unit(W.T @ unit(X))
    )
    assert_same(sm.FuzzyCMeans(m=2, distance="cosine", **PLAIN).fit(X, None, W), *wanted)


@pytest.mark.parametrize("gamma", [0.1, None])
def test_gaussian_kernel(gamma):
    model = sm.FuzzyCMeans(m=2, distance=GaussianKernel(gamma), **PLAIN).fit(X)
    gamma, C = gamma or 1 / (2 * X.var(axis=0).sum()), START
    for _ in range(N + 1):
        centers, K = C, np.exp(-gamma * squared(X, C))
        U = fuzzy_memberships(2 - 2 * K, 2)
        C = means(X, U**2 * K)
    assert_same(model, centers, U, (U**2 * (2 - 2 * K)).sum())
    assert model.gamma_ == pytest.approx(gamma)


def test_entropy_with_manhattan_counts_its_own_term():
    model = sm.FuzzyCMeans(distance="manhattan", membership_rule=Entropy(1.5), **PLAIN).fit(X)
    D = cdist(X, model.cluster_centers_, "cityblock")
    U = softmax(-D / 1.5, axis=1)
    assert_allclose(model.predict_proba(X), U)
    assert model.objective_ == pytest.approx((U * D + 1.5 * U * np.log(U)).sum())
    assert model.m_ is None


def shapes_from(U, m):
    weights = W[:, None] * U**m
    C = means(X, weights)
    F = [np.cov(X.T, aweights=w, bias=True) for w in weights.T]
    D = [
        cdist(X, [c], "mahalanobis", VI=np.linalg.inv(f))[:, 0] ** 2
        for c, f in zip(C, F, strict=True)
    ]
    return C, np.array(F), np.transpose(D), weights.sum(axis=0) / weights.sum()


def test_gustafson_kessel_with_a_noise_cluster():
    U = U0 = fuzzy_memberships(squared(X, START), 2)
    for _ in range(N + 1):
        C, F, D, _ = shapes_from(U, 2)
        D = np.column_stack([D * np.linalg.det(F) ** (1 / 3), np.full(len(X), 9.0)])
        with_noise = fuzzy_memberships(D, 2)
        U = with_noise[:, :3]
    settings = PLAIN | {"init": GivenPartition(U0), "membership_rule": NoiseCluster(3)}
    model = sm.GustafsonKessel(m=2, **settings).fit(X, sample_weight=W)
    assert_same(model, C, U, W @ (with_noise**2 * D).sum(axis=1))
    assert_allclose(model.covariances_, F)
    assert (model.labels_ == np.array([0, 1, 2, -1])[with_noise.argmax(axis=1)]).all()


@pytest.mark.parametrize("m", [2, 1.5])
def test_gath_geva(m):
    U = U0 = fuzzy_memberships(squared(X, START), 2)
    for _ in range(N + 1):
        C, F, D, priors = shapes_from(U, m)
        log_d = D / 2 + np.log(np.sqrt(np.linalg.det(F)) / priors)
        U = softmax(-log_d / (m - 1), axis=1)
    model = sm.GathGeva(m=m, **PLAIN | {"init": GivenPartition(U0)}).fit(X, sample_weight=W)
    assert_same(model, C, U, -W @ logsumexp(-log_d, axis=1))
    assert_allclose(model.priors_, priors)


@pytest.mark.parametrize("m", [2, 1.5, 5])
def test_possibilistic(m):
    C, U, _ = c_means(X, START, m, N, W)
    omega = W @ (U**m * squared(X, C)) / (W @ U**m)
    for _ in range(N + 1):
        centers, D = C, squared(X, C)
        T = 1 / (1 + (D / omega) ** (1 / (m - 1)))
        C = means(X, W[:, None] * T**m)
    model = sm.PossibilisticCMeans(m=m, **PLAIN).fit(X, sample_weight=W)
    assert_same(
        model, centers, fuzzy_memberships(D, m), W @ (T**m * D + omega * (1 - T) ** m).sum(1)
    )
    assert_allclose(model.typicalities(X), T)


def test_possibilistic_fuzzy():
    m, a, b, eta = 1.8, 0.7, 3, 2.5
    C, U, _ = c_means(X, START, m, N)
    omega = (U**m * squared(X, C)).sum(axis=0) / (U**m).sum(axis=0)
    for _ in range(N + 1):
        centers, D = C, squared(X, C)
        U, T = fuzzy_memberships(D, m), 1 / (1 + (b * D / omega) ** (1 / (eta - 1)))
        C = means(X, a * U**m + b * T**eta)
    model = sm.PossibilisticFuzzyCMeans(m=m, a=a, b=b, eta=eta, **PLAIN).fit(X)
    assert_same(model, centers, U, ((a * U**m + b * T**eta) * D + omega * (1 - T) ** eta).sum())


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "cityblock", "cosine", "canberra"])
def test_medoids(metric):
    D, places = cdist(X, X, metric) + 1e-30, [0, 60, 120]
    settings = PLAIN | {"m": 2, "init": X[places]}
    model = sm.FuzzyCMedoids(metric=metric, **settings).fit(X, sample_weight=W)
    given = sm.FuzzyCMedoids(metric="precomputed", **settings | {"init": D[places]}).fit(D, None, W)
    for _ in range(N):
        places = ((W[:, None] * fuzzy_memberships(D[:, places], 2) ** 2).T @ D).argmin(axis=1)
    U = fuzzy_memberships(D[:, places], 2)
    assert_same(model, X[places], U, W @ (U**2 * D[:, places]).sum(axis=1))
    assert list(model.medoid_indices_) == list(given.medoid_indices_) == list(places)
    assert_allclose(given.predict_proba(D[:7]), U[:7], atol=1e-9)


def test_each_part_can_be_a_few_lines_of_numpy():
    functions = {
        "init": lambda X, k, rng: START,
        "fuzzifier": lambda U, m: U**m,
        "center_rule": textbook.means,
        "distance": textbook.squared,
        "membership_rule": textbook.fuzzy_memberships,
    }
    centers, memberships, objective = c_means(X, START, 1.6, N, W)
    order = centers[:, 0].argsort()
    for chosen in [*({name: part} for name, part in functions.items()), functions]:
        model = sm.FuzzyCMeans(3, m=1.6, **PLAIN | chosen).fit(X, sample_weight=W)
        places = order if "init" in chosen else slice(None)
        assert_same(model, centers[places], memberships[:, places], objective)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("k", [2, 3, 7])
def test_a_far_origin_costs_wide_rows_no_digits(k, order):
    rng = np.random.default_rng(k)
    start = rng.integers(-99, 99, (k, 90)) / 8
    rows = start[rng.integers(k, size=1500)] + rng.integers(-99, 99, (1500, 90)) / 8
    far = np.asarray(rows + 2.0**40, order=order)  # Eighths are still exact there.
    model = sm.FuzzyCMeans(m=1.2, **PLAIN | {"init": start + 2.0**40}).fit(far)
    assert model.objective_history_[0] == pytest.approx(c_means(rows, start, 1.2, 1)[2], rel=1e-10)
