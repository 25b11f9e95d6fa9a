"""Trying a part on small data, to tell its author what it gets wrong."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from softmeans.analyzer.assembly import KINDS
from softmeans.analyzer.presets import FuzzyCMeans

SIGNATURES = {
    ("x", "k", "rng"): "init",
    ("u", "m"): "fuzzifier",
    ("x", "w"): "center_rule",
    ("x", "c"): "distance",
    ("d", "m"): "membership_rule",
}
CORNERS = np.array([[10.0, 2, 2, 3], [2, 10, 2, 3], [2, 2, 10, 3]])

Check = Callable[[FuzzyCMeans, np.ndarray], Iterator[str]]


def check_part(part: Any, kind: str | None = None, **other_parts: Any) -> None:
    """Fit small data with a part, and raise a `ValueError` that lists what it gets wrong.

    Parameters
    ----------
    part : function or part
    kind : {"init", "fuzzifier", "center_rule", "distance", "membership_rule"}, optional
        Needed only for a function whose parameters are not named, in that order,
        ``(X, k, rng)``, ``(U, m)``, ``(X, W)``, ``(X, C)`` or ``(D, m)``.
    **other_parts
        The parts that it is meant to work with, where they are not the default ones.

    Examples
    --------
    >>> def squared(X, C):
    ...     return ((X[:, None] - C) ** 2).sum(axis=2)
    >>> check_part(squared)
    """
    kind = kind or _kind_of(part)
    if kind not in KINDS:
        raise ValueError(f"kind={kind!r} is unknown. Give one of {list(KINDS)}.")
    settings: dict[str, Any] = {"init": CORNERS + 1.5, "accelerate": False, "max_iter": 30}
    model = FuzzyCMeans(3, random_state=0, **(settings | other_parts | {kind: part}))
    X = np.repeat(CORNERS, 40, axis=0) + np.random.default_rng(0).normal(0, 1.5, (120, 4))
    faults: list[str] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("error", RuntimeWarning)
        for situation, check in CHECKS.items():
            try:
                faults += check(clone(model), X)
            except Exception as error:
                faults.append(f"It fails {situation}: {_explained(error)}")
                if check is _finds_clusters:
                    break
    if faults:
        name = getattr(part, "__name__", repr(part))
        raise ValueError("\n- ".join([f"As {kind}, {name} gets this wrong:", *faults]))


def _kind_of(part: Any) -> str:
    for kind, (base, _) in KINDS.items():
        if isinstance(part, base):
            return kind
    if inspect.isfunction(part):
        names = tuple(name.lower() for name in inspect.signature(part).parameters)
        if kind_by_names := SIGNATURES.get(names):
            return kind_by_names
    raise ValueError(
        f"Cannot tell what kind of part {part!r} is. Pass kind=, one of {list(KINDS)}."
    )


def _explained(error: Exception) -> str:
    if "read-only" in str(error):
        return "it changes an argument in place. Work on a copy."
    return f"{type(error).__name__}: {str(error).split(' softmeans.check_part')[0]}"


def _finds_clusters(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    memberships = model.fit(X).predict_proba(X)
    yield from _invalid(memberships, "on plain data")
    by_cluster = memberships.reshape(3, -1, 3).mean(axis=1)
    if len(set(by_cluster.argmax(axis=1))) < 3 or by_cluster.max(axis=1).min() < 0.35:
        yield "It does not tell three distinct clusters apart."
    nearest = model.transform(X).argmin(axis=1)
    if (memberships.argmax(axis=1) == nearest).mean() < 0.8:
        yield "A row's largest membership is not in its nearest cluster."
    if (model.transform(model.cluster_centers_).argmin(axis=1) != np.arange(3)).any():
        yield "A center is not nearest to itself. A distance must grow with dissimilarity."


def _invalid(memberships: np.ndarray, where: str) -> Iterator[str]:
    sums = memberships.sum(axis=1)
    if not (memberships.min() >= 0 and sums.max() <= 1 + 1e-5):
        yield f"Memberships {where} sum to {sums.max():.3g}. They must lie in [0, 1], and sum to 1."


def _takes_rows_on_centers(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    yield from _invalid(model.fit(X).predict_proba(model.cluster_centers_), "on a center")


def _takes_float32(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    single = X.astype(np.float32)
    yield from _invalid(model.fit(single).predict_proba(single), "in float32")


def _treats_rows_alone(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    together = model.fit(X).predict_proba(X)[:3]
    if not np.allclose([model.predict_proba(row[None])[0] for row in X[:3]], together):
        yield "A row's result depends on the other rows, but rows come in blocks of any size."


def _repeats_itself(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    model.set_params(max_iter=1)
    if not np.array_equal(model.fit(X).cluster_centers_, clone(model).fit(X).cluster_centers_):
        yield "Two runs differ. Keep nothing between calls, and draw only from the `rng` given."


def _respects_weights(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    counts = np.where(X[:, 3] > 3, 4, 1)
    model.set_params(init=CORNERS, tol=0, max_iter=3)
    weighted = model.fit(X, sample_weight=counts).cluster_centers_
    if not np.allclose(weighted, model.fit(X.repeat(counts, axis=0)).cluster_centers_, atol=0.01):
        yield "A row of weight 4 does not count as four rows. Use the weights, and divide by them."


def _descends(model: FuzzyCMeans, X: np.ndarray) -> Iterator[str]:
    from_the_optimum = clone(model).set_params(init=X.reshape(3, -1, 4).mean(axis=1))
    for before, after in [*pairwise(model.steps(X)), *pairwise(from_the_optimum.steps(X))]:
        is_same_stage = before.learned.keys() == after.learned.keys()
        rise = after.objective - before.objective
        if is_same_stage and "priors" not in after.learned and rise > 1e-9 * abs(before.objective):
            cure = {
                "centers": "The center rule must minimize the weighted sum of this distance.",
                "memberships": "The membership rule must minimize the cost for this fuzzifier.",
            }
            yield f"Updating the {after.updated} raised the objective. {cure[after.updated]}"
            return


CHECKS: dict[str, Check] = {
    "on plain data": _finds_clusters,
    "on a row that lies exactly on a center": _takes_rows_on_centers,
    "in float32": _takes_float32,
    "on one row alone": _treats_rows_alone,
    "when run twice": _repeats_itself,
    "with sample weights": _respects_weights,
    "step by step": _descends,
}
