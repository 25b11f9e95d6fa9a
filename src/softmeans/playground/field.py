"""The membership field: what a point would get, anywhere on the board."""

from typing import Any

import numpy as np
from contourpy import contour_generator

from softmeans.analyzer import Step
from softmeans.playground.board import HEIGHT, WIDTH
from softmeans.playground.formula import gaussian_logs

LEVELS = (0.7, 0.9)

_XS, _YS = np.linspace(0, WIDTH, 91), np.linspace(0, HEIGHT, 61)
_GRID = np.stack(np.meshgrid(_XS, _YS), axis=-1).reshape(-1, 2)


def _lines(values: np.ndarray, level: float) -> list[Any]:
    """Trace where values on the grid cross a level, as lists of positions."""
    tracer = contour_generator(_XS, _YS, values.reshape(len(_YS), len(_XS)))
    return [np.asarray(line).round(2).tolist() for line in tracer.lines(level)]


def _borders(logs: np.ndarray) -> list[Any]:
    """Trace where the nearest cluster changes, from the logarithms of the dissimilarities.

    These stay smooth where memberships jump, as at m = 1, so the lines have no stairs.
    """
    nearest, second = np.partition(logs, 1, axis=1)[:, :2].T
    leads = [np.where(own == nearest, second, nearest) - own for own in logs.T]
    return [line for lead in leads for line in _lines(lead, 0)]


def membership_field(step: Step, *, crisp: bool) -> dict[str, Any]:
    """Sample a step's memberships in percent, with the borders and contours of its clusters."""
    memberships, distances = step.predict_proba(_GRID), step.transform(_GRID)
    if "delta" in step.learned:
        distances = np.column_stack([distances, np.full(len(_GRID), step.learned["delta"])])
    if "priors" in step.learned:
        logs = gaussian_logs(step, distances)
    else:
        logs = np.log(distances.clip(np.finfo(float).tiny))
    levels = () if crisp else LEVELS
    return {
        "columns": len(_XS),
        "rows": len(_YS),
        "percent": np.rint(100 * memberships).astype(int).ravel().tolist(),
        "borders": _borders(logs) if logs.shape[1] > 1 else [],
        "contours": [line for u in memberships.T for level in levels for line in _lines(u, level)],
    }
