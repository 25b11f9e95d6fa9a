"""Hard k-means on a small cloud of points, keeping the k×n squared distances `d` between steps."""

import numpy as np

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.dense import find_nearest

SPLIT_STEPS = 4
FEW_MOVED = 0.2
MANY_CLUSTERS = 32
LEAST_GAIN = 0.1


@kernel
def _measure(columns: np.ndarray, c: np.ndarray, out: np.ndarray) -> None:
    """Squared distances to one center. The number of features is even."""
    for f in range(0, len(c), 2):
        first, second = c[f], c[f + 1]
        for i in range(len(out)):
            a, b = columns[f, i] - first, columns[f + 1, i] - second
            out[i] = (out[i] if f else 0.0) + a * a + b * b


@kernel
def add_seeds(
    points: np.ndarray,
    columns: np.ndarray,
    w: np.ndarray,
    luck: np.ndarray,
    nearest: np.ndarray,
    centers: np.ndarray,
) -> None:
    """Greedy k-means++: draw a few rows by their error, and keep the one that lowers it most."""
    n_rows = len(w)
    cumulative, trial, best = np.empty(n_rows), np.empty(n_rows), np.empty(n_rows)
    for j in range(len(centers)):
        total = 0.0
        for i in range(n_rows):
            total += w[i] * (nearest[i] if nearest[i] < np.inf else 1.0)
            cumulative[i] = total
        least, chosen = np.inf, 0
        for attempt in range(luck.shape[1]):
            row, high = 0, n_rows - 1
            while row < high:
                middle = (row + high) // 2
                if cumulative[middle] > luck[j, attempt] * total:
                    high = middle
                else:
                    row = middle + 1
            _measure(columns, points[row], trial)
            error = 0.0
            for i in range(n_rows):
                trial[i] = trial[i] if trial[i] < nearest[i] else nearest[i]
                error += w[i] * trial[i]
            if error < least or attempt == 0:
                least, chosen, trial, best = error, row, best, trial
        for f in range(points.shape[1]):
            centers[j, f] = points[chosen, f]
        for i in range(n_rows):
            nearest[i] = best[i]


@kernel
def refine(
    points: np.ndarray,
    columns: np.ndarray,
    w: np.ndarray,
    centers: np.ndarray,
    measured: np.ndarray,
    d: np.ndarray,
    nearest: np.ndarray,
    labels: np.ndarray,
    n_steps: int,
    tol: float,
) -> float:
    """Lloyd's steps, until the error stalls. Only centers that left `measured` are measured."""
    n_clusters, n_features = centers.shape
    totals, has_moved = np.empty((n_clusters, n_features + 1)), np.empty(n_clusters, np.bool_)
    # Among many centers, one that would only creep stays, so that a swap costs little far from it.
    error, least_gain = np.inf, LEAST_GAIN * tol if n_clusters > MANY_CLUSTERS else 0.0
    for step in range(n_steps + 1):
        n_moved = 0
        for j in range(n_clusters):
            has_moved[j] = False
            for f in range(n_features):
                has_moved[j] |= measured[j, f] != centers[j, f]
                measured[j, f], totals[j, f] = centers[j, f], 0.0
            totals[j, n_features] = 0.0
            if has_moved[j]:
                _measure(columns, centers[j], d[j])
                n_moved += 1
        if n_moved < FEW_MOVED * n_clusters:
            _mend_nearest(d, has_moved, nearest, labels)
        else:
            find_nearest(d, nearest, labels)
        before, error = error, 0.0
        for i in range(len(w)):
            error += w[i] * nearest[i]
        if step == n_steps or error >= before * (1 - tol):
            break
        for i in range(len(w)):
            label, weight = np.uint32(labels[i]), w[i]
            totals[label, n_features] += weight
            for f in range(n_features):
                totals[label, f] += weight * points[i, f]
        for j in range(n_clusters):
            mass, gain = totals[j, n_features], 0.0
            for f in range(n_features if mass > 0 else 0):
                gain += mass * (totals[j, f] / mass - centers[j, f]) ** 2
            for f in range(n_features if gain > least_gain * error else 0):
                centers[j, f] = totals[j, f] / mass
    return error


@kernel
def _mend_nearest(
    d: np.ndarray, has_moved: np.ndarray, nearest: np.ndarray, labels: np.ndarray
) -> None:
    """Bring each row's nearest center up to date, after a few lines of `d` have changed."""
    for i in range(len(labels)):
        if has_moved[labels[i]] and d[labels[i], i] > nearest[i]:
            least, label = np.inf, 0
            for j in range(len(d)):
                label, least = (j, d[j, i]) if d[j, i] < least else (label, least)
            nearest[i], labels[i] = least, label
    for j in range(len(d)):
        for i in range(len(labels) if has_moved[j] else 0):
            distance, least, label = d[j, i], nearest[i], labels[i]
            labels[i] = j if distance <= least else label
            nearest[i] = min(distance, least)


@kernel
def find_second(d: np.ndarray, labels: np.ndarray, second: np.ndarray) -> None:
    """Each row's squared distance to the nearest center but its own."""
    for i in range(len(second)):
        second[i] = np.inf
    for j in range(len(d)):
        for i in range(len(second)):
            distance, least = d[j, i], second[i]
            second[i] = distance if (distance < least) & (labels[i] != j) else least


@kernel
def try_splits(
    points: np.ndarray,
    w: np.ndarray,
    centers: np.ndarray,
    nearest: np.ndarray,
    labels: np.ndarray,
    luck: np.ndarray,
    halves: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Split every cluster by 2-means. Leave the k×2 centers, and what each split would save."""
    n_clusters, n_features = centers.shape
    left = np.zeros(n_clusters)
    for i in range(len(w)):
        left[labels[i]] += w[i] * nearest[i]
    for j in range(n_clusters):
        left[j] *= luck[j]
        for f in range(n_features):
            halves[j, 0, f] = halves[j, 1, f] = centers[j, f]
    for i in range(len(w)):
        j, share = labels[i], w[i] * nearest[i]
        if 0 <= left[j] < share:  # Only part of the way: on wide data, a row wins no others.
            for f in range(n_features):
                halves[j, 1, f] += 0.2 * (points[i, f] - centers[j, f])
        left[j] -= share

    for _ in range(SPLIT_STEPS):
        totals = np.zeros((n_clusters, 2, n_features + 1))
        for i in range(len(w)):
            own, weight, lead = np.uint32(labels[i]), w[i], 0.0
            for f in range(n_features):
                first, second = halves[own, 0, f], halves[own, 1, f]
                lead += (2 * points[i, f] - first - second) * (second - first)
            side = np.uint32(lead > 0)
            totals[own, side, n_features] += weight
            for f in range(n_features):
                totals[own, side, f] += weight * points[i, f]
        for j in range(n_clusters):
            first_mass, second_mass, gap = totals[j, 0, n_features], totals[j, 1, n_features], 0.0
            for f in range(n_features if first_mass > 0 and second_mass > 0 else 0):
                halves[j, 0, f] = totals[j, 0, f] / first_mass
                halves[j, 1, f] = totals[j, 1, f] / second_mass
                gap += (halves[j, 0, f] - halves[j, 1, f]) ** 2
            gains[j] = gap * first_mass / (first_mass + second_mass) * second_mass if gap else 0.0
