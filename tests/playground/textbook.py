"""The lecture's formulas, written out."""

import numpy as np


def distances(points, means):
    return np.linalg.norm(points[:, None] - means, axis=2)


def update_memberships(points, means, m=2):
    d = distances(points, means)
    return 1 / ((d[:, :, None] / d[:, None, :]) ** (2 / (m - 1))).sum(axis=2)


def update_means(points, u, m=2):
    return (u**m).T @ points / (u**m).sum(axis=0)[:, None]


def objective(points, u, means, m=2):
    return (u**m * distances(points, means) ** 2).sum()
