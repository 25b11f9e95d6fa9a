"""The membership formula of fuzzy c-means, as one kernel.

With ratio = d_min / d, r = ratio^(1/(m−1)) and s = Σ r over the clusters:

    u = r / s        u^m = r · ratio / s^m        Σ u^m d = d_min · s^(1−m)

So a cell needs one power, and nothing can overflow.
"""

import math

import numpy as np
from numba import uint64

from softmeans.engine.jit import kernel
from softmeans.engine.kernels.power import power

CHUNK = 512
LARGEST_PLAIN_M = 4.0


def log_gain(n_shares: int, m: float) -> float:
    """At large m, u^m and the cost would underflow. They are then n_shares^(m−1) times as large."""
    return (m - 1) * math.log(n_shares) if m > LARGEST_PLAIN_M else 0.0


@kernel
def share_out(
    d: np.ndarray,
    m: float,
    has_gain: bool,
    w: np.ndarray,
    u: np.ndarray,
    weights: np.ndarray,
    cost: np.ndarray,
) -> float:
    """Leave u (unless it is empty), w·u^m and each row's cost, and return the weighted cost."""
    n_shares, n_rows = d.shape
    real = d.dtype.type
    zero, one = real(0), real(1)
    r_exponent, cost_exponent = real(1 / (m - 1)), real(1 - m)
    gain_base = real(1 / n_shares if has_gain else 1)
    scratch = np.empty((4, CHUNK), d.dtype)
    nearest, total, factor, unwanted = scratch[0], scratch[1], scratch[2], scratch[3]
    objective = 0.0
    for first in range(0, n_rows, CHUNK):
        size, at = uint64(min(CHUNK, n_rows - first)), uint64(first)
        for i in range(size):
            nearest[i], total[i] = d[0, at + i], zero
        for j in range(1, n_shares):
            for i in range(size):
                nearest[i] = d[j, at + i] if d[j, at + i] < nearest[i] else nearest[i]

        for j in range(n_shares):
            r = u[j][first:] if u.size else unwanted
            if m == 2:
                for i in range(size):
                    ratio = one if d[j, at + i] == nearest[i] else nearest[i] / d[j, at + i]
                    total[i] += ratio
                    r[i], weights[j, at + i] = ratio, ratio * ratio
            elif m == 1:  # A tie goes to the first, but a row on several centers is shared.
                for i in range(size):
                    wins = (d[j, at + i] == nearest[i]) & ((total[i] == 0) | (nearest[i] == 0))
                    share = one if wins else zero
                    total[i] += share
                    r[i], weights[j, at + i] = share, share
            else:
                for i in range(size):
                    ratio = one if d[j, at + i] == nearest[i] else nearest[i] / d[j, at + i]
                    share = power(ratio, r_exponent)
                    total[i] += share
                    r[i], weights[j, at + i] = share, share * ratio

        if m == 2:
            for i in range(size):
                factor[i] = one / total[i]
        else:
            for i in range(size):
                factor[i] = power(total[i] * gain_base, cost_exponent)
        for i in range(size):
            row_cost, row_weight = nearest[i] * factor[i], w[at + i]
            cost[at + i] = row_cost
            objective += np.float64(row_cost) * row_weight if row_weight > 0 else 0.0
            factor[i] *= row_weight / total[i]
        for j in range(n_shares):
            for i in range(size):
                weights[j, at + i] *= factor[i]
            for i in range(size if u.size else uint64(0)):
                u[j, at + i] /= total[i]
    return objective


@kernel
def add_typicalities(
    d: np.ndarray,
    omega: np.ndarray,
    eta: float,
    has_gain: bool,
    b: float,
    w: np.ndarray,
    t: np.ndarray,
    weights: np.ndarray,
    cost: np.ndarray,
) -> None:
    """Add b·w·t^η to the weights and its term to the cost, and leave t unless it is empty.

    A typicality is the membership above, if only two clusters shared the row: this one at b·d,
    and one at Ω.
    """
    real = d.dtype.type
    one, scale, gain_base = real(1), real(b), real(0.5 if has_gain else 1)
    r_exponent, cost_exponent = real(min(1 / (eta - 1), 1e30)), real(1 - eta)
    unwanted = np.empty(d.shape[1], d.dtype)
    for j in range(len(d)):
        reach, shares = real(omega[j]), t[j] if t.size else unwanted
        if eta == 2:
            for i in range(d.shape[1]):
                share = reach / (reach + scale * d[j, i])
                shares[i] = share
                weights[j, i] += scale * w[i] * share * share
                cost[i] += scale * d[j, i] * share if share > 0 else reach
            continue
        for i in range(d.shape[1]):
            own = scale * d[j, i]
            near, far = (own, reach) if own <= reach else (reach, own)
            r = power(near / far, r_exponent)
            factor = power((one + r) * gain_base, cost_exponent)
            share = (one if own <= reach else r) / (one + r)
            shares[i] = share
            weights[j, i] += scale * w[i] * share * factor * (one if own <= reach else near / far)
            cost[i] += near * factor
