"""Plain NumPy loops, written from the formulas, and small data to run them on."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

BLOB_CENTERS = np.array([[0.0, 0], [10, 0], [0, 10]])


def blobs(centers=BLOB_CENTERS, size=100, seed=0):
    centers = np.asarray(centers, float)
    rows = np.repeat(centers, size, axis=0)
    return rows + np.random.default_rng(seed).normal(size=rows.shape)


def squared(X, C):
    """Partial distances, which are the plain ones where nothing is missing."""
    gaps = (X[:, None] - C) ** 2
    return np.nanmean(gaps, axis=2) * X.shape[1]


def fuzzy_memberships(D, m):
    if m == 1:
        return np.eye(D.shape[1])[D.argmin(axis=1)]
    return 1 / ((D[:, :, None] / D[:, None, :]) ** (1 / (m - 1))).sum(axis=2)


def means(X, W):
    return W.T @ np.nan_to_num(X) / (W.T @ ~np.isnan(X))


def c_means(X, C, m, n_iter, w=None, distance=squared, centers=means):
    """Return the centers after `n_iter` iterations, with their memberships and objective."""
    X, w = np.asarray(X, float), np.ones(len(X)) if w is None else w
    for _ in range(n_iter):
        C = centers(X, w[:, None] * fuzzy_memberships(distance(X, C), m) ** m)
    D = distance(X, C)
    U = fuzzy_memberships(D, m)
    return C, U, w @ (U**m * D).sum(axis=1)


def matching(found, wanted):
    """The order that puts `found` beside `wanted`."""
    return linear_sum_assignment(cdist(wanted, found))[1]


def finds_all(found, true):
    """Whether each true center is the nearest to exactly one that was found."""
    return sorted(cdist(found, true).argmin(axis=1)) == list(range(len(true)))
